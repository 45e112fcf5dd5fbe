// The bar's messages, and its help when the Console's markup no longer fits.
import { button, copyButton, element } from "./shared/dom.js";
import { KEYS } from "./keys.js";
import { outline } from "./outline.js";

/** @import { Connection } from "./connection.js" */

// Cards arrive late and in parts, so a fault is not reported at once.
const FAULT_MS = 3000;
const MESSAGE_MS = 6000;

export class Notices {
  #message = element("div", { role: "status", class: "toast" });
  #help = element("div", { role: "status", class: "wide" });
  #keys = element("details", {}, element("summary", {}, "Keys"), KEYS, ". Tab accepts grey text.");
  parts = [this.#keys, this.#message, this.#help];
  #fault = "";
  /** @type {number | undefined} */
  #helpTimer;
  /** @type {number | undefined} */
  #messageTimer;

  /** @param {string} text */
  show(text) {
    this.#message.textContent = text;
    clearTimeout(this.#messageTimer);
    this.#messageTimer = window.setTimeout(() => (this.#message.textContent = ""), MESSAGE_MS);
  }

  /**
   * @param {string} fault "" if there is none
   * @param {Connection} connection
   */
  offerHelp(fault, connection) {
    if (fault === this.#fault) return;
    this.#fault = fault;
    clearTimeout(this.#helpTimer);
    this.#help.replaceChildren();
    if (!fault) return;
    this.#helpTimer = window.setTimeout(() => {
      this.#help.append(
        fault,
        copyButton("Copy page outline", outline),
        button("Set selectors", () => connection.send({ type: "options" })),
      );
    }, FAULT_MS);
  }
}
