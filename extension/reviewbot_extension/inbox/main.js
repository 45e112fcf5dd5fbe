// The inbox page: its frame, its screens and its keys. Every decision is the server's.
import { PHASE_MESSAGES, WRONG_CODE, messageOf } from "../shared/client.js";
import { button, element } from "../shared/dom.js";
import { answersScreen } from "./answers.js";
import { connect } from "./host.js";
import { acceptDrops, importScreen, isFirst } from "./importing.js";
import { issuesScreen } from "./issues.js";
import { followJob, jobBar, jobEnded, startJob } from "./jobs.js";
import { ReviewList } from "./list.js";
import {
  dialog,
  div,
  empty,
  form,
  hasUnsavedForm,
  link,
  note,
  number,
  primary,
  select,
  table,
} from "./parts.js";
import { reportScreen } from "./report.js";
import { settingsScreen } from "./settings.js";
import { Shell } from "./shell.js";
import { groupsScreen, togetherScreen } from "./together.js";
import { saveTyped } from "./typing.js";

/**
 * @import { Job, Place, Screen } from "./types.js"
 * @typedef {(shell: Shell, place: Place) => Screen | Promise<Screen>} Make
 */

/** @type {Make} */
const list = (shell, place) => new ReviewList(shell, place);
/** @type {Record<string, { label: string, make: Make, oneApp?: boolean, unlisted?: boolean }>} */
const SCREENS = {
  waiting: { label: "Waiting", make: list },
  groups: { label: "Groups", make: groupsScreen, oneApp: true },
  approved: { label: "Approved", make: list },
  answered: { label: "Sent", make: list },
  no_reply: { label: "No reply", make: list },
  all: { label: "All reviews", make: list },
  report: { label: "Report", make: reportScreen, oneApp: true },
  issues: { label: "Known issues", make: issuesScreen, oneApp: true },
  answers: { label: "Answers", make: answersScreen, oneApp: true },
  import: { label: "Import", make: importScreen },
  settings: { label: "Settings", make: settingsScreen, oneApp: true },
  together: { label: "Answer together", make: togetherScreen, unlisted: true },
};
const KEYS = [
  ["Ctrl+Enter", "Approve, and open the next review"],
  ["Alt+Shift+1, 2, 3", "Put that draft in the editor"],
  ["Alt+Shift+N, P", "Skip to the next review, or go to the previous one"],
  ["Alt+Shift+R", "It needs no reply"],
  ["Alt+Shift+U", "Undo the last decision"],
  ["Alt+Shift+O", "Other drafts"],
  ["Alt+Shift+F", "Search"],
  ["Tab", "Accept the grey text"],
];

/** @type {Screen | undefined} */
let screen;
/** @type {Place | undefined} */
let place;
let codeTried = location.hash.length > 1;

const host = connect(onState, run);
/** @type {Shell} */
const shell = new Shell(host, go);
const [title, main, banner, appChoice] = [element("h1"), element("main"), div("banner"), div("")];
const links = new Map(
  Object.entries(SCREENS)
    .filter(([, { unlisted }]) => !unlisted)
    .map(([name, { label }]) => [
      name,
      button(label, () => go({ screen: name }), { "data-screen": name }),
    ]),
);
links.forEach((node) =>
  node.addEventListener("click", () => (jobBar.hidden ||= !jobBar.querySelector("progress"))),
);
const counts = new Map(["waiting", "approved"].map((name) => [name, element("span")]));
counts.forEach((node, name) => links.get(name)?.append(" ", node));
shell.showCounts = (found) =>
  counts.forEach((node, name) => (node.textContent = number(Reflect.get(found, name) ?? 0)));
const showKeys = () =>
  dialog("Keys", (close) => [table(["Key", "Does"], KEYS), div("buttons", button("Close", close))]);
const jobs = ["Sync", "Publish"].map((label) =>
  button(label, () => startJob(shell, { type: label.toLowerCase(), app: shell.app || undefined })),
);

document.body.append(
  element(
    "nav",
    { "aria-label": "Screens" },
    div("brand", "reviewbot"),
    appChoice,
    ...links.values(),
    link("Keys", showKeys),
  ),
  element("header", {}, div("top", title, ...jobs), banner, jobBar, shell.message),
  main,
);
acceptDrops(shell);
addEventListener("popstate", ({ state }) => state && place && go(state, false));
addEventListener("focus", () => document.activeElement === document.body && run("focus"));
addEventListener("beforeunload", (event) => hasUnsavedForm() && event.preventDefault());
document.addEventListener("keydown", onKey, true);
jobEnded.addEventListener("end", (event) => {
  /** @type {Job} */
  const { kind, phase } = /** @type {CustomEvent} */ (event).detail;
  if (kind === "Importing") host.save("app", ""); // it may have brought another
  if (kind === "Importing" && phase === "done" && place?.screen === "import")
    go({ screen: "waiting" });
  else if (screen?.refresh) void screen.refresh();
  else updateCounts();
});
onState();

