// The report of docs/reports.md, in which a topic, a version or a bar opens its reviews.
import { button, element } from "../shared/dom.js";
import { alertView } from "./alerts.js";
import {
  STORES,
  count,
  day,
  div,
  form,
  formDialog,
  languageName,
  link,
  note,
  number,
  reviewView,
  section,
  table,
  tag,
} from "./parts.js";

/**
 * @import { Shell } from "./shell.js"
 * @import { Filter, Place, Screen } from "./types.js"
 * @typedef {Record<string, any>} Figures a report or a part of one, as in its JSON
 * @typedef {(label: string, filter: Filter) => HTMLElement} Opener
 */

const DAY_MS = 86_400_000;
const PARTS = 12;

/** @param {number | null} value */
const percent = (value) => (value === null ? "–" : `${Math.round(100 * value)}%`);
/** @param {number | null} value */
const decimal = (value) => value?.toFixed(2).replace("-0.00", "0.00") ?? "–";
/**
 * @param {(value: number | null) => string} format
 * @param {[number, number] | null} interval
 */
const spread = (format, interval) => (interval ? ` (${interval.map(format).join(" to ")})` : "");
/** @param {Figures} part */
const meanOf = (part) => decimal(part.mean_rating) + spread(decimal, part.mean_rating_interval);

/**
 * @param {Shell} shell
 * @param {Place} place
 * @returns {Promise<Screen>}
 */
export async function reportScreen(shell, place) {
  const app = shell.oneApp;
  const request = { type: "report", app, since: place.filter?.since, until: place.filter?.until };
  /** @type {Figures} */
  const report = await shell.ask(request);
  const period = { since: report.since ?? undefined, until: report.until ?? undefined };
  /** @type {Opener} */
  const opener = (label, filter) =>
    link(label, () => shell.goIn(app, { screen: "all", filter: { ...period, ...filter } }));
  const save = async () => {
    const { html } = await shell.ask({ ...request, html: true });
    const href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
    element("a", { href, download: `${app} ${report.until ?? "reviews"}.html` }).click();
  };
  const dates = form(
    {
      since: { label: "From", type: "date", value: period.since },
      until: { label: "To", type: "date", value: period.until },
    },
    "Show",
    ({ since, until }) => {
      if (since && until && since > until) throw new Error("It would end before it begins.");
      shell.go({
        screen: "report",
        filter: { since: since || undefined, until: until || undefined },
      });
    },
    shell.host.pair && button("Save as a file", () => shell.attempt(save)),
  );
  dates.className = "inline";
  /**
   * @param {string} title
   * @param {Figures[]} parts
   * @param {(part: Figures) => Node | string} name
   */
  const byPart = (title, parts, name) =>
    parts.length > 0 &&
    section(
      `By ${title.toLowerCase()}`,
      table(
        [title, "#Ratings", "#Mean stars", "Largest topics"],
        parts.slice(0, PARTS).map((part) => [
          name(part),
          number(part.ratings),
          meanOf(part),
          Object.entries(part.topics)
            .map(([topic, n]) => `${topic} (${n})`)
            .join(", "),
        ]),
      ),
    );
  const node = div(
    "page",
    dates,
    ...report.alerts.map((/** @type {any} */ alert) => alertView(shell, app, alert)),
    overview(report),
    note([...report.notes, "Brackets hold 95% intervals. Days are in UTC."].join(" ")),
    report.timeline.length > 0 && timeline(report, opener),
    report.topics.length > 0 && topics(shell, report, opener, () => shell.go(place)),
    byPart("Version", report.versions, ({ version }) =>
      version ? opener(version, { version }) : "Unknown",
    ),
    byPart("Store", report.stores, ({ store }) => opener(STORES[store], { store })),
    byPart("Language", report.languages, ({ language }) =>
      language ? opener(languageName(language), { languages: [language] }) : "Unknown",
    ),
    replies(report),
    report.unanswered.length > 0 &&
      section(
        "The most helpful unanswered reviews",
        ...report.unanswered.map((/** @type {any} */ quote) =>
          div(
            "card",
            reviewView(quote, day(quote.day), opener("Answer it", { keys: [quote.key] })),
          ),
        ),
      ),
  );
  return { node };
}

