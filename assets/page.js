// Sends the analyst's changes to the server, and shows its answers.
// Changes are numbered, so a late request or a late answer never undoes a newer choice.
window.segmentation = (() => {
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const flags = document.documentElement.dataset;
  const inAddress = (name) => new URLSearchParams(location.search).get(name);
  const page = {
    analysis: inAddress("analysis"),
    state: null,
    stopTransfer: null,
  };
  const address = { analysis: page.analysis, shop: inAddress("shop") };
  const unanswered = new Map();
  const drawn = {};
  const shownProps = {};
  let asked = 0;
  let settled = false;
  let waiting = [];
  const touched = new Set();
  let returned = true;
  let tab, picked, watchdog, handled, outage;
  const SILENT = "The server is not answering. If it was stopped, start it again.";
  const BROKE_OFF = "The server broke off. Check that it is running, and try again.";

  function send(silences = 0) {
    asked = Math.max(asked + 1, Date.now());
    settled = false;
    const changes = [...unanswered.values()];
    set("changes", { data: { analysis: page.analysis, shop: address.shop, returned, asked, changes } });
    clearTimeout(watchdog);
    watchdog = setTimeout(() => {
      if (silences > 1 && !outage) page.tell((outage = SILENT));
      send(silences + 1);
    }, 4000);
  }

  page.change = (control, value) => {
    unanswered.set(control, [Math.max(asked + 1, Date.now()), control, value]);
    flags.busy = "";
    send();
  };

  page.tell = (message, className = "") => {
    set("message", { children: message });
    update(["problem", { className }]);
  };

  // Said until the server answers again.
  page.brokeOff = () => {
    page.tell((outage = BROKE_OFF));
    setTimeout(send, 2000);
  };

  page.post = async (url, content, signal) => {
    const headers = { "Content-Type": "application/json" };
    return (await fetch(url, { method: "POST", headers, body: JSON.stringify(content), signal })).json();
  };

  page.showProgress = (text, fraction) => {
    document.getElementById("status").classList.toggle("shown", Boolean(text));
    document.getElementById("doing").textContent = text ? `${text}…` : "";
    document.getElementById("done").value = fraction || 0;
  };

  page.whenSettled = () => new Promise((resolve) => (settled ? resolve() : waiting.push(resolve)));

  function flag(name, on) {
    if (on) flags[name] = "";
    else delete flags[name];
  }

  // A tab is drawn only while it is open, and only once for each version of the analysis.
  function drawTab() {
    const presenting = "presenting" in flags;
    const version = page.state && `${page.analysis} ${page.state.version} ${presenting}`;
    for (const open of settled ? [...overlays, tab] : []) {
      if (drawn[open] === version) continue;
      if (!drawn[open] && open === tab) set(`tabs-panel-${tab}`, { keepMounted: true });
      drawn[open] = version;
      set(`${open}-trigger`, { data: { analysis: page.analysis, version, presenting } });
    }
    // What is out of date on a closed tab goes, as Dash works through every component on the page for each update.
    for (const closed of settled ? Object.keys(drawn) : []) {
      if (drawn[closed].startsWith(`${page.analysis} ${page.state.version} `)) continue;
      document.querySelectorAll(`.view.${closed} .slow:not(:empty)`).forEach(({ id }) => set(id, { children: null }));
    }
  }

  // The Export drawer and the story lie over a tab, and are drawn like one.
  const overlays = new Set();
  page.overlay = (name, open) => {
    overlays[open ? "add" : "delete"](name);
    drawTab();
  };

  // Only what differs is set. A click that is still on its way here must not be overwritten by the value before it.
  function update([id, props]) {
    const key = id.control ?? id;
    const known = (shownProps[key] ??= {});
    const differing = Object.entries(props).filter(([prop, value]) => id === "message" || known[prop] !== JSON.stringify(value));
    differing.forEach(([prop, value]) => (known[prop] = JSON.stringify(value)));
    if (differing.length) set(id, Object.fromEntries(differing));
  }

  function receive(state) {
    page.analysis = state.analysis;
    page.limit = state.limit;
    if (state.asked !== asked) return;
    clearTimeout(watchdog);
    returned = false;
    if (outage) page.tell(outage === BROKE_OFF ? "The server is back. Try that again." : null, "notice");
    outage = null;
    const changed = unanswered.size > 0 || "busy" in flags;
    unanswered.clear();
    flag("busy", state.busy);
    document.getElementById("rail").inert = Boolean(state.opening);
    if (state.own || state.stuck || (changed && page.state)) address.analysis = page.analysis;
    if (!state.busy) address.shop = state.shop;
    writeAddress("replaceState", inAddress("tab"));
    if (state.busy) {
      page.showProgress(state.text, state.fraction);
      return send();
    }
    if (!page.stopTransfer) page.showProgress(null);
    const before = page.state;
    const news = changed || before?.version !== state.version;
    state.updates.filter(([id]) => news || id === "kept-shops").forEach(update);
    flag("empty", state.empty && !state.stuck);
    flag("nothingShown", state.empty);
    flags.ready = "";
    if (state.stuck && state.stuck !== before?.stuck) openTab("data");
    else if (!before) openTab(tabInAddress());
    else if (state.file !== before.file && !(state.shop && state.shop === before.shop)) openTab("overview");
    else if (state.additions > before.additions) openTab("changes");
    page.state = state;
    settled = true;
    touched.clear();
    waiting.splice(0).forEach((resolve) => resolve());
  }

  // A reload comes back to this analysis, or after a restart to its kept shop. A new browser tab starts its own.
  function writeAddress(how, open) {
    const parts = Object.entries({ ...address, tab: open !== "overview" && open }).filter(([, value]) => value);
    const query = parts.length ? `?${new URLSearchParams(parts)}` : "";
    if (query !== location.search) history[how](null, "", location.pathname + query);
  }

  function tabInAddress() {
    return document.getElementById(`tabs-tab-${inAddress("tab")}`) ? inAddress("tab") : "overview";
  }

  window.addEventListener("popstate", () => {
    writeAddress("replaceState", tabInAddress());
    openTab(tabInAddress());
  });

  function openTab(name) {
    tab = name;
    set("tabs", { value: name });
  }
  page.openTab = openTab;

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.page = {
    answered(state, open) {
      tab = open;
      if (picked && open !== picked && open !== tabInAddress()) writeAddress("pushState", open);
      picked = open;
      if (!asked) {
        flags.busy = "";
        setTimeout(send);
      } else if (state && state.asked !== handled) {
        handled = state.asked;
        receive(state);
      }
      drawTab();
    },

    changed(values, was) {
      const { triggered, inputs_list: inputs } = window.dash_clientside.callback_context;
      const causes = new Set(triggered.map((cause) => cause.prop_id));
      inputs[0].forEach(({ id }, index) => {
        if (!page.state || !causes.has(`${JSON.stringify(id)}.value`)) return;
        const value = values[index] ?? null;
        (shownProps[id.control] ??= {}).value = JSON.stringify(value);
        // The value that we gave a control is no change, unless the analyst has come back to it.
        if (JSON.stringify(value) !== JSON.stringify(JSON.parse(was[index])) || touched.has(id.control)) {
          touched.add(id.control);
          page.change(id.control, value);
        }
      });
    },

    pickK(click) {
      const k = click?.points[0].x;
      if (k > 1) set({ control: "k" }, { value: String(k) });
      return null;
    },
  };

  document.addEventListener("click", ({ target }) => {
    const { change, value, tab: wanted } = target.closest("[data-change], [data-tab]")?.dataset ?? {};
    if (target.closest("[data-closes]")) target.closest("dialog")?.close();
    document.getElementById(target.closest("[data-dialog]")?.dataset.dialog)?.showModal();
    if (change) page.change(change, value);
    if (wanted) openTab(wanted);
    if (target.closest("[data-dialog]")) look();
    if (target.id === "dismiss") page.tell(null);
    if (target.id === "cancel") page.stopTransfer ? page.stopTransfer() : page.change("cancel", "");
  });

  // Escape takes back what was typed in a field, and nothing else: the dialog or the presentation stays.
  window.addEventListener(
    "keydown",
    (event) => {
      const field = event.target.closest?.("input[data-was]:not([aria-haspopup]), textarea[data-was]");
      const was = field && String(JSON.parse(field.dataset.was) ?? "");
      if (event.key !== "Escape" || !field || !/^text/.test(field.type) || field.value === was) return;
      event.preventDefault();
      event.stopPropagation();
      // React hears only the browser's own setter, followed by an input event.
      Object.getOwnPropertyDescriptor(field.constructor.prototype, "value").set.call(field, was);
      field.dispatchEvent(new Event("input", { bubbles: true }));
    },
    true,
  );

  // The analysis may have been closed, or its shop changed from another tab, in the meantime.
  function look() {
    if (!settled || document.hidden) return;
    returned = true;
    send();
  }
  document.addEventListener("visibilitychange", look);
  window.addEventListener("focus", () => address.shop && look());

  return page;
})();
