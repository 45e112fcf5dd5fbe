// Builds elements. Strings become text nodes, so no review or draft is ever parsed as markup.

// As text, since Firefox lets no content script adopt a style sheet.
const css = await (await fetch(new URL("panel.css", import.meta.url))).text();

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
 * @param {() => unknown} action
 */
export function button(label, action) {
  const node = element("button", { type: "button" }, label);
  node.addEventListener("click", () => void action());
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
  root.append(element("style", {}, css), ...children);
  // The Console may act on any click in a card.
  host.addEventListener("click", (event) => event.stopPropagation());
  return host;
}
