// What ipywidgets cannot say from Python. `this` is the widget's style element. Every button works without it.
const root = this.closest(".loop-live");
if (!root || root.dataset.isWired) return; // the handler runs again each time that the cell is put back on the page
root.dataset.isWired = true;
const CONTROLS = "button, input, select, [role=slider]";
const announcer = root.querySelector(".loop-announcer");
const all = (selector) => [...root.querySelectorAll(selector)];
const placed = new WeakMap();
let focused = null;
let controls = 0;
let picture = null;
let hidesStill = false;
let isInUse = false; // from a press on a control, until the person scrolls or moves on

function nameSliders() {
  for (const slider of all(".widget-slider")) {
    slider.querySelector("[role=slider]")?.setAttribute("aria-label", slider.querySelector("label").textContent);
  }
}

// A screen reader hears changes to an element that stays, and each picture replaces the last.
function announce() {
  const news = all(".loop-spoken").map((part) => part.textContent).join(" ").trim();
  if (announcer.textContent !== news) announcer.textContent = news;
}

function showTheNewest() {
  const questions = all(".loop-question").length; // a question makes the boxes shorter, which hides their ends
  for (const box of all(".loop-items").filter((box) => box.clientHeight && placed.get(box) !== questions)) {
    placed.set(box, questions);
    Object.assign(box, { tabIndex: 0, role: "group", ariaLabel: "Messages", scrollTop: box.scrollHeight });
  }
}

// A control that is disabled or removed drops the focus, and the notebook would take the next keys as shortcuts.
function keepFocus() {
  if (!focused || (focused.isConnected && !focused.disabled)) return;
  if (![focused, document.body].includes(document.activeElement)) return;
  const next = root.querySelector("input[type=text]") ?? root.querySelector(".mod-primary") ?? all("button:enabled")[0];
  next?.focus({ preventScroll: true });
}

// A shorter picture would move the controls from under the pointer.
function holdHeight() {
  const frame = all(".loop-items").length && picture?.parentElement;
  if (frame) frame.style.minHeight ||= `min(${frame.offsetHeight}px, var(--loop-room) + 7em)`;
}

// Shift+Enter scrolls to the next cell, which can leave half of the widget out of sight.
function comeIntoView() {
  const nowControls = all(CONTROLS).length;
  const drawn = all(".loop-view")[0];
  const hasChanged = drawn !== picture || nowControls !== controls;
  // Until the saved picture is hidden, it can push the whole widget out of sight.
  const nowHidesStill = root.matches(".loop-has-still");
  const isNew = !controls || nowHidesStill !== hidesStill;
  const isDue = nowControls && (isNew || (hasChanged && isInUse));
  hidesStill = nowHidesStill;
  controls = nowControls;
  picture = drawn;
  if (!isDue) return;
  const watcher = new IntersectionObserver(([seen]) => {
    watcher.disconnect();
    if (seen.isIntersecting) root.scrollIntoView({ block: "nearest" });
  });
  watcher.observe(root);
}

function refresh() {
  loopStepper(root);
  nameSliders();
  announce();
  showTheNewest();
  keepFocus();
  comeIntoView();
}

function sendOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.target.type !== "text") return;
  // The text has to reach Python before the click does.
  event.target.dispatchEvent(new Event("change", { bubbles: true }));
  root.querySelector(".mod-primary")?.click();
}

// A text field keeps its keys from Jupyter, so Ctrl+S would never save the notebook.
function passSaveOn(event) {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || event.target === root) return;
  event.stopPropagation();
  if (!root.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
}

// The widget has just sent its value. Until a stalled kernel emptied the field, a save could keep the key.
function forgetKey(event) {
  if (event.target.type !== "password" || !event.target.value) return;
  event.target.value = "";
  event.target.dispatchEvent(new Event("change", { bubbles: true }));
}

function noteUse(event) {
  if (!event.target.closest(CONTROLS)) return;
  isInUse = true;
  holdHeight();
}

function noteFocus(event) {
  focused = event.target;
  // Jupyter would take the arrow keys, to move between cells.
  if (focused.matches("select, div[tabindex]")) focused.dataset.lmSuppressShortcuts = true;
}

root.addEventListener("focusin", noteFocus);
root.addEventListener("pointerdown", noteUse, { capture: true });
root.addEventListener("keydown", noteUse, { capture: true });
root.addEventListener("focusout", (event) => (isInUse &&= !event.relatedTarget || root.contains(event.relatedTarget)));
root.addEventListener("wheel", () => (isInUse = false), { passive: true });
root.addEventListener("keydown", sendOnEnter, { capture: true });
root.addEventListener("keydown", passSaveOn, { capture: true });
root.addEventListener("change", forgetKey);
new MutationObserver(refresh).observe(root, { childList: true, subtree: true, attributeFilter: ["disabled", "class"] });
refresh();
