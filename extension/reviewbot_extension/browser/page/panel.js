// One review's drafts.
import { button, copyButton, element, island } from "./dom.js";
import { triageView } from "./triage.js";

/**
 * @import { Answer, Draft, Review } from "../client.js"
 * @import { Link } from "./link.js"
 * @typedef {(text: string) => string | undefined} Insert returns the text that it replaced
 */

/** @type {Record<string, string>} */
const SOURCES = {
  trrgen: "Composed from your sentences",
  history: "From a past reply",
  saved: "Your saved answer",
  starter: "Starter reply",
  llm: "Tailored by your larger model",
};
const CHANGES = { fit: "Fit", shorten: "Shorten", translate: "Translate" };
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
  #triage = element("div");
  #list = element("div", { role: "listbox", "aria-label": "Suggested replies" });
  // Beside the list, because an option may not hold a button.
  #copies = element("div", { class: "copies" });
  #note = element("p", { role: "status", class: "note" }, "Drafting…");
  host = island(
    "reviewbot-drafts",
    this.#triage,
    element("div", { class: "drafts" }, this.#list, this.#copies),
    this.#note,
  );
  /** @type {(() => void)[]} */
  #cancels = [];
  #link;
  #about;
  #insert;

  /**
   * @param {Link} link
   * @param {string} app
   * @param {Review} review
   * @param {Insert} [insert] without it, drafts can only be copied
   */
  constructor(link, app, review, insert) {
    this.#link = link;
    this.#about = { app, review };
    this.#insert = insert;
    this.#cancels.push(link.ask({ type: "draft", app, review }, (answer) => this.#show(answer)));
    // The Console closes its reply toolbar when the box loses the focus.
    this.#list.addEventListener("mousedown", (event) => insert && event.preventDefault());
  }

  remove() {
    this.#cancels.forEach((cancel) => cancel());
    this.host.remove();
  }

  /**
   * @param {string} text
   * @param {string} change
   */
  #tailor(text, change) {
    this.#note.textContent = "Asking your larger model…";
    this.#cancels.push(
      this.#link.ask({ type: "tailor", ...this.#about, text, change }, (answer) =>
        this.#show(answer),
      ),
    );
  }

  /** @param {Answer} answer */
  #show(answer) {
    if (answer.type === "done" && answer.triage) this.#triage.append(triageView(answer.triage));
    if (answer.type === "draft") this.#add(answer.draft);
    else if (answer.type === "error") this.#note.textContent = answer.message;
    else if (this.#list.children.length) this.#note.textContent = "";
    else this.#note.textContent = "Every draft for this review was retired or ruled out.";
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
    const changes = Object.entries(this.#link.state.tailoring ? CHANGES : {});
    this.#copies.append(
      element(
        "div",
        {},
        copyButton("Copy", () => text),
        ...changes.map(([change, label]) => button(label, () => this.#tailor(text, change))),
      ),
    );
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
