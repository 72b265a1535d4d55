"use strict";
// The user's text enters the page here only as text nodes, never as markup.

function node(name, attributes, ...children) {
  const element = document.createElement(name);
  for (const [attribute, value] of Object.entries(attributes)) element.setAttribute(attribute, value);
  for (const child of children.flat()) element.append(child);
  return element;
}
const dataIn = (element) => JSON.parse(element.querySelector("script").textContent);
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
      parts.push(node("u", {}, word), node("sub", {}, topic));
      topicsSeen.add(topic);
    }
    position = end;
  }
  return [...parts, characters.slice(position).join("")];
}

function attentionMap({ attention, labels }) {
  const cell = (percent) => {
    const style = `background:color-mix(in srgb,var(--heat) ${percent}%,transparent)${percent > 70 ? ";color:#fff" : ""}`;
    return node("td", { style }, percent);
  };
  const header = node("tr", {}, node("td", {}), attention.slice(1).map((_, index) => node("th", {}, index + 1)));
  const rows = attention.map((weights, index) =>
    node("tr", {}, node("th", { scope: "row" }, `${index + 1} ${labels[index]}`), weights.map(cell)));
  return node("div", { class: "scrolls" }, node("table", { class: "attention" }, header, rows.slice(1)));
}

function rolesFigure(data, article) {
  const topicsSeen = new Set();
  const sentences = [...article.querySelectorAll(".sentence")].map((sentence) => {
    const index = Number(sentence.dataset.n);
    const words = markWords(sentence.lastChild.textContent, data.words[index], topicsSeen);
    return node("li", { value: index + 1 }, node("i", { dir: "auto" }, data.labels[index]), " ", node("span", {}, words));
  });
  const topics = JSON.parse(document.getElementById("topics").textContent);
  const legend = [...topicsSeen].sort((a, b) => a - b).map((topic) =>
    node("li", {}, node("b", {}, `Topic ${topic}`), " ", node("bdi", {}, topics[topic].join(", "))));
  const parts = [
    note(node("b", {}, "Intent words"), " are typical of the role, and not the reason for it. ", node("u", {}, "Topic words"), " carry their topic's number."),
    node("ol", { class: "words" }, sentences),
    node("ul", { class: "topics" }, legend),
  ];
  if (data.attention.length < 2) return parts;
  const extent = data.attention.length < data.labels.length ? ` The first ${data.attention.length} are shown.` : "";
  const caption = `Each row is a sentence's attention to the sentences before it, in percent.${extent}`;
  return [...parts, node("h4", {}, "Topic attention"), note(caption), attentionMap(data)];
}

// Listening from the start, so that a figure opens while a large page is still loading.
document.addEventListener("toggle", ({ target }) => {
  if (!target.open || !target.dataset.figure || target.dataset.drawn) return;
  target.dataset.drawn = "yes";
  target.append(...rolesFigure(dataIn(target), target.closest("article")));
}, true);
