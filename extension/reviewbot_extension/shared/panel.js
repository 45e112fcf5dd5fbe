// One review's drafts.
import { button, element, shadowHost } from "./dom.js";
import { actionsView, optionView } from "./option.js";
import { triageView } from "./triage.js";

/**
 * @import { Done, Draft, Request, Review, Server, Triage } from "./client.js"
 * @typedef {{ read: () => string | undefined, write: (text: string) => boolean }} Box
 */

const CHANGES = { fit: "Fit to the review", shorten: "Shorten", translate: "Translate" };
const MAX_OFFERED = 30; // the drafts that are remembered as offered

/** @param {(Node | string)[]} items */
function list(items) {
  const rows = items.map((item) => element("li", { dir: "auto" }, item));
  return element("ul", { tabindex: "0" }, ...rows);
}

/**
 * @param {string} text
 * @param {string} draft
 */
function isEditOf(text, draft) {
  const [typed, words] = [new Set(text.split(/\s+/)), draft.split(/\s+/)];
  return words.filter((word) => typed.has(word)).length >= 0.4 * words.length;
}

export class Panel {
  /** @type {"waiting" | "asking" | "done"} */
  phase = "waiting";
  /** Once the developer has acted on these drafts, they stay as they are. */
  touched = false;
  /** @type {string[]} */
  offered = [];
  /** Called when a request for drafts has ended. */
  onChange = () => {};
  /**
   * Gives a draft's further actions, by label.
   * @type {(text: string) => Record<string, () => void>}
   */
  moreActions = () => ({});
  /** @type {Draft[]} */
  #drafts = [];
  #limit = 350;
  #triage = element("div");
  #count = element("span", { class: "count" });
  #list = element("div", { role: "listbox", "aria-label": "Suggested replies", hidden: "" });
  #actions = element("div", { class: "actions" });
  #note = element("div", { class: "note" }, "Drafting…");
  /** What was last saved or retired, with its Undo. */
  #taught = element("div", { class: "note" });
  #body = element("div", { class: "drafts" }, this.#list, this.#actions);
  #toggle = button("Dismiss", () => this.dismiss());
  host = shadowHost(
    "reviewbot-drafts",
    element(
      "div",
      { class: "head" },
      this.#triage,
      this.#count,
      button("Other drafts", () => this.others()),
      this.#toggle,
    ),
    this.#body,
    element("div", { role: "status" }, this.#taught, this.#note),
  );
  /** @type {Set<() => void>} */
  #cancels = new Set();
  #cancelDrafts = () => {};
  /** @type {string | undefined} the replacement that waits for confirmation */
  #replacing;
  /** @type {string | undefined} the draft that was last put into the box */
  #taken;
  #server;
  #about;
  #box;

  /**
   * @param {Server} server
   * @param {string} app
   * @param {Review} review
   * @param {Box} [box] without it, drafts can only be copied
   */
  constructor(server, app, review, box) {
    this.#server = server;
    this.#about = { app, review };
    this.#box = box;
    // The Console closes its reply toolbar when the box loses the focus.
    this.#list.addEventListener("mousedown", (event) => box && event.preventDefault());
  }

  /** @param {string[]} declined */
  ask(declined = []) {
    this.pause();
    this.phase = "asking";
    if (!this.#drafts.length) this.setNote("Drafting…");
    this.#cancelDrafts = this.#request(
      { type: "draft", ...this.#about, declined, stream: true },
      (drafts, done) => {
        this.phase = done || this.#server.state.phase === "ready" ? "done" : "waiting";
        if (done) this.#onDrafts(drafts, declined.length > 0);
        this.onChange();
      },
    );
  }

  /** Cancels a request for drafts that has not been answered. */
  pause() {
    if (this.phase !== "asking") return;
    this.#cancelDrafts();
    this.phase = "waiting";
  }

  /** Has the drafts asked for again, because something in them may have been withdrawn. */
  outdate() {
    this.pause();
    this.phase = "waiting";
  }

  /** @param {string} reason why no drafts can come now */
  explain(reason) {
    if (this.phase === "waiting" && !this.#drafts.length) this.setNote(reason);
  }

  remove() {
    this.#cancels.forEach((cancel) => cancel());
    this.host.remove();
  }

  others() {
    this.touched = true;
    this.ask(this.offered);
  }

  dismiss(hidden = !this.#body.hidden) {
    this.#body.hidden = this.#note.hidden = hidden;
    this.#toggle.textContent = hidden ? "Show drafts" : "Dismiss";
  }

  /** Shows the length of the text in the reply box. */
  count() {
    const length = this.#box?.read()?.length ?? 0;
    this.#count.textContent = length ? `${length}/${this.#limit}` : "";
    this.#count.classList.toggle("check", length > this.#limit);
  }

  /** @param {number} index */
  take(index) {
    const [text, box] = [this.#drafts[index]?.text, this.#box];
    if (!text && this.phase !== "done") this.setNote("The drafts are still on their way.");
    if (!text || !box || this.#body.hidden) return;
    this.touched = true;
    const before = box.read();
    const asked = JSON.stringify([before, text]);
    if (before?.trim() && !this.offered.includes(before) && this.#replacing !== asked) {
      this.#replacing = asked;
      this.setNote(
        "The box has your own words. Choose the draft again to replace them, or: ",
        button("Replace", () => this.take(index)),
      );
    } else if (before === undefined || !box.write(text)) {
      this.setNote("No reply box was found. Open it and try again, or use Copy.");
    } else {
      this.#replacing = undefined;
      this.#taken = text;
      this.#select(index);
      const undo = () => {
        if (box.read() === text && box.write(before)) this.#select(-1);
        this.setNote(
          box.read() === before ? "" : "You have edited it since. Press Ctrl+Z to undo.",
        );
      };
      this.setNote("In the reply box. Read it before you send it. ", button("Undo", undo));
    }
  }

  /**
   * @param {Draft[]} drafts
   * @param {boolean} others
   */
  #onDrafts(drafts, others) {
    const none = others ? "There are no other drafts." : "Every draft was retired or ruled out.";
    if (!drafts.length || others || !this.#note.querySelector("button"))
      this.setNote(drafts.length ? "" : none);
    if (others) this.dismiss(false);
    if (drafts.length || !others) this.#show(drafts);
  }

  /** @param {{ triage: Triage, limit: number }} found */
  #showTriage({ triage, limit }) {
    this.#limit = limit;
    if (!this.#triage.hasChildNodes()) this.#triage.append(triageView(triage));
  }

  /** @param {Draft[]} drafts */
  #show(drafts) {
    // Those that stay keep their elements, and so the focus and an open menu.
    const same = drafts.findIndex(
      (draft, n) => JSON.stringify(draft) !== JSON.stringify(this.#drafts[n]),
    );
    const kept = same < 0 ? drafts.length : same;
    this.#drafts = drafts;
    this.offered = [...new Set([...this.offered, ...drafts.map(({ text }) => text)])].slice(
      -MAX_OFFERED,
    );
    this.#list.hidden = !drafts.length;
    for (const { children } of [this.#list, this.#actions])
      [...children].slice(kept).forEach((child) => child.remove());
    for (const [index, draft] of [...drafts.entries()].slice(kept)) {
      this.#list.append(optionView(draft, index + 1, this.#limit, () => this.take(index)));
      this.#actions.append(actionsView(draft.text, () => this.#menuActions(draft.text)));
    }
  }

  /** @param {string} text */
  #menuActions(text) {
    /** @type {Record<string, () => void>} */
    const more = {
      ...this.moreActions(text),
      "Save as an answer": () => this.#save(text),
      Retire: () => this.#askToRetire(text),
      "Drop one sentence": () =>
        this.#preview(text, ({ sentences }) =>
          this.setNote(
            "Which sentence should never be offered again?",
            list(sentences.map((each) => button(each, () => this.#askToRetire(each)))),
          ),
        ),
    };
    for (const [change, label] of Object.entries(this.#server.state.tailoring ? CHANGES : {})) {
      more[label] = () => {
        this.touched = true;
        this.setNote("Asking your larger model…");
        this.#request({ type: "tailor", ...this.#about, text, change }, (drafts, done) => {
          if (done) this.setNote("");
          this.#show([...this.#drafts.slice(0, 5), ...drafts]);
        });
      };
    }
    return more;
  }

  /**
   * Saves the draft or, if it has been corrected in the box, those words.
   * @param {string} draft
   */
  #save(draft) {
    const typed = this.#box?.read()?.trim() ?? "";
    const own = this.offered.includes(typed) ? "" : typed;
    const text = own && (this.#taken === draft || isEditOf(own, draft)) ? own : draft;
    this.#teach({ type: "save", ...this.#about, text }, ({ answer }) => {
      const undo = { type: "unsave", app: this.#about.app, number: answer.number };
      this.#offerUndo(`Saved, to come first for reviews like this: “${answer.text}” `, undo);
      const instead = () => this.#teach(undo, () => this.#save(own));
      if (own && own !== text) this.#taught.append(button("Save my own words instead", instead));
    });
  }

  /**
   * @param {string} message
   * @param {Request} request
   */
  #offerUndo(message, request) {
    const undo = () =>
      this.#teach({ ...request, app: this.#about.app }, () =>
        this.#taught.replaceChildren("Undone."),
      );
    this.setNote("");
    this.#taught.replaceChildren(message, button("Undo", undo));
    this.#taught.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {string} text
   * @param {(result: { sentences: string[], others: string[] }) => void} then
   */
  #preview(text, then) {
    this.touched = true;
    this.#request({ type: "would_retire", app: this.#about.app, text }, (_, done) => {
      if (done?.result) then(done.result);
    });
  }

  /** @param {string} text */
  #askToRetire(text) {
    this.#preview(text, ({ others }) => {
      if (!others.length) return this.#retire(text, "alike");
      this.setNote(
        "These sentences are much the same:",
        list(others),
        button(`Retire all ${others.length + 1}`, () => this.#retire(text, "alike")),
        button("Only the one I chose", () => this.#retire(text, "exact")),
        button("Cancel", () => this.setNote("")),
      );
    });
  }

  /**
   * @param {string} text
   * @param {"exact" | "alike"} reach
   */
  #retire(text, reach) {
    this.#teach({ type: "retire", ...this.#about, text, reach }, () => {
      this.#show([]);
      this.#offerUndo("Retired. It will not be offered again. ", { type: "unretire", text });
    });
  }

  /**
   * @param {Request} request
   * @param {(result: any) => void} then
   */
  #teach(request, then) {
    this.touched = true;
    this.#request(request, (_, done) => {
      if (!done) return;
      then(done.result);
      this.ask();
    });
  }

  /**
   * @param {Request} request
   * @param {(drafts: Draft[], done?: Done) => void} onEnd has no `done` after an error
   */
  #request(request, onEnd) {
    /** @type {Draft[]} */
    const drafts = [];
    // Drafts that are on show stay until all of their successors have come.
    const first = request.stream && !this.#drafts.length;
    const cancel = this.#server.ask(request, (answer) => {
      if (answer.type === "triage") return this.#showTriage(answer);
      if (answer.type === "draft") {
        drafts.push(answer.draft);
        return void (first && this.#show([...drafts]));
      }
      this.#cancels.delete(cancel);
      if (answer.type === "error") this.setNote(answer.message);
      onEnd(drafts, answer.type === "done" ? answer : undefined);
    });
    this.#cancels.add(cancel);
    return cancel;
  }

  /** @param {(Node | string)[]} parts */
  setNote(...parts) {
    this.#note.replaceChildren(...parts.filter(Boolean));
    // A question or an Undo must be seen.
    if (this.#note.querySelector("button")) this.#note.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} chosen */
  #select(chosen) {
    [...this.#list.children].forEach((option, index) =>
      option.setAttribute("aria-selected", String(index === chosen)),
    );
  }
}
