// Reads a published reply, without the heading, date line and buttons that may stand around it.

/** @typedef {{ look: string, text: string }} Block */

const CONTROLS =
  "button, [role=button], material-button, material-icon, textarea, [contenteditable]";
const CAPTIONS = "time, header, footer, h1, h2, h3, h4, h5, h6, b, strong"; // a reply has no markup
const CAPTION_CLASS = /(?:^|[\s_-])(?:date|time|timestamp|header|title|author)(?:$|[\s_-])/;
const LINE = 80; // characters
const LABEL = 24; // a text this short may be a heading or a button's label

/** @param {Element | null} container */
export function replyIn(container) {
  if (!container?.checkVisibility()) return "";
  const blocks = blocksIn(container).filter(({ text }) => text);
  const edges = [blocks[0], blocks.at(-1)];
  const dateLine = blocks.length > 1 && edges.find((block) => block && isDateLine(block.text));
  const rest = blocks.filter((block) => block !== dateLine);
  const [longest] = rest.toSorted((a, b) => b.text.length - a.text.length);
  if (!longest) return "";
  // Among short texts, a sentence's ending tells a reply from a label.
  const sentence = rest.find(({ text }) => /[^\p{L}\p{N}:]$/u.test(text));
  const main = longest.text.length > LABEL ? longest : (sentence ?? longest);
  const isParagraph = (/** @type {Block} */ { look, text }) =>
    look === main.look && (text.length > LABEL || look.startsWith("p.") || /[.,!?]$/.test(text));
  return rest
    .filter((block) => block === main || isParagraph(block))
    .map(({ text }) => text)
    .join("\n");
}

/** @param {string} text */
function isDateLine(text) {
  if (text.length > LINE) return false;
  const relative = new Intl.RelativeTimeFormat(
    document.documentElement.lang.replace("_", "-") || "en",
    { numeric: "auto" },
  );
  const units = /** @type {const} */ (["minute", "hour", "day", "week", "month", "year"]);
  const phrases = units.flatMap((unit) => [-1, -2, -5].map((n) => relative.format(n, unit)));
  const words = text
    .toLowerCase()
    .replace(/\d+/g, "#")
    .replace(/\ban?\b/g, "#");
  const ago = phrases.some((each) =>
    words.replace(/s\b/g, "").includes(each.toLowerCase().replace(/\d+/g, "#").replace(/s\b/g, "")),
  );
  return ago || /\b20\d\d(?!\d)|\d:\d\d/.test(text);
}

/**
 * Splits an element's text wherever a child begins that is no part of a sentence.
 * @param {Element} parent
 * @returns {Block[]}
 */
function blocksIn(parent) {
  const look = `${parent.localName}.${parent.className}`;
  const keepsBreaks = /^pre|break/.test(getComputedStyle(parent).whiteSpace);
  const blocks = [{ look, text: "" }];
  for (const node of parent.childNodes) {
    const last = blocks[blocks.length - 1];
    if (node instanceof Text) last.text += keepsBreaks ? node.data : node.data.replace(/\s+/g, " ");
    if (!(node instanceof HTMLElement) || isAround(node)) continue;
    if (node.localName === "br") last.text += "\n";
    else if (node.matches("a, font")) last.text += node.textContent;
    else if (node.checkVisibility()) blocks.push(...blocksIn(node), { look, text: "" });
  }
  return blocks.map((block) => ({ ...block, text: block.text.trim() }));
}

/** @param {HTMLElement} node */
function isAround(node) {
  // A link in a reply shows its own address.
  const isAction = node.localName === "a" && !/\w[.@]\w/.test(node.textContent ?? "");
  return isAction || node.matches(`${CONTROLS}, ${CAPTIONS}`) || CAPTION_CLASS.test(node.className);
}
