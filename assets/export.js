// The Export drawer is drawn only while it is open.
window.dash_clientside = window.dash_clientside || {};
window.dash_clientside.exports = {
  opened(open) {
    window.segmentation.overlay("export", open);
  },
};
document.addEventListener("click", ({ target }) => {
  if (target.closest("#open-export")) window.dash_clientside.set_props("export", { opened: true });
});
