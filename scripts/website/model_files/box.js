// The box in the page's corner. It shows that the model is alive, and has the only Stop that works in a browser tab.
const box = document.createElement("aside");
box.className = "local-model";
box.ariaLabel = "The local model";
box.tabIndex = -1;
box.hidden = true;
box.innerHTML = `
  <link rel="stylesheet" href="${new URL("box.css", import.meta.url)}">
  <p role="status"></p>
  <progress aria-label="Progress"></progress>
  <small></small>
  <button name="yes"></button>
  <button name="no"></button>`;
document.body.append(box);
const [words, bar, detail, yes, no] = box.querySelectorAll("p, progress, small, button");
let stop = null;
let clock = null;
let since = 0;
let count = "";

export function begin(onStop) {
  stop = onStop;
  since = Date.now();
  clock = setInterval(tick, 1000);
}

export function end() {
  clearInterval(clock);
  box.hidden = true;
}

// With no fraction there is no bar: a moving one would take processor time from the engine.
export function show(activity, amount = "", fraction = NaN) {
  lay(`${activity}…`, "", "Stop");
  no.onclick = stop;
  bar.hidden = !Number.isFinite(fraction);
  bar.value = bar.hidden ? 0 : fraction;
  count = amount;
  tick();
}

// Whether the learner pressed the button. The box takes the focus, and the button does not: Enter must not press it.
export async function ask(question, button, signal) {
  lay(question, button, "Not now");
  box.focus();
  const answer = await new Promise((resolve) => {
    yes.onclick = () => resolve(true);
    no.onclick = () => resolve(false);
    signal.addEventListener("abort", () => resolve(false));
  });
  since = Date.now();
  return answer;
}

function lay(text, yesLabel, noLabel) {
  box.hidden = false;
  // Only a change is written, so that a screen reader says each step once.
  if (words.textContent !== text) words.textContent = text;
  if (no.textContent !== noLabel) no.textContent = noLabel;
  yes.textContent = yesLabel;
  yes.hidden = !yesLabel;
  bar.hidden = detail.hidden = Boolean(yesLabel);
}

function tick() {
  const seconds = `${Math.round((Date.now() - since) / 1000)} s`;
  detail.textContent = count ? `${count}, ${seconds}` : seconds;
}
