// Change the roles of sentences, one or several at once.

const sentencesOf = (article) => all(article, ".sentence");
const labelField = (span) => `label:${span.dataset.start}`;
const modelsLabel = (span) => (span.dataset.model ??= span.dataset.label);

function addToFilter(label) {
  const index = labelIndex(label);
  if (document.getElementById(`show${index}`)) return;
  const input = node("input", { type: "checkbox", id: `show${index}`, checked: "" });
  document.getElementById("filter").append(node("label", { style: `--colour:${colourOf(label)}` }, input, " ", node("bdi", {}, label)));
  document.head.append(node("style", {}, editing().filterRules.replaceAll("INDEX", index)));
}

editors.sentences = {
  show(article, edits) {
    let before = null;
    for (const span of sentencesOf(article)) {
      const [corrected, model, score] = [edits[labelField(span)], modelsLabel(span), span.dataset.score];
      const label = corrected ?? model;
      const isDoubtful = corrected === undefined && "doubt" in span.dataset;
      const tag = corrected !== undefined ? `${label} ✓` : isDoubtful ? `${label}? ${score}` : label !== before ? label : "";
      addToFilter(label);
      span.className = `sentence role${labelIndex(label)}${isDoubtful ? " doubt" : ""}${corrected === undefined ? "" : " corrected"}`;
      span.title = corrected ?? `${label} ${score}`;
      span.style.setProperty("--colour", colourOf(label));
      span.replaceChildren(...(tag ? [node("b", { dir: "auto" }, tag), " "] : []), span.lastChild);
      before = span.dataset.label = label;
    }
    const roles = sentencesOf(article).map((span) => `has${labelIndex(span.dataset.label)}`);
    article.querySelector(".empty").className = `note empty ${roles.join(" ")}`;
    all(article, "details[data-drawn]").forEach(drawFigure);
  },

  describe: (article, edits) => sentencesOf(article).filter((span) => labelField(span) in edits)
    .map((span) => `“${excerpt(span.lastChild.textContent)}”: ${modelsLabel(span)} → ${span.dataset.label}`),

  record: (article) => ({ sentences: sentencesOf(article).map((span) => ({ text: span.lastChild.textContent, label: span.dataset.label })) }),

  accepts: (_, edits) => areLabels(edits),

  editsFrom(article, { sentences }) {
    const spans = sentencesOf(article);
    const edits = {};
    let next = 0;
    for (const { text, label } of sentences ?? []) {
      next = 1 + spans.findIndex((span, index) => index >= next && letters(span.lastChild.textContent) === letters(text));
      if (!next) return null;
      if (label !== spans[next - 1].dataset.label) edits[labelField(spans[next - 1])] = String(label);
    }
    return next ? edits : null;
  },
};

function editSentences(origin) {
  const chosen = () => all(document, ".sentence.chosen");
  const set = (label) => {
    const spans = chosen();
    const fields = (article) => Object.fromEntries(spans.filter((span) => article.contains(span)).map((span) => [labelField(span), label]));
    change(...[...new Set(spans.map((span) => span.closest("article")))].map((article) => [article, fields(article)]));
    closePanel();
  };
  const next = chosen().at(-1).nextElementSibling;
  const more = next && button("And the next", () => {
    next.classList.add("chosen");
    editSentences(origin);
    panel().querySelector(".more")?.focus();
  }, { class: "more" });
  const caption = chosen().length > 1 ? counted(chosen().length, "sentence") : excerpt(origin.lastChild.textContent);
  const isCorrected = chosen().some((span) => span.matches(".corrected"));
  openPanel(() => origin, caption, ...labelChoices(origin.dataset.label, isCorrected, set, ...(more ? [more] : [])));
}

const isShown = (span) => span.getClientRects().length > 0;

on("mousedown", ".sentence", (_, event) => event.shiftKey && event.preventDefault());
on("click", ".sentences", (paragraph, event) => {
  const span = event.target.closest(".sentence");
  const selection = getSelection();
  const dragged = selection.isCollapsed ? [] : sentencesOf(paragraph).filter((own) => isShown(own) && selection.containsNode(own, true));
  const first = document.querySelector(".sentence.chosen");
  if (event.detail > 1 || dragged.length === 1 || !(span || dragged.length)) return closePanel(false);
  if (event.shiftKey && first) {
    const spans = sentencesOf(document);
    const [from, to] = [spans.indexOf(first), spans.indexOf(span)].sort((a, b) => a - b);
    for (const own of spans.slice(from, to + 1).filter(isShown)) own.classList.add("chosen");
  } else if (event.ctrlKey || event.metaKey) {
    span?.classList.toggle("chosen");
  } else {
    closePanel(false);
    for (const own of dragged.length ? dragged : [span]) own.classList.add("chosen");
  }
  if (document.querySelector(".sentence.chosen")) editSentences(span ?? dragged[0]);
  else closePanel(false);
});
on("keydown", ".sentence", (span, event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  if (event.key === " ") return span.classList.toggle("chosen");
  span.classList.add("chosen");
  editSentences(span);
});
