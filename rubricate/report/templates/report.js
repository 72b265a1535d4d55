"use strict";
// The user's text enters the page here only as text nodes, never as markup.

function node(name, attributes, ...children) {
  const element = document.createElement(name);
  for (const [attribute, value] of Object.entries(attributes)) element.setAttribute(attribute, value);
  for (const child of children.flat()) element.append(child);
  return element;
}
const dataOf = (id) => JSON.parse(document.getElementById(id).textContent);
const all = (root, selector) => [...root.querySelectorAll(selector)];
// Listening on the document, so that it works while a large page is still loading.
const on = (type, selector, action) => document.addEventListener(type, (event) => {
  const target = event.target.closest?.(selector);
  if (target) action(target, event);
});
const note = (...children) => node("p", { class: "note" }, ...children);

// Intent words are typical of the role that the model gave, and of no other.
function markWords(text, words, topicsSeen, hasModelsRole) {
  const characters = Array.from(text); // the offsets count code points
  const parts = [];
  let position = 0;
  for (let index = 0; index < words.length; index += 3) {
    const [start, end, topic] = words.slice(index, index + 3);
    if (start < position) continue;
    const word = characters.slice(start, end).join("");
    parts.push(characters.slice(position, start).join(""));
    if (topic < 0) {
      parts.push(hasModelsRole ? node("b", {}, word) : word);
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
  return { class: role ?? "" };
}

// The sentences within three points or a tenth of the most. None if that is all of them.
function leaders(weights) {
  const most = Math.max(...weights);
  const found = [...weights.keys()].filter((index) => most - weights[index] < Math.max(3, most / 10));
  return found.length === weights.length ? [] : found;
}

function attentionMap({ attention }, article) {
  const header = node("tr", {}, node("td", {}), node("th", {}, "most"), attention.slice(1).map((_, index) => node("th", {}, index + 1)));
  const rows = attention.map((weights, index) => {
    const sentence = article.querySelector(`.sentence[data-n="${index}"]`);
    const top = weights.length > 1 ? leaders(weights) : [0];
    const cells = weights.map((percent, column) => node("td", top.includes(column) ? { class: "leads" } : {}, percent));
    return node("tr", follower(sentence), node("th", { scope: "row" }, `Sentence ${index + 1}`), node("th", {}, top.map((column) => column + 1).join(", ") || "even"), cells);
  });
  return node("div", { class: "scrolls" }, node("table", { class: "attention" }, header, rows.slice(1)));
}

function rolesFigure(data, article) {
  const topicsSeen = new Set();
  const sentences = [...article.querySelectorAll(".sentence")].map((sentence) => {
    const index = Number(sentence.dataset.n);
    const words = markWords(sentence.lastChild.textContent, data.words[index], topicsSeen, sentence.dataset.label === data.labels[index]);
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
  if (data.attention.every((weights) => !leaders(weights).length)) {
    return [...parts, heading, note("Attention is even in this text: no sentence attends to one earlier sentence clearly more than to the others.")];
  }
  const caption = `Each row is a sentence's attention to the sentences before it, in percent. Those that it clearly attends to most are marked.${extent}`;
  return [...parts, heading, note(caption), attentionMap(data, article)];
}

function drawFigure(details) {
  details.dataset.drawn = "yes";
  details.replaceChildren(details.firstChild, ...rolesFigure(JSON.parse(details.previousElementSibling.textContent), details.closest("article")));
}

document.addEventListener("toggle", ({ target }) => target.open && target.dataset.figure && !target.dataset.drawn && drawFigure(target), true);
