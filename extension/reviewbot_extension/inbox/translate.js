// Translates for reading. The result is labelled, and is only ever shown.
import { messageOf } from "../shared/client.js";
import { div, languageName, link, note, prose } from "./parts.js";

/** @import { Shell } from "./shell.js" */

export const OWN_LANGUAGE = navigator.language.split("-")[0];
// A browser may have the API and no way to fetch its model. It then never answers.
const START_MS = 5000;

/**
 * @param {Shell} shell
 * @param {{ app: string, text: string, from?: string, to: string }} wanted
 * @param {(text: string) => void} [use] offers to put it into the editor
 */
export function translationView(shell, wanted, use) {
  const node = div("translation", note("Translating…"));
  translate(shell, wanted).then(
    ({ text, by }) =>
      node.replaceChildren(
        note(
          `Translation into ${languageName(wanted.to)}, ${by}`,
          use && link("Use this text", () => use(text)),
        ),
        prose(text),
      ),
    (error) => node.replaceChildren(note(messageOf(error))),
  );
  return node;
}

/**
 * @param {Shell} shell
 * @param {{ app: string, text: string, from?: string, to: string }} wanted
 * @returns {Promise<{ text: string, by: string }>}
 */
async function translate(shell, { app, text, from, to }) {
  const request = { type: "translate", app, text, language: to };
  const starter = await shell.ask(request);
  from ??= String(starter.language);
  if (from === to) throw new Error(`It is in ${languageName(to)} already.`);
  if (starter.text) return { text: starter.text, by: "the starter's own original" };
  const onDevice = await byBrowser(text, from, to).catch(() => "");
  if (onDevice) return { text: onDevice, by: "by your browser" };
  if (!shell.server.state.tailoring)
    throw new Error("This browser has no translator for that, and no larger model is set up.");
  return { text: (await shell.ask({ ...request, model: true })).text, by: "by your larger model" };
}

/**
 * @param {string} text
 * @param {string} sourceLanguage
 * @param {string} targetLanguage
 * @returns {Promise<string>}
 */
async function byBrowser(text, sourceLanguage, targetLanguage) {
  const Translator = Reflect.get(window, "Translator");
  if (!Translator) return "";
  const translator = await new Promise((resolve, reject) => {
    const timer = setTimeout(reject, START_MS);
    /** @param {EventTarget} download */
    const monitor = (download) =>
      download.addEventListener(
        "downloadprogress",
        (event) => Reflect.get(event, "loaded") && clearTimeout(timer),
      );
    Translator.create({ sourceLanguage, targetLanguage, monitor }).then(resolve, reject);
  });
  return translator.translate(text);
}
