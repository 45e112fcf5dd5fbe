// A page's connection to the service worker. It reconnects when the browser stops the worker.
import { isLast } from "./shared/client.js";

/**
 * @import { Answer, Request, State } from "./shared/client.js"
 * @typedef {{ type: "ask", id: number, request: Request }
 *   | { type: "cancel", id: number } | { type: "pair", code: string }
 *   | { type: "options" | "inbox" }} ToWorker
 * @typedef {{ type: "state", state: State } | { type: "answer", id: number, answer: Answer }} ToPage
 */

const RECONNECT_MS = 500;

export class Connection {
  /** @type {State} */
  state = { phase: "connecting", apps: [] };
  /** True once the extension was reloaded or removed, until the page is loaded again. */
  orphaned = false;
  /** @type {chrome.runtime.Port | undefined} */
  #port;
  /** @type {Map<number, (answer: Answer) => void>} */
  #open = new Map();
  #lastId = 0;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.#connect();
  }

  /**
   * @param {Request} request
   * @param {(answer: Answer) => void} onAnswer
   * @returns {() => void} cancels the request
   */
  ask(request, onAnswer) {
    const id = ++this.#lastId;
    if (this.#port) this.#open.set(id, onAnswer);
    else queueMicrotask(() => onAnswer({ type: "error", message: "Reconnecting…" }));
    this.send({ type: "ask", id, request });
    return () => {
      if (this.#open.delete(id)) this.send({ type: "cancel", id });
    };
  }

  /** @param {ToWorker} message */
  send(message) {
    this.#port?.postMessage(message);
  }

  #connect() {
    if (!chrome.runtime?.id) {
      this.orphaned = true;
      this.#onChange();
      return;
    }
    this.#port = chrome.runtime.connect();
    this.#port.onMessage.addListener((/** @type {ToPage} */ message) => {
      if (message.type === "state") {
        this.state = message.state;
        this.#onChange();
        return;
      }
      const onAnswer = this.#open.get(message.id);
      if (isLast(message.answer)) this.#open.delete(message.id);
      onAnswer?.(message.answer);
    });
    this.#port.onDisconnect.addListener(() => {
      this.#port = undefined;
      this.state = { phase: "connecting", apps: [] };
      const lost = [...this.#open.values()];
      this.#open.clear();
      for (const onAnswer of lost) onAnswer({ type: "error", message: "Reconnecting…" });
      this.#onChange();
      setTimeout(() => this.#connect(), RECONNECT_MS);
    });
  }
}
