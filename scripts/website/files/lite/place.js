// Opens a lesson at the section that the link names, or else where the learner stopped.
import { IS_NOTEBOOK, LESSONS, SITE, opened } from "./app.js";

const placeKey = (path) => `${SITE} place in ${path}`;

export const forgetPlace = (path) => localStorage.removeItem(placeKey(path));

function hasHeading(cell, anchor) {
  const headings = cell.model.type === "markdown" ? cell.model.sharedModel.getSource().match(/(?<=^#+ ).*/gm) : null;
  return headings?.some((heading) => encodeURI(heading.replaceAll(" ", "-")) === anchor);
}

// Text and pictures above the cell are drawn later, and move it. So it is held in view until the learner takes over.
function show(notebook, index) {
  if (index <= 0) return;
  notebook.activeCellIndex = index;
  const { node } = notebook.activeCell;
  const holder = new ResizeObserver(() => node.scrollIntoView());
  for (const cell of notebook.widgets.slice(0, index + 1)) holder.observe(cell.node);
  for (const event of ["wheel", "pointerdown", "keydown", "hashchange"]) {
    addEventListener(event, () => holder.disconnect(), { once: true, capture: true });
  }
}

const firstAnchor = location.hash.slice(1); // JupyterLite rewrites the address as it starts

opened.then(({ content: notebook, context }) => {
  if (!IS_NOTEBOOK) return;
  const sectionOf = (anchor) => notebook.widgets.findIndex((cell) => hasHeading(cell, anchor));
  const lastCell = localStorage.getItem(placeKey(context.path));
  const lastPlace = notebook.widgets.findIndex((cell) => cell.model.id === lastCell);
  show(notebook, firstAnchor ? sectionOf(firstAnchor) : lastPlace);
  addEventListener("hashchange", () => show(notebook, sectionOf(location.hash.slice(1))));

  function remember() {
    if (!notebook.activeCell) return;
    localStorage.setItem(placeKey(context.path), notebook.activeCell.model.id);
    if (LESSONS.includes(context.path)) localStorage.setItem(`${SITE} last lesson`, context.path); // for front_page.js
  }
  remember();
  notebook.activeCellChanged.connect(remember);
});
