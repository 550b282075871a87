// Keeps a learner's work. The tab that opened a file last owns it, and no other tab saves it.
// The owner's name is in localStorage, which needs no https, and which a tab that was asleep reads before it saves.
import { SITE, opened, panel, runAddress } from "./app.js";
import { forgetPlace } from "./place.js";

const THIS_TAB = String(Math.random());
const ownerKey = (path) => `${SITE} owner of ${path}`;
const take = (path) => localStorage.setItem(ownerKey(path), THIS_TAB);
const owns = (path) => [THIS_TAB, null].includes(localStorage.getItem(ownerKey(path)));

// This comes long before JupyterLite reads the file, so another tab's last save is in it.
const firstPath = new URLSearchParams(location.search).get("path");
if (firstPath) take(firstPath);

const notice = document.createElement("dialog");
notice.className = "course-notice";
notice.ariaLabel = "Open in another tab";
notice.innerHTML = `
  <h2>This lesson was opened in another tab</h2>
  <p>Only one tab can change it, so this one has stopped saving. You can close this tab.</p>
  <p class="course-kept"></p>
  <form method="dialog"><button>Work here instead</button></form>`;
document.body.append(notice);

export async function save() {
  if (panel()?.context?.model.dirty) await panel().context.save();
}

async function nameForOldCopy(path) {
  const [, stem, ending] = path.match(/(.+?)(\.\w+)?$/);
  for (let number = 1; ; number += 1) {
    const name = `${stem}_old${number}${ending ?? ""}`;
    const file = await jupyterapp.serviceManager.contents.get(name, { content: false }).catch(() => null);
    if (!file) return name;
  }
}

// The site's copy of a lesson shows whenever the browser holds no file of that name. So renaming is enough.
export async function startAgain() {
  const { context } = panel();
  const lesson = context.path;
  const oldCopy = await nameForOldCopy(lesson);
  if (!confirm(`Start this lesson again? Your work so far is kept in My files, as ${oldCopy}.`)) return;
  await context.save();
  await fetch(`${SITE}lite/files/${lesson}`, { cache: "reload" }); // the cache may hold an older build's copy
  await context.rename(oldCopy);
  forgetPlace(lesson);
  location.replace(runAddress(lesson));
}

// Changes that were not saved in time go to a file of their own, so that neither tab's work replaces the other's.
async function stepBack({ path, model, contentsModel }) {
  if (notice.open) return;
  const kept = notice.querySelector(".course-kept");
  kept.textContent = "";
  notice.showModal();
  if (!model.dirty) return;
  const { type, format } = contentsModel;
  const content = type === "notebook" ? model.toJSON() : model.toString();
  const copy = await nameForOldCopy(path);
  await jupyterapp.serviceManager.contents.save(copy, { type, format, content });
  model.dirty = false;
  kept.textContent = `Your last changes here are kept in My files, as ${copy}.`;
}

// Without this, a browser that is short of room may clear the site's data. Firefox asks the learner, so it waits for work.
let hasAsked = false;
function askForLastingStorage() {
  if (hasAsked || !navigator.userActivation?.hasBeenActive) return;
  hasAsked = true;
  navigator.storage?.persist();
}

opened.then(({ context }) => {
  const saveNow = context.save.bind(context);
  let isCatchingUp = false;

  function saveIfOwner() {
    if (isCatchingUp) return;
    if (!owns(context.path)) return stepBack(context);
    askForLastingStorage();
    return saveNow();
  }

  // A save that overlaps the automatic one can take it for another program's, and ask which version to keep.
  let lastSave = Promise.resolve();
  context.save = () => (lastSave = lastSave.then(saveIfOwner, saveIfOwner));

  function checkOwner() {
    if (!owns(context.path)) context.save();
  }

  notice.onclose = async () => {
    isCatchingUp = true;
    take(context.path);
    await context.revert();
    isCatchingUp = false;
  };
  context.pathChanged.connect(() => take(context.path));
  addEventListener("storage", checkOwner);
  addEventListener("pageshow", checkOwner); // the Back button can wake a page that heard nothing
  addEventListener("blur", save);
  document.addEventListener("visibilitychange", save);
  checkOwner();
});
