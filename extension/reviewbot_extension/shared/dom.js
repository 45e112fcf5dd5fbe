// Builds elements. Strings become text nodes, so no review or draft is ever parsed as markup.

const css = await (await fetch(new URL("panel.css", import.meta.url))).text();
// Firefox lets no content script adopt a style sheet, and the inbox page allows no style element.
const inExtension = /^\w+-extension:/.test(import.meta.url);
const sheet = inExtension ? undefined : await new CSSStyleSheet().replace(css);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} action
 * @param {Record<string, string>} attributes
 */
export function button(label, action, attributes = {}) {
  const node = element("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", (event) => void action(event));
  return node;
}

/**
 * @param {string} label
 * @param {() => string} text
 */
export function copyButton(label, text) {
  const node = button(label, async () => {
    node.textContent = await navigator.clipboard.writeText(text()).then(
      () => "Copied",
      () => "Not copied",
    );
    setTimeout(() => (node.textContent = label), 1500);
  });
  return node;
}

/**
 * Creates an element with a shadow root, so that the page's styles cannot reach its children.
 * @param {string} name
 * @param {Node[]} children
 */
export function shadowHost(name, ...children) {
  const host = document.createElement(name);
  const root = host.attachShadow({ mode: "open" });
  if (sheet) root.adoptedStyleSheets = [sheet];
  else root.append(element("style", {}, css));
  root.append(...children);
  // The Console may act on any click in a card.
  host.addEventListener("click", (event) => event.stopPropagation());
  return host;
}
