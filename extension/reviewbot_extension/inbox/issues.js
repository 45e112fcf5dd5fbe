// Known issues: declaring one, deciding on its reviews, and following up once it is fixed.
import { button } from "../shared/dom.js";
import {
  STORES,
  count,
  div,
  empty,
  form,
  formDialog,
  lines,
  link,
  note,
  primary,
  prose,
  reviewView,
  section,
  table,
  tag,
  valuesOf,
} from "./parts.js";
import { Together } from "./together.js";

/**
 * @import { Field } from "./parts.js"
 * @import { Shell } from "./shell.js"
 * @import { Finding, Issue, Place, Screen, Taught } from "./types.js"
 * @typedef {Record<string, unknown> & { name: string, marks?: Record<number, boolean> }} Change
 * @typedef {{ issue: Issue, findings: Finding[], total: number, doubtful: number[] }} Survey
 */

/** @type {Record<string, string>} */
const STANDINGS = {
  reports: "Reports it",
  doubtful: "Doubtful, so not counted",
  fix_failed: "Has the fix, and still reports it",
  praise: "Now praise",
  rejected: "Detached by you",
};
const SHOWN = 60;
const ASKED_FIRST = 5;
const SEPARATOR = "---";

/** @param {string} text */
const replies = (text) =>
  text
    .split(/^\s*---\s*$/m)
    .map((each) => each.trim())
    .filter(Boolean);

/**
 * @param {Shell} shell
 * @param {Place} place
 * @returns {Promise<Screen>}
 */
export async function issuesScreen(shell, { topic, like }) {
  const screen = new IssuesScreen(shell);
  if (like) screen.edit(undefined, "open", { name: topic, like });
  else await screen.list();
  return screen;
}

class IssuesScreen {
  node = div("page");
  #shell;
  #app;

  /** @param {Shell} shell */
  constructor(shell) {
    this.#shell = shell;
    this.#app = shell.oneApp;
  }

