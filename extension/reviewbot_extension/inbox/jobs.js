// Shows the server's long work as it goes, and asks before anything is published.
import { button, element } from "../shared/dom.js";
import { checkView } from "../shared/option.js";
import {
  STORES,
  count,
  dialog,
  div,
  link,
  note,
  present,
  primary,
  prose,
  reviewView,
  table,
} from "./parts.js";

/**
 * @import { Request } from "../shared/client.js"
 * @import { Shell } from "./shell.js"
 * @import { Job, Planned } from "./types.js"
 */

const POLL_MS = 300;

export const jobBar = element("section", { class: "job", "aria-label": "Progress", hidden: "" });
export const jobEnded = new EventTarget();
let following = false;
/** @type {HTMLDialogElement | undefined} */
let question;

/**
 * @param {Shell} shell
 * @param {Request} request
 */
export function startJob(shell, request) {
  return shell.attempt(async () => {
    await shell.ask(request);
    void followJob(shell, true);
  });
}

/**
 * Follows a job until it ends. One may be running when the page loads.
 * @param {Shell} shell
 * @param {boolean} started whether to show one that has ended already
 */
export async function followJob(shell, started = false) {
  if (following) return;
  following = true;
  try {
    for (;;) {
      /** @type {Job} */
      const job = await shell.ask({ type: "job" });
      const running = job.phase === "running" || job.phase === "asking";
      if (!running && !started) return;
      started = true;
      if (job.phase === "asking") question ??= ask(shell, job);
      else question = void question?.close();
      jobBar.hidden = false;
      jobBar.classList.toggle("failed", job.phase === "failed");
      jobBar.replaceChildren(...present(running ? progressView(job) : resultView(shell, job)));
      if (!running) return void jobEnded.dispatchEvent(new CustomEvent("end", { detail: job }));
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  } catch {
    question = void question?.close();
    if (!started) return;
    jobBar.classList.add("failed");
    const stopped =
      "The server stopped before it had finished. What was done stays; start it again for the rest. ";
    jobBar.replaceChildren(
      stopped,
      link("Dismiss", () => (jobBar.hidden = true)),
    );
  } finally {
    following = false;
  }
}

/** @param {Job} job */
function progressView({ label, done, total, phase }) {
  const bar = element("progress", {
    "aria-label": label,
    ...(total && { max: String(total), value: String(done) }),
  });
  return [div("buttons", bar, phase === "asking" ? "Waiting for your answer" : label)];
}

/**
 * @param {Shell} shell
 * @param {Job} job
 */
function resultView(shell, job) {
  const { kind, phase, lines, plan, imported } = job;
  const close = () => (jobBar.hidden = true);
  const undo = async () => {
    await shell.ask({ type: "unimport", number: imported });
    close();
    shell.say(
      "The import was taken back. If it was fine-tuned on, fine-tune again under Settings.",
    );
  };
  const results = () =>
    dialog("Results", (done) => [
      planView(shell, plan),
      div("buttons sticky", button("Close", done)),
    ]);
  const details = lines.filter((line) => /^(Columns of| {2}(Used|Unused))/.test(line));
  return [
    element(
      "div",
      { role: "status" },
      element(
        "b",
        {},
        `${kind} ${phase === "failed" ? (plan.length ? "needs a look" : "failed") : "has finished"}. `,
      ),
      lines.filter((line) => !details.includes(line)).join("\n"),
    ),
    details.length > 0 &&
      element("details", {}, element("summary", {}, "How it was read"), details.join("\n")),
    div(
      "links",
      plan.length > 0 && link("Each result", results),
      imported !== null && link("Undo the import", () => shell.attempt(undo)),
      link("Dismiss", close),
    ),
  ];
}

/**
 * @param {Shell} shell
 * @param {Job} job
 */
function ask(shell, { number, plan, total, lines }) {
  let answered = false;
  /** @param {boolean} yes */
  const answer = (yes) => {
    if (answered) return;
    const sent = shell.ask({ type: "confirm", number, yes });
    void (yes ? shell.attempt(() => sent) : sent.catch(() => {}));
    answered = true;
  };
  const replies = count(total, "reply", "replies");
  const node = dialog(`Publish ${replies}? This cannot be undone.`, (close) => [
    ...lines.map((line) => div("notice", line)),
    planView(shell, plan),
    div(
      "buttons sticky",
      button("Cancel", close),
      primary(`Publish ${replies}`, () => (answer(true), close())),
    ),
  ]);
  node.addEventListener("close", () => answer(false));
  return node;
}

/**
 * @param {Shell} shell
 * @param {Planned[]} plan
 */
function planView(shell, plan) {
  const rows = plan.map(({ app, review, text, verdict, note: reason, checks, replaces }) => [
    reviewView(review, `${shell.nameOf(app)} · ${STORES[review.store ?? "play"]}`),
    div("", prose(text), ...checks.map(checkView), replaces && note(`Its reply now: ${replaces}`)),
    [verdict, reason].filter(Boolean).join(": "),
  ]);
  return table(["Review", "Reply", "State"], rows);
}
