// Imports the files that are dropped on the page or chosen.
import { element } from "../shared/dom.js";
import { startJob } from "./jobs.js";
import { STORES, div, form, lines, note, section } from "./parts.js";

/**
 * @import { Shell } from "./shell.js"
 * @import { Screen } from "./types.js"
 */

const PART = 45_000; // bytes, which fit one message in Base64
const LARGEST = 2e9;

/** @type {File[]} */
let chosen = [];

/**
 * @param {Shell} shell
 * @param {File[]} files
 */
export async function upload(shell, files) {
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (total > LARGEST) throw new Error("That is over the limit of 2,000 MB. Split it.");
  if (new Set(files.map(({ name }) => name)).size < files.length)
    throw new Error("Two files have the same name.");
  let sent = 0;
  for (const file of files) {
    for (let start = 0; start < Math.max(1, file.size); start += PART) {
      const part = await file
        .slice(start, start + PART)
        .arrayBuffer()
        .catch(() => {
          throw new Error(
            `${file.name} cannot be read. If it is a folder, give its files or a zip.`,
          );
        });
      const data = btoa(String.fromCharCode(...new Uint8Array(part)));
      await shell.ask({
        type: "upload",
        name: file.name,
        data,
        first: file === files[0] && !start,
      });
      sent += part.byteLength;
      if (total > 100 * PART) shell.say(`Copying: ${Math.round((100 * sent) / total)}%`);
    }
  }
}

/**
 * @param {Shell} shell
 * @param {File[]} files
 * @param {Record<string, string>} options
 */
async function importFiles(shell, files, { app, store, encoding, columns = "" } = {}) {
  chosen = files;
  if (!files.length) throw new Error("Choose a file first.");
  await upload(shell, files);
  await startJob(shell, {
    type: "import",
    app: app || undefined,
    store: store || undefined,
    encoding: encoding || undefined,
    columns: lines(columns),
  });
}

/** @param {Shell} shell */
export function acceptDrops(shell) {
  /** @param {DragEvent} event */
  const hasFiles = ({ dataTransfer, target }) =>
    dataTransfer?.types.includes("Files") &&
    !(target instanceof HTMLInputElement && target.closest("label:not(.drop)"));
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    const files = [...(event.dataTransfer?.files ?? [])];
    chosen = files;
    shell.go({ screen: "import" });
    if (isFirst(shell)) void shell.attempt(() => importFiles(shell, files));
  });
}

/**
 * Once there is an app, a file that names none could be another's, so the user is asked.
 * @param {Shell} shell
 */
export const isFirst = (shell) => shell.server.state.apps.every(({ revision }) => revision === "0");

/**
 * @param {Shell} shell
 * @returns {Screen}
 */
export function importScreen(shell) {
  const input = element("input", { type: "file", multiple: "" });
  const names = note(chosen.map(({ name }) => name).join(", "));
  input.addEventListener("change", () => {
    chosen = [...(input.files ?? [])];
    names.textContent = "";
    if (isFirst(shell) && chosen.length) options.requestSubmit();
  });
  const { apps } = shell.server.state;
  const options = form(
    {
      app: {
        label: "App",
        hint: "For a file that names none: a package name.",
        value: isFirst(shell) ? "" : shell.app || (apps.length === 1 ? apps[0].app : ""),
      },
      store: { label: "Store", options: { "": "As the file says, else Google Play", ...STORES } },
      encoding: { label: "Encoding", hint: "Only if an error asks for it, such as windows-1252." },
      columns: {
        label: "Columns",
        hint: "Only if an error asks for them: text=Feedback, one to a line.",
        rows: 2,
      },
    },
    "Import",
    (values) => importFiles(shell, chosen, values),
  );
  const node = section(
    isFirst(shell) ? "Begin with your past reviews" : "Import reviews",
    note(
      "In the Play Console, open Download reports, then Reviews, and download the last months. Any table of reviews and replies works too. Nothing leaves this machine.",
    ),
    element(
      "label",
      { class: "drop" },
      element("b", {}, "Drop the files here, or choose them"),
      input,
      names,
    ),
    options,
  );
  return { node: div("page", node) };
}
