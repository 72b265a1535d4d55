// Settle the cells of `find`'s table. "answer:LABEL" has her passages' offsets, in code points; none means absent.

const documents = new WeakMap();
let openCell = null;
let selected = null;

function documentOf(article) {
  if (!documents.has(article)) {
    const text = article.querySelector(".text").textContent;
    documents.set(article, { ...JSON.parse(article.querySelector("script").textContent), text, characters: Array.from(text) });
  }
  return documents.get(article);
}

const wordsOf = (article, [start, end]) => documentOf(article).characters.slice(start, end).join("");
const rowOf = (article) => document.querySelector(`tr[data-record="${article.id}"]`);

// Each label's answer as she now sees it. To check a record accepts all that it shows.
function answersOf(article, edits = editsOf(article)) {
  return documentOf(article).findings.map((finding) => {
    const own = edits[`answer:${finding.label}`];
    const spans = own ?? finding.answer;
    const isSettled = own !== undefined || Boolean(edits.checked) || finding.decided_by === "examples";
    return { ...finding, spans, isHers: own !== undefined, isSettled, status: isSettled ? (spans.length ? "found" : "absent") : finding.status };
  });
}

function placeIn(article, start) {
  return documentOf(article).places.findLast(([offset]) => offset <= start)?.[1] ?? "";
}

function answerText(article, { spans }) {
  return spans.map((span) => wordsOf(article, span).replace(/\s+/g, " ") + (placeIn(article, span[0]) && ` (${placeIn(article, span[0])})`)).join("\n\n");
}

editors.findings = {
  show(article, edits) {
    answersOf(article, edits).forEach((answer, index) => {
      const cell = rowOf(article).querySelectorAll("td")[index];
      cell.className = `${answer.status}${answer.isSettled ? " corrected" : ""}`;
      cell.querySelector("small").textContent = answer.isSettled ? `${answer.status} ✓` : answer.tag;
      cell.querySelector("span").textContent = answerText(article, answer);
    });
  },

  describe: (article, edits) => Object.entries(edits).filter(([name]) => name.startsWith("answer:")).map(([name, spans]) =>
    `${name.slice("answer:".length)}: ${spans.length ? `“${excerpt(wordsOf(article, spans[0]))}”` : "absent"}`),

  record(article, edits) {
    const { text, headings } = documentOf(article);
    const shown = answersOf(article, edits).filter((answer) => answer.status !== "unsure");
    const others = Object.entries(edits).filter(([name]) => name.startsWith("answer:")).map(([name, spans]) => ({ label: name.slice("answer:".length), spans, isSettled: true }));
    const answers = [...shown, ...others.filter(({ label }) => !shown.some((answer) => answer.label === label))];
    return {
      text,
      clauses: answers.flatMap(({ label, spans }) => spans.map(([start, end]) => ({ label, start, end }))),
      labels: Object.fromEntries(answers.map(({ label, description }) => [label, description ?? ""])),
      unconfirmed: answers.filter((answer) => !answer.isSettled).map((answer) => answer.label),
      heading_blocks: headings,
    };
  },

  accepts: (_, edits) => Object.entries(edits).every(([name, spans]) => name === "checked" || spans.every((span) => span.length === 2 && span.every(Number.isInteger))),

  editsFrom(article, { text, clauses, labels }) {
    if (text !== documentOf(article).text) return null;
    const spans = (label) => clauses.filter((clause) => clause.label === label).map(({ start, end }) => [Number(start), Number(end)]);
    const names = Array.isArray(labels) ? labels : labels ? Object.keys(labels) : documentOf(article).findings.map((finding) => finding.label);
    return Object.fromEntries(names.map((label) => [`answer:${label}`, spans(label)]));
  },

  // A later page may show other passages, so what she has checked is kept as it was.
  checking: (article) => Object.fromEntries(answersOf(article).map(({ label, spans }) => [`answer:${label}`, spans])),
};

function markPassage(article, span) {
  const { characters } = documentOf(article);
  const [start, end] = span ?? [0, 0];
  const text = article.querySelector(".text");
  const mark = node("mark", {}, wordsOf(article, [start, end]));
  text.replaceChildren(characters.slice(0, start).join(""), mark, characters.slice(end).join(""));
  article.querySelector("details").open = true;
  mark.scrollIntoView();
}

function settle(spans) {
  const { article, label, control } = openCell;
  change([article, { [`answer:${label}`]: spans }]);
  closePanel();
  control.scrollIntoView({ block: "center", inline: "nearest" });
}

function editCell(control, shown) {
  const article = document.getElementById(control.closest("tr").dataset.record);
  const answer = answersOf(article)[control.closest("td").cellIndex - 1];
  const span = shown ?? answer.spans[0] ?? answer.passages[0]?.slice(0, 2);
  openCell = { article, label: answer.label, control };
  selected = null;
  markPassage(article, span);
  const offered = answer.passages.map(([start, end, score], index) =>
    button(`Passage ${index + 1}, ${Math.round(100 * score)}%`, () => editCell(control, [start, end]), { "aria-pressed": start === span[0] && end === span[1] }));
  const select = () => {
    const text = article.querySelector(".text");
    text.focus({ preventScroll: true });
    getSelection().collapse(text.querySelector("mark"), 0);
  };
  openPanel(() => control, `${answer.label}: ${answer.status}`,
    node("div", { class: "choices" }, offered),
    node("div", { class: "choices" },
      span ? button("Accept", () => settle([span]), { class: "accept" }) : [],
      button("Use the selected words", () => (selected ? settle([selected]) : select()), { class: "use", title: "Select them in the text first" }),
      button("Absent", () => settle([]), { class: "absent" }),
      answer.isHers ? button("The model's", () => settle(undefined), { class: "undo" }) : [],
      button("Back to the table", () => {
        closePanel();
        control.scrollIntoView({ block: "center", inline: "nearest" });
      })));
  panel().classList.remove("high");
}

// It is kept, since the focus may have moved on by the time that she uses it.
function noteSelection() {
  const text = openCell?.article.querySelector(".text");
  const selection = getSelection();
  if (!text?.contains(selection.anchorNode) || !text.contains(selection.focusNode)) return;
  const range = selection.getRangeAt(0);
  const before = new Range();
  before.setStart(text, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const words = range.toString();
  const start = Array.from(before.toString()).length + words.length - words.trimStart().length;
  selected = words.trim() ? [start, start + Array.from(words.trim()).length] : null;
}

document.addEventListener("selectionchange", noteSelection);
for (const type of ["keydown", "click"]) document.addEventListener(type, noteSelection, true); // that event may come late
on("click", "#answers td button", (control) => editCell(control));
// The text is editable only so that it has a caret, with which the keyboard can select.
on("beforeinput", ".text", (_, event) => event.preventDefault());
on("keydown", ".text", (text, event) => event.key === "Enter" && selected && panel().open && openCell.article.contains(text) && settle([selected]));
on("click", "#save-table", () => {
  const cell = (text) => `"${(/^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
  const answer = (own) => (own.matches(".unsure") ? "unsure: " : "") + (own.querySelector("span") ?? own).textContent.trim();
  const rows = all(document, "#answers tr").map((row) => `${[...row.cells].map((own) => cell(answer(own))).join(",")}\r\n`);
  save("answers.csv", "text/csv", ["\ufeff", ...rows]);
});
