// Offers the lesson that the learner had open last. lite/place.js remembers it.
const lesson = localStorage.getItem(`${new URL(".", location)} last lesson`);
if (lesson) {
  const [start, read] = document.querySelectorAll(".course-run .course-button");
  const carryOn = start.cloneNode();
  carryOn.search = new URLSearchParams({ path: lesson });
  carryOn.textContent = `Continue lesson ${lesson.slice(0, 2)}`;
  if (carryOn.href === start.href) start.replaceWith(carryOn);
  else {
    start.classList.add("course-quiet");
    start.before(carryOn);
    read.remove();
  }
}
