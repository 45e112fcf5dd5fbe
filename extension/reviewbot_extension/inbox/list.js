// A list of reviews in one state, beside the one that is open.
import { button, element } from "../shared/dom.js";
import { Ghost } from "../shared/ghost.js";
import { PRIORITIES } from "../shared/triage.js";
import { alertsView } from "./alerts.js";
import { Drafts, about } from "./drafts.js";
import { filtersView } from "./filters.js";
import {
  STORES,
  count,
  day,
  div,
  empty,
  note,
  number,
  present,
  primary,
  stars,
  tag,
} from "./parts.js";
import { OpenReview } from "./review.js";

/**
 * @import { Shell } from "./shell.js"
 * @import { Detail, Place, Reviews, Row, Screen } from "./types.js"
 */

const PAGE = 100;
const MOST = 2000;
const AHEAD = 3; // reviews that are drafted before they are opened
const [REFRESH_MS, READING_MS] = [5000, 1500];
const STATES = {
  waiting: "Waiting",
  approved: "Approved",
  answered: "Answered",
  no_reply: "No reply needed",
};
/** @type {Record<string, [string, string]>} */
const NONE = {
  waiting: ["Nothing is waiting", "Sync or import to fetch new reviews."],
  approved: ["Nothing is approved", "Replies that you approve wait here until they are published."],
  answered: ["Nothing has been sent", "Published replies are listed here, and can be corrected."],
  no_reply: ["Nothing here", "Reviews that need no reply are listed here."],
  all: ["No reviews yet", "Import an export, or sync."],
};

/** @type {OpenReview | undefined} */
let open;
/** @type {Ghost | undefined} */
let ghost;