function onState() {
  const { phase } = host.server.state;
  const start =
    phase === "offline" && host.startServer && primary("Start the server", host.startServer);
  const lost =
    phase === "offline"
      ? `The server is not running.${start ? "" : " Start it with: reviewbot open"}`
      : "";
  const problem =
    lost ||
    (phase === "other-version" ? "The server runs another version. Restart it, and reload." : "");
  banner.replaceChildren(
    problem ? div("notice alert", problem, place && " What you type is kept.", start) : "",
  );
  for (const node of [...jobs, ...links.values()]) node.disabled = phase !== "ready";
  if (phase === "unpaired") return showPairing();
  if (!place) title.textContent = phase === "connecting" ? PHASE_MESSAGES.connecting : "Inbox";
  if (phase !== "ready") return void screen?.refresh?.();
  codeTried = false;
  saveTyped(shell);
  void followJob(shell);
  if (!place)
    return go(
      isFirst(shell) ? { screen: "import" } : (host.load("place") ?? { screen: "waiting" }),
    );
  showApps();
  void screen?.refresh?.();
}

function updateCounts() {
  shell.ask({ type: "reviews", app: shell.app || undefined, limit: 0 }).then(
    (found) => shell.showCounts(found.counts),
    () => {}, // the banner says why
  );
}

function showPairing() {
  screen = place = void screen?.close?.();
  title.textContent = "Pair this browser";
  const pairing = form(
    { code: { label: "Code from `reviewbot pair`", required: true } },
    "Pair",
    ({ code }) => {
      codeTried = true;
      host.pair?.(code);
    },
  );
  const advice = note(
    host.pair
      ? "`reviewbot open` pairs it for you."
      : "Restart the server, which has another token.",
  );
  main.replaceChildren(
    empty("Not paired", codeTried && div("problem", WRONG_CODE), advice, host.pair && pairing),
  );
}

function showApps() {
  const { apps } = host.server.state;
  const oneApp = SCREENS[place?.screen ?? "waiting"].oneApp || apps.length === 1;
  /** @type {[string, string][]} */
  const options = apps.map(({ app, name }) => [app, name]);
  if (!oneApp) options.unshift(["", "All apps"]);
  const [value, shown] = [oneApp ? shell.oneApp : shell.app, JSON.stringify([options, shell.app])];
  if (appChoice.dataset.shown === shown) return;
  appChoice.dataset.shown = shown;
  const choice = select({ "aria-label": "App" }, options, value);
  choice.addEventListener("change", () => {
    host.save("app", choice.value);
    go({ screen: !place || place.screen === "together" ? "waiting" : place.screen });
  });
  appChoice.replaceChildren(apps.length === 1 ? "" : choice);
}

/**
 * @param {Place} next
 * @param {boolean} isNew false when the browser's Back or Forward leads there
 */
function go(next, isNew = true) {
  if (isNew && host.pair) history[place ? "pushState" : "replaceState"](next, "");
  screen = void screen?.close?.();
  place = next.screen in SCREENS ? next : { screen: "waiting" };
  host.save("place", { ...place, like: undefined });
  const [here, { label, make }] = [place, SCREENS[place.screen]];
  title.textContent = label;
  document.title = `${label} · reviewbot`;
  links.forEach((node, name) => (node.ariaCurrent = name === here.screen ? "page" : null));
  showApps();
  main.replaceChildren(
    div(
      "empty waiting",
      note(
        make === reportScreen
          ? "Reading the reviews. The first time, this can take minutes…"
          : "Loading…",
      ),
    ),
  );
  if (make !== list) updateCounts();
  Promise.resolve(make(shell, here)).then(
    (made) => {
      if (place !== here) return made.close?.();
      screen = made;
      main.replaceChildren(made.node);
      void made.refresh?.();
    },
    (error) =>
      place === here &&
      main.replaceChildren(
        empty(
          "That did not load",
          note(messageOf(error)),
          button("Try again", () => go({ screen: here.screen })),
        ),
      ),
  );
}

/**
 * Runs a key's command, or one of VS Code's.
 * @param {string} name
 * @param {string} [value]
 */
function run(name, value) {
  if (document.querySelector("dialog[open]") || !place) return;
  // On another screen, the key would undo something that is out of sight.
  if (name === "U" && (screen?.commands || shell.message.querySelector("button")))
    return void shell.undo();
  if (name === "refresh") return void (screen?.refresh ? screen.refresh() : go(place));
  if (name === "store" && !screen?.commands)
    return go({ screen: "waiting", filter: { store: value } });
  void screen?.commands?.[name]?.(value);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { altKey, shiftKey, ctrlKey, metaKey, code, key, repeat, isComposing } = event;
  const letter =
    altKey && shiftKey && !ctrlKey && !metaKey && /^(?:Key|Digit)([NPRUOF1-3])$/.exec(code)?.[1];
  const name = (ctrlKey || metaKey) && key === "Enter" ? "approve" : letter;
  if (!name || isComposing) return;
  event.preventDefault();
  event.stopPropagation(); // or VS Code would run its own command too
  if (!repeat || name === "N" || name === "P") run(name);
}
