"use strict";
// The user's text enters the page here only as text nodes, never as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}
const node = (name, attributes, ...children) => fill(document.createElement(name), attributes, children);
const shape = (name, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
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
    const style = `background:rgba(8,48,107,${percent / 100});color:${percent > 55 ? "#fff" : "#000"}`;
    return node("td", { style }, percent);
  };
  const header = node("tr", {}, node("td", {}), attention.slice(1).map((_, index) => node("th", {}, index + 1)));
  const rows = attention.map((weights, index) =>
    node("tr", {}, node("th", { scope: "row" }, `${index + 1} ${labels[index]}`), weights.map(cell)));
  return node("div", { class: "scrolls" }, node("table", {}, header, rows.slice(1)));
}

function rolesFigure(data, article) {
  const topicsSeen = new Set();
  const sentences = [...article.querySelectorAll(".sentence")].map((sentence) => {
    const index = Number(sentence.dataset.n);
    const words = markWords(sentence.lastChild.textContent, data.words[index], topicsSeen);
    return node("li", { value: index + 1 }, node("i", {}, data.labels[index]), " ", words);
  });
  const { topics } = dataIn(document.querySelector("footer"));
  const legend = [...topicsSeen].sort((a, b) => a - b).map((topic) =>
    node("li", {}, node("b", {}, `Topic ${topic}`), ` ${topics[topic].join(", ")}`));
  const parts = [
    note(node("b", {}, "Intent words"), " belong to the role. ", node("u", {}, "Topic words"), " carry their topic's number."),
    node("ol", { class: "words" }, sentences),
    node("ul", { class: "topics" }, legend),
  ];
  if (data.attention.length < 2) return parts;
  const extent = data.attention.length < data.labels.length ? ` The first ${data.attention.length} are shown.` : "";
  const caption = `Each row is a sentence's attention to the sentences before it, in percent.${extent}`;
  return [...parts, node("h4", {}, "Topic attention"), note(caption), attentionMap(data)];
}

function sectionsFigure({ sentences, step, heat, curve, highest, boundaries }) {
  const band = (attributes, marks) =>
    shape("svg", { viewBox: `0 0 ${sentences} 100`, preserveAspectRatio: "none", role: "img", ...attributes }, marks);
  const rows = heat.flatMap(([label, percents]) => [
    node("span", { class: "name", title: label }, label),
    band({ "aria-label": label }, percents.flatMap((percent, column) =>
      percent ? [shape("rect", { x: column * step, width: step, height: 100, opacity: percent / 100 })] : [])),
  ]);
  const points = curve.map((percent, column) => `${column * step},${98 - 0.94 * percent}`).join(" ");
  const lines = boundaries.map((x) => shape("line", { x1: x, x2: x, y2: 100 }));
  const plot = node("div", { class: "plot" }, rows,
    node("span", { class: "curve" }, "deviation", node("br", {}), `0 to ${highest}`),
    band({ class: "curve", "aria-label": "deviation" }, [...lines, shape("polyline", { points })]),
    node("span", {}),
    node("div", { class: "axis" }, node("span", {}, 1), node("span", {}, "sentence"), node("span", {}, sentences)));
  return [plot, note("The darker a cell, the likelier that topic is for the sentence. The curve shows how strongly " +
    "each sentence departs from what came before, and the dashed lines are the chosen boundaries.")];
}

function drawWhenOpened({ target }) {
  if (!target.open || target.dataset.drawn) return;
  target.dataset.drawn = "yes";
  const figure = target.dataset.figure === "roles" ? rolesFigure : sectionsFigure;
  fill(target, {}, figure(dataIn(target), target.closest("article")));
}

document.addEventListener("DOMContentLoaded", () => {
  document.getElementById("summary").textContent = document.querySelector("footer p").textContent;
  document.addEventListener("toggle", drawWhenOpened, true);
  document.querySelector("details[data-figure=sections]")?.setAttribute("open", "");

  // One style rule filters any number of records at once.
  const filter = document.getElementById("filter");
  const rules = document.head.appendChild(node("style", {}));
  filter?.addEventListener("change", () => {
    const hidden = [...filter.querySelectorAll("input:not(:checked)")];
    rules.textContent = hidden.map((box) => `.role${box.value}{display:none}`).join("");
  });
});
