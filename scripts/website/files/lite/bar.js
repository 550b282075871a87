// The bar over a lesson in JupyterLite. It says whether Python is ready and where the work is kept.
import { IS_NOTEBOOK, LESSONS, SITE, panel } from "./app.js";
import { catchUp, cellThatRanTooEarly } from "./cells.js";
import { go } from "./links.js";
import { save, startAgain } from "./work.js";

const SLOW_AFTER_SECONDS = 90;
const WORDS = {
  loading: "Python is loading. The first visit downloads about 30 MB. You can start reading.",
  slow: "Python is still loading. If your connection is not slow, reload the page.",
  failed: "Python did not start. Check your connection and reload the page. If it fails again, try another browser.",
  ready: "Python is ready. Your work is saved in this browser only.",
  limited: "Python is ready, but in this window it cannot read your files, so progress() finds nothing.",
  behind: "A name is missing, and Python has not run all the cells above this one.",
  files: "Your work is saved in this browser only.",
};

const bar = document.createElement("aside");
bar.className = "course-bar";
bar.ariaLabel = "The course";
bar.innerHTML = `
  <div><span role="status"></span> <button name="catch-up" hidden>Run them now</button></div>
  <nav>
    <button name="download" hidden>Download</button>
    <button name="fresh" hidden>Fresh copy</button>
    <a href="${SITE}lite/tree/index.html">My files</a>
    <a href="${SITE}docs/site.html">Help</a>
    <a href="${SITE}index.html#lessons">All lessons</a>
  </nav>`;
document.body.prepend(bar);
const status = bar.querySelector("[role=status]");
const [runAbove, download, fresh] = bar.querySelectorAll("button");
new ResizeObserver(() => {
  document.body.style.setProperty("--course-bar-height", `${bar.offsetHeight}px`);
  dispatchEvent(new Event("resize"));
}).observe(bar);

// JupyterLite has no event for a kernel that fails to start. It leaves a promise rejected with the cause, as a string.
let hasFailed = false;
addEventListener("unhandledrejection", ({ reason }) => {
  hasFailed ||= typeof reason === "string" ? !reason.endsWith("was disposed") : !window.jupyterapp;
});

let loadingSince = Date.now();
function state() {
  if (!IS_NOTEBOOK) return "files";
  if (["idle", "busy"].includes(panel()?.sessionContext?.session?.kernel?.status)) {
    hasFailed = false;
    loadingSince = Date.now();
    if (cellThatRanTooEarly() >= 0) return "behind";
    return navigator.serviceWorker?.controller ? "ready" : "limited";
  }
  if (hasFailed) return "failed";
  return Date.now() - loadingSince > SLOW_AFTER_SECONDS * 1000 ? "slow" : "loading";
}

function update() {
  const now = state();
  if (bar.dataset.state !== now) {
    bar.dataset.state = now;
    status.textContent = WORDS[now];
  }
  runAbove.hidden = now !== "behind";
  download.hidden = !panel()?.context?.isReady;
  fresh.hidden = download.hidden || !LESSONS.includes(panel().context.path);
}
update();
setInterval(update, 250);

runAbove.onclick = catchUp;
fresh.onclick = startAgain;
download.onclick = async () => {
  await save();
  await jupyterapp.commands.execute("docmanager:download"); // context.download() gives the file no name
};
for (const link of bar.querySelectorAll("a")) {
  link.onclick = (event) => {
    event.preventDefault();
    go(link.href);
  };
}
