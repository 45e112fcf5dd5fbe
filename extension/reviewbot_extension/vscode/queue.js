// The Reviews view: each app's waiting reviews, the most pressing first.
import * as vscode from "vscode";
import { answerTo } from "./asking.js";
import { TROUBLE } from "./client.js";

/**
 * @import { Queued, Server } from "./client.js"
 * @typedef {Queued & { app: string }} Entry
 * @typedef {{ name: string, entries: Entry[], waiting: number }} Shelf
 */

/** @type {Record<string, [string, string?]>} */
const ICONS = {
  person: ["warning", "errorForeground"],
  high: ["arrow-up", "charts.yellow"],
  normal: ["circle-small-filled"],
  low: ["arrow-down", "disabledForeground"],
};

export class Queue {
  #changed = new vscode.EventEmitter();
  onDidChangeTreeData = this.#changed.event;
  /** @type {Shelf[]} */
  #shelves = [];
  #server;

  /** @param {Server} server */
  constructor(server) {
    this.#server = server;
    this.view = vscode.window.createTreeView("reviewbot.reviews", { treeDataProvider: this });
  }

  async refresh() {
    const { phase, apps } = this.#server.state;
    this.view.message =
      phase === "ready" ? "Reading the reviews…" : phase === "offline" ? undefined : TROUBLE[phase];
    try {
      const shelves = await Promise.all(
        apps.map(async ({ app, name }) => {
          const { queue = [], waiting = 0 } = await answerTo(this.#server, { type: "queue", app });
          return { name, waiting, entries: queue.map((queued) => ({ ...queued, app })) };
        }),
      );
      if (apps !== this.#server.state.apps) return;
      this.#shelves = shelves;
      this.#redraw();
    } catch (error) {
      if (apps === this.#server.state.apps)
        this.view.message = /** @type {Error} */ (error).message;
    }
  }

  /**
   * @param {Entry} gone
   * @returns {Entry | undefined} the one that takes its place
   */
  remove(gone) {
    const shelf = this.#shelves.find(({ entries }) => entries[0]?.app === gone.app);
    const place = shelf?.entries.findIndex(({ review }) => review.key === gone.review.key) ?? -1;
    if (!shelf || place < 0) return undefined;
    shelf.entries.splice(place, 1);
    shelf.waiting -= 1;
    this.#redraw();
    return shelf.entries[place] ?? shelf.entries[0];
  }

  #redraw() {
    const waiting = this.#shelves.reduce((sum, shelf) => sum + shelf.waiting, 0);
    const listed = this.#shelves.reduce((sum, shelf) => sum + shelf.entries.length, 0);
    if (this.#server.state.phase === "ready") {
      const some =
        listed < waiting ? `The newest ${listed} of ${waiting}. Refresh for more.` : undefined;
      this.view.message = waiting ? some : "No review is waiting. `reviewbot sync` brings more.";
    }
    this.view.badge = { value: waiting, tooltip: `${waiting} waiting` };
    this.#changed.fire(undefined);
  }

  /**
   * @param {Shelf | Entry} [parent]
   * @returns {(Shelf | Entry)[]}
   */
  getChildren(parent) {
    if (parent) return "entries" in parent ? parent.entries : [];
    return this.#shelves.length === 1 ? this.#shelves[0].entries : this.#shelves;
  }

  /** @param {Shelf | Entry} node */
  getTreeItem(node) {
    if ("entries" in node)
      return new vscode.TreeItem(node.name, vscode.TreeItemCollapsibleState.Expanded);
    const { review, triage } = node;
    const item = new vscode.TreeItem(
      `${review.rating}★ ${review.text.replace(/\s+/g, " ").slice(0, 200)}`,
    );
    const [icon, colour] = ICONS[triage.priority];
    item.iconPath = new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
    item.tooltip = [triage.flags.join(", "), review.author, review.text].filter(Boolean).join("\n");
    item.command = { command: "reviewbot.open", title: "Open", arguments: [node] };
    return item;
  }
}
