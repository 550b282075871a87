// The bar over a lesson in JupyterLite. It says whether Python is ready and where the work is kept.
(() => {
  const SITE = new URL("..", document.currentScript.src);
  const LESSONS = document.currentScript.dataset.lessons.split(" ");
  const SLOW_AFTER_SECONDS = 90;
  const WORDS = {
    loading: "Python is loading. The first visit downloads about 30 MB. You can start reading.",
    slow: "Python is still loading. If your connection is not slow, reload the page.",
    failed: "Python did not start. Check your connection and reload the page. If it fails again, try another browser.",
    ready: "Python is ready. Your work is saved in this browser only.",
    limited: "Python is ready, but in this window it cannot read your files, so progress() finds nothing.",
    files: "Your work is saved in this browser only.",
  };
  const isNotebook = document.body.dataset.notebook === "notebooks";

  const bar = document.createElement("aside");
  bar.className = "course-bar";
  bar.ariaLabel = "The course";
  bar.innerHTML = `
    <span role="status"></span>
    <nav>
      <button name="download" hidden>Download</button>
      <button name="fresh" hidden>Fresh copy</button>
      <a href="${SITE}lite/tree/index.html">My files</a>
      <a href="${SITE}docs/site.html">Help</a>
      <a href="${SITE}index.html">All lessons</a>
    </nav>`;
  document.body.prepend(bar);
  const [download, fresh] = bar.querySelectorAll("button");
  new ResizeObserver(() => {
    document.body.style.setProperty("--course-bar-height", `${bar.offsetHeight}px`);
    dispatchEvent(new Event("resize"));
  }).observe(bar);

  const panel = () => window.jupyterapp?.shell.currentWidget;
  const runAddress = (lesson) => `${SITE}lite/notebooks/index.html?path=${encodeURIComponent(lesson)}`;

  async function save() {
    if (panel()?.context?.model.dirty) await panel().context.save();
  }

  // A save that overlaps the automatic one can take it for another program's, and ask which version to keep.
  function saveInTurns(context) {
    const saveNow = context.save.bind(context);
    let last = Promise.resolve();
    context.save = () => (last = last.then(saveNow, saveNow));
  }

  // JupyterLite has no event for a kernel that fails to start. It leaves a promise rejected with the cause, as a string.
  let hasFailed = false;
  addEventListener("unhandledrejection", ({ reason }) => {
    hasFailed ||= typeof reason === "string" ? !reason.endsWith("was disposed") : !window.jupyterapp;
  });

  let loadingSince = Date.now();
  function state() {
    if (!isNotebook) return "files";
    if (["idle", "busy"].includes(panel()?.sessionContext?.session?.kernel?.status)) {
      [hasFailed, loadingSince] = [false, Date.now()];
      return navigator.serviceWorker?.controller ? "ready" : "limited";
    }
    if (hasFailed) return "failed";
    return Date.now() - loadingSince > SLOW_AFTER_SECONDS * 1000 ? "slow" : "loading";
  }

  function update() {
    const now = state();
    if (bar.dataset.state !== now) [bar.dataset.state, bar.firstElementChild.textContent] = [now, WORDS[now]];
    if (panel()?.context && !Object.hasOwn(panel().context, "save")) saveInTurns(panel().context);
    download.hidden = !panel()?.context?.isReady;
    fresh.hidden = download.hidden || !LESSONS.includes(panel().context.path);
  }
  update();
  setInterval(update, 250);

  download.onclick = async () => {
    await save();
    await jupyterapp.commands.execute("docmanager:download"); // context.download() gives the file no name
  };

  // The site's copy of a lesson shows whenever the browser holds no file of that name. So renaming is enough.
  fresh.onclick = async () => {
    const { context } = panel();
    const lesson = context.path;
    const { content: files } = await jupyterapp.serviceManager.contents.get("", { content: true });
    const oldName = (number) => lesson.replace(".ipynb", `_old${number}.ipynb`);
    let number = 1;
    while (files.some((file) => file.name === oldName(number))) number += 1;
    if (!confirm(`Start this lesson again? Your work so far is kept in My files, as ${oldName(number)}.`)) return;
    await context.save();
    await fetch(`${SITE}lite/files/${lesson}`, { cache: "reload" }); // the cache may hold an older build's copy
    await context.rename(oldName(number));
    location.assign(runAddress(lesson));
  };

  async function go(address) {
    const wantsNewTab = window.event?.ctrlKey || window.event?.metaKey;
    // Leaving the page ends Python, so only a step to another lesson uses this tab.
    const isForLookingUp = isNotebook && !address.startsWith(runAddress(""));
    if (isForLookingUp || wantsNewTab) return void open(address);
    await save();
    location.assign(address);
  }

  for (const link of bar.querySelectorAll("a")) {
    link.onclick = (event) => {
      event.preventDefault();
      go(link.href);
    };
  }

  // A link in a lesson names a file of the course. It leads to the lesson to run if there is one, or else to the page.
  function addressOf({ path, id }) {
    if (LESSONS.includes(path)) return runAddress(path) + (id ?? "");
    const page = path.replace(/^\.\.\//, "").replace(/\.(ipynb|md)$/, "") + `.html${(id ?? "").toLowerCase()}`;
    if (/^\d\d_\w+\.ipynb$/.test(path)) return `${SITE}notebooks/${page}`;
    return /^(\.\.\/|docs\/|course_lib\/)/.test(path) ? SITE + page : null;
  }

  // Such a link's href can be a blob. Only the command that it runs knows the file's name.
  const waitingForTheApp = setInterval(() => {
    if (!window.jupyterapp) return;
    clearInterval(waitingForTheApp);
    const execute = jupyterapp.commands.execute.bind(jupyterapp.commands);
    jupyterapp.commands.execute = (command, args) => {
      const address = command.endsWith(":handle-local-link") && addressOf(args);
      return address ? go(address) : execute(command, args);
    };
  }, 50);
})();
