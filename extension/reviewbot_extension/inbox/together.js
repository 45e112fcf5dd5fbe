// Approves many reviews on one screen, which shows the exact text that each would get.
import { messageOf } from "../shared/client.js";
import { button, element } from "../shared/dom.js";
import { checkView } from "../shared/option.js";
import {
  count,
  div,
  empty,
  form,
  link,
  note,
  number,
  present,
  primary,
  prose,
  reviewView,
  section,
  table,
  tag,
} from "./parts.js";

/**
 * @import { Review } from "../shared/client.js"
 * @import { Shell } from "./shell.js"
 * @import { Place, Proposal, Reviews, Screen } from "./types.js"
 * @typedef {{ app: string, review: Review, replaces?: string | null, flags?: string[] }} Member
 */

const MOST = 100;
const AT_ONCE = 8;

export class Together {
  #approve = primary("Approve", () => this.#shell.attempt(() => this.#approveChecked()));
  #rows;
  #shell;
  #onDone;

  /**
   * @param {Shell} shell
   * @param {Member[]} members
   * @param {() => void} onDone
   */
  constructor(shell, members, onDone) {
    this.#shell = shell;
    this.#onDone = onDone;
    this.#rows = members.map((member, index) => ({
      ...member,
      box: element("input", { type: "checkbox", "aria-label": `Approve row ${index + 1}` }),
      cell: div(""),
      unticked: false,
      proposal: /** @type {Proposal | undefined} */ (undefined),
    }));
    const cells = this.#rows.map(({ box, review, flags = [], cell }) => [
      box,
      reviewView(review, ...flags.map((flag) => tag(flag.replace("_", " "), "person"))),
      cell,
    ]);
    this.node = div(
      "together",
      table(["Approve", "Review", "Reply"], cells),
      div("buttons sticky", this.#approve),
    );
    for (const row of this.#rows)
      row.box.addEventListener("change", () => ((row.unticked = !row.box.checked), this.#count()));
    this.clear();
  }

  clear(reason = "Drafting…") {
    this.#rows.forEach(
      ({ cell }, index) => (this.propose(index, undefined), cell.replaceChildren(note(reason))),
    );
  }

  /**
   * @param {number} index
   * @param {Proposal | undefined} proposal
   */
  propose(index, proposal) {
    const row = Object.assign(this.#rows[index], { proposal });
    const doubtful = proposal?.draft?.readiness === "check";
    row.box.disabled = !proposal?.text;
    row.box.checked = Boolean(proposal?.text) && !doubtful && !row.flags?.length && !row.unticked;
    const parts = [
      proposal?.text ? prose(proposal.text) : note(`Left out: ${proposal?.left_out}.`),
      proposal?.text && doubtful && tag("Check this", "high"),
      ...(proposal?.draft?.checks ?? []).map(checkView),
      proposal?.text && row.replaces && note(`It replaces: ${row.replaces}`),
    ];
    row.cell.replaceChildren(...present(parts));
    this.#count();
  }

  #count() {
    const checked = this.#rows.filter(({ box }) => box.checked).length;
    this.#approve.textContent = `Approve ${count(checked, "reply", "replies")}`;
    // A text that arrives under the pointer must not be approved unseen.
    this.#approve.disabled = !checked || this.#rows.some(({ proposal }) => !proposal);
  }

  async #approveChecked() {
    const chosen = this.#rows.filter(({ box }) => box.checked).map((row) => ({ ...row }));
    this.#approve.disabled = true;
    /** @type {{ app: string, review: Review, text: string | undefined }[]} */
    const approved = [];
    for (const { app, review, proposal, box, cell } of chosen) {
      const decision = { app, review, text: proposal?.text };
      await this.#shell.ask({ type: "approve", ...decision, offered: proposal?.offered }).then(
        () => (approved.push(decision), cell.append(tag("Approved"))),
        (error) => cell.append(div("problem", messageOf(error))),
      );
      [box.checked, box.disabled] = [false, true];
    }
    const failed = chosen.length - approved.length;
    this.#shell.say(
      `Approved ${number(approved.length)}.${failed ? ` ${failed} could not be: see their rows.` : ""}`,
      async () => {
        const results = await Promise.allSettled(
          approved.map((each) => this.#shell.ask({ type: "reopen", ...each })),
        );
        this.#shell.go({ screen: "waiting" });
        const kept = results.filter(({ status }) => status === "rejected").length;
        if (kept) throw new Error(`${number(kept)} had been sent or changed, and stay so.`);
      },
    );
    if (failed) this.#count();
    else this.#onDone();
  }
}

