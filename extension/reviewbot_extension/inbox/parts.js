// The small pieces that several screens are built from.
import { messageOf } from "../shared/client.js";
import { button, element } from "../shared/dom.js";

/**
 * @import { Review } from "../shared/client.js"
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {{ label: string, value?: string, hint?: string, rows?: number, type?: string,
 *   options?: Record<string, string>, required?: boolean }} Field
 */

/** @type {Record<string, string>} */
export const STORES = { play: "Google Play", app_store: "App Store" };

const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });
const DAYS = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeZone: "UTC" });

/** @param {string} code */
export const languageName = (code) =>
  (/^[a-z]{2,3}$/.test(code) && LANGUAGES.of(code)) || "Unknown";
/** @param {number | string | null} at */
export const day = (at) => (at ? DAYS.format(new Date(at)) : "");
/** @param {number} value */
export const number = (value) => value.toLocaleString("en");
/**
 * @param {number} value
 * @param {string} noun
 */
export const count = (value, noun, plural = `${noun}s`) =>
  `${number(value)} ${value === 1 ? noun : plural}`;
/** @param {string} text */
export const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
/** @param {Child[]} children */
export const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @param {string} className
 * @param {Child[]} children
 */
export const div = (className, ...children) =>
  element("div", { class: className }, ...present(children));
/** @param {Child[]} children */
export const note = (...children) => element("p", { class: "muted" }, ...present(children));
/** @param {string} text someone's words, in any script */
export const prose = (text) => element("p", { class: "prose", dir: "auto" }, text);
/**
 * @param {string} text
 * @param {string} kind
 */
export const tag = (text, kind = "") => element("span", { class: `tag ${kind}` }, text);
/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} action
 */
export const primary = (label, action) => button(label, action, { class: "primary" });
/**
 * @param {string} label
 * @param {() => unknown} action
 */
export const link = (label, action) => button(label, action, { class: "link" });

/** @param {number | null} rating */
export function stars(rating) {
  const label = {
    class: `stars stars-${rating}`,
    role: "img",
    "aria-label": `${rating} of 5 stars`,
  };
  return element("span", label, "★".repeat(rating ?? 0).padEnd(5, "☆"));
}

/**
 * @param {Review} review
 * @param {Child[]} facts
 */
export function reviewView(review, ...facts) {
  const author = review.author && element("bdi", {}, review.author);
  return div("", div("facts", stars(review.rating), author, ...facts), prose(review.text));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function section(title, ...children) {
  return element("section", {}, element("h2", {}, title), ...present(children));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function empty(title, ...children) {
  return div("empty", element("h2", {}, title), ...children);
}

/**
 * @param {string[]} header a name that starts with "#" is of a column of numbers
 * @param {Child[][]} rows
 */
export function table(header, rows) {
  const kinds = header.map((name) => ({ class: name.startsWith("#") ? "number" : "" }));
  const names = header.map((name, n) => element("th", kinds[n], name.replace(/^#/, "")));
  const body = rows.map((cells) =>
    element("tr", {}, ...cells.map((cell, n) => element("td", kinds[n], cell || ""))),
  );
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...names)),
    element("tbody", {}, ...body),
  );
}

/**
 * @param {Record<string, string>} attributes
 * @param {Iterable<[string, string]>} options each value with its label
 * @param {string} value
 */
export function select(attributes, options, value) {
  const node = element(
    "select",
    attributes,
    ...[...options].map(([v, label]) => element("option", { value: v }, label)),
  );
  node.value = value;
  return node;
}

/**
 * Builds a form. An error stays beside it, and so does all that was typed.
 * @param {Record<string, Field>} fields by name
 * @param {string} action the button's label
 * @param {(values: Record<string, string>) => unknown} onSubmit
 * @param {Child[]} more buttons
 */
export function form(fields, action, onSubmit, ...more) {
  const [problem, submit] = [
    element("p", { role: "alert", class: "problem" }),
    element("button", { class: "primary" }, action),
  ];
  const labels = Object.entries(fields).map(([name, field]) => {
    const hint = field.hint ? element("span", { class: "muted" }, ` ${field.hint}`) : "";
    return element("label", {}, element("b", {}, field.label), hint, inputFor(name, field));
  });
  const node = element("form", {}, ...labels, problem, div("buttons", submit, ...more));
  node.addEventListener(
    "input",
    ({ target }) => target instanceof HTMLTextAreaElement && (node.dataset.unsaved = ""),
  );
  node.addEventListener("submit", async (event) => {
    event.preventDefault();
    [submit.disabled, problem.textContent] = [true, ""];
    try {
      await onSubmit(valuesOf(node));
      delete node.dataset.unsaved;
    } catch (error) {
      problem.textContent = messageOf(error);
    }
    submit.disabled = false;
  });
  return node;
}

export const hasUnsavedForm = () => Boolean(document.querySelector("form[data-unsaved]"));

/** @param {HTMLFormElement} node */
export const valuesOf = (node) =>
  Object.fromEntries([...new FormData(node)].map(([name, value]) => [name, String(value).trim()]));

/**
 * @param {string} name
 * @param {Field} field
 */
function inputFor(name, { value = "", rows, type = "text", options, required }) {
  if (options) return select({ name }, Object.entries(options), value);
  const node = rows
    ? element("textarea", { name, rows: String(rows), dir: "auto" })
    : element("input", { name, type, autocomplete: "off" });
  return Object.assign(node, { value, required: Boolean(required) });
}

/**
 * Shows a dialog, which is removed when it closes.
 * @param {string} title
 * @param {(close: () => void) => Child[]} content
 */
export function dialog(title, content) {
  const node = element("dialog", { "aria-label": title }, element("h2", {}, title));
  node.append(...present(content(() => node.close())));
  node.addEventListener(
    "cancel",
    (event) => node.querySelector("[data-unsaved]") && event.preventDefault(),
  );
  node.addEventListener("close", () => node.remove());
  document.body.append(node);
  node.showModal();
  return node;
}

/**
 * @param {string} title
 * @param {Record<string, Field>} fields
 * @param {string} action
 * @param {(values: Record<string, string>) => unknown} onSubmit
 * @param {Child[]} above
 */
export function formDialog(title, fields, action, onSubmit, ...above) {
  dialog(title, (close) => [
    ...above,
    form(
      fields,
      action,
      async (values) => (await onSubmit(values), close()),
      button("Cancel", close),
    ),
  ]);
}
