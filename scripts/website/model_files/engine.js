// Runs wllama, which turns text into more text. It has a frame of its own, because only that can be given threads.
import { THREADS } from "./threads.js";

const SETTINGS = {
  n_threads: THREADS,
  n_gpu_layers: 0, // the model's replies have been tried on the processor only
  n_parallel: 1,
  n_batch: 128, // progress is reported after each batch, and smaller ones are read more slowly
  n_ubatch: 128,
  ctx_shift: false, // it would make room in a full context by dropping text
  warmup: false,
};
let wllama = null;

const addressOf = (blob, type) => URL.createObjectURL(new Blob([blob], { type }));

async function load({ files, context }) {
  const { Wllama } = await import(addressOf(files["wllama.js"], "text/javascript"));
  wllama = new Wllama({ default: addressOf(files["wllama.wasm"], "application/wasm") }, { suppressNativeLog: true });
  wllama.setCompat(null); // its default fetches a fallback from another host
  await wllama.loadModel([files["model.gguf"]], { ...SETTINGS, n_ctx: context });
}

// The options and the pieces have Ollama's names, so that one parser serves both engines.
async function generate({ prompt, options, shape }, send, abortSignal) {
  function onData({ choices: [choice], usage, prompt_progress: progress }) {
    if (progress) return send({ reading: { done: progress.processed, total: progress.total } });
    const piece = { response: choice.text };
    if (choice.finish_reason) {
      piece.done = true;
      piece.done_reason = choice.finish_reason;
      piece.prompt_eval_count = usage.prompt_tokens;
      piece.eval_count = usage.completion_tokens;
    }
    send({ piece });
  }

  const { num_predict, seed, ...sampling } = options;
  const request = { ...sampling, prompt, max_tokens: num_predict, seed: seed >>> 0, min_p: 0 };
  if (shape) request.json_schema = shape === "json" ? { type: "object" } : shape;
  try {
    await wllama.createCompletion({ ...request, stream: true, return_progress: true, onData, abortSignal });
  } catch (error) {
    if (!/context size/.test(error.message)) throw error; // wllama passes on only the words of llama.cpp's error
    send({ piece: { is_too_long: true } });
  }
}

addEventListener("message", async ({ origin, data: request, ports: [port] }) => {
  if (origin !== location.origin) return;
  const stop = new AbortController();
  port.onmessage = () => stop.abort();
  try {
    await { load, generate }[request.job](request, (news) => port.postMessage(news), stop.signal);
    port.postMessage({ end: true });
  } catch (error) {
    port.postMessage({ error: error.message || String(error) });
  }
});
parent.postMessage("ready", location.origin);
