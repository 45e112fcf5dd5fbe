// What every screen uses: the server, the chosen app, moving to another screen, and messages.
import { messageOf, resultOf } from "../shared/client.js";
import { element } from "../shared/dom.js";
import { link } from "./parts.js";

/**
 * @import { Request } from "../shared/client.js"
 * @import { Host } from "./host.js"
 * @import { Place, Reviews } from "./types.js"
 */

const MESSAGE_MS = 8000;

export class Shell {
  message = element("div", { role: "status", class: "message" });
  /** @type {(counts: Reviews["counts"]) => void} */
  showCounts = () => {};
  /** @type {{ text: string, undo: () => Promise<unknown> }[]} */
  #undos = [];
  /** @type {number | undefined} */
  #timer;

  /**
   * @param {Host} host
   * @param {(place: Place) => void} go
   */
  constructor(host, go) {
    this.host = host;
    this.server = host.server;
    this.go = go;
  }

  /** The app that was chosen, or "" for all. */
  get app() {
    const chosen = this.host.load("app");
    return this.server.state.apps.find(({ app }) => app === chosen)?.app ?? "";
  }

  get apps() {
    return this.server.state.apps.filter(({ app }) => !this.app || app === this.app);
  }

  /** For a screen that is about one app. */
  get oneApp() {
    return this.apps[0]?.app ?? "";
  }

  /** @param {string} id */
  nameOf(id) {
    return this.server.state.apps.find(({ app }) => app === id)?.name ?? id;
  }

  /**
   * Goes to a screen of one app.
   * @param {string} app
   * @param {Place} place
   */
  goIn(app, place) {
    this.host.save("app", app);
    this.go(place);
  }

  /** @param {Request} request */
  ask(request) {
    return resultOf(this.server, request);
  }

  /**
   * Runs an action, and shows its error.
   * @param {() => unknown} action
   */
  async attempt(action) {
    try {
      await action();
    } catch (error) {
      this.say(messageOf(error));
      this.message.classList.add("failed");
    }
  }

  /**
   * @param {string} text
   * @param {() => Promise<unknown>} [undo]
   */
  say(text, undo) {
    if (undo) this.#undos.push({ text, undo });
    this.message.classList.remove("failed");
    this.message.replaceChildren(text, undo ? link("Undo", () => this.undo()) : "");
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.message.replaceChildren(), MESSAGE_MS);
  }

  /** Takes back the latest action that has not been taken back. */
  undo() {
    const last = this.#undos.pop();
    if (!last) return this.say("There is nothing to undo.");
    return this.attempt(async () => (await last.undo(), this.say(`Undone: ${last.text}`)));
  }
}
