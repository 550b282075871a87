// Knows which cells this Python has run. A reopened lesson keeps its outputs, but its Python is new.
import { IS_NOTEBOOK, opened, panel } from "./app.js";

const hasRun = new Set(); // the cells' ids

const isWaiting = ({ model }) => model.type === "code" && model.sharedModel.getSource() && !hasRun.has(model.id);

// Whether the last cell that ran missed a name, while cells above it have not run. Gives that cell's index, or -1.
let lastId = null;
export function cellThatRanTooEarly() {
  const cells = (IS_NOTEBOOK && panel()?.content?.widgets) || [];
  const index = cells.findIndex((cell) => cell.model.id === lastId);
  const lastOutput = cells[index]?.model.outputs?.get(cells[index].model.outputs.length - 1)?.toJSON();
  const missesName = lastOutput?.ename === "NameError" || lastOutput?.metadata?.ename === "NameError";
  return missesName && cells.slice(0, index).some(isWaiting) ? index : -1;
}

export async function catchUp() {
  const notebook = panel().content;
  const index = cellThatRanTooEarly();
  // Only the cells that have not run, since a second run of the others could undo what came after them.
  const cells = [...notebook.widgets.slice(0, index).filter(isWaiting), notebook.widgets[index]];
  lastId = null;
  for (const cell of cells) {
    notebook.deselectAll();
    notebook.activeCellIndex = notebook.widgets.indexOf(cell);
    await jupyterapp.commands.execute("notebook:run-cell");
    const hasFailed = cell.model.outputs.toJSON().some((output) => output.output_type === "error");
    if (hasFailed) break;
  }
  notebook.activeCell.node.scrollIntoView({ block: "center" });
}

opened.then(({ content: notebook, sessionContext }) => {
  if (!IS_NOTEBOOK) return;

  function markCells() {
    for (const cell of notebook.widgets) cell.toggleClass("course-has-run", hasRun.has(cell.model.id));
  }

  function onMessage(_, { msg }) {
    if (msg.header.msg_type !== "execute_request" || !msg.metadata.cellId) return;
    lastId = msg.metadata.cellId;
    hasRun.add(lastId);
    markCells();
  }

  function onNewPython() {
    hasRun.clear();
    markCells();
    sessionContext.session?.kernel?.anyMessage.connect(onMessage);
  }

  onNewPython();
  sessionContext.kernelChanged.connect(onNewPython);
  sessionContext.statusChanged.connect((_, status) => status.endsWith("restarting") && onNewPython());
  notebook.modelContentChanged.connect(markCells); // a cell that is moved or loaded again is drawn anew
});
