"use strict";
// Finding and comparing text. Results are arrays with true at each marked UTF-16 index.
const MOST_WORD_PAIRS = 1_000_000;
const segmenters = {};

// Search ignores case, accents and the dots of ё, as people do when they type.
const fold = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("ς", "σ").replaceAll("ß", "ss");

function matchingCharacters(text, foldedQuery) {
  const marks = [];
  if (!foldedQuery) return marks;
  let folded = "";
  const starts = [];
  for (const { 0: character, index } of text.matchAll(/./gsu)) {
    folded += fold(character);
    while (starts.length < folded.length) starts.push(index);
  }
  for (let at = folded.indexOf(foldedQuery); at >= 0; at = folded.indexOf(foldedQuery, at + foldedQuery.length)) {
    const end = starts[at + foldedQuery.length] ?? text.length;
    for (let index = starts[at]; index < end; index++) marks[index] = true;
  }
  return marks;
}

// The words outside the longest sequence that both texts have in order.
function differingCharacters(text, other, language) {
  const segmenter = (segmenters[language] ??= new Intl.Segmenter(language, { granularity: "word" }));
  const [ours, theirs] = [text, other].map((each) => [...segmenter.segment(each)].filter(({ segment }) => segment.trim()));
  const marks = [];
  if (ours.length * theirs.length > MOST_WORD_PAIRS) return marks;
  const same = (a, b) => ours[a].segment === theirs[b]?.segment;
  const shared = Array.from({ length: ours.length + 1 }, () => new Uint16Array(theirs.length + 2));
  for (let a = ours.length - 1; a >= 0; a--) {
    for (let b = theirs.length - 1; b >= 0; b--) {
      shared[a][b] = same(a, b) ? shared[a + 1][b + 1] + 1 : Math.max(shared[a + 1][b], shared[a][b + 1]);
    }
  }
  for (let a = 0, b = 0; a < ours.length; ) {
    if (same(a, b)) [a, b] = [a + 1, b + 1];
    else if (b < theirs.length && shared[a][b + 1] >= shared[a + 1][b]) b++;
    else {
      const { index, segment } = ours[a++];
      for (let at = index; at < index + segment.length; at++) marks[at] = true;
    }
  }
  return marks;
}
