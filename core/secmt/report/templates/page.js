"use strict";
// The side-by-side view. Text reaches the page only as text nodes.
const PAGE_SIZE = 5;
const FILTERS = ["search", "pair", "view", "rival", "fault"];
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
let found = [];
let page = 0;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// `view` is the name of a set of systems, or one system's place; `rival` is then a second system's.
function shownSystems() {
  const [view, rival] = [byId("view").value, byId("rival").value];
  return data.views[view] ?? (rival && rival !== view ? [Number(view), Number(rival)] : [Number(view)]);
}

function search() {
  const [query, pair, fault] = [fold(byId("search").value.trim()), byId("pair").value, byId("fault").value];
  const systems = shownSystems();
  const hasFault = ([, , faults]) => (fault === "any" ? faults.length : faults.includes(fault));
  found = [];
  for (const sentence of data.sentences) {
    const outputs = systems.map((index) => sentence.outputs[index]);
    if (pair && sentence.pair !== pair) continue;
    if (fault && !outputs.some(hasFault)) continue;
    if (query) {
      sentence.folded ??= [sentence.id, sentence.source, sentence.reference, ...sentence.outputs.map(([text]) => text)].map(fold);
      if (![0, 1, 2, ...systems.map((index) => index + 3)].some((at) => sentence.folded[at].includes(query))) continue;
    }
    const scores = outputs.map(([, score]) => score);
    const total = scores.reduce((sum, score) => sum + score);
    found.push({ sentence, range: Math.max(...scores) - Math.min(...scores), total });
  }
  found.sort((a, b) => b.range - a.range || a.total - b.total);
  byId("rival").disabled = byId("view").value in data.views;
  byId("test").textContent = systems.length === 2 ? (data.tests[`${systems.join(" ")} ${pair || "all"}`] ?? "") : "";
  byId("legend").textContent = `Underlined: words that ${systems.length === 2 ? "the other system" : "the reference"} does not have there.`;
}

// Wraps the characters that the search found, and those of words that `other` lacks.
function marked(text, other, language) {
  const hits = matchingCharacters(text, fold(byId("search").value.trim()));
  const differing = other === undefined ? [] : differingCharacters(text, other, language);
  const parts = [];
  for (let start = 0, end = 1; start < text.length; end++) {
    if (end < text.length && hits[end] === hits[start] && (hits[start] || differing[end] === differing[start])) continue;
    const part = text.slice(start, end);
    parts.push(hits[start] ? element("mark", "", part) : differing[start] ? element("ins", "", part) : part);
    start = end;
  }
  return parts;
}

function line(kind, name, [text, score, faults = []], language, other) {
  const tag = language.replaceAll("_", "-");
  const words = element("span", "", ...marked(text, other, tag));
  words.lang = tag;
  words.dir = "auto";
  const chip = element("span", "score", score ?? "");
  chip.style.setProperty("--shade", (score ?? 0) / 100);
  const tags = faults.map((fault) => element("span", "tag", fault));
  return element("div", `line ${kind}`, element("span", "who", name), chip, element("p", "", words, ...tags));
}

function card({ sentence }) {
  const [source, target] = sentence.pair.split("-");
  const systems = shownSystems();
  const outputs = systems.map((index, place) => {
    const other = systems.length === 2 ? sentence.outputs[systems[1 - place]][0] : sentence.reference;
    return line("output", data.systems[index], sentence.outputs[index], target, other);
  });
  return element(
    "article",
    "",
    element("header", "", element("b", "", sentence.pair), ` · ${sentence.id}`),
    line("given", "source", [sentence.source], source),
    line("given", "reference", [sentence.reference], target),
    ...outputs,
  );
}

function show(number) {
  page = number;
  const start = page * PAGE_SIZE;
  const shown = found.slice(start, start + PAGE_SIZE);
  byId("sentences").replaceChildren(...shown.map(card));
  const rest = data.total - data.sentences.length;
  byId("count").textContent =
    (found.length ? `${start + 1}–${start + shown.length} of ${found.length}` : "No sentence matches") +
    (rest ? ` (${rest} more, with less disagreement, are only in translations.jsonl)` : "");
  byId("previous").disabled = page === 0;
  byId("next").disabled = start + PAGE_SIZE >= found.length;
  history.replaceState({ page, ...Object.fromEntries(FILTERS.map((id) => [id, byId(id).value])) }, "");
}

// The filters are kept in the history, so that Back and Reload bring back both them and their list.
function restore() {
  const [place, query] = location.hash.split("?");
  const linked = !history.state && place === "#translations" && query;
  const state = linked ? Object.fromEntries(new URLSearchParams(query)) : history.state;
  for (const id of state ? FILTERS : []) {
    const control = byId(id);
    control.value = state[id] ?? "";
    if (control.selectedIndex === -1) control.selectedIndex = 0;
  }
  search();
  show(state ? Number(state.page) || 0 : page);
  if (linked) byId("translations").scrollIntoView();
}

const distinct = (values) => [...new Set(values)].sort();
for (const pair of distinct(data.sentences.map(({ pair }) => pair))) byId("pair").add(new Option(pair));
for (const name of Object.keys(data.views)) byId("view").add(new Option(name));
data.systems.forEach((name, place) => {
  byId("view").add(new Option(name, place));
  byId("rival").add(new Option(`against ${name}`, place));
});
const kinds = data.sentences.flatMap(({ outputs }) => outputs.flatMap(([, , faults]) => faults));
for (const kind of distinct(kinds)) byId("fault").add(new Option(kind));

byId("filters").addEventListener("input", () => {
  search();
  show(0);
});
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("previous").addEventListener("click", () => show(page - 1));
byId("next").addEventListener("click", () => show(page + 1));
// Following the link that is already in the address must apply it again.
for (const link of document.querySelectorAll("td a")) link.addEventListener("click", () => link.hash === location.hash && history.replaceState(null, ""));
addEventListener("popstate", restore);
restore();
