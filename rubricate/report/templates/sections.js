// Change sections: their titles, labels and boundaries. "cuts" has the offsets at which hers start.

const drafts = new WeakMap();

// The model's own sections, and the units of text that they are made of: sentences, headings, tables and code.
function draftOf(article) {
  if (!drafts.has(article)) {
    const sections = all(article, "section").map((element) => {
      const { start, title, label, chapter, parents } = element.dataset;
      const shown = (selector) => element.querySelector(selector).textContent;
      return { start: Number(start), title, label, chapter, parents: JSON.parse(parents), tag: shown(".label"), place: shown(".place"), element };
    });
    const units = all(article, ".unit").map((element) => ({
      start: Number(element.dataset.start),
      seconds: Number(element.dataset.seconds),
      text: element.dataset.text ?? element.textContent,
      paragraph: element.matches("span") ? element.parentElement : null,
      element,
    }));
    drafts.set(article, { sections, units, shell: sections[0]?.element.cloneNode(true), isWhole: Boolean(article.querySelector(".merge")) });
  }
  return drafts.get(article);
}

// As she now sees them.
function sectionsOf(article, edits = editsOf(article)) {
  const { sections, units, isWhole } = draftOf(article);
  const starts = new Set(isWhole && edits.cuts ? [units[0].start, ...edits.cuts] : sections.map((section) => section.start));
  const groups = [];
  for (const unit of units) {
    if (starts.has(unit.start) || !groups.length) groups.push([]);
    groups.at(-1).push(unit);
  }
  return groups.map((own, index) => {
    const { start, seconds, text } = own[0];
    const around = sections.findLast((section) => section.start <= start);
    const draft = around.start === start ? around : null;
    const [title, label] = [edits[`title:${start}`], edits[`label:${start}`]];
    // A section that was only moved still has the model's title.
    const titledAs = title === undefined ? draft : sections.find((section) => section.title === title);
    const isAsDrafted = draft && sections[sections.indexOf(draft) + 1]?.start === groups[index + 1]?.[0].start;
    return {
      start, draft, titledAs, isAsDrafted, parents: around.parents, units: own,
      seconds: index ? seconds : seconds * 0,
      title: title ?? draft?.title ?? text.replace(/^[#\s]+/, "").split(/\s+/).slice(0, 5).join(" ").slice(0, 60),
      label: label ?? around.label,
      isCorrected: label !== undefined,
    };
  });
}

function clock(time) {
  const [hours, minutes, seconds] = [time / 3600, (time / 60) % 60, time % 60].map(Math.floor);
  const two = (value) => String(value).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds)}`;
}

const topicOf = ({ label, isCorrected }) => (editing().hidesOther && label === "Other" && !isCorrected ? "" : label);
const placeOf = (section) => (section.isAsDrafted ? section.draft.place : Number.isNaN(section.seconds) ? "" : `at ${clock(section.seconds)}`);
const chapterOf = (section) => section.titledAs?.chapter ?? [...section.parents, section.title].join(": ");
const textOf = ({ units }) => units.map(({ text, paragraph }, index) => (index && !(paragraph && paragraph === units[index - 1].paragraph) ? `\n\n${text}` : text)).join("").trim();

function showSection(article, section, index) {
  const element = section.draft?.element ?? draftOf(article).shell.cloneNode(true);
  if (!section.draft) {
    element.id = `${article.id}-at${section.start}`;
    for (const stale of all(element, ".above, .why, .summary")) stale.remove();
  }
  Object.assign(element.dataset, { start: section.start, label: section.label });
  element.style.setProperty("--colour", colourOf(section.label));
  element.classList.toggle("corrected", section.isCorrected);
  element.classList.toggle("redrawn", !section.isAsDrafted);
  const tag = section.isCorrected ? `${section.label} ✓` : section.isAsDrafted ? section.draft.tag : topicOf(section) || "add a label";
  for (const [selector, text] of [[".number", index + 1], [".title", section.title], [".label", tag], [".place", placeOf(section)]]) {
    element.querySelector(selector).textContent = text;
  }
  const blocks = [];
  section.units.forEach(({ element: unit, paragraph }, at) => {
    if (paragraph && paragraph !== section.units[at - 1]?.paragraph) blocks.push(paragraph.cloneNode(false));
    if (paragraph) blocks.at(-1).append(unit);
    else blocks.push(unit);
  });
  element.querySelector(".body").replaceChildren(...blocks);
  return element;
}

function showOutline(article, sections, elements) {
  const lists = [article.querySelector(".outline")];
  lists[0].replaceChildren();
  let above = [];
  const add = (depth, ...parts) => {
    lists[depth].append(node("li", {}, node("div", {}, parts), (lists[depth + 1] = node("ul", {}))));
  };
  sections.forEach((section, index) => {
    section.parents.forEach((name, depth) => {
      if (section.parents.slice(0, depth + 1).some((own, at) => own !== above[at])) add(depth, node("span", { class: "entry" }, node("bdi", {}, name)));
    });
    const { id } = elements[index];
    const entry = [node("a", { href: `#${id}` }, node("bdi", {}, section.title)), " ", node("small", {}, node("bdi", { "data-label-of": id }, topicOf(section)))];
    add(section.parents.length, node("span", { class: "number" }, index + 1), node("span", { class: "entry" }, entry), node("small", { class: "place" }, placeOf(section)));
    above = [...section.parents, section.draft?.title];
  });
}

