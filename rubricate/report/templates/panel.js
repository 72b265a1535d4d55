// The one panel in which things are changed. It opens away from the pointer, and leaves the page in use.

let returnFocus = null;
let wasFirstClickInPanel = false;
const panel = () => document.getElementById("editor");

function button(text, action, attributes = {}) {
  const made = node("button", { type: "button", dir: "auto", ...attributes }, text);
  made.addEventListener("click", action);
  return made;
}

// `origin` gives the element that gets the focus back. Editing may have replaced it.
function openPanel(origin, caption, ...parts) {
  const { top, bottom } = origin().getBoundingClientRect();
  panel().classList.toggle("high", top + bottom > innerHeight);
  panel().replaceChildren(node("p", { class: "note", dir: "auto" }, caption), ...parts, button("×", closePanel, { class: "close", "aria-label": "Close" }));
  panel().show();
  returnFocus = origin;
  (panel().querySelector("[aria-pressed=true]") ?? panel().querySelector("input, button")).focus({ preventScroll: true });
}

function closePanel(keepsFocus = true) {
  for (const chosen of all(document, ".chosen")) chosen.classList.remove("chosen");
  if (!panel().open) return;
  panel().removeAttribute("open"); // close() would move the focus, and so end a selection
  if (keepsFocus) returnFocus()?.focus({ preventScroll: true });
}

// A form with one line to type in.
function typing(caption, value, action, ...buttons) {
  const input = node("input", { autocomplete: "off", dir: "auto", value });
  const form = node("form", {}, node("label", {}, `${caption} `, input), " ", node("button", {}, "Set"), buttons.flatMap((own) => [" ", own]));
  const submit = (event) => {
    event.preventDefault();
    if (input.value.trim()) action(input.value.trim().replace(/\s+/g, " "));
  };
  form.querySelector("button").addEventListener("click", submit);
  return form;
}

function labelIndex(label) {
  const { labels } = editing();
  return labels.includes(label) ? labels.indexOf(label) : labels.push(label) - 1;
}

const colourOf = (label) => editing().colours[labelIndex(label) % editing().colours.length];

// `set` gets a label, or undefined for the model's own.
function labelChoices(current, isCorrected, set, ...buttons) {
  const { labels } = editing();
  const choices = labels.map((label) => button(label, () => set(label), { style: `--colour:${colourOf(label)}`, "aria-pressed": label === current }));
  const typed = (text) => set(labels.find((label) => label.toLowerCase() === text.toLowerCase()) ?? text);
  const restore = isCorrected ? [button("The model's", () => set(undefined), { class: "undo" })] : [];
  return [node("div", { class: "choices" }, choices), typing("Another label", "", typed, ...restore, ...buttons)];
}

// The second half of a double click is never a choice, wherever the panel has opened.
document.addEventListener("click", (event) => {
  const isInPanel = Boolean(event.target.closest("#editor"));
  if (event.detail <= 1) wasFirstClickInPanel = isInPanel;
  else if (isInPanel && !wasFirstClickInPanel) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && panel()) closePanel();
});
on("keydown", ".choices button", (target, event) => {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...target.parentElement.children];
  buttons.at((buttons.indexOf(target) + step) % buttons.length).focus();
});
