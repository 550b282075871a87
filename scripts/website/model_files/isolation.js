// A service worker for this folder alone. Threads need a header that a plain file server does not send, so this adds it
// to the engine's frame. The lesson's own page stays as it is. A browser that does not know the header uses one thread.
addEventListener("fetch", (event) => {
  if (!event.request.url.endsWith("/engine.html")) return;
  const headers = { "Content-Type": "text/html", "Document-Isolation-Policy": "isolate-and-require-corp" };
  event.respondWith(fetch(event.request).then((response) => new Response(response.body, { headers })));
});
