// One draft, and what can be done with it.
import { button, copyButton, element } from "./dom.js";

/** @import { Draft } from "./client.js" */

/** @type {Record<string, string>} */
const SOURCES = {
  approved: "You approved this in the inbox",
  trrgen: "Written by TRRGen",
  history: "From a past reply",
  saved: "Your saved answer",
  issue: "Your known issue",
  article: "From your article",
  starter: "With starter sentences",
  llm: "Tailored by your larger model",
};
/** @type {Record<string, string>} */
const READINESS = { ready: "Ready", general: "General", check: "Check this" };
/** @type {Record<string, string>} */
const CHECKS = {
  promise: "makes a promise",
  fixed: "says it is fixed",
  price: "names a price",
  version: "names a version",
  date: "names a date",
  erases_data: "may erase data",
  unsure_match: "may be for another problem",
  may_have_fix: "tells of a fix that they may have already",
  fix_failed: "answers someone who has your fix and still reports the problem",
  html: "has a part that Google Play may remove as HTML",
};

/** @param {string} check */
export function checkView(check) {
  return element("span", { class: "check" }, `It ${CHECKS[check] ?? check}`);
}

/**
 * @param {Draft} draft
 * @param {number} number
 * @param {number} limit
 * @param {() => void} take
 */
export function optionView({ text, source, origin, checks, readiness }, number, limit, take) {
  const from = [SOURCES[source] ?? source, origin && `“${origin}”`].filter(Boolean).join(" ");
  const option = element(
    "div",
    { role: "option", tabindex: "0", "aria-selected": "false" },
    element("div", { class: "text", dir: "auto" }, text),
    element(
      "div",
      { class: "facts" },
      element("span", { class: `readiness ${readiness}` }, READINESS[readiness] ?? ""),
      [number, from, `${text.length}/${limit}`].join(" · "),
      ...checks.map(checkView),
    ),
  );
  option.addEventListener("click", take);
  option.addEventListener("keydown", (event) => {
    const neighbour = { ArrowDown: option.nextSibling, ArrowUp: option.previousSibling }[event.key];
    if (neighbour instanceof HTMLElement) neighbour.focus();
    else if (event.key === "Enter" || event.key === " ") take();
    else return;
    event.preventDefault();
  });
  return option;
}

/**
 * Builds a draft's buttons. They go beside the list, because an option may not hold a button.
 * @param {string} text
 * @param {() => Record<string, () => void>} more by label
 */
export function actionsView(text, more) {
  const summary = element("summary", {}, "More");
  const menu = element("details", {}, summary);
  summary.addEventListener("click", () => {
    const buttons = Object.entries(more()).map(([label, action]) =>
      button(label, () => ((menu.open = false), action())),
    );
    [...menu.children].slice(1).forEach((old) => old.remove());
    menu.append(...buttons);
  });
  return element(
    "div",
    {},
    copyButton("Copy", () => text),
    menu,
  );
}
