// Grey text that continues what is typed in a reply box. Tab accepts it.
import { caretAtEnd, textIn } from "./box.js";
import { element, shadowHost } from "./dom.js";

/**
 * @import { Review, Server } from "./client.js"
 * @typedef {(box: HTMLElement) => { app: string, review: Review } | undefined} ReviewOf
 */

const DEBOUNCE_MS = 40;
// The styles that decide where each letter is drawn.
const LAYOUT = (
  "font-family font-size font-weight font-style line-height letter-spacing word-spacing padding-top " +
  "padding-right padding-bottom padding-left text-align text-indent direction tab-size color"
).split(" ");

export class Ghost {
  #typed = element("span", { class: "typed", "aria-hidden": "true" });
  #rest = element("span", { class: "rest", role: "status" });
  #overlay = element("div", { class: "ghost" }, this.#typed, this.#rest);
  #host = shadowHost("reviewbot-ghost", this.#overlay);
  /** @type {{ box: HTMLElement, about: string, whole: string } | undefined} */
  #shown;
  #cancel = () => {};
  #server;
  #reviewOf;

  /**
   * @param {Server} server
   * @param {ReviewOf} reviewOf finds the review that a box answers, if it is a reply box
   */
  constructor(server, reviewOf) {
    this.#server = server;
    this.#reviewOf = reviewOf;
    /** @type {{ [Name in keyof DocumentEventMap]?: (event: DocumentEventMap[Name]) => void }} */
    const handlers = {
      input: (event) => this.#onInput(/** @type {InputEvent} */ (event)),
      compositionend: (event) => this.#onInput(event),
      compositionstart: () => this.hide(),
      focusout: () => this.hide(),
      keydown: (event) => this.#onKey(event),
      selectionchange: () => this.check(),
      scroll: () => this.check(),
    };
    for (const [name, handler] of Object.entries(handlers)) {
      document.addEventListener(name, /** @type {EventListener} */ (handler), true);
    }
  }

  /** Moves the grey text with the box, or clears it if the text, caret or review has changed. */
  check() {
    if (!this.#shown) return;
    const { box, about, whole } = this.#shown;
    const typed = textIn(box);
    const fits = whole.startsWith(typed) && whole !== typed && caretAtEnd(box);
    if (!fits || about !== JSON.stringify(this.#reviewOf(box))) {
      this.#clear();
      return;
    }
    const [style, { left, top }] = [getComputedStyle(box), box.getBoundingClientRect()];
    for (const name of LAYOUT) this.#overlay.style.setProperty(name, style.getPropertyValue(name));
    Object.assign(this.#overlay.style, {
      left: `${left + box.clientLeft}px`,
      top: `${top + box.clientTop}px`,
      width: `${box.clientWidth}px`,
      height: `${box.clientHeight}px`,
    });
    this.#typed.textContent = typed;
    this.#rest.textContent = whole.slice(typed.length);
    if (!this.#host.isConnected) document.body.append(this.#host);
    this.#overlay.scrollTop = box.scrollTop;
    // All the text that Tab would insert must be visible.
    const overflows = this.#overlay.scrollHeight > box.scrollTop + box.clientHeight + 8;
    if (overflows) this.#overlay.style.height = `${this.#overlay.scrollHeight - box.scrollTop}px`;
  }

  /** @param {UIEvent & { isComposing?: boolean, inputType?: string }} event */
  #onInput({ target: box, isComposing, inputType = "", isTrusted }) {
    if (!isTrusted) return;
    this.#cancel();
    if (isComposing || /^(history|delete)/.test(inputType)) this.#clear();
    else this.check();
    if (isComposing || /^(history|delete)/.test(inputType) || this.#shown) return;
    const target = box instanceof HTMLElement && this.#reviewOf(box);
    if (!target) return;
    const timer = setTimeout(() => {
      const text = textIn(box);
      this.#cancel = this.#server.ask({ type: "complete", ...target, text }, (answer) => {
        if (answer.type !== "done" || !answer.completion) return;
        this.#shown = { box, about: JSON.stringify(target), whole: text + answer.completion };
        this.check();
      });
    }, DEBOUNCE_MS);
    this.#cancel = () => clearTimeout(timer);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    this.check();
    const modified = event.shiftKey || event.altKey || event.ctrlKey || event.metaKey;
    if (!this.#shown || event.isComposing || modified) return;
    if (event.key !== "Tab" && event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    const rest = this.#rest.textContent ?? "";
    this.hide();
    if (event.key === "Tab") document.execCommand("insertText", false, rest);
  }

  hide() {
    this.#cancel();
    this.#clear();
  }

  #clear() {
    this.#shown = undefined;
    this.#typed.textContent = this.#rest.textContent = "";
  }
}
