// One key does everything, since a presenter's clicker has no other: it reveals, unfolds, then turns the page.
// Nothing scrolls. What does not fit on a slide goes on to a new one.
const [LARGEST, READABLE, SMALL, SMALLEST] = [30, 20, 16, 6]; // sizes of text, in pixels of a 1280 by 720 slide
const slides = [];
let at = 0;

// A run grows as it does in the viewer: a request with its reply, then the results.
const STEPS = ":scope > .step, :scope > details, .loop-request, .loop-request + .loop-card + .loop-card";
const stepsOf = (slide) => [...slide.querySelectorAll(STEPS)];
const isShown = (step) => (step.matches("details") ? step.open : !step.classList.contains("waiting"));

function setShown(step, shown) {
  if (step.matches("details")) step.open = shown;
  else step.classList.toggle("waiting", !shown);
}

function fits(slide, size) {
  slide.style.fontSize = `${size}px`;
  return slide.scrollHeight <= slide.clientHeight && slide.scrollWidth <= slide.clientWidth;
}

// A heading stays with what it heads, a pause with what it holds back, and a question with the code that it is about.
const staysWithNext = (part) => part.matches("h1, h2, h3, h4, .step") || part.innerText.startsWith("Predict:");

// Moves parts from the end of a slide to a new slide, until the rest can be read from the back of a room.
function breakUp(slide) {
  const rest = document.createElement("section");
  while (!fits(slide, READABLE)) {
    const parts = [...slide.children];
    const start = parts.findLastIndex((part, index) => index > 0 && !staysWithNext(parts[index - 1]));
    if (start < 0) break;
    rest.prepend(...parts.slice(start));
  }
  if (!fits(slide, SMALL)) breakRun(slide, rest);
  if (rest.firstElementChild?.matches(".step")) rest.firstElementChild.remove(); // turning the page is the pause
  if (rest.children.length) slide.after(rest);
}

// A long run goes on with its next request.
function breakRun(slide, rest) {
  const picture = slide.lastElementChild;
  const requests = [...picture.querySelectorAll(".loop-items > div > .loop-request")];
  if (requests.length < 2) return;
  const [copy, items] = [picture.cloneNode(true), requests[0].parentElement];
  picture.querySelector(".loop-caption")?.remove();
  while (requests.length > 1 && !fits(slide, READABLE)) {
    const request = requests.pop();
    while (request.isConnected) items.lastElementChild.remove();
  }
  const copies = [...copy.querySelector(".loop-items > div").children];
  if (copies.length === items.children.length) return;
  copies.slice(1, items.children.length).forEach((item) => item.remove()); // the first is the header
  rest.prepend(copy);
}

// Gives each slide the largest text at which it fits with everything unfolded, and no line of code wraps.
function layOut() {
  for (let slide = document.querySelector("main > section"); slide; slide = slide.nextElementSibling) {
    slide.className = "current";
    stepsOf(slide).forEach((step) => setShown(step, true));
    breakUp(slide);
    const code = [...slide.querySelectorAll(".highlight pre")];
    slide.classList.add("measuring");
    let size = LARGEST;
    while (size > READABLE && !(fits(slide, size) && code.every((pre) => pre.scrollWidth <= pre.clientWidth))) size--;
    slide.classList.remove("measuring");
    while (!fits(slide, size) && size > SMALLEST) size--;
    slide.className = "";
    slides.push(slide);
  }
}

function show(number, isComplete) {
  at = Math.max(0, Math.min(slides.length - 1, number));
  slides.forEach((slide, index) => slide.classList.toggle("current", index === at));
  stepsOf(slides[at]).forEach((step) => setShown(step, isComplete));
  document.getElementById("place").textContent = `${at + 1} / ${slides.length}`;
  document.getElementById("keys").hidden = at > 0;
  history.replaceState(null, "", `#${at + 1}`);
}

function next() {
  const step = stepsOf(slides[at]).find((step) => !isShown(step));
  if (step) setShown(step, true);
  else if (at < slides.length - 1) show(at + 1, false);
}

function back() {
  const step = stepsOf(slides[at]).findLast(isShown);
  if (step) setShown(step, false);
  else if (at > 0) show(at - 1, true);
}

const KEYS = {
  ArrowRight: next, ArrowDown: next, PageDown: next, " ": next,
  ArrowLeft: back, ArrowUp: back, PageUp: back,
  Home: () => show(0, false),
  End: () => show(slides.length - 1, false),
  f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
};
addEventListener("keydown", (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  document.activeElement.blur(); // or the space bar would also press the last thing that was clicked
  KEYS[event.key]();
});
document.getElementById("next").onclick = next;
document.getElementById("back").onclick = back;
const scale = () => (document.body.style.scale = Math.min(innerWidth / 1280, innerHeight / 720));
const showAddressed = () => show((+location.hash.slice(1) || 1) - 1, false);
addEventListener("resize", scale);
addEventListener("hashchange", showAddressed);
addEventListener("load", () => (layOut(), scale(), showAddressed()));
