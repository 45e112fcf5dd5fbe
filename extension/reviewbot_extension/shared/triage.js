// A review's priority badge, which opens to show the words that the ranking attended to.
import { element } from "./dom.js";

/** @import { Span, Triage } from "./client.js" */

/** @type {Record<string, string>} */
export const PRIORITIES = {
  person: "Needs a person",
  high: "High priority",
  normal: "Normal priority",
  low: "Low priority",
};

/** @param {Triage} triage */
export function triageView({ priority, flags, helpfulness, why }) {
  const label = [PRIORITIES[priority], flags.join(", ").replaceAll("_", " ")].filter(Boolean);
  return element(
    "details",
    { class: "triage" },
    element(
      "summary",
      {},
      element("span", { class: `badge ${priority}` }, label.join(": ")),
      "Why",
    ),
    `Chance that readers find it helpful: ${Math.round(100 * helpfulness)}%`,
    attention(why, "sentiment", "By its stars: "),
    attention(why, "product", "By your app: "),
  );
}

/**
 * @param {Span[]} why
 * @param {"sentiment" | "product"} kind
 * @param {string} label
 */
function attention(why, kind, label) {
  const words = why.map((span) => {
    const word = element("span", {}, span.text);
    word.style.setProperty("--weight", String(span[kind]));
    return word;
  });
  return element(
    "p",
    { class: `why ${kind}` },
    element("b", {}, label),
    element("bdi", {}, ...words),
  );
}
