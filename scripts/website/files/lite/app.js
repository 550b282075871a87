// What the other scripts need to know about the site, and about JupyterLite.
export const SITE = new URL("../..", import.meta.url).href;
export const LESSONS = document.querySelector("meta[name=course-lessons]").content.split(" ");
export const IS_NOTEBOOK = document.body.dataset.notebook === "notebooks";

export const panel = () => window.jupyterapp?.shell.currentWidget;
export const runAddress = (lesson) => `${SITE}lite/notebooks/index.html?path=${encodeURIComponent(lesson)}`;

// JupyterLite has no event for these. The promise gives the first value of `look` that is true.
function when(look) {
  return new Promise((resolve) => {
    const timer = setInterval(() => {
      if (!look()) return;
      clearInterval(timer);
      resolve(look());
    }, 50);
  });
}

export const started = when(() => window.jupyterapp);
export const opened = when(() => panel()?.context?.isReady && panel()); // never, on the list of files
