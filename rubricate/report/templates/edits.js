// A person's changes. The browser keeps them under each record's text, so they hold for any page with that text.
// A record's edits are named fields, such as "label:120" for the span that starts at 120.

const STORED = "rubricate-edits:";
const STORED_BY_0_3 = "rubricate:";
const CARRIED_OVER = "rubricate-carried-over:";
// Each kind of page can `show` edits, `describe` them, and give the `record` to download. Loading asks whether it
// `accepts` a download's own edits, or else takes the `editsFrom` its results. It may add fields for `checking`.
const editors = {};
const unkept = new Map();
const undoSteps = [];
let settings = null;
const editing = () => (settings ??= dataOf("labels"));
const editor = () => editors[editing().key];
const articles = () => all(document, "article[data-key]");
const counted = (count, name) => `${count} ${name}${count === 1 ? "" : "s"}`;
const excerpt = (text) => text.trim().replace(/\s+/g, " ").replace(/^(.{60}).+/su, "$1…");
const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");

function stored(name) {
  try {
    return JSON.parse(localStorage.getItem(name));
  } catch {
    return null;
  }
}

// Read anew each time, since another tab may have changed them.
const editsOf = ({ dataset: { key } }) => unkept.get(key) ?? stored(STORED + key) ?? {};

// A field that is undefined goes. Returns the fields as they were.
function write(article, fields) {
  const { key } = article.dataset;
  const before = editsOf(article);
  const text = JSON.stringify({ ...before, ...fields });
  try {
    if (text === "{}") localStorage.removeItem(STORED + key);
    else localStorage.setItem(STORED + key, text);
    unkept.delete(key);
  } catch {
    unkept.set(key, JSON.parse(text));
  }
  showRecords(key);
  return Object.fromEntries(Object.keys(fields).map((name) => [name, before[name]]));
}

// Each argument is an article and its fields. All are one step to undo.
function change(...changes) {
  undoSteps.push(changes.map(([article, fields]) => [article, write(article, fields)]).reverse());
  showBar();
}

function undo() {
  for (const [article, fields] of undoSteps.pop() ?? []) write(article, fields);
  closePanel();
  showBar();
}

function showRecord(article) {
  const edits = editsOf(article);
  article.classList.toggle("edited", Object.keys(edits).length > 0);
  article.querySelector(".checked input").checked = Boolean(edits.checked);
  editor().show(article, edits);
}

const showRecords = (key) => all(document, `article[data-key="${CSS.escape(key)}"]`).forEach(showRecord);

function changesOf(article) {
  const edits = editsOf(article);
  return [...editor().describe(article, edits), ...(edits.checked ? ["Marked as checked."] : [])];
}

function showBar() {
  const changed = all(document, "article.edited").map((article) => [article, changesOf(article)]).filter(([, own]) => own.length);
  const total = changed.reduce((sum, [, own]) => sum + own.length, 0);
  const bar = document.getElementById("corrections");
  bar.hidden = !total && !undoSteps.length;
  bar.querySelector("[role=status]").textContent = `${counted(total, "change")} in ${counted(changed.length, "record")}.` +
    (unkept.size ? " This browser does not keep them, so download them before you leave." : "");
  bar.querySelector("#undo").disabled = !undoSteps.length;
  bar.querySelector("ol").replaceChildren(...changed.flatMap(([{ id, dataset }, own]) => own.map((text) =>
    node("li", {}, node("a", { href: `#${id}`, dir: "auto" }, dataset.title || dataset.id), ": ", node("bdi", {}, text)))));
}

// Release 0.3 kept labels by their spans' numbers, under a hash of the model's own result. They stay where they are.
function carryOver(article) {
  const { earlierKey } = article.dataset;
  const labels = stored(STORED_BY_0_3 + earlierKey);
  if (!labels) return;
  const carried = stored(CARRIED_OVER + earlierKey) ?? {};
  const spans = all(article, "[data-label]").filter(({ dataset: { n } }) => n in labels && labels[n] !== carried[n]);
  write(article, Object.fromEntries(spans.map(({ dataset: { n, start } }) => [`label:${start}`, labels[n]])));
  if (!unkept.size) localStorage.setItem(CARRIED_OVER + earlierKey, JSON.stringify(labels));
}

