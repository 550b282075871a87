// How many threads the engine asks for. The slowest one sets the pace, and half of the cores that a browser counts are
// usually hyper-threads or slow cores.
const CORES = navigator.hardwareConcurrency;
export const THREADS = Math.min(CORES, 8, Math.max(2, Math.floor(CORES / 2)));
