// Saves unfinished text on the server. Until the server has it, the page keeps a copy.

/**
 * @import { Review } from "../shared/client.js"
 * @import { Shell } from "./shell.js"
 * @import { Row } from "./types.js"
 * @typedef {Record<string, { app: string, review: Review, text: string }>} Unsaved by key
 */

/**
 * @param {Shell} shell
 * @returns {Unsaved}
 */
const unsaved = (shell) => shell.host.load("unsaved") ?? {};

/**
 * @param {Shell} shell
 * @param {Row} row
 */
export function unfinishedText(shell, { app, review, unfinished }) {
  const kept = unsaved(shell)[review.key ?? 0];
  return kept?.app === app && kept.review.text === review.text ? kept.text : unfinished;
}

/**
 * @param {Shell} shell
 * @param {Row} row
 * @param {string} text
 */
export function keepTyped(shell, row, text) {
  const { app, review } = row;
  row.unfinished = text;
  shell.host.save("unsaved", { ...unsaved(shell), [review.key ?? 0]: { app, review, text } });
  saveTyped(shell); // at once, since VS Code closes a tab with no warning
}

/**
 * Sends what is unsaved. The server writes in order, so it lands before any later request.
 * @param {Shell} shell
 */
export function saveTyped(shell) {
  for (const [key, typed] of Object.entries(unsaved(shell))) {
    shell.server.ask({ type: "typed", ...typed }, (answer) => {
      const now = unsaved(shell);
      const failed = answer.type === "error" && !/is gone|has no app/.test(answer.message);
      if (failed || now[key]?.text !== typed.text) return;
      delete now[key];
      shell.host.save("unsaved", now);
    });
  }
}
