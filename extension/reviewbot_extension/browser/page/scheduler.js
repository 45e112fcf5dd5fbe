// Asks for a few cards' drafts at a time, so that those in view always come next.

/** @import { Panel } from "./shared/panel.js" */

const AT_ONCE = 6;

/** @param {Panel[]} panels */
export function requestDrafts(panels) {
  if (document.hidden) return panels.forEach((panel) => panel.pause());
  const free = AT_ONCE - panels.filter((panel) => panel.phase === "asking").length;
  const waiting = panels
    .filter((panel) => panel.phase === "waiting")
    .map((panel) => ({ panel, away: distance(panel.host.parentElement ?? panel.host) }))
    .sort((a, b) => a.away - b.away);
  // Cards in view are requested without the others, which makes their batch quicker.
  const next = waiting[0]?.away === 0 ? waiting.filter(({ away }) => !away) : waiting;
  for (const { panel } of next.slice(0, Math.max(0, free))) panel.ask();
}

/** @param {Element} card */
function distance(card) {
  const { top, bottom } = card.getBoundingClientRect();
  return Math.max(0, top - innerHeight, -2 * bottom);
}
