// Adds Back, Play, Next and a slider to each picture of a run: in a notebook, in a saved page and on the site.
// A picture is drawn as it is after the last step. These attributes say how it looked before:
//   data-steps   on the picture: [phase, title, text] for each step
//   data-at      on the picture: stay at this step, and offer no buttons
//   data-step    the step at which a part appears
//   data-before  the text that a part has until then, in place of being hidden
//   data-phase   the phase that a chip stands for
//   data-mark    a line about this part, for the `.loop-overview` of a page
(() => {
  if (window.loopStepper) return window.loopStepper(document);
  const MILLISECONDS_A_STEP = 1200;
  const STYLE = `
    .loop-later, .loop-run[data-has-controls] ~ .loop-invitation { display: none !important; }
    .loop-controls { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 6px; margin-top: 6px; }
    .loop-controls button, .loop-overview button {
      font: inherit; color: inherit; background: rgba(128, 128, 128, 0.18); border: 0; border-radius: 4px;
      padding: 0.25em 0.8em; cursor: pointer;
    }
    .loop-controls button:nth-child(2) { min-width: 6em; }
    .loop-controls label { flex: 1 1 15em; display: flex; align-items: center; gap: 0.6em; margin: 0 0 0 0.4em; }
    .loop-controls input { flex: 1; min-width: 0; accent-color: #0072b2; }
    .loop-controls label span { white-space: nowrap; font-variant-numeric: tabular-nums; }
    .loop-controls .loop-spoken { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
    .loop-controls { position: relative; }
    .loop-overview button { margin: 0 6px 4px 0; text-align: left; }
    @media (pointer: coarse) { .loop-controls button { min-height: 44px; } }
    .loop-run [data-phase] > span { border: 1px solid transparent; white-space: nowrap; }
    .loop-run [data-phase] > .loop-now { background: rgba(0, 114, 178, 0.22) !important; border-color: #0072b2; }
    .loop-run .loop-card:not(:has(> .loop-banner:not(.loop-later))) {
      border-block-color: transparent !important; border-right-color: transparent !important;
    }
    .loop-run .loop-card.loop-new { box-shadow: 0 0 0 2px rgba(128, 128, 128, 0.6); }
    .loop-run[data-steps] .loop-items { padding-inline: 2px; }
    .loop-new > details > summary > :last-child::before { content: "new "; font-weight: bold; margin-right: 0.6em; }
    .loop-found { outline: 2px solid #e69f00; outline-offset: 2px; }`;
  const steppers = new WeakMap(); // picture -> the function that goes to a step

  function make(name, properties, ...children) {
    const element = Object.assign(document.createElement(name), properties);
    element.append(...children);
    return element;
  }

  // Gives a function that draws a step, and returns what a screen reader should say about it.
  function drawer(picture, steps) {
    const all = (selector) => [...picture.querySelectorAll(selector)];
    const [items, caption] = [".loop-items", ".loop-caption"].map((part) => picture.querySelector(part));
    const [parts, phases] = [all("[data-step]"), all("[data-phase]")];
    const finalTexts = new Map(all("[data-before]").map((part) => [part, part.textContent]));
    const plainChip = phases.map((phase) => phase.firstChild).find((chip) => !chip.querySelector("b"));
    const chipStyle = plainChip.style.cssText;
    return (step) => {
      const [phase, title, text] = steps[step];
      const news = [title, text];
      for (const part of parts) {
        const [isLater, isNew] = [part.dataset.step > step, Number(part.dataset.step) === step];
        if (finalTexts.has(part)) part.textContent = isLater ? part.dataset.before : finalTexts.get(part);
        else part.classList.toggle("loop-later", isLater);
        part.classList.toggle("loop-new", isNew && part.matches(".loop-card"));
        if (isNew && part.matches(".loop-card, .loop-banner")) news.push(part.innerText.replace("▸ JSON", ""));
      }
      for (const { firstChild: chip, dataset } of phases) {
        const isNow = dataset.phase === phase;
        Object.assign(chip, { className: isNow ? "loop-now" : "", style: chipStyle });
        chip.replaceChildren(isNow ? make("b", {}, `● ${phase}`) : dataset.phase);
      }
      caption.replaceChildren(make("b", {}, title), " ", text);
      items.scrollTop = items.scrollHeight;
      return news.join(" ");
    };
  }

  // An earlier step is shorter, which would move the buttons from under the pointer.
  function holdHeight(picture, items) {
    if (items.style.height) return;
    const most = getComputedStyle(items).maxHeight === "none" ? innerHeight * 0.7 : Infinity;
    Object.assign(items.style, { height: `${Math.min(items.offsetHeight, most)}px`, overflow: "auto" });
    Object.assign(items, { tabIndex: 0, role: "group", ariaLabel: "Messages" });
    picture.style.minHeight = `${picture.offsetHeight}px`;
    (picture.closest(".loop-live") ?? picture).scrollIntoView({ block: "nearest" });
  }

  function addControls(picture, steps, draw) {
    const items = picture.querySelector(".loop-items");
    const button = (label, onclick) => make("button", { type: "button", onclick }, label);
    const slider = make("input", { type: "range", min: 1, max: steps.length, oninput: () => move(0) });
    const [place, spoken] = [make("span"), make("span", { className: "loop-spoken" })];
    const play = button("▶ Play", () => (timer ? pause() : start()));
    let timer = null;

    function show(step) {
      slider.value = step + 1; // which keeps it within the steps
      place.textContent = `step ${slider.value} of ${steps.length}`;
      return `${place.textContent}. ${draw(slider.value - 1)}`;
    }
    function go(step) {
      holdHeight(picture, items);
      spoken.textContent = show(step);
    }
    function move(by) {
      pause();
      go(slider.value - 1 + by);
    }
    function start() {
      if (slider.value === slider.max) go(0);
      play.textContent = "❚❚ Pause";
      timer = setInterval(() => {
        go(Number(slider.value));
        if (slider.value === slider.max || !picture.isConnected) pause();
      }, MILLISECONDS_A_STEP);
    }
    function pause() {
      clearInterval(timer);
      [timer, play.textContent] = [null, "▶ Play"];
    }

    const controls = make("div", { className: "loop-controls" });
    controls.append(button("◀ Back", () => move(-1)), play, button("Next ▶", () => move(1)));
    controls.append(make("label", {}, place, slider), spoken);
    // Jupyter would take Enter and the arrow keys. It looks for this mark on the focused element itself.
    for (const part of [items, ...controls.querySelectorAll("button, input")]) part.dataset.lmSuppressShortcuts = true;
    if (!picture.closest(".loop-live")) spoken.role = "status"; // a widget has a status of its own
    items.after(controls);
    picture.dataset.hasControls = true;
    show(steps.length - 1);
    return (step) => (pause(), go(step));
  }

  function fillOverview(overview) {
    for (const part of document.querySelectorAll("[data-mark]")) {
      function onclick() {
        steppers.get(part.closest(".loop-run"))?.(Number(part.dataset.step));
        document.querySelector(".loop-found")?.classList.remove("loop-found");
        const whole = part.closest(".loop-card") ?? part;
        whole.classList.add("loop-found");
        whole.scrollIntoView({ block: "center" });
      }
      overview.append(make("button", { type: "button", onclick }, part.dataset.mark));
    }
  }

  window.loopStepper = (root) => {
    root.querySelectorAll(".loop-overview:empty").forEach(fillOverview);
    for (const picture of root.querySelectorAll(".loop-run[data-steps]")) {
      if (steppers.has(picture)) continue;
      const steps = JSON.parse(picture.dataset.steps);
      const draw = drawer(picture, steps);
      steppers.set(picture, null);
      if (picture.dataset.at) draw(Number(picture.dataset.at));
      else if (steps.length > 1) steppers.set(picture, addControls(picture, steps, draw));
    }
  };
  document.head.append(make("style", {}, STYLE));
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", () => loopStepper(document));
  else loopStepper(document);
})();
