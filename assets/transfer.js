// Uploads and downloads, streamed past Dash with a progress bar.
(() => {
  const page = window.segmentation;
  const token = () => crypto.getRandomValues(new Uint32Array(2)).join("");

  // Transfers run side by side. One takes the place of another of the same name.
  const running = new Map();
  async function transfer(name, work) {
    running.get(name)?.abort();
    const control = new AbortController();
    running.set(name, control);
    page.stopTransfer = () => running.forEach((each) => each.abort());
    try {
      await page.whenSettled();
      await work(control.signal);
    } catch (error) {
      if (!control.signal.aborted) error.said ? page.tell(error.said) : page.brokeOff();
    } finally {
      if (running.get(name) === control) running.delete(name);
      if (!running.size) {
        page.stopTransfer = null;
        page.showProgress(null);
      }
    }
  }

  // Only XMLHttpRequest reports how much has been sent.
  function put(url, file, signal, onProgress) {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("PUT", url);
      request.responseType = "json";
      request.upload.onprogress = (event) => onProgress(event.loaded);
      request.onloadend = () => (request.response && !request.response.error ? resolve() : reject({ said: request.response?.error }));
      signal.onabort = () => request.abort();
      request.send(file);
    });
  }

  function upload(control, files) {
    const large = files.find((file) => file.size > page.limit);
    if (large) {
      return page.tell(
        `“${large.name}” is larger than the limit of ${page.limit / 1e9} GB a file. ` +
          "Export fewer columns, or split it into several files and open them together.",
      );
    }
    if (!files.length) return;
    if (document.getElementById("rail").inert && page.state) page.change("cancel", ""); // another file is opening
    transfer("upload", async (signal) => {
      const batch = token();
      const total = files.reduce((sum, file) => sum + file.size, 1);
      let sent = 0;
      for (const file of files) {
        const url = `upload/${page.analysis}/${batch}?name=${encodeURIComponent(file.name)}`;
        await put(url, file, signal, (bytes) => page.showProgress(`Sending ${file.name}`, (sent + bytes) / total));
        sent += file.size;
      }
      page.change(control, batch);
    });
  }

  function download(kind, options) {
    transfer(JSON.stringify([kind, options]), async (signal) => {
      const url = `download/${page.analysis}/${token()}`;
      const wanted = { kind, options, version: page.state.version };
      signal.onabort = () => page.post(url, { cancel: true });
      for (;;) {
        const answer = await page.post(url, wanted, signal);
        if (answer.error) throw { said: answer.error };
        if (answer.ready) return Object.assign(document.createElement("a"), { href: url, download: "" }).click();
        page.showProgress(answer.text, answer.fraction);
      }
    });
  }

  const picker = Object.assign(document.createElement("input"), { type: "file", id: "picker", multiple: true, hidden: true });
  picker.dataset.control = "open";
  picker.onchange = () => {
    upload(picker.dataset.control, [...picker.files]);
    picker.value = ""; // so that the same file can be picked again
  };
  document.body.append(picker);

  document.addEventListener("click", ({ target }) => {
    const data = target.closest("[data-upload], [data-download]")?.dataset ?? {};
    if (data.upload) {
      picker.dataset.control = data.upload;
      picker.click();
    }
    // A name that was being typed is sent when its field loses focus, and must go first.
    if (data.download) setTimeout(() => download(data.download, JSON.parse(data.options)), 60);
  });

  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") upload("open", [...event.dataTransfer.files]);
    });
  }
})();
