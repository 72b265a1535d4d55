// Change labels on the page. The browser keeps the corrections, and gives them as a file for `rubricate fit`.

const corrections = new Map(); // from a record's key to its spans' numbers and labels
let isKept = true;
let edited = null;
let settings = null;
const editing = () => (settings ??= dataOf("labels"));
const spansOf = (article) => [...article.querySelectorAll("[data-label]")];
const controlOf = (span) => span.querySelector("button.label") ?? span;

function correctionsOf(article) {
  const { key } = article.dataset;
  if (!corrections.has(key)) {
    try {
      corrections.set(key, JSON.parse(localStorage.getItem(`rubricate:${key}`)) ?? {});
    } catch {
      corrections.set(key, {});
    }
  }
  return corrections.get(key);
}

function showLabel(span, corrected) {
  const isSentence = span.matches(".sentence");
  const tag = isSentence ? span.querySelector(":scope > b") : controlOf(span);
  span.original ??= { label: span.dataset.label, text: tag?.textContent, style: span.style.cssText, classes: span.className, title: span.title };
  const label = corrected ?? span.original.label;
  const { labels, colours } = editing();
  if (!labels.includes(label)) labels.push(label);
  const index = labels.indexOf(label);
  const text = corrected === undefined ? span.original.text : `${label} ✓`;
  Object.assign(span, { className: span.original.classes, title: span.original.title });
  span.style.cssText = span.original.style;
  span.dataset.label = label;
  if (!isSentence) {
    tag.textContent = text;
    span.classList.toggle("corrected", corrected !== undefined);
    document.querySelector(`[data-label-of="${span.id}"]`).textContent = label;
    return;
  }
  span.replaceChildren(...(text ? [node("b", { dir: "auto" }, text), " "] : []), span.lastChild);
  if (corrected !== undefined) {
    Object.assign(span, { className: `sentence role${index} corrected`, title: label });
    span.style.setProperty("--colour", colours[index % colours.length]);
  }
  const article = span.closest("article");
  for (const own of article.querySelectorAll(`[data-follows="${span.dataset.n}"]`)) {
    own.className = `role${index}`;
    own.querySelector("i")?.replaceChildren(label);
  }
  const roles = spansOf(article).map((own) => labels.indexOf(own.dataset.label));
  const isOpen = roles.some((role) => !document.getElementById(`show${role}`)); // a new label has no filter
  const empty = article.querySelector(".empty");
  Object.assign(empty, { className: `note empty ${roles.map((role) => `has${role}`).join(" ")}`, hidden: isOpen });
}

function showCount() {
  const counts = [...corrections.values()].map((own) => Object.keys(own).length).filter(Boolean);
  const total = counts.reduce((sum, count) => sum + count, 0);
  const counted = (count, name) => `${count} ${name}${count === 1 ? "" : "s"}`;
  const bar = document.getElementById("corrections");
  bar.hidden = !total;
  bar.firstChild.textContent = `${counted(total, "label")} set in ${counted(counts.length, "record")}.` +
    (isKept ? "" : " This browser does not keep them, so download them before you leave.");
}

function correct(label) {
  const article = edited.closest("article");
  const own = correctionsOf(article);
  if (label === undefined) delete own[edited.dataset.n];
  else own[edited.dataset.n] = label;
  try {
    localStorage.setItem(`rubricate:${article.dataset.key}`, JSON.stringify(own));
  } catch {
    isKept = false;
  }
  showLabel(edited, label);
  showCount();
  document.getElementById("editor").close();
  controlOf(edited).focus({ preventScroll: true });
}

function openEditor(span) {
  edited = span;
  const editor = document.getElementById("editor");
  const { labels, colours } = editing();
  const buttons = labels.map((label, index) => {
    const attributes = { type: "button", dir: "auto", style: `--colour:${colours[index % colours.length]}` };
    const button = node("button", { ...attributes, "aria-pressed": label === span.dataset.label }, label);
    button.addEventListener("click", () => correct(label));
    return button;
  });
  editor.querySelector("p").textContent = (span.querySelector("h3 > bdi") ?? span.lastChild).textContent.slice(0, 200);
  editor.querySelector(".choices").replaceChildren(...buttons);
  editor.querySelector("input").value = "";
  editor.querySelector(".undo").hidden = !span.matches(".corrected");
  editor.showModal();
  buttons[labels.indexOf(span.dataset.label)]?.focus();
}

function textOf(span) {
  if (span.matches(".sentence")) return span.lastChild.textContent;
  const row = (own) => `| ${[...own.cells].map((cell) => cell.textContent).join(" | ")} |`;
  const parts = [...span.querySelectorAll(":scope > p, :scope > pre, table")].map((part) =>
    part.rows ? [...part.rows].map(row).join("\n") : `${part.matches(".heading") ? "# " : ""}${part.textContent}`);
  return [...(span.dataset.heading ? [`# ${span.dataset.heading}`] : []), ...parts].join("\n\n");
}

// Each record in which a label was set, whole: its other labels have been seen, and left as they are.
function download() {
  const articles = [...document.querySelectorAll("article")].filter((own) => own.querySelector(".corrected"));
  const lines = articles.map((article) => {
    const spans = spansOf(article).map((span) => ({ text: textOf(span), label: span.dataset.label }));
    return `${JSON.stringify({ id: article.dataset.id, title: article.dataset.title, [editing().key]: spans })}\n`;
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  node("a", { href, download: "corrections.jsonl" }).click();
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("#download")) download();
  else if (target.matches("#editor")) target.close(); // the backdrop
  else if (target.matches("#editor .undo")) correct(undefined);
  else if (target.closest("button.label")) openEditor(target.closest("section"));
  else if (target.closest(".sentence") && getSelection().isCollapsed) openEditor(target.closest(".sentence"));
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[key];
  if (target.matches(".sentence") && (key === "Enter" || key === " ")) {
    event.preventDefault();
    openEditor(target);
  } else if (step && target.matches(".choices button")) {
    event.preventDefault();
    const buttons = [...target.parentElement.children];
    buttons.at((buttons.indexOf(target) + step) % buttons.length).focus();
  }
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = event.target.querySelector("input").value.trim();
  if (typed) correct(editing().labels.find((label) => label.toLowerCase() === typed.toLowerCase()) ?? typed);
});

document.addEventListener("DOMContentLoaded", () => {
  if (!document.getElementById("editor")) return;
  for (const article of document.querySelectorAll("article")) {
    const own = correctionsOf(article);
    if (!Object.keys(own).length) continue;
    for (const span of spansOf(article)) if (span.dataset.n in own) showLabel(span, own[span.dataset.n]);
  }
  showCount();
});
