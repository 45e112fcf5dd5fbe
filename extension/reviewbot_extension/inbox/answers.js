// Saved answers, help articles, and the sentences that were retired or kept.
import { button, element } from "../shared/dom.js";
import { upload } from "./importing.js";
import {
  count,
  div,
  form,
  formDialog,
  lines,
  link,
  note,
  primary,
  prose,
  section,
  table,
  tag,
} from "./parts.js";

/**
 * @import { Request } from "../shared/client.js"
 * @import { Shell } from "./shell.js"
 * @import { SavedAnswer, Screen, Taught } from "./types.js"
 * @typedef {(request: Request, message: string, undo?: Request) => Promise<void>} Teach
 */

/**
 * @param {Shell} shell
 * @returns {Promise<Screen>}
 */
export async function answersScreen(shell) {
  const [app, node] = [shell.oneApp, div("page")];
  async function draw() {
    /** @type {Taught} */
    const taught = await shell.ask({ type: "taught", app });
    node.replaceChildren(
      answersView(shell, taught, teach),
      articlesView(shell, taught, teach),
      sentencesView(shell, taught, teach),
    );
  }
  /** @type {Teach} */
  async function teach(request, message, undo) {
    const result = await shell.ask({ ...request, app });
    shell.say(
      [message, ...(result?.problems ?? [])].join(" "),
      undo && (async () => (await shell.ask({ ...undo, app }), draw())),
    );
    await draw();
  }
  await draw();
  return { node };
}

/**
 * @param {Shell} shell
 * @param {Taught} taught
 * @param {Teach} teach
 */
function answersView(shell, { answers }, teach) {
  /** @param {SavedAnswer} [old] */
  const edit = (old) =>
    formDialog(
      old ? "Edit the answer" : "Save an answer",
      {
        like: {
          label: "For reviews like",
          hint: "One example to a line.",
          rows: 3,
          value: old?.like.join("\n"),
          required: true,
        },
        text: {
          label: "Say",
          hint: "{name} becomes the reviewer's name.",
          rows: 3,
          value: old?.text,
          required: true,
        },
        versions: {
          label: "Only for versions",
          hint: "Such as 4.2, 4.3.",
          value: old?.versions.join(", "),
        },
        until: { label: "Last day", type: "date", value: old?.until ?? "" },
      },
      "Save",
      ({ like, text, versions, until }) => {
        const answer = {
          like: lines(like),
          text,
          versions: versions.match(/[^,\s]+/g) ?? [],
          until: until || null,
          number: old?.number,
        };
        return teach({ type: "answer", answer }, "Saved.", old && { type: "answer", answer: old });
      },
    );
  const cards = answers.map((answer) => {
    const { like, text, versions, until, number } = answer;
    const remove = () =>
      teach({ type: "remove", kind: "answer", name: String(number) }, "Removed.", {
        type: "answer",
        answer: { ...answer, number: null },
      });
    return div(
      "card",
      prose(text),
      note(`For: ${like.join(" · ")}`),
      div(
        "buttons",
        button("Edit", () => edit(answer)),
        button("Remove", () => shell.attempt(remove)),
        versions.length > 0 && tag(versions.join(", ")),
        until && tag(`until ${until}`),
      ),
    );
  });
  return section(
    "Saved answers",
    note("A saved answer leads for reviews like its examples."),
    primary("Save an answer", () => edit()),
    ...cards,
  );
}

/**
 * @param {Shell} shell
 * @param {Taught} taught
 * @param {Teach} teach
 */
function articlesView(shell, { articles }, teach) {
  const input = element("input", {
    type: "file",
    multiple: "",
    accept: ".md,.markdown,.html,.htm,.txt,.csv,.tsv,.xlsx",
  });
  input.addEventListener("change", () =>
    shell.attempt(async () => {
      await upload(shell, [...(input.files ?? [])]);
      await teach({ type: "add_uploads" }, "Read.");
    }),
  );
  const rows = [...Map.groupBy(articles, ({ path }) => path)].map(([path, own]) => [
    path.split(/[\\/]/).at(-1),
    own.length > 3 ? count(own.length, "article") : own.map(({ title }) => title).join(" · "),
    button("Remove", () =>
      formDialog(
        "Remove these articles?",
        {},
        "Remove",
        () => teach({ type: "remove", kind: "articles", name: path }, "Removed."),
        note(path),
      ),
    ),
  ]);
  return section(
    "Help articles",
    note(
      "A draft can quote an article that clearly answers the review. A file of the same name is replaced.",
    ),
    element("label", {}, element("b", {}, "Add Markdown, HTML, text or a table"), input),
    rows.length > 0 && table(["File", "Articles", "#Action"], rows),
  );
}

/**
 * @param {Shell} shell
 * @param {Taught} taught
 * @param {Teach} teach
 */
function sentencesView(shell, { retired, kept }, teach) {
  /**
   * @param {string} label
   * @param {Parameters<Teach>} lesson
   */
  const action = (label, ...lesson) => button(label, () => shell.attempt(() => teach(...lesson)));
  /** @param {string} text */
  const retire = async (text) => {
    const { others } = await shell.ask({ type: "would_retire", app: shell.oneApp, text });
    const only = (reach = "exact") =>
      teach({ type: "retire", review: { text }, text, reach }, "Retired.", {
        type: "unretire",
        text,
      });
    if (!others.length) return only("alike");
    const options = { exact: "Only the one I chose", alike: `All ${others.length + 1}` };
    formDialog(
      "These sentences are much the same",
      { reach: { label: "Retire", options, value: "exact" } },
      "Retire",
      ({ reach }) => only(reach),
      ...others.map(prose),
    );
  };
  const rows = [
    ...Object.entries(retired).map(([text, reach]) => [
      prose(text),
      "Retired",
      action("Bring back", { type: "unretire", text }, "It can be offered again.", {
        type: "retire",
        review: { text },
        text,
        reach,
      }),
    ]),
    ...Object.entries(kept).map(([text, wording]) => [
      prose(wording),
      "Marked as fine",
      action("Unmark", { type: "unkeep", text }, "Unmarked.", { type: "keep", text, wording }),
    ]),
  ];
  const audit = div(
    "",
    link("Show the sentences that drafts use most, and those set aside", () =>
      shell.attempt(showAudit),
    ),
  );
  async function showAudit() {
    audit.replaceChildren(note("Drafting for your newest reviews…"));
    /** @type {Record<string, [string, number, string][]>} */
    const { most_offered, set_aside } = await shell.ask({ type: "audit", app: shell.oneApp });
    audit.replaceChildren(
      table(
        ["Used most", "#Drafts", "#Action"],
        most_offered.map(([text, uses]) => [
          prose(text),
          String(uses),
          button("Retire", () => shell.attempt(() => retire(text))),
        ]),
      ),
      table(
        ["Set aside", "Because", "#Action"],
        set_aside.slice(0, 50).map(([text, , reason]) => [
          prose(text),
          reason,
          action("It is fine", { type: "keep", text }, "Marked as fine.", {
            type: "unkeep",
            text,
          }),
        ]),
      ),
    );
  }
  return section(
    "Sentences",
    note("A retired sentence is never offered again."),
    form({ text: { label: "A sentence to retire", required: true } }, "Retire", ({ text }) =>
      retire(text),
    ),
    rows.length > 0 && table(["Sentence", "State", "#Action"], rows),
    audit,
  );
}
