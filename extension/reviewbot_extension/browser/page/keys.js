// Keyboard shortcuts for a page of reviews: Alt+Shift and one more key.

/**
 * @import { Panel } from "./shared/panel.js"
 * @typedef {{ card: Element, panel: Panel, focus: () => void }} Item
 */

export const KEYS = "Alt+Shift and: N next, P previous, 1 2 3 use a draft, O others, X dismiss";

/**
 * @param {() => Item[] | undefined} items the unanswered reviews; nothing on a page of another kind
 * @param {() => boolean} nextPage tells whether it turned
 */
export function listenForKeys(items, nextPage) {
  /** @type {Element | undefined} it stays current once it is answered and has lost the focus */
  let last;
  document.addEventListener("focusin", () => {
    last = items()?.find(({ card }) => card.contains(document.activeElement))?.card ?? last;
  });
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (!event.altKey || !event.shiftKey || event.ctrlKey || event.metaKey) return;
    const all = items()?.sort((a, b) => (precedes(a.card, b.card) ? -1 : 1));
    if (!all) return;
    const from = last?.checkVisibility() ? last : undefined;
    const current = all.find(({ card }) => card === from);
    const key = /^(?:Key|Digit)([NPOX1-3])$/.exec(event.code)?.[1];
    if (!key) return;
    event.preventDefault();
    if (key === "N" || key === "P") {
      const next =
        key === "N"
          ? all.find(({ card }) => !from || precedes(from, card))
          : all.findLast(({ card }) => !from || precedes(card, from));
      if (next) next.focus();
      if (next || (key === "N" && !event.repeat && nextPage())) last = next?.card;
    } else if (key === "O") current?.panel.others();
    else if (key === "X") current?.panel.dismiss();
    else current?.panel.take(Number(key) - 1);
  };
  document.addEventListener("keydown", onKey, true);
}

/**
 * @param {Element} a
 * @param {Element} b
 */
function precedes(a, b) {
  return Boolean(a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING);
}
