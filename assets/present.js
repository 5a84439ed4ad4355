// Presenting: the story over the whole screen, and behind it the dashboard with nobody named.
// Both are flags on the page, which the CSS reads. Each tab's trigger carries `presenting` to the server.
(() => {
  const page = window.segmentation;
  const flags = document.documentElement.dataset;
  const find = (css) => document.querySelector(css);
  let step = Number(sessionStorage.getItem("step"));

  function set(mode) {
    for (const [flag, on] of [["presenting", mode], ["telling", mode === "story"]]) {
      if (on) flags[flag] = "";
      else delete flags[flag];
    }
    sessionStorage.setItem("presenting", mode);
    page.overlay("story", mode === "story");
  }
  // It outlasts a reload, which would otherwise put identities on the projector.
  set(sessionStorage.getItem("presenting") ?? "");

  function present(mode) {
    if (!("presenting" in flags)) turnTo(0);
    set(mode);
    if (mode && ["data", "campaigns"].some((tab) => find(`.view.${tab}`)?.offsetParent)) page.openTab("overview");
    // A browser may refuse the whole screen, and then the window does.
    if (mode === "story") document.documentElement.requestFullscreen?.().catch(() => {});
    if (!mode && document.fullscreenElement) document.exitFullscreen();
    find(mode === "story" ? "#story" : ".present").focus();
  }

  function turnTo(wanted) {
    const steps = [...document.querySelectorAll("#story .step")];
    step = steps.length ? Math.max(0, Math.min(wanted, steps.length - 1)) : wanted;
    sessionStorage.setItem("step", step);
    steps.forEach((each, i) => each.toggleAttribute("data-current", i === step));
    if (steps.length) find("#step").textContent = `${step + 1} / ${steps.length}`;
  }
  new MutationObserver(() => {
    if ("telling" in flags && find("#story .step") && !find("#story .step[data-current]")) turnTo(step);
  }).observe(document.body, { childList: true, subtree: true });

  document.addEventListener("click", ({ target }) => {
    if (target.closest(".present")) present("story");
    if (target.closest("#explore")) present("dashboard");
    if (target.closest(".stop-presenting")) present("");
    if (target.closest("#step-back, #step-on")) turnTo(step + (target.id === "step-on" ? 1 : -1));
  });

  // In full screen the browser keeps Escape to itself.
  document.addEventListener("fullscreenchange", () => {
    if (!document.fullscreenElement && "telling" in flags) present("");
  });

  const TURNS = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Home: -Infinity, End: Infinity };
  // Ahead of their own handlers: an Escape that closes a menu or a calendar, or undoes typing, must not end it too.
  document.addEventListener(
    "keydown",
    (event) => {
      const { key, target } = event;
      if ("telling" in flags && key in TURNS && !event.altKey && !(key === " " && target.matches("button"))) {
        event.preventDefault();
        if (find("#story .step")) turnTo(step + TURNS[key]);
      }
      if (key !== "Escape" || !("presenting" in flags)) return;
      const open = [...document.querySelectorAll(".mantine-Popover-dropdown, .ag-popup-child")].some((each) => each.checkVisibility());
      if (!open && !target.matches("input[type=text], input:not([type]), textarea, [aria-expanded='true']")) present("");
    },
    true,
  );
})();
