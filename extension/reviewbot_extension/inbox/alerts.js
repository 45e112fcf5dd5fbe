// What the user should know before the first review: alerts, old known issues, and a sync that is due.
import { count, day, div, link } from "./parts.js";

/**
 * @import { Alert } from "../shared/client.js"
 * @import { Shell } from "./shell.js"
 */

const WARN_AHEAD_MS = 3 * 86_400_000;

/**
 * @param {Shell} shell
 * @param {HTMLElement} node
 */
export function alertsView(shell, node) {
  const shown = JSON.stringify(shell.apps.map((app) => [app.alerts, app.to_review, app.sync_by]));
  if (node.dataset.shown === shown) return;
  node.dataset.shown = shown;
  node.replaceChildren(
    ...shell.apps.flatMap(({ app, name, alerts, to_review, sync_by }) => [
      ...alerts.flatMap((alert) => {
        const id = `${app} ${alert.since} ${Math.min(...alert.keys)}`;
        const dismissed = () => shell.host.load("dismissed") ?? [];
        if (dismissed().includes(id)) return [];
        const view = alertView(shell, app, alert);
        const dismiss = () => (
          shell.host.save("dismissed", [...dismissed(), id].slice(-50)),
          view.remove()
        );
        view.append(link("Dismiss", dismiss));
        return view;
      }),
      ...to_review.map((issue) =>
        div(
          "notice",
          `Is the reply of the known issue “${issue}” still true?`,
          link("Look", () => shell.goIn(app, { screen: "issues" })),
        ),
      ),
      sync_by && sync_by < Date.now() + WARN_AHEAD_MS
        ? div(
            "notice",
            `Sync ${name} ${sync_by < Date.now() ? "now" : `before ${day(sync_by)}`}. Google Play lists only a week of reviews.`,
          )
        : "",
    ]),
  );
}

/**
 * @param {Shell} shell
 * @param {string} app
 * @param {Alert} alert
 */
export function alertView(shell, app, { name, since, version, keys, new: isNew }) {
  const prefix = shell.apps.length > 1 ? `${shell.nameOf(app)}: ` : "";
  const declare = async () => {
    const { rows } = await shell.ask({ type: "reviews", app, filter: { keys: keys.slice(0, 3) } });
    const like = rows.map((/** @type {import("./types.js").Row} */ row) => row.review.text);
    shell.goIn(app, { screen: "issues", topic: name, like });
  };
  return div(
    "notice alert",
    `${prefix}“${name}” is ${isNew ? "new" : "rising"}: ${count(keys.length, "review")} since ${day(since)}${version && `, mostly in version ${version}`}.`,
    link("Read them", () => shell.goIn(app, { screen: "all", filter: { keys } })),
    link("Make it a known issue", () => shell.attempt(declare)),
  );
}