  async list() {
    /** @type {Taught} */
    const { issues, to_review } = await this.#shell.ask({ type: "taught", app: this.#app });
    const add = primary("Declare a known issue", () => this.edit(undefined, "open"));
    const about = note(
      "Its reply leads for every review that reports it. Once it is fixed, you can tell them all.",
    );
    const cards = issues.map((issue) => this.#card(issue, to_review.includes(issue.name)));
    this.node.replaceChildren(
      issues.length
        ? section("Known issues", about, add, ...cards)
        : empty("No known issues", about, add),
    );
  }

  /**
   * @param {Issue} issue
   * @param {boolean} old
   */
  #card(issue, old) {
    const { name, state, fixed_in } = issue;
    const shell = this.#shell;
    /** @param {string} next */
    const move = (next) =>
      shell.attempt(async () => (await this.#save({ name, was: state, state: next }), this.list()));
    const remove = () =>
      formDialog(
        `Remove “${name}”?`,
        {},
        "Remove",
        async () => {
          await shell.ask({ type: "remove", app: this.#app, kind: "issue", name });
          await this.list();
        },
        note(
          "Its replies stop in drafts, and approvals that use them are held back. Closing it does that too, and can be undone.",
        ),
      );
    const active = state !== "closed";
    return div(
      "card",
      div(
        "facts",
        div("name", name),
        tag(
          state === "fixed" && fixed_in ? `fixed in ${fixed_in}` : state,
          state === "open" ? "high" : "",
        ),
      ),
      ...(issue.replies[state] ?? []).map(prose),
      old &&
        div(
          "notice",
          "Is this reply still true?",
          link("It is", () => move(state)),
        ),
      div(
        "buttons",
        active && button("Approve its replies", () => shell.attempt(() => this.#approve(name))),
        active && button("Edit", () => this.edit(issue, state)),
        state === "open" && button("Mark as fixed", () => this.edit(issue, "fixed")),
        state !== "open" && button("Open again", () => move("open")),
        active && button("Close", () => move("closed")),
        button("Remove", remove),
      ),
    );
  }

  /**
   * @param {Issue | undefined} issue
   * @param {string} state
   * @param {{ name?: string, like?: string[] }} start
   */
  edit(issue, state, start = {}) {
    const examples = (issue?.like ?? start.like ?? []).map((text) => text.replace(/\s+/g, " "));
    /** @type {Record<string, Field>} */
    const fields = {
      ...(issue ? {} : { name: { label: "Name", value: start.name, required: true } }),
      ...(state === "fixed" && {
        fixed_in: {
          label: "Fixed in version",
          hint: "Empty if no update is needed.",
          value: issue?.fixed_in,
        },
      }),
      like: {
        label: "Reviews like",
        hint: "One example to a line.",
        rows: 3,
        value: examples.join("\n"),
        required: true,
      },
      say: {
        label: "Reply",
        hint: `With no greeting. A line of ${SEPARATOR} begins another language.`,
        rows: 3,
        value: issue?.replies[state]?.join(`\n${SEPARATOR}\n`),
        required: true,
      },
      store: { label: "Store", options: { "": "Both", ...STORES }, value: issue?.store ?? "" },
      versions: {
        label: "Only for versions",
        hint: "Such as 4.2, 4.3.",
        value: issue?.versions.join(", "),
      },
    };
    /** @type {Record<number, boolean>} */
    const marks = {};
    const preview = div("");
    const show = async () => {
      const { name, like, say, store, versions, fixed_in } = valuesOf(editor);
      const own = {
        like: lines(like),
        say: replies(say),
        store: store || null,
        versions: versions.match(/[^,\s]+/g) ?? [],
      };
      const change = {
        name: issue?.name ?? name,
        new: !issue,
        was: issue?.state,
        state,
        fixed_in,
        marks,
        ...own,
      };
      if (!preview.hasChildNodes())
        preview.append(note("Reading the reviews. The first time, this can take a minute…"));
      const survey = await this.#survey(change).catch(
        (error) => (preview.replaceChildren(), Promise.reject(error)),
      );
      preview.replaceChildren(this.#findings(survey, change, () => this.#shell.attempt(show)));
    };
    const editor = form(
      fields,
      "Preview",
      async () => (await show(), preview.scrollIntoView()),
      button("Cancel", () => this.#shell.go({ screen: "issues" })),
    );
    editor.addEventListener("input", () => preview.replaceChildren()); // it is for other words now
    this.node.replaceChildren(
      section(issue ? `“${issue.name}”, ${state}` : "Declare a known issue", editor),
      preview,
    );
  }

  /**
   * @param {Survey} survey
   * @param {Change} change
   * @param {() => void} again
   */
  #findings({ issue, findings, doubtful }, change, again) {
    const first = doubtful.slice(0, ASKED_FIRST);
    const asked = (/** @type {Finding} */ { review }) => Number(first.includes(review.key ?? 0));
    const rows = findings
      .toSorted((a, b) => asked(b) - asked(a))
      .slice(0, SHOWN)
      .map(({ review, standing, draft, left_out }) => {
        const mark = (/** @type {boolean} */ reports) => (
          Object.assign(change.marks ?? {}, { [review.key ?? 0]: reports }),
          again()
        );
        return [
          reviewView(review, tag(STANDINGS[standing], standing === "fix_failed" ? "person" : "")),
          draft ? prose(draft.text) : note(`Nothing: it ${left_out}.`),
          div(
            "buttons",
            button("Yes", () => mark(true)),
            button("No", () => mark(false)),
          ),
        ];
      });
    const due =
      issue.state === "fixed"
        ? findings.filter(({ draft }) => draft).map(({ review }) => review.key)
        : [];
    const save = () =>
      this.#shell.attempt(async () => (await this.#save(change, due), this.#approve(issue.name)));
    const reporting = findings.filter(({ standing }) => standing === "reports").length;
    return section(
      `Reported in ${count(reporting, "review")}`,
      first.length > 0 && note("The doubtful ones come first. Each decision sharpens the match."),
      rows.length > 0 && div("findings", table(["Review", "Would get", "Is it this issue?"], rows)),
      findings.length > SHOWN &&
        note(`And ${findings.length - SHOWN} more. You see each reply before you approve it.`),
      div(
        "buttons sticky",
        primary(due.length ? `Save, and queue ${count(due.length, "follow-up")}` : "Save", save),
      ),
    );
  }

  /** @param {string} name */
  async #approve(name) {
    const due = (await this.#survey({ name })).findings.filter(
      ({ waiting, draft }) => waiting && draft,
    );
    if (!due.length)
      return (
        this.#shell.say("No waiting review is due its reply."),
        this.#shell.go({ screen: "issues" })
      );
    const members = due.map(({ review, reply }) => ({ app: this.#app, review, replaces: reply }));
    const back = () => this.#shell.go({ screen: "issues" });
    const together = new Together(this.#shell, members, back);
    due.forEach(({ draft }, index) => {
      const text = draft?.text ?? "";
      together.propose(index, { text, draft, left_out: "", offered: [text] });
    });
    this.node.replaceChildren(
      section(
        `“${name}”: ${count(due.length, "waiting review")}`,
        link("Not now", back),
        together.node,
      ),
    );
  }

  /**
   * @param {Change} change
   * @returns {Promise<Survey>}
   */
  #survey(change) {
    return this.#shell.ask({ type: "survey", app: this.#app, change });
  }

  /**
   * @param {Change} change
   * @param {(number | undefined)[]} follow_up
   */
  #save(change, follow_up = []) {
    return this.#shell.ask({ type: "issue", app: this.#app, change, follow_up });
  }
}
