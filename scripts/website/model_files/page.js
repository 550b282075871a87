// Lets a kernel call on the local model. A kernel is a worker, which can make no frame and show no button, so the page
// does the work for it. The other end is course_lib/_internal/backends/local/tab.py. Nothing more loads until it calls.
(() => {
  const HOST = new URL("host.js", document.currentScript.src);

  window.Worker = class extends Worker {
    #life = new AbortController();

    constructor(...options) {
      super(...options);
      this.addEventListener("message", (event) => {
        if (!event.data?.localModel) return;
        event.stopImmediatePropagation(); // JupyterLite would take it for one of its own messages
        const [port] = event.ports;
        import(HOST).then(
          (host) => host.serve(JSON.parse(event.data.localModel), port, this.#life.signal),
          () => port.postMessage({ error: "The local model did not load, so check your connection and reload the page." }),
        );
      });
    }

    terminate() {
      this.#life.abort();
      super.terminate();
    }
  };
})();