/**
 * The waiting reviews that pass a list's filter.
 * @param {Shell} shell
 * @param {Place} place
 * @returns {Promise<Screen>}
 */
export async function togetherScreen(shell, { filter, search }) {
  /** @type {Reviews} */
  const { rows, total } = await shell.ask({
    type: "reviews",
    app: shell.app || undefined,
    state: "waiting",
    filter,
    search,
    limit: MOST,
  });
  const back = () => shell.go({ screen: "waiting", filter, search });
  const members = rows.map((row) => ({ ...row, replaces: row.earlier?.reply }));
  const together = new Together(shell, members, () => shell.go({ screen: "groups" }));
  let round = 0;

  /** @param {{ text?: string, choice?: number }} wanted */
  async function propose(wanted) {
    const [own, queue] = [++round, rows.entries()];
    together.clear();
    const work = async () => {
      for (const [index, { app, review }] of queue) {
        /** @type {Proposal} */
        const proposal = await shell
          .ask({ type: "propose", app, review, ...wanted })
          .catch((error) => ({ text: "", left_out: messageOf(error).replace(/\.$/, "") }));
        if (own !== round) return;
        together.propose(index, proposal);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }

  const oneText = form(
    {
      text: {
        label: "One text for all",
        hint: "{name} becomes each reviewer's name.",
        rows: 2,
        required: true,
      },
    },
    "Show it for each",
    ({ text }) => {
      if (new Set(rows.map(({ app }) => app)).size > 1)
        throw new Error("These are of several apps. Choose one app first.");
      return propose({ text });
    },
    ...["first", "second"].map((word, choice) =>
      button(`Use each ${word} draft`, () => propose({ choice })),
    ),
  );
  oneText.addEventListener("input", () => (round++, together.clear("Press “Show it for each”.")));
  void propose({});
  const title = filter?.topic ? `“${filter.topic}”` : "These reviews";
  const some = total > rows.length && note(`The ${rows.length} most pressing of ${number(total)}.`);
  const node = section(
    `${title}: ${count(rows.length, "review")}`,
    link("One at a time", back),
    some,
    oneText,
    together.node,
  );
  return { node: div("page", node), close: () => round++ };
}

/**
 * @param {Shell} shell
 * @returns {Promise<Screen>}
 */
export async function groupsScreen(shell) {
  const app = shell.oneApp;
  /** @type {Reviews} */
  const { facets, reading } = await shell.ask({ type: "reviews", app, state: "waiting", limit: 0 });
  const rows = facets.topics
    .filter(([, size]) => size > 1)
    .map(([topic, size]) => [
      link(topic, () => shell.goIn(app, { screen: "waiting", filter: { topic } })),
      number(size),
      button("Answer together", () => shell.goIn(app, { screen: "together", filter: { topic } }), {
        "aria-label": `Answer together: ${topic}`,
      }),
    ]);
  const none = reading
    ? "The reviews are still being read. Come back in a moment."
    : "No two waiting reviews are about the same thing.";
  const found = rows.length
    ? section("Waiting reviews that are alike", table(["Topic", "#Waiting", "#Reply"], rows))
    : empty("No groups", note(none));
  return { node: div("page", found) };
}
