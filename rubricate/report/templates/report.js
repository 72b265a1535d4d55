"use strict";
// The user's text enters the page here only as text nodes, never as markup.

function node(name, attributes, ...children) {
  const element = document.createElement(name);
  for (const [attribute, value] of Object.entries(attributes)) element.setAttribute(attribute, value);
  for (const child of children.flat()) element.append(child);
  return element;
}
const dataOf = (id) => JSON.parse(document.getElementById(id).textContent);
const note = (...children) => node("p", { class: "note" }, ...children);

function markWords(text, words, topicsSeen) {
  const characters = Array.from(text); // the offsets count code points
  const parts = [];
  let position = 0;
  for (let index = 0; index < words.length; index += 3) {
    const [start, end, topic] = words.slice(index, index + 3);
    if (start < position) continue;
    const word = characters.slice(start, end).join("");
    parts.push(characters.slice(position, start).join(""));
    if (topic < 0) {
      parts.push(node("b", {}, word));
    } else {
      parts.push(node("span", { class: "topic" }, word), node("sub", {}, topic));
      topicsSeen.add(topic);
    }
    position = end;
  }
  return [...parts, characters.slice(position).join("")];
}

// What stands for a sentence in its panel has its role, and so follows the filter.
function follower(sentence) {
  const role = [...(sentence?.classList ?? [])].find((name) => name.startsWith("role"));
  return { class: role ?? "", "data-follows": sentence?.dataset.n ?? "" };
}

// The sentence that leads by three points and by a tenth, or -1.
function leader(weights) {
  const [first, second] = [...weights].sort((a, b) => b - a);
  return first - second >= Math.max(3, first / 10) ? weights.indexOf(first) : -1;
}

function attentionMap({ attention }, article) {
  const header = node("tr", {}, node("td", {}), node("th", {}, "most"), attention.slice(1).map((_, index) => node("th", {}, index + 1)));
  const rows = attention.map((weights, index) => {
    const sentence = article.querySelector(`.sentence[data-n="${index}"]`);
    const top = weights.length > 1 ? leader(weights) : 0;
    const cells = weights.map((percent, column) => node("td", column === top ? { class: "leads" } : {}, percent));
    return node("tr", follower(sentence), node("th", { scope: "row" }, `Sentence ${index + 1}`), node("th", {}, top < 0 ? "even" : top + 1), cells);
  });
  return node("div", { class: "scrolls" }, node("table", { class: "attention" }, header, rows.slice(1)));
}

function rolesFigure(data, article) {
  const topicsSeen = new Set();
  const sentences = [...article.querySelectorAll(".sentence")].map((sentence) => {
    const index = Number(sentence.dataset.n);
    const words = markWords(sentence.lastChild.textContent, data.words[index], topicsSeen);
    return node("li", { value: index + 1, ...follower(sentence) }, node("i", { dir: "auto" }, sentence.dataset.label), " ", node("span", {}, words));
  });
  const topics = dataOf("topics");
  const legend = [...topicsSeen].sort((a, b) => a - b).map((topic) =>
    node("li", {}, node("b", {}, `Topic ${topic}`), " ", node("bdi", {}, topics[topic].join(", "))));
  const parts = [
    note(node("b", {}, "Intent words"), " are typical of the role, and not the reason for it. ", node("span", { class: "topic" }, "Topic words"), " carry their topic's number."),
    node("ol", { class: "words" }, sentences),
    node("ul", { class: "topics" }, legend),
  ];
  if (data.attention.length < 2) return parts;
  const extent = data.attention.length < data.labels.length ? ` The first ${data.attention.length} are shown.` : "";
  const heading = node("h4", {}, "Topic attention");
  if (data.attention.every((weights) => leader(weights) < 0)) {
    return [...parts, heading, note("Attention is even in this text: no sentence attends to one earlier sentence clearly more than to the others.")];
  }
  const caption = `Each row is a sentence's attention to the sentences before it, in percent. One that it clearly attends to most is marked.${extent}`;
  return [...parts, heading, note(caption), attentionMap(data, article)];
}

// Listening from the start, so that a figure opens while a large page is still loading.
document.addEventListener("toggle", ({ target }) => {
  if (!target.open || !target.dataset.figure || target.dataset.drawn) return;
  target.dataset.drawn = "yes";
  target.append(...rolesFigure(JSON.parse(target.previousElementSibling.textContent), target.closest("article")));
}, true);

// Hiding a role shortens all the text above, so the record at the top of the window is put back where it was.
document.addEventListener("click", ({ target }) => {
  if (!target.matches("#filter input")) return;
  target.checked = !target.checked; // as it was before the click
  const edge = document.getElementById("filter").getBoundingClientRect().bottom;
  const article = [...document.querySelectorAll("article")].find((own) => own.getBoundingClientRect().bottom > edge);
  const before = article?.getBoundingClientRect();
  target.checked = !target.checked;
  if (!article || before.top > edge) return;
  const share = (edge - before.top) / before.height;
  const restore = () => {
    const after = article.getBoundingClientRect();
    window.scrollBy(0, after.top + share * after.height - edge);
  };
  restore();
  requestAnimationFrame(() => requestAnimationFrame(restore)); // the records nearby are laid out only now
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("button.copy")) return;
  const [list, status] = ["pre", "[role=status]"].map((own) => target.parentElement.querySelector(own));
  try {
    await navigator.clipboard.writeText(list.textContent);
    status.textContent = "Copied.";
  } catch {
    getSelection().selectAllChildren(list);
    status.textContent = document.execCommand("copy") ? "Copied." : "The list is selected: copy it with the keyboard.";
  }
});