/** @implements {Screen} */
export class ReviewList {
  /** @type {Row[]} */
  #rows = [];
  #limit = PAGE;
  #request = 0;
  #timer = 0;
  #closed = false;
  #drawn = "";
  /** The open review came first before all were ranked, so its place says nothing of the next. */
  #unranked = false;
  #list = element("ul", { "aria-label": "Reviews" });
  #more = button(
    "Show more",
    () => ((this.#limit = Math.min(MOST, this.#limit + 2 * PAGE)), this.refresh()),
    { hidden: "" },
  );
  #total = element("span", { class: "muted", role: "status" });
  #alerts = div("alerts");
  #pane = div("pane");
  #shell;
  #place;
  #drafts;
  #filters;
  #together;

  /**
   * @param {Shell} shell
   * @param {Place} place
   */
  constructor(shell, place) {
    this.#shell = shell;
    this.#place = place;
    this.#drafts = new Drafts(shell);
    ghost ??= new Ghost(shell.server, (box) =>
      box === open?.editor ? about(open.row) : undefined,
    );
    this.#filters = filtersView(place, () => {
      [place.key, this.#limit] = [undefined, PAGE];
      void this.refresh();
    });
    this.#together = button(
      "Answer these together",
      () => shell.go({ ...place, screen: "together" }),
      { hidden: "" },
    );
    this.#list.addEventListener("keydown", (event) => this.#onArrow(event));
    this.node = div(
      "inbox",
      this.#alerts,
      div(
        "tools",
        div("search", this.#filters.search, this.#total, this.#together),
        this.#filters.controls,
      ),
      div("list", this.#list, this.#more),
      this.#pane,
    );
    /** @type {Record<string, (value?: string) => unknown>} */
    this.commands = {
      approve: () => open?.approve(),
      focus: () => open?.editor.focus({ preventScroll: true }),
      store: (store) => this.#filters.change({ store }),
      N: () => this.#step(1),
      P: () => this.#step(-1),
      R: () => open?.needsNoReply(),
      O: () => open?.panel.others(),
      F: () => this.#filters.search.focus(),
      ...Object.fromEntries([1, 2, 3].map((n) => [n, () => open?.panel.take(n - 1)])),
    };
  }

  async refresh() {
    const [shell, { screen, filter, search }, request] = [
      this.#shell,
      this.#place,
      ++this.#request,
    ];
    clearTimeout(this.#timer);
    this.#drafts.prepare();
    if (this.#closed || shell.server.state.phase !== "ready") return;
    alertsView(shell, this.#alerts);
    const state = screen === "all" ? undefined : screen;
    await shell.attempt(async () => {
      /** @type {Reviews} */
      const found = await shell.ask({
        type: "reviews",
        app: shell.app || undefined,
        state,
        filter,
        search,
        limit: this.#limit,
      });
      if (request !== this.#request) return;
      this.#update(found);
      this.#timer = window.setTimeout(() => this.#poll(), found.reading ? READING_MS : REFRESH_MS);
    });
  }

  close() {
    this.#closed = true;
    this.#request++;
    clearTimeout(this.#timer);
    this.#drafts.close();
    open = undefined;
    ghost?.hide();
  }

  #poll() {
    if (!document.hidden) return void this.refresh();
    this.#timer = window.setTimeout(() => this.#poll(), READING_MS);
  }

  /** @param {Reviews} found */
  #update({ rows, total, counts, facets, unread, reading }) {
    this.#rows = rows;
    this.#shell.showCounts(counts);
    this.#filters.update(facets);
    const progress = unread
      ? ` · ranking ${number(unread)} more…`
      : reading
        ? " · finding topics…"
        : "";
    this.#total.textContent = count(total, "review") + progress;
    this.#more.hidden = rows.length >= Math.min(total, MOST);
    const narrowed = Boolean(
      this.#place.search || Object.values(this.#place.filter ?? {}).some(Boolean),
    );
    this.#together.hidden = this.#place.screen !== "waiting" || !narrowed || total < 2;
    const wanted = rows.find(({ review }) => review.key === this.#place.key);
    if (!open || this.#place.key === undefined) {
      this.#unranked = unread > 0;
      this.#open(wanted ?? rows[0], false);
    } else if (!wanted || changed(wanted, open.row)) void this.#checkOpen(open);
    if (!open) this.#pane.replaceChildren(this.#nothing(narrowed, counts));
    this.#draw();
    this.#prepare();
  }

  /**
   * Shows the open review again if it was decided or edited elsewhere.
   * @param {OpenReview} review
   */
  async #checkOpen(review) {
    const found = await this.#detail(review.row.app, review.row.review.key).catch(() => undefined);
    if (!found || open !== review || review.busy || !changed(found.row, review.row)) return;
    review.keepText();
    if (review.row.state === "waiting")
      this.#shell.say("This review was just changed or decided elsewhere.");
    this.#open(found.row, false, document.activeElement === review.editor);
  }

  /**
   * @param {boolean} narrowed
   * @param {Reviews["counts"]} counts
   */
  #nothing(narrowed, counts) {
    if (narrowed)
      return empty("No review fits", note("Clear a filter, or search for other words."));
    const [title, advice] = NONE[Object.keys(counts).length ? this.#place.screen : "all"];
    const next =
      counts.approved && this.#place.screen === "waiting"
        ? ["See the approved replies", "approved"]
        : ["Import reviews", "import"];
    const offered =
      this.#place.screen === "waiting" &&
      primary(next[0], () => this.#shell.go({ screen: next[1] }));
    return empty(title, note(advice), offered);
  }

  /**
   * @param {Row | undefined} row
   * @param {boolean} chosen
   * @param {boolean} focus
   */
  #open(row, chosen, focus = !document.activeElement?.closest(".tools, dialog")) {
    ghost?.hide();
    this.#unranked &&= !chosen;
    this.#place.key = row?.review.key;
    this.#shell.host.save("place", this.#place);
    if (!row) return void (open = undefined);
    const moves = {
      decided: () => this.#decided(row),
      skip: () => this.#step(1),
      show: () => this.#show(row.app, row.review.key),
    };
    const review = (open = new OpenReview(this.#shell, row, this.#drafts.of(row), moves, chosen));
    this.#pane.replaceChildren(review.node);
    this.#pane.scrollTop = 0;
    if (focus) review.editor.focus({ preventScroll: true });
    this.#draw();
    this.#list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    this.#prepare();
    this.#detail(row.app, row.review.key).then(
      (detail) =>
        open === review &&
        (changed(detail.row, row) ? this.#open(detail.row, false) : review.complete(detail)),
      () => {}, // the list's next refresh reports the cause
    );
  }

  /**
   * @param {string} app
   * @param {number | undefined} key
   * @returns {Promise<Detail>}
   */
  #detail(app, key) {
    return this.#shell.ask({ type: "review", app, key });
  }

  /**
   * Opens a review as it is now, whether or not it is listed.
   * @param {string} app
   * @param {number | undefined} key
   */
  async #show(app, key) {
    if (this.#closed) return this.#shell.go({ screen: "waiting", key });
    const { row } = await this.#detail(app, key).catch(() => ({ row: undefined }));
    if (row && (open?.row.review.key !== key || !open || changed(row, open.row)))
      this.#open(row, true);
    await this.refresh();
  }

  /** @param {Row} row */
  #decided(row) {
    if (this.#closed) return;
    const index = this.#rows.findIndex(({ review }) => review.key === row.review.key);
    this.#rows = this.#rows.filter((_, n) => n !== index);
    if (open?.row === row)
      this.#open(this.#rows[this.#unranked ? 0 : index] ?? this.#rows[0], false);
    void this.refresh();
  }

  get #index() {
    return this.#rows.findIndex(({ review }) => review.key === this.#place.key);
  }

  /**
   * @param {number} by
   * @param {boolean} [focus]
   */
  #step(by, focus = true) {
    const row = this.#rows[this.#index + by];
    if (row) this.#open(row, true, focus);
    else if (by > 0 && !this.#more.hidden) this.#more.click();
    else if (by > 0) this.#shell.say("That is the last review.");
  }

  /** @param {KeyboardEvent} event */
  #onArrow(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    this.#step(by, false);
  }

  #prepare() {
    const next =
      this.#place.screen === "waiting"
        ? this.#rows.slice(this.#index + 1, this.#index + 1 + AHEAD)
        : [];
    this.#drafts.prepare(open && open.row.state !== "no_reply" ? [open.row, ...next] : []);
  }

  #draw() {
    const drawn = JSON.stringify(this.#rows);
    const focused = this.#list.contains(document.activeElement);
    if (drawn !== this.#drawn)
      this.#list.replaceChildren(...this.#rows.map((row) => this.#rowView(row)));
    this.#drawn = drawn;
    const current = Math.max(0, this.#index);
    this.#list.querySelectorAll("button").forEach((node, index) => {
      node.ariaCurrent = index === this.#index ? "true" : null;
      node.tabIndex = index === current ? 0 : -1;
      if (focused && index === current) node.focus({ preventScroll: true });
    });
  }

  /** @param {Row} row */
  #rowView(row) {
    const { app, review, at, state, priority, flags, held, unfinished, by_meaning } = row;
    const shell = this.#shell;
    const tags = present([
      this.#place.screen === "all" && tag(STATES[state]),
      ...flags.map((flag) => tag(flag.replace("_", " "), "person")),
      priority === "high" && state === "waiting" && tag(PRIORITIES.high, "high"),
      held && tag("Held back", "high"),
      unfinished && tag("Unfinished"),
      by_meaning && tag("Similar"),
    ]);
    const where = [
      shell.apps.length > 1 && shell.nameOf(app),
      review.store === "app_store" && STORES.app_store,
      day(at),
    ];
    const node = button("", () =>
      this.#open(
        this.#rows.find((each) => each.review.key === review.key),
        true,
        true,
      ),
    );
    const reply = state === "approved" ? row.approved : state === "answered" && row.reply?.text;
    node.append(
      div(
        "facts",
        stars(review.rating),
        element("bdi", {}, review.author),
        element("span", {}, where.filter(Boolean).join(" · ")),
      ),
      element("div", { class: "excerpt", dir: "auto" }, review.text.slice(0, 300)),
      reply ? element("div", { class: "excerpt reply", dir: "auto" }, reply.slice(0, 200)) : "",
      tags.length ? div("tags", ...tags) : "",
    );
    return element("li", {}, node);
  }
}

/**
 * Tells whether what a person decides on has changed.
 * @param {Row} a
 * @param {Row} b
 */
function changed(a, b) {
  const [first, second] = [a, b].map((r) =>
    JSON.stringify([r.review, r.state, r.approved, r.reply?.text, r.held]),
  );
  return first !== second;
}
