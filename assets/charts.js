// What the scatter and the film do without asking the server.
window.dash_clientside = window.dash_clientside || {};

window.dash_clientside.scatter = (() => {
  let stillClick = Promise.resolve(true);
  document.addEventListener(
    "pointerdown",
    (down) => {
      stillClick = new Promise((resolve) => {
        const released = (up) => resolve(Math.hypot(up.x - down.x, up.y - down.y) < 5);
        document.addEventListener("pointerup", released, { once: true, capture: true });
      });
    },
    true,
  );
  return {
    // The camera goes back out with each new figure. Plotly's uirevision loses the first turn after a resize.
    turned: (layout) => layout?.["scene.camera"] ?? window.dash_clientside.no_update,

    // In 3D, Plotly also reports a click when a drag starts on a point.
    async picked({ points: [{ id }], timestamp }) {
      return id !== undefined && (await stillClick) ? { row: Number(id), timestamp } : window.dash_clientside.no_update;
    },
  };
})();

window.dash_clientside.film = {
  show(film, _ticks, _plays, _backs, _forwards, step, paused) {
    const cause = window.dash_clientside.callback_context.triggered_id;
    const last = film.frames.length - 1;
    const playing = cause === "film-play" ? paused : cause === "film-clock" && !paused;
    if (cause === "film" || (cause === "film-play" && step === last)) step = 0;
    else if (cause === "film-back") step = Math.max(step - 1, 0);
    else if (cause === "film-forward" || playing) step = Math.min(step + 1, last);
    const { cloud, inertia, caption } = structuredClone(film.frames[step]);
    const layout = structuredClone(film.layout);
    const goesOn = playing && step < last;
    return [
      { data: [{ ...cloud[0], ...film.points }, cloud[1]], layout: layout.cloud },
      { data: inertia, layout: layout.inertia },
      `Step ${step} of ${last}. ${caption}`,
      step,
      !goesOn,
      goesOn ? "Pause" : "Play",
    ];
  },
};
