// Downloads the model's files, and keeps them in the browser.
//
// A file comes in parts, each named by its SHA-256. A part is kept only if it has that hash, so a broken download is
// never used, and an interrupted one goes on from its last whole part. The server needs no ranges and no media types.
const FOLDER = new URL(".", import.meta.url);
const CACHE = `local-model:${FOLDER.pathname}`; // one host may serve several copies of the course

export const megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;
export const sizeOf = (parts) => parts.reduce((sum, part) => sum + part.size, 0);
const addressOf = (part) => `${FOLDER}${part.sha256}.bin`;
const partsOf = (model) => Object.values(model).flat();

// Each file's parts by its name. A site that was built without the model has no files.
export async function contents() {
  try {
    return await (await fetch(`${FOLDER}contents.json`, { cache: "no-cache" })).json();
  } catch {
    throw new Error("The site did not send the local model's list of files, so check your connection and try again.");
  }
}

export async function missingParts(model) {
  const cache = await caches.open(CACHE);
  const kept = (await cache.keys()).map((request) => request.url);
  const wanted = partsOf(model).map(addressOf);
  for (const address of kept) {
    if (!wanted.includes(address)) await cache.delete(address); // it belongs to an older build of the site
  }
  return partsOf(model).filter((part) => !kept.includes(addressOf(part)));
}

// A browser's own estimate hides how full the disk is, so this tries to store zeros in place of each part.
export async function requireRoom(parts) {
  const cache = await caches.open(CACHE);
  const zeros = new Blob([new Uint8Array(Math.max(...parts.map((part) => part.size)))]);
  const trialOf = (part) => `${addressOf(part)}?trial`;
  try {
    for (const part of parts) await keep(cache, trialOf(part), zeros.slice(0, part.size), parts);
  } finally {
    for (const part of parts) await cache.delete(trialOf(part));
  }
}

async function keep(cache, address, blob, parts) {
  try {
    await cache.put(address, new Response(blob));
  } catch {
    const advice = "free some disk space, or use a window that is not private";
    throw new Error(`This browser has no room for the local model's ${megabytes(sizeOf(parts))}, so ${advice}.`);
  }
}

export async function fetchAndKeep(parts, signal, onProgress) {
  const cache = await caches.open(CACHE);
  let done = 0;
  for (const part of parts) {
    const blob = await download(part, signal, (bytes) => onProgress((done += bytes)));
    await keep(cache, addressOf(part), blob, parts);
  }
}

// Each file as a blob, by its name.
export async function read(model) {
  const cache = await caches.open(CACHE);
  const readPart = async (part) => (await cache.match(addressOf(part))).blob();
  const files = {};
  for (const [name, parts] of Object.entries(model)) files[name] = new Blob(await Promise.all(parts.map(readPart)));
  return files;
}

// Tabs take turns, so that the second finds what the first has fetched.
export const inTurn = (signal, work) => navigator.locks.request(CACHE, { signal }, work);

async function download(part, signal, onBytes) {
  const counter = new TransformStream({
    transform(chunk, stream) {
      onBytes(chunk.length);
      stream.enqueue(chunk);
    },
  });
  try {
    const response = await fetch(addressOf(part), { cache: "no-store", signal });
    if (!response.ok) throw new Error(`the site answered ${response.status}`);
    const bytes = await new Response(response.body.pipeThrough(counter)).arrayBuffer();
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
    const hash = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    if (hash !== part.sha256) throw new Error("a part arrived damaged");
    return new Blob([bytes]);
  } catch (error) {
    signal.throwIfAborted();
    throw new Error(`The local model's download failed (${error.message}). Try again: the good parts are kept.`);
  }
}
