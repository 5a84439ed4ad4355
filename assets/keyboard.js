// A redraw replaces the control that has the focus, so the focus is handed on to its successor.
// Escape in a text field puts back what it held, and Enter in a one-sentence field ends it.
(() => {
  let focused, textBefore;

  function successor({ id, dataset: { change, value } }) {
    if (change) return document.querySelector(`[data-change="${CSS.escape(change)}"][data-value="${CSS.escape(value)}"]`);
    return id && document.getElementById(id);
  }

  document.addEventListener("focusin", ({ target }) => ([focused, textBefore] = [target, target.value]));
  document.addEventListener("pointerdown", ({ target }) => focused?.contains(target) || (focused = null));
  new MutationObserver(() => {
    if (focused && !focused.isConnected && document.activeElement === document.body) successor(focused)?.focus?.({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });

  document.addEventListener(
    "keydown",
    (event) => {
      const { key, target } = event;
      if (!target.matches(":is(.editable, .to-do) :is(input:not([readonly]), textarea)")) return;
      if (key === "Escape") {
        // React only hears of a value that is set past its own setter.
        Object.getOwnPropertyDescriptor(Object.getPrototypeOf(target), "value").set.call(target, textBefore);
        target.dispatchEvent(new Event("input", { bubbles: true }));
        event.stopPropagation();
      }
      if (key === "Enter" && !event.isComposing) {
        event.preventDefault();
        target.blur(); // which sends it
        target.focus();
      }
    },
    true,
  );
})();
