// The open review: its past, its drafts, the editor, and what can be decided about it.
import { replaceText } from "../shared/box.js";
import { button, copyButton, element } from "../shared/dom.js";
import {
  STORES,
  day,
  div,
  languageName,
  link,
  note,
  present,
  primary,
  prose,
  reviewView,
  stars,
  tag,
} from "./parts.js";
import { OWN_LANGUAGE, translationView } from "./translate.js";
import { keepTyped, unfinishedText } from "./typing.js";

/**
 * @import { Request } from "../shared/client.js"
 * @import { Drafted } from "./drafts.js"
 * @import { Shell } from "./shell.js"
 * @import { Detail, Row } from "./types.js"
 * @typedef {{ decided: () => void, skip: () => void, show: () => unknown }} Moves
 */

/** @type {Record<string, string>} */
const SENT = {
  sending: "Not confirmed by the store",
  pending: "Waiting for Apple",
  sent: "Sent",
  published: "Published",
};
const DOUBLE_PRESS_MS = 400;
const APPROVE = {
  waiting: "Approve",
  approved: "Approve the change",
  answered: "Approve the correction",
  no_reply: "",
};

export class OpenReview {
  editor = element("textarea", { "aria-label": "Your reply", rows: "3", dir: "auto" });
  node = element("article", { "aria-label": "Review", class: "review" });
  /** False while the editor has text that came up by itself, so that a second keypress cannot approve it. */
  #seen;
  #edited = false;
  #openedAt = Date.now();
  #pending = false;
  #length = element("span", { class: "length" });
  #past = div("past");
  #translations = { review: div(""), reply: div("") };
  #posting = div("buttons");
  #shell;
  #moves;

