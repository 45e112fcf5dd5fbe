// The page's structure, for finding new selectors. It holds no text, labels, links or ids.

const SKIPPED = new Set([
  "script",
  "style",
  "svg",
  "reviewbot-bar",
  "reviewbot-drafts",
  "reviewbot-ghost",
]);
const SHOWN_VALUES = new Set(["debug-id", "role", "contenteditable"]);
const MAX_LINES = 1500;

export function outline() {
  return lines(document.body, "").slice(0, MAX_LINES).join("\n");
}

/**
 * @param {Element} node
 * @param {string} indent
 * @returns {string[]}
 */
function lines(node, indent) {
  if (SKIPPED.has(node.localName)) return [];
  const classes = [...node.classList]
    .filter((name) => !name.startsWith("_ng"))
    .map((name) => `.${name}`);
  const attributes = node
    .getAttributeNames()
    .filter((name) => SHOWN_VALUES.has(name) || name === "aria-label")
    .map((name) =>
      SHOWN_VALUES.has(name) ? `[${name}="${node.getAttribute(name)}"]` : `[${name}]`,
    );
  const hasText = [...node.childNodes].some((child) => child instanceof Text && child.data.trim());
  const own =
    indent + [node.localName, ...classes, ...attributes].join("") + (hasText ? " (text)" : "");
  // Siblings of one shape, such as fifty cards, are listed once.
  const children = new Set(
    [...node.children].map((child) => lines(child, `${indent} `).join("\n")),
  );
  return [own, ...[...children].filter(Boolean).flatMap((child) => child.split("\n"))];
}
