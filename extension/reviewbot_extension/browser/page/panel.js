// One review's drafts.
import { button, copyButton, element, island } from "./dom.js";

/**
 * @import { Answer, Draft } from "../client.js"
 * @typedef {(text: string) => string | undefined} Insert returns the text that it replaced
 */

/** @type {Record<string, string>} */
const SOURCES = { trrgen: "Composed from your sentences", history: "From a past reply" };
/** @type {Record<string, string>} */
const CHECKS = {
  promise: "makes a promise",
  fixed: "says it is fixed",
  price: "names a price",
  version: "names a version",
  date: "names a date",
  erases_data: "may erase data",
};

export class Panel {
  #list = element("div", { role: "listbox", "aria-label": "Suggested replies" });
  // Beside the list, because an option may not hold a button.
  #copies = element("div", { class: "copies" });
  #note = element("p", { role: "status", class: "note" }, "Drafting…");
  host = island(
    "reviewbot-drafts",
    element("div", { class: "drafts" }, this.#list, this.#copies),
    this.#note,
  );
  #insert;

  /** @param {Insert} [insert] without it, drafts can only be copied */
  constructor(insert) {
    this.#insert = insert;
    // The Console closes its reply toolbar when the box loses the focus.
    this.#list.addEventListener("mousedown", (event) => insert && event.preventDefault());
  }

  /** @param {Answer} answer */
  show(answer) {
    if (answer.type === "draft") this.#add(answer.draft);
    else if (answer.type === "error") this.#note.textContent = answer.message;
    else if (this.#list.children.length) this.#note.textContent = "";
    else this.#note.textContent = "None of your past replies is safe to reuse for this review.";
  }

  /** @param {Draft} draft */
  #add({ text, source, checks }) {
    const option = element(
      "div",
      { role: "option", tabindex: "0", "aria-selected": "false" },
      element("div", { class: "text", dir: "auto" }, text),
      element(
        "div",
        { class: "facts" },
        SOURCES[source] ?? source,
        ...checks.map((check) =>
          element("span", { class: "check" }, `Check: ${CHECKS[check] ?? check}`),
        ),
      ),
    );
    option.addEventListener("click", () => this.#take(option, text));
    option.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.#take(option, text);
    });
    this.#list.append(option);
    this.#copies.append(copyButton("Copy", () => text));
  }

  /**
   * @param {Element} option
   * @param {string} text
   */
  #take(option, text) {
    const insert = this.#insert;
    if (!insert) return;
    const before = insert(text);
    if (before === undefined) {
      this.#note.textContent = "No reply box was found. Open it and try again, or use Copy.";
      return;
    }
    this.#select(option);
    const undo = button("Undo", () => {
      insert(before);
      this.#select(undefined);
      this.#note.textContent = "";
    });
    this.#note.replaceChildren("In the reply box. Read it before you publish. ", undo);
  }

  /** @param {Element | undefined} chosen */
  #select(chosen) {
    for (const option of this.#list.children) option.ariaSelected = String(option === chosen);
  }
}