  /**
   * @param {Shell} shell
   * @param {Row} row
   * @param {Drafted} drafted
   * @param {Moves} moves
   * @param {boolean} chosen whether the user went to this review, and did not just arrive
   */
  constructor(shell, row, drafted, moves, chosen) {
    this.#shell = shell;
    this.#moves = moves;
    this.#seen = chosen;
    this.row = row;
    this.panel = drafted.panel;
    drafted.editor = this.editor;
    this.editor.value = unfinishedText(shell, row) || this.#saved;
    this.editor.addEventListener("input", () => this.#onInput());
    this.editor.addEventListener("click", () => (this.#seen = true));
    this.editor.addEventListener(
      "keydown",
      ({ key }) => (this.#seen ||= /^(Arrow|Home|End)/.test(key)),
    );
    drafted.translate = (text) => this.#translateReply(text, OWN_LANGUAGE);
    this.node.append(
      ...present([
        this.#heading(),
        this.#translations.review,
        this.#past,
        this.#standing(),
        ...this.#answering(),
      ]),
    );
    this.#showLength();
  }

  /**
   * Shows what a list does not have.
   * @param {Detail} detail
   */
  complete({ row, versions, sent, follow_up, link: address }) {
    if (!this.#edited) {
      this.row.unfinished = row.unfinished;
      const text = unfinishedText(this.#shell, row) || this.#saved;
      if (text !== this.editor.value) [this.editor.value, this.#seen] = [text, false];
      this.#showLength();
    }
    const reply = row.reply?.text;
    const keep =
      follow_up &&
      link("Keep this reply", () =>
        this.#decide(
          { type: "keep_reply", app: row.app, key: row.review.key, reply },
          "The reply stays as it is.",
        ),
      );
    const facts = ["Your reply", day(row.reply?.at ?? null), sent && SENT[sent]]
      .filter(Boolean)
      .join(" · ");
    this.#past.replaceChildren(
      ...versions.map(({ text, rating, at }) =>
        div("", div("facts", "Before the edit", stars(rating), day(at)), prose(text)),
      ),
      reply ? div("", div("facts", facts, keep), prose(reply)) : "",
    );
    const { app, review, approved } = row;
    // Also with a key, since a store's API refuses old reviews.
    if (!approved) return;
    this.#posting.replaceChildren(
      copyButton("Copy the reply", () => approved ?? ""),
      element(
        "a",
        { href: address, target: "_blank", rel: "noreferrer" },
        `Open ${STORES[review.store ?? "play"]}`,
      ),
      button("I have posted it", () =>
        this.#decide({ type: "learn", app, review, text: approved, offered: [] }, "Moved to Sent."),
      ),
    );
  }

  get busy() {
    return this.#pending;
  }

  /** @param {boolean} deliberate whether it was asked for by a single click */
  async approve(deliberate = false) {
    const { app, review, state, approved, reply } = this.row;
    const text = this.editor.value.trim();
    if (state === "no_reply" || this.#pending) return;
    if (!text) return this.#shell.say("The reply is empty. Choose a draft, or write one.");
    if (state !== "waiting" && text === this.#saved)
      return this.#shell.say("The reply is unchanged.");
    if (!this.#seen && !deliberate)
      return this.#shell.say("This text is from earlier. Edit it, or click Approve.");
    if (state === "answered") {
      const correction = { app, key: review.key, reply: reply?.text };
      return this.#decide({ type: "correct", ...correction, text }, "Correction approved.", {
        type: "keep_reply",
        ...correction,
      });
    }
    const replaces = state === "approved" ? approved : undefined;
    await this.#decide(
      { type: "approve", app, review, text, replaces, offered: this.panel.offered },
      "Approved.",
      replaces
        ? { type: "approve", app, review, text: replaces, replaces: text }
        : { type: "reopen", app, review, text },
    );
  }

  /** Saves what was typed here again, since a window that decided may have replaced it. */
  keepText() {
    if (this.#edited && this.editor.value.trim())
      keepTyped(this.#shell, this.row, this.editor.value);
  }

  async needsNoReply() {
    const { app, review, state } = this.row;
    if (state === "waiting" && (this.#seen || Date.now() - this.#openedAt > DOUBLE_PRESS_MS))
      await this.#decide({ type: "no_reply", app, review }, "It needs no reply.", {
        type: "reopen",
        app,
        review,
      });
  }

  /** The text that the editor has when nothing is unfinished. */
  get #saved() {
    const { state, approved, reply } = this.row;
    return (state === "answered" ? reply?.text : approved) ?? "";
  }

  get #foreign() {
    return ![OWN_LANGUAGE, "", "zxx"].includes(this.row.language);
  }

  #heading() {
    const { app, review, at, language, topic } = this.row;
    const facts = [
      this.#shell.server.state.apps.length > 1 && this.#shell.nameOf(app),
      STORES[review.store ?? "play"],
      review.version && `version ${review.version}`,
      day(at),
      this.#foreign && languageName(language),
    ];
    const translate = () =>
      this.#translations.review.replaceChildren(
        translationView(this.#shell, { app, text: review.text, from: language, to: OWN_LANGUAGE }),
      );
    const declare = () => this.#shell.goIn(app, { screen: "issues", like: [review.text] });
    return div(
      "heading",
      reviewView(review, facts.filter(Boolean).join(" · "), topic && tag(topic)),
      div(
        "links",
        this.#foreign && link("Translate", translate),
        link("Declare a known issue", declare),
      ),
    );
  }

  #standing() {
    const { state, held, earlier } = this.row;
    if (held) return div("notice", `Your approval was held back: ${held}.`);
    if (state === "no_reply") return div("notice", "It needs no reply.");
    if (earlier)
      return note(
        earlier.edited
          ? "It was edited after your reply, which a new one replaces."
          : "A new reply replaces that one.",
      );
    return state === "answered" && note("To correct the reply, edit it here.");
  }

  #answering() {
    const { app, review, state, approved, language } = this.row;
    const takeBack = () =>
      this.#decide({ type: "reopen", app, review, text: approved }, "It is waiting again.", {
        type: approved ? "approve" : "no_reply",
        app,
        review,
        text: approved,
      });
    if (state === "no_reply")
      return [
        this.editor.value && note(`Unfinished: ${this.editor.value}`),
        div("buttons", button("Take back", takeBack)),
      ];
    const translate = () =>
      this.editor.value.trim() && this.#translateReply(this.editor.value, language);
    const buttons = div(
      "buttons",
      primary(APPROVE[state], ({ detail }) => detail < 2 && this.approve(true)),
      state === "waiting" && button("Skip", this.#moves.skip),
      state === "waiting" &&
        button("Needs no reply", ({ detail }) => detail < 2 && this.needsNoReply()),
      state === "approved" && button("Take back", ({ detail }) => detail < 2 && takeBack()),
      this.#foreign && link(`Into ${languageName(language)}`, translate),
      this.#length,
    );
    return [
      this.panel.host,
      div("answer", this.#translations.reply, this.editor, buttons, this.#posting),
    ];
  }

  /**
   * @param {string} text
   * @param {string} to
   */
  #translateReply(text, to) {
    const view = translationView(this.#shell, { app: this.row.app, text, to }, (chosen) =>
      replaceText(this.editor, chosen),
    );
    this.#translations.reply.replaceChildren(view);
  }

  #onInput() {
    this.#seen = this.#edited = true;
    keepTyped(this.#shell, this.row, this.editor.value === this.#saved ? "" : this.editor.value);
    this.#showLength();
  }

  #showLength() {
    const { length } = this.editor.value.trim();
    this.#length.textContent = `${length}/${this.row.limit}`;
    this.#length.classList.toggle("problem", length > this.row.limit);
  }

  /**
   * @param {Request} request
   * @param {string} message
   * @param {Request} [undo]
   */
  async #decide(request, message, undo) {
    if (this.#pending) return;
    const [shell, before] = [this.#shell, this.editor.value];
    this.#pending = true;
    this.node.ariaBusy = "true";
    await shell.attempt(async () => {
      await shell.ask(request).catch((error) => {
        this.keepText();
        void this.#moves.show(); // it may have been decided elsewhere
        throw error;
      });
      const typedOn = this.editor.value !== before;
      shell.say(
        typedOn ? `${message} What you typed since is not approved yet.` : message,
        undo && (async () => (await shell.ask(undo), this.#moves.show())),
      );
      if (!typedOn) return this.#moves.decided();
      keepTyped(shell, this.row, this.editor.value);
      await this.#moves.show();
    });
    this.#pending = false;
    this.node.ariaBusy = null;
  }
}
