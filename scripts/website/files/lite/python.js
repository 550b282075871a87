// The kernel's worker takes this module for Pyodide. It loads Pyodide with the course's packages, from any file server.
// Pyodide's own files end in .mjs, which many servers give no type. Here they are renamed, and otherwise unchanged.
import createPyodideModule from "../static/pyodide/pyodide.asm.js";
import { loadPyodide as load } from "../static/pyodide/pyodide.js";

// A browser compiles a download only if the server gave it this type, and older servers do not.
const WASM = "application/wasm";
const instantiate = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = async (download, imports) => {
  const response = await download;
  if (response.headers.get("Content-Type") === WASM) return instantiate(response, imports);
  return instantiate(new Response(response.body, { headers: { "Content-Type": WASM } }), imports);
};

async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw Error(`${address} gave the status ${response.status}`);
  return response.arrayBuffer();
}

// `packages` only tells the kernel what it need not install. The archive holds them all.
export async function loadPyodide({ archiveURL, packages, ...options }) {
  const indexURL = new URL("../static/pyodide/", import.meta.url).href;
  const [pyodide, archive] = await Promise.all([
    load({ ...options, indexURL, createPyodideModule }),
    download(archiveURL),
  ]);
  const extractDir = pyodide.runPython("__import__('site').getsitepackages()[0]");
  pyodide.unpackArchive(archive, "xztar", { extractDir });
  return pyodide;
}
