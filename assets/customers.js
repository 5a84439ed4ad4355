// The list of customers: what it is asked for, and how any group on screen opens in it.
window.dash_clientside = window.dash_clientside || {};

window.dash_clientside.grid = (() => {
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  let asked = {};
  let grid, file, latest;

  // The search box is read as it stands, as its value reaches Dash only after a pause.
  function query() {
    const sorted = grid?.getColumnState().filter((column) => column.sort) ?? [];
    const sort = sorted.sort((a, b) => a.sortIndex - b.sortIndex).map(({ colId, sort }) => ({ colId, sort }));
    return { ...asked, words: document.getElementById("search")?.value ?? "", sort };
  }

  function show(group) {
    set("listed-names", { data: null });
    set("search", { value: "" });
    set("only-segment", { value: "" });
    set("only-unusual", { checked: false });
    set("listed", { data: group });
    grid?.deselectAll();
  }

  // Before the page's own listeners, which read what is set here.
  document.addEventListener(
    "click",
    ({ target }) => {
      const data = target.closest("[data-group], [data-listed]")?.dataset ?? {};
      if ("listed" in data) data.options = data.value = JSON.stringify(query());
      if (!data.group) return;
      show(JSON.parse(data.group));
      window.segmentation.openTab("customers");
    },
    true,
  );

  function adopt(api) {
    grid = api;
    // Arrows move within the grid, so Tab can leave it.
    grid.updateGridOptions({ tabToNextCell: () => false, tabToNextHeader: () => false });
    grid.addEventListener("cellKeyDown", ({ event, node }) => event.key === "Enter" && node.setSelected(true));
  }

  // Rows come from a route of our own: Dash's callback for them holds one request, and loses any that overlap.
  async function getRows({ startRow, endRow, successCallback, failCallback }) {
    const page = window.segmentation;
    const wanted = (latest = query());
    const answer = await page.post(`rows/${page.analysis}`, { query: wanted, startRow, endRow }).catch(() => null);
    if (!answer) {
      page.tell(page.BROKE_OFF);
      return failCallback();
    }
    successCallback(answer.rows ?? [], answer.count ?? 0);
    if (wanted !== latest) return;
    set("count", { children: answer.error ?? answer.said });
    if (answer.title) set("listed-title", { children: answer.title });
  }

  return {
    async list(columns, listed, _words, segment, unusual) {
      asked = { condition: listed.condition, title: listed.title, segment, unusual };
      if (!columns) return;
      const api = await window.dash_ag_grid.getApiAsync("grid");
      if (api !== grid) adopt(api);
      grid.setGridOption("datasource", { getRows });
    },

    // What was asked of one file says nothing about the next.
    follow(state) {
      if (!state?.file || state.file === file) return;
      if (file) {
        show({ condition: "true" });
        grid?.applyColumnState({ defaultState: { sort: null } });
      }
      file = state.file;
    },
  };
})();

window.dash_clientside.builder = {
  edited(data) {
    if (data?.control) window.segmentation.change(data.control, data.condition);
  },
};

// The server has already searched the options, and knows that "zoe" is "Zoë".
window.dashMantineFunctions = { ...window.dashMantineFunctions, asGiven: ({ options }) => options };

window.dashAgGridFunctions = {
  writeNumber: (value, spec, d3) => (value == null ? "" : d3.format(spec)(value)),
  writeDay(value) {
    if (!value) return "";
    const [, day, month, year] = new Date(value).toUTCString().split(" ");
    return `${Number(day)} ${month} ${year}`;
  },
};