function noteEarlierEdits() {
  const keys = Object.keys(localStorage).filter((name) => name.startsWith(STORED_BY_0_3)).map((name) => name.slice(STORED_BY_0_3.length));
  const count = keys.filter((key) => !stored(CARRIED_OVER + key) && Object.keys(stored(STORED_BY_0_3 + key) ?? {}).length).length;
  if (count) {
    say(`This browser also holds corrections to ${counted(count, "record")} from a page of release 0.3 with other results. ` +
      "To use them here, open that page, download them, and load the file.");
  }
}

const say = (text) => (document.getElementById("notice").textContent = text);

function save(name, type, parts) {
  node("a", { href: URL.createObjectURL(new Blob(parts, { type })), download: name }).click();
}

// Each record that was changed or checked, whole: the rest of it has been seen, and left as it is.
function download() {
  const lines = all(document, "article.edited").map((article) => {
    const { id, title, source, key } = article.dataset;
    const edits = editsOf(article);
    return `${JSON.stringify({ id, title, source, ...editor().record(article, edits), checked: Boolean(edits.checked), key, edits })}\n`;
  });
  save("corrections.jsonl", "application/jsonl", lines);
}

async function load(file) {
  const changes = [];
  const strays = [];
  try {
    const records = (await file.text()).split("\n").filter((line) => line.trim()).map((line) => JSON.parse(line));
    const byKey = new Map(articles().map((article) => [article.dataset.key, article]));
    for (const record of records) {
      const same = byKey.get(record.key);
      // Two exports may use one id, and a record without an id has its number in the run.
      const others = same ? [] : articles().sort((a, b) => (b.dataset.id === record.id) - (a.dataset.id === record.id));
      let found = same && editor().accepts(same, record.edits) && [same, record.edits];
      for (const article of others) {
        const edits = found ? null : editor().editsFrom(article, record);
        if (edits) found = [article, { ...edits, checked: record.checked ?? (Object.keys(edits).length ? undefined : true) }];
      }
      if (found) changes.push(found);
      else strays.push(record.title || record.id);
    }
  } catch {
    return say(`${file.name} is no download of such a page. Nothing is changed.`);
  }
  if (changes.length) change(...changes);
  say(`Loaded ${counted(changes.length, "record")}.` +
    (strays.length ? ` This page does not have the text of ${strays.length} more: ${strays.slice(0, 5).join("; ")}.` : ""));
}

const areLabels = (edits) => Object.entries(edits).every(([name, value]) => !name.includes(":") || typeof value === "string");

on("click", "#download", download);
on("click", "#undo", undo);
on("click", "#load", () => document.getElementById("loaded").click());
on("change", "#loaded", async (input) => {
  if (input.files[0]) await load(input.files[0]);
  input.value = "";
});
on("change", ".checked input", (input) => {
  const article = input.closest("article");
  change([article, input.checked ? { ...editor().checking?.(article), checked: true } : { checked: undefined }]);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.target.matches("#editor input") || !undoSteps.length) return;
  event.preventDefault();
  undo();
});
window.addEventListener("storage", ({ key }) => {
  if (!key?.startsWith(STORED) || !document.getElementById("editor")) return;
  showRecords(key.slice(STORED.length));
  showBar();
});
window.addEventListener("beforeunload", (event) => unkept.size && event.preventDefault());
document.addEventListener("DOMContentLoaded", () => {
  if (!document.getElementById("editor")) return;
  for (const article of articles()) {
    carryOver(article);
    if (Object.keys(editsOf(article)).length) showRecord(article);
  }
  showBar();
  try {
    noteEarlierEdits();
  } catch {} // the browser keeps nothing
});
