// Reads the Console's review cards.
import { languageNamedIn } from "./languages.js";

/**
 * @import { Review } from "./shared/client.js"
 * @import { Selectors } from "./selectors.js"
 */

const AROUND_REPLY =
  "button, [role=button], material-button, material-icon, textarea, [contenteditable], time, " +
  '[class*="date"], [class*="time"], a:not([href]), a[href="#"]';
const IN_SENTENCE = "a, b, i, em, strong, font";
// A year, a time of day or a small count, as in "2 days ago", in a line that is no sentence.
const DATE = /^(?=.*(?:\b20\d\d\b|\d:\d\d|(?<![\d.])\d{1,2}\s?\p{L})).*[^.!?。！？]$/u;
const LINE = 80; // characters

/**
 * Finds the visible cards. The card selector also matches wrappers and parts of cards, so a
 * review's card is the narrowest match that holds its reply too.
 * @param {Selectors} selectors
 */
export function findCards(selectors) {
  const bodies = outermost([...document.querySelectorAll(selectors.body)]);
  return bodies.flatMap((body) => {
    const around = [];
    let card = body.checkVisibility() ? body.closest(selectors.card) : null;
    while (card && !bodies.some((other) => other !== body && card?.contains(other))) {
      around.push(card);
      card = card.parentElement?.closest(selectors.card) ?? null;
    }
    const reply = `${selectors.replyBox}, ${selectors.publishedReply}`;
    return around.find((match) => match.querySelector(reply)) ?? around.slice(0, 1);
  });
}

/** @param {Element[]} elements */
function outermost(elements) {
  return elements.filter(
    (inner) => !elements.some((outer) => outer !== inner && outer.contains(inner)),
  );
}

/**
 * @param {Element} card
 * @param {Selectors} selectors
 * @returns {{ review: Review, reply: string }} the reply is the published one, if there is one
 */
export function readCard(card, selectors) {
  /** @param {string} selector */
  const text = (selector) => textOf(card.querySelector(selector));
  const review = {
    text: text(selectors.body),
    author: text(selectors.author),
    rating: stars(card, selectors),
    version: text(selectors.version).match(/\d[\w.-]{0,60}/)?.[0] ?? "",
    written_in: languageNamedIn(text(selectors.translation)),
  };
  return { review, reply: replyIn(card.querySelector(selectors.publishedReply)) };
}

/**
 * @param {Element} card
 * @param {Selectors} selectors
 */
export function replyBox(card, selectors) {
  return [...card.querySelectorAll(selectors.replyBox)]
    .filter((box) => box instanceof HTMLElement)
    .find((box) => box.checkVisibility());
}

/**
 * Reads a published reply, without the date line and the buttons that may stand around it.
 * @param {Element | null} container
 */
function replyIn(container) {
  if (!container?.checkVisibility()) return "";
  const blocks = blocksIn(container).filter(({ text }) => text);
  const undated = blocks.filter(({ text }) => !(text.length < LINE && DATE.test(text)));
  const [main] = (undated.length ? undated : blocks).toSorted(
    (a, b) => b.text.length - a.text.length,
  );
  // Its other paragraphs look as it does.
  const own = blocks.filter(
    (block) => block.look === main.look && (undated.includes(block) || block.look.startsWith("p.")),
  );
  return (own.length ? own : blocks.slice(0, 1)).map(({ text }) => text).join("\n");
}

/**
 * Splits an element's text wherever a child begins that is no part of a sentence.
 * @param {Element} parent
 * @returns {{ look: string, text: string }[]}
 */
function blocksIn(parent) {
  const look = `${parent.localName}.${parent.className}`;
  const keepsBreaks = /^pre|break/.test(getComputedStyle(parent).whiteSpace);
  const blocks = [{ look, text: "" }];
  for (const node of parent.childNodes) {
    const last = blocks[blocks.length - 1];
    if (node instanceof Text) last.text += keepsBreaks ? node.data : node.data.replace(/\s+/g, " ");
    if (!(node instanceof HTMLElement) || node.matches(AROUND_REPLY)) continue;
    if (node.localName === "br") last.text += "\n";
    else if (node.matches(IN_SENTENCE)) last.text += node.textContent;
    else if (node.checkVisibility()) blocks.push(...blocksIn(node), { look, text: "" });
  }
  return blocks.map((block) => ({ ...block, text: block.text.trim() }));
}

/** @param {Element | null} node */
function textOf(node) {
  return node instanceof HTMLElement && node.checkVisibility() ? node.innerText.trim() : "";
}

/**
 * @param {Element} card
 * @param {Selectors} selectors
 */
function stars(card, selectors) {
  const label = card.querySelector(selectors.starLabel)?.getAttribute("aria-label") ?? "";
  // Some languages put the "out of 5" first, but the rating is never the larger number.
  const numbers = label.match(/\d+(?:[.,]\d+)?/g)?.map((number) => parseInt(number));
  const rating = numbers
    ? Math.min(...numbers)
    : card.querySelectorAll(selectors.filledStar).length;
  return rating >= 1 && rating <= 5 ? rating : null;
}
