// Shows the connection's state, and lets the user choose the app that the drafts are for.
import { PHASE_MESSAGES } from "./shared/client.js";
import { button, element, shadowHost } from "./shared/dom.js";

/** @import { Connection } from "./connection.js" */

const ANOTHER = " another";

export class Bar {
  #message = element("span", { role: "status" });
  #choice = element("select", { "aria-label": "App to draft as" });
  #inbox = button("Open the inbox", () => this.#connection.send({ type: "inbox" }));
  #shown = "";
  #connection;

  /**
   * @param {Connection} connection
   * @param {(app: string) => void} onChoice
   * @param {Node[]} notices
   */
  constructor(connection, onChoice, notices = []) {
    this.#connection = connection;
    this.#choice.addEventListener("change", () => this.#choose(onChoice));
    const parts = [element("b", {}, "reviewbot"), this.#message, this.#choice, this.#inbox];
    this.host = shadowHost("reviewbot-bar", element("div", { class: "bar" }, ...parts, ...notices));
  }

  /** Says why no drafts can come, or returns "". */
  get problem() {
    const { orphaned, state } = this.#connection;
    if (orphaned) return "The extension was updated. Reload this page.";
    return state.phase === "ready" ? "" : PHASE_MESSAGES[state.phase];
  }

  /** @param {string | undefined} app the one that the drafts are for */
  update(app) {
    const { apps } = this.#connection.state;
    const chosen = apps.find((each) => each.app === app);
    const drafting = chosen?.replies ? "Drafting as" : "Starter replies for";
    const message = this.problem || (chosen ? drafting : "Which app is this?");
    this.host.style.colorScheme = isDark() ? "dark" : "light";

    // Redrawing would close the list under the pointer.
    const shown = JSON.stringify([message, apps.map(({ name }) => name), chosen?.app]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.#message.textContent = message;
    this.#choice.hidden = this.#inbox.hidden = !apps.length;
    this.#choice.replaceChildren(
      ...(chosen ? [] : [element("option", { value: "" }, "Choose…")]),
      ...apps.map(({ app, name }) => element("option", { value: app }, name)),
      element("option", { value: ANOTHER }, "Another app…"),
    );
    this.#choice.value = this.#choice.dataset.app = chosen?.app ?? "";
  }

  /** @param {(app: string) => void} onChoice */
  #choose(onChoice) {
    const { value, dataset } = this.#choice;
    if (value !== ANOTHER) return void (value && onChoice(value));
    this.#choice.value = dataset.app ?? "";
    const app = prompt("Its package name, such as com.example.app")?.trim();
    if (!app) return;
    this.#connection.ask({ type: "add_app", app }, (answer) => {
      if (answer.type === "error") this.#message.textContent = "That is not a package name.";
      else onChoice(app);
    });
  }
}

function isDark() {
  return Number(getComputedStyle(document.body).color.match(/\d+/g)?.[1]) > 140;
}
