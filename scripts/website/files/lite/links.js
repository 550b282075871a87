// Makes the links in a lesson lead to the site's lessons and pages.
import { IS_NOTEBOOK, LESSONS, SITE, runAddress, started } from "./app.js";
import { save } from "./work.js";

export async function go(address) {
  const wantsNewTab = window.event?.ctrlKey || window.event?.metaKey;
  // Leaving the page ends Python, so only a step to another lesson uses this tab.
  const isForLookingUp = IS_NOTEBOOK && !address.startsWith(runAddress(""));
  if (isForLookingUp || wantsNewTab) return void open(address);
  if (address === location.href) return void dispatchEvent(new Event("hashchange")); // the same section again
  await save();
  location.assign(address);
}

// A link in a lesson names a file of the course. It leads to the lesson to run if there is one, or else to the page.
function addressOf({ path, id }) {
  if (LESSONS.includes(path)) return runAddress(path) + (id ?? "");
  const page = path.replace(/^\.\.\//, "").replace(/\.(ipynb|md)$/, "") + `.html${(id ?? "").toLowerCase()}`;
  if (/^\d\d_\w+\.ipynb$/.test(path)) return `${SITE}notebooks/${page}`;
  return /^(\.\.\/|docs\/|course_lib\/)/.test(path) ? SITE + page : null;
}

// Such a link's href can be a blob. Only the command that it runs knows the file's name.
started.then(({ commands }) => {
  const execute = commands.execute.bind(commands);
  commands.execute = (command, args) => {
    const address = command.endsWith(":handle-local-link") && addressOf(args);
    return address ? go(address) : execute(command, args);
  };
});