function chaptersOf(article) {
  const sections = sectionsOf(article);
  const duration = Number(article.querySelector(".chapters").dataset.duration);
  return sections.map((own, index) => ({ start: own.seconds, end: sections[index + 1]?.seconds ?? Math.max(duration, own.seconds), title: chapterOf(own) }));
}

editors.sections = {
  show(article, edits) {
    const sections = sectionsOf(article, edits);
    if (!sections.length) return;
    const elements = sections.map((section, index) => showSection(article, section, index));
    article.querySelector(".sections").replaceChildren(...elements);
    showOutline(article, sections, elements);
    article.classList.toggle("recut", sections.some((section) => !section.isAsDrafted));
    if (!article.querySelector(".chapters")) return;
    const chapters = chaptersOf(article);
    article.querySelector(".chapters pre").textContent = chapters.map(({ start, title }) => `${clock(start)} ${title}\n`).join("");
    article.querySelector(".unfit").hidden = chapters.length >= 3 && chapters.every(({ start, end }) => end - start >= 10);
  },

  describe(article, edits) {
    const sections = sectionsOf(article, edits);
    const gone = draftOf(article).sections.filter((draft) => !sections.some((section) => section.draft === draft));
    const unitAt = (start) => excerpt(draftOf(article).units.find((unit) => unit.start === start).text);
    return [
      ...gone.map(({ start }) => `No section starts at “${unitAt(start)}”.`),
      ...sections.flatMap((own) => [
        ...(own.draft ? [] : [`“${own.title}” starts at “${unitAt(own.start)}”.`]),
        ...(own.draft && own.title !== own.draft.title ? [`The title “${own.draft.title}” → “${own.title}”`] : []),
        ...(own.draft && own.isCorrected ? [`“${own.title}”: ${own.draft.label} → ${own.label}`] : []),
      ]),
    ];
  },

  record: (article, edits) => ({
    sections: sectionsOf(article, edits).map((own) => ({
      text: textOf(own), label: own.label, title: own.title, start: own.start, ...(Number.isNaN(own.seconds) ? {} : { seconds: own.seconds }),
    })),
  }),

  accepts: (_, edits) => areLabels(edits) && (edits.cuts ?? []).every(Number.isInteger),

  // Each section is sought by its letters, since 0.3 wrote tables anew, and left out the headings above a section's own.
  editsFrom(article, { sections }) {
    const { units, isWhole } = draftOf(article);
    const plain = (text) => letters(text.replace(/^(#|```|~~~).*/gm, ""));
    const parts = units.map((unit) => (unit.element.matches(".heading") ? "" : plain(unit.text)));
    const [whole, offsets] = [parts.join(""), [0]];
    for (const part of parts) offsets.push(offsets.at(-1) + part.length);
    const edits = { cuts: [] };
    let position = 0;
    for (const { text, label, title } of sections ?? []) {
      const body = plain(text);
      const opening = whole.indexOf(body.slice(0, 200), position);
      if (opening < 0) return null;
      const { start } = units[Math.max(0, offsets.findIndex((offset) => offset >= opening))] ?? units.at(-1);
      position = opening + Math.floor(0.8 * body.length);
      edits.cuts.push(start);
      edits[`label:${start}`] = String(label);
      if (title) edits[`title:${start}`] = String(title);
    }
    if (!position) return null;
    return isWhole ? edits : { ...edits, cuts: undefined };
  },
};

// Her sections stand from the first change on, whatever a later page's model makes of the text.
function changeSections(article, fields) {
  const cuts = draftOf(article).isWhole ? { cuts: sectionsOf(article).map((section) => section.start) } : {};
  change([article, { ...cuts, ...fields }]);
}

const sectionAt = (article, start) => article.querySelector(`section[data-start="${start}"]`);

function around(element) {
  const article = element.closest("article");
  const sections = sectionsOf(article);
  const index = sections.findIndex((section) => section.start === Number(element.closest("section").dataset.start));
  return { article, sections, section: sections[index], before: sections[index - 1], after: sections[index + 1] };
}

// The section then starts at `start`, with its title and label. Without a start it joins the one before.
function move(article, section, start) {
  const cuts = sectionsOf(article).map((own) => (own.start === section.start ? start : own.start)).filter((cut) => cut !== undefined);
  const inherited = draftOf(article).sections.findLast((draft) => draft.start <= start)?.label;
  const label = section.isCorrected || section.label !== inherited ? section.label : undefined;
  const kept = start === undefined ? {} : { [`title:${start}`]: section.title, [`label:${start}`]: label };
  changeSections(article, { cuts, [`title:${section.start}`]: undefined, [`label:${section.start}`]: undefined, ...kept });
}

function editTitle(article, start) {
  const set = (title) => {
    changeSections(article, { [`title:${start}`]: title });
    closePanel();
  };
  const { title } = sectionsOf(article).find((section) => section.start === start);
  openPanel(() => sectionAt(article, start)?.querySelector(".title"), "", typing("Title", title, set));
  panel().querySelector("input").select();
}

function editUnit(unit) {
  const { article, sections, section, before, after } = around(unit);
  const start = Number(unit.dataset.start);
  if (start === section.start) return closePanel(false);
  const moved = (own) => () => {
    move(article, own, start);
    closePanel();
  };
  const split = () => {
    changeSections(article, { cuts: [...sections.map((own) => own.start), start], [`label:${start}`]: section.isCorrected ? section.label : undefined });
    closePanel(false);
    editTitle(article, start);
  };
  closePanel(false);
  unit.classList.add("chosen");
  unit.tabIndex = -1;
  openPanel(() => unit, excerpt(unit.textContent), node("div", { class: "choices" },
    button("Split here", split),
    before ? button("Start this section here", moved(section)) : [],
    after ? button("Start the next section here", moved(after)) : []));
}

function focusUnit(unit) {
  if (!unit) return;
  unit.tabIndex = -1;
  unit.focus();
}

on("click", "section .title", (target) => editTitle(target.closest("article"), around(target).section.start));
on("click", "section .label", (target) => {
  const { article, section } = around(target);
  const set = (label) => {
    changeSections(article, { [`label:${section.start}`]: label });
    closePanel();
  };
  openPanel(() => sectionAt(article, section.start)?.querySelector(".label"), section.title, ...labelChoices(section.label, section.isCorrected, set));
});
on("click", ".merge", (target, event) => {
  const { article, section, before } = around(target);
  if (!before || event.detail > 1) return;
  move(article, section, undefined);
  sectionAt(article, before.start).querySelector(".title").focus();
});
on("click", ".earlier, .later", (target) => {
  const { article, section, before } = around(target);
  const unit = target.matches(".later") ? section.units[1] : before?.units.slice(1).at(-1);
  if (!before || !unit) return;
  move(article, section, unit.start);
  sectionAt(article, unit.start).querySelector(`.${target.className}`).focus();
});
on("click", ".split", (target) => focusUnit(around(target).section.units.slice(1).find(({ element }) => isShown(element))?.element));
on("click", ".unit", (unit, event) => {
  if (event.detail > 1 || !getSelection().isCollapsed) closePanel(false);
  else if (draftOf(unit.closest("article")).isWhole) editUnit(unit);
});
on("keydown", ".unit", (unit, event) => {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step && event.key !== "Enter") return;
  event.preventDefault();
  const units = all(unit.closest("article"), ".unit").filter(isShown);
  if (step) focusUnit(units[units.indexOf(unit) + step]);
  else editUnit(unit);
});
