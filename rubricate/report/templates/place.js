// Keep the reader's place. Records far from the screen are not laid out, so a scroll position alone would be wrong.

const PLACE = `rubricate-place:${location.pathname}`;
const topEdge = () => document.getElementById("filter")?.offsetHeight ?? 0;

// The record at the top of the window, and how much of it lies above.
function currentPlace() {
  const article = all(document, "article").find((own) => own.getBoundingClientRect().bottom > topEdge());
  const box = article?.getBoundingClientRect();
  return box && box.top <= topEdge() + 1 ? { id: article.id, share: (topEdge() - box.top) / box.height } : null;
}

function goTo(place, frames = 4) {
  const box = place && document.getElementById(place.id)?.getBoundingClientRect();
  if (!box) return;
  scrollBy(0, box.top + place.share * box.height - topEdge());
  if (frames) requestAnimationFrame(() => goTo(place, frames - 1)); // the records nearby are laid out only now
}

// Hiding a role shortens all the text above.
on("click", "#filter input", (input) => {
  input.checked = !input.checked; // as it was before the click
  const place = currentPlace();
  input.checked = !input.checked;
  goTo(place);
});

window.addEventListener("pagehide", () => {
  const hidden = all(document, "#filter input:not(:checked)").map((input) => input.parentElement.textContent);
  try {
    sessionStorage.setItem(PLACE, JSON.stringify({ place: currentPlace(), hidden }));
    if (document.getElementById("filter") && currentPlace()) history.scrollRestoration = "manual";
  } catch {} // the browser keeps nothing
});

document.addEventListener("DOMContentLoaded", () => {
  if (!document.getElementById("filter") || performance.getEntriesByType("navigation")[0]?.type === "navigate") return;
  try {
    const { place, hidden } = JSON.parse(sessionStorage.getItem(PLACE));
    for (const input of all(document, "#filter input")) input.checked = !hidden.includes(input.parentElement.textContent);
    goTo(place);
  } catch {} // nothing was kept
});