/** @param {Figures} report */
function overview(report) {
  /** @type {[string, (period: Figures) => string][]} */
  const figures = [
    ["Reviews", (p) => number(p.reviews)],
    ["Mean stars", meanOf],
    ["Answered", (p) => percent(p.reply_rate) + spread(percent, p.reply_rate_interval)],
    [
      "Median time to reply",
      (p) => (p.median_reply_hours === null ? "–" : `${p.median_reply_hours.toFixed(1)} hours`),
    ],
  ];
  const tiles = figures.map(([label, format]) => {
    const [value, interval] = format(report).split(/ (?=\()/);
    return div(
      "card",
      div("muted", label),
      div("", element("b", {}, value), interval && ` ${interval}`),
      report.previous && div("muted", `Before: ${format(report.previous).split(" (")[0]}`),
    );
  });
  return div("tiles", ...tiles);
}

/**
 * @param {Figures} report
 * @param {Opener} opener
 */
function timeline({ timeline: steps, since, until, step }, opener) {
  const most = Math.max(1, ...steps.map((/** @type {Figures} */ each) => each.ratings));
  const bars = steps.map((/** @type {Figures} */ each, /** @type {number} */ index) => {
    const next = steps[index + 1]?.since;
    const last = next ? new Date(Date.parse(next) - DAY_MS).toISOString().slice(0, 10) : until;
    const bar = opener("", { since: each.since, until: last });
    bar.title =
      bar.ariaLabel = `${day(each.since)}: ${count(each.ratings, "rating")}, ${decimal(each.mean_rating)} stars`;
    bar.className = each.since < since ? "before" : "";
    bar.style.setProperty("--height", `${(100 * each.ratings) / most}%`);
    bar.style.setProperty("--stars", String(each.mean_rating ?? 0));
    bar.classList.toggle("unrated", each.mean_rating === null);
    return bar;
  });
  return section(
    "Over time",
    note(
      `Bars are ratings a ${step}, up to ${number(most)}, and grey is the period before. Dots are the mean, from 1 to 5 stars.`,
    ),
    div("bars", ...bars),
    div("axis muted", div("", day(steps[0].since)), div("", day(until))),
  );
}

/**
 * @param {Shell} shell
 * @param {Figures} report
 * @param {Opener} opener
 * @param {() => void} redraw
 */
function topics(shell, { app, topics: found }, opener, redraw) {
  /** @param {Figures} topic */
  const edit = ({ name: topic }) => {
    const others = found
      .map((/** @type {Figures} */ each) => [each.name, each.name])
      .filter((/** @type {string[]} */ [name]) => name !== topic);
    const fields = {
      name: { label: "Name", value: topic, required: true },
      into: { label: "Merge into", options: { "": "Nothing", ...Object.fromEntries(others) } },
    };
    formDialog(`The topic “${topic}”`, fields, "Save", async ({ name, into }) => {
      const type = into ? "merge_topic" : "rename_topic";
      if (!into && name === topic) return;
      await shell.ask({ type, app, topic, name: into || name });
      shell.say(
        into ? "Merged." : "Renamed.",
        async () => (
          await shell.ask({ type, app, ...(into ? { topic } : { topic: name, name: topic }) }),
          redraw()
        ),
      );
      redraw();
    });
  };
  /** @param {string} topic */
  const declare = async (topic) =>
    shell.goIn(app, {
      screen: "issues",
      topic,
      like: (await shell.ask({ type: "examples", app, topic })).like,
    });
  const rows = found.map((/** @type {Figures} */ topic) => [
    div(
      "",
      opener(topic.name, { topic: topic.name }),
      div("excerpt muted", topic.examples[0]?.text),
    ),
    number(topic.reviews),
    number(topic.previous),
    ["new", "rising"].includes(topic.trend)
      ? tag(topic.trend, "person")
      : topic.trend.replace("steady", "no clear change"),
    decimal(topic.star_cost),
    div(
      "links",
      link("Edit", () => edit(topic)),
      link("Declare", () => shell.attempt(() => declare(topic.name))),
    ),
  ]);
  return section(
    "Topics",
    note(
      "A topic's cost is how much higher the mean would be if its reviewers rated as the rest do. Declare makes it a known issue.",
    ),
    table(["Topic", "#Reviews", "#Before", "#Trend", "#Cost in stars", "#Actions"], rows),
  );
}

/** @param {Figures} report */
function replies({ drafts, after_reply: after }) {
  const total = drafts.as_is + drafts.edited + drafts.ignored;
  /**
   * @param {string} label
   * @param {Figures} found
   */
  const row = (label, found) => [
    label,
    number(found.reviews),
    number(found.raised) + spread(percent, found.raised_rate_interval),
    number(found.lowered),
    decimal(found.mean_change) + spread(decimal, found.mean_change_interval),
  ];
  if (!total && !after) return "";
  return section(
    "Replies",
    total > 0 &&
      note(
        `Of ${number(total)} written with drafts on show, ${number(drafts.as_is)} were posted unedited and ${number(drafts.edited)} edited.`,
      ),
    after &&
      table(
        ["Began with 1 to 3 stars", "#Reviews", "#Raised", "#Lowered", "#Mean change"],
        [row("Got a reply", after.replied), row("Got none", after.not_replied)],
      ),
    after && note("This shows no cause: you choose whom to answer, and fixes change ratings too."),
  );
}
