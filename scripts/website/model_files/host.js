// Does what kernels ask of the local model, one job at a time.
//
// A job sends its kernel any number of { data }, and then { end }, or { error } with a sentence for the learner.
// Any message from the kernel means that it has stopped listening.
import * as box from "./box.js";
import * as store from "./store.js";

const SECONDS_FOR_THE_FRAME = 30;
const FULL_COURSE = "install the full course to use it: see “Install” on the front page.";
let queue = Promise.resolve();
let files = null;
let engine = null; // a promise of the frame, once it has the model in memory

export function serve(request, port, kernelIsGone) {
  const left = new AbortController();
  port.onmessage = () => left.abort();
  queue = queue.then(async () => {
    const stopButton = new AbortController();
    const signal = AbortSignal.any([left.signal, kernelIsGone, stopButton.signal]);
    box.begin(() => stopButton.abort(new Error("You stopped the local model.")));
    try {
      signal.throwIfAborted();
      await { prepare, generate }[request.job](request, (data) => port.postMessage({ data }), signal);
      port.postMessage({ end: true });
    } catch (error) {
      // An engine that was stopped may be hung, and one that has failed may be broken. The next job starts a new one.
      if (stopButton.signal.aborted || !signal.aborted) discardEngine();
      port.postMessage({ error: error.message });
    } finally {
      box.end();
    }
  });
}

// Sends the files that Python needs, or nothing if the learner declines the offer.
async function prepare({ offer, context }, send, signal) {
  const model = await store.contents();
  if (!model["model.gguf"]) throw new Error(`This site was built without the local model, so ${FULL_COURSE}`);
  refuseAnUnfitBrowser();
  box.show("Looking for the local model");
  const wanted = store.sizeOf(await store.inTurn(signal, () => store.missingParts(model)));
  if (wanted && offer && !(await box.ask(offer, `Download ${store.megabytes(wanted)}`, signal))) return;
  files = await store.inTurn(signal, async () => {
    const parts = await store.missingParts(model);
    if (parts.length) {
      box.show("Making room for the local model");
      await store.requireRoom(parts);
    }
    const size = store.sizeOf(parts);
    await store.fetchAndKeep(parts, signal, (done) => {
      box.show("Downloading the local model", `${store.megabytes(done)} of ${store.megabytes(size)}`, done / size);
    });
    return store.read(model);
  });
  // The engine starts while the learner reads on. If it fails, the first request says so.
  engine ??= startEngine(context);
  engine.catch(() => {});
  send(await files["python.zip"].arrayBuffer());
}

function refuseAnUnfitBrowser() {
  if (!isSecureContext) throw new Error("A browser can keep the local model only for an https:// site, or localhost.");
  if (navigator.deviceMemory < 2) throw new Error("The local model needs a device with 2 GB of memory or more.");
  try {
    new WebAssembly.Memory({ address: "i64", initial: 1n }); // the engine is built for 64-bit addresses
  } catch {
    throw new Error("This browser cannot run the local model, so use a current Chrome or Edge.");
  }
}

async function generate(request, send, signal) {
  box.show("The local model is starting");
  const frame = await untilAborted((engine ??= startEngine(request.context)), signal);
  let written = 0;
  box.show("The local model is reading");
  await callEngine(frame, request, signal, ({ reading, piece }) => {
    if (reading) {
      box.show("The local model is reading", `${reading.done} of ${reading.total} tokens`, reading.done / reading.total);
    } else {
      written += 1;
      box.show("The local model is writing", `token ${written}`);
    }
    send(piece ?? {}); // an empty one tells the kernel that a slow device is still reading, so that it does not give up
  });
}

async function startEngine(context) {
  const frame = document.createElement("iframe");
  frame.id = "local-model-engine";
  // It is one pixel in size, and not hidden: Chrome gives a hidden frame's process a low priority.
  frame.style = "position: fixed; left: 0; bottom: 0; width: 1px; height: 1px; border: 0";
  frame.inert = true;
  document.body.append(frame); // before any wait, so that discardEngine always finds it
  // Without the service worker, the engine has one thread.
  await isolate().catch((error) => console.warn(error));
  await new Promise((resolve, reject) => {
    addEventListener("message", ({ source }) => source === frame.contentWindow && resolve());
    const failure = new Error("The local model's engine did not load, so check your connection and try again.");
    frame.onload = () => setTimeout(reject, SECONDS_FOR_THE_FRAME * 1000, failure);
    frame.src = new URL("engine.html", import.meta.url);
  });
  await callEngine(frame, { job: "load", files, context }, new AbortController().signal);
  return frame;
}

async function isolate() {
  const registration = await navigator.serviceWorker.register(new URL("isolation.js", import.meta.url));
  if (registration.active) return;
  const worker = registration.installing ?? registration.waiting;
  await new Promise((resolve) => {
    worker.onstatechange = () => ["activated", "redundant"].includes(worker.state) && resolve();
  });
}

function discardEngine() {
  document.getElementById("local-model-engine")?.remove();
  engine = null;
}

function callEngine(frame, request, signal, onNews) {
  const { port1: port, port2 } = new MessageChannel();
  frame.contentWindow.postMessage(request, location.origin, [port2]);
  const finished = new Promise((resolve, reject) => {
    port.onmessage = ({ data }) => {
      if (data.error) reject(new Error(`The local model's engine, wllama, failed: ${data.error}`));
      else if (data.end) resolve();
      else onNews(data);
    };
  });
  return untilAborted(finished, signal).finally(() => {
    port.postMessage("stop");
    port.close();
  });
}

function untilAborted(promise, signal) {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    promise.then(resolve, reject);
  });
}
