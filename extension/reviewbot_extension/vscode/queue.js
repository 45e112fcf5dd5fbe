// The Reviews view: each app's waiting reviews, the most urgent first.
import * as vscode from "vscode";
import { sendRequest } from "./request.js";
import { PHASE_MESSAGES } from "./shared/client.js";

/**
 * @import { Queued, Server } from "./shared/client.js"
 * @typedef {Queued & { app: string }} Entry
 * @typedef {{ name: string, entries: Entry[], waiting: number }} AppGroup
 */

/** @type {Record<string, [string, string?]>} */
const ICONS = {
  person: ["warning", "errorForeground"],
  high: ["arrow-up", "charts.yellow"],
  normal: ["circle-small-filled"],
  low: ["arrow-down", "disabledForeground"],
};

/** @type {Record<string, string>} */
const STORES = { play: "Google Play", app_store: "App Store" };

export class Queue {
  #changed = new vscode.EventEmitter();
  onDidChangeTreeData = this.#changed.event;
  /** @type {AppGroup[]} */
  #groups = [];
  #server;
  /** @type {string | undefined} */
  #store;

  /** @param {Server} server */
  constructor(server) {
    this.#server = server;
    this.view = vscode.window.createTreeView("reviewbot.reviews", { treeDataProvider: this });
  }

  async chooseStore() {
    const stores = Object.entries(STORES).map(([store, label]) => ({ store, label }));
    const chosen = await vscode.window.showQuickPick([
      { store: undefined, label: "Both stores" },
      ...stores,
    ]);
    if (!chosen) return;
    this.#store = chosen.store;
    this.view.description = chosen.store && chosen.label;
    await this.refresh();
  }

  async refresh() {
    const { phase, apps } = this.#server.state;
    const store = this.#store;
    this.view.message =
      phase === "ready"
        ? "Reading the reviews…"
        : phase === "offline"
          ? undefined
          : PHASE_MESSAGES[phase];
    try {
      const groups = await Promise.all(
        apps.map(async ({ app, name }) => {
          const { queue = [], waiting = 0 } = await sendRequest(this.#server, {
            type: "queue",
            app,
            store,
          });
          return { name, waiting, entries: queue.map((queued) => ({ ...queued, app })) };
        }),
      );
      if (apps !== this.#server.state.apps || store !== this.#store) return;
      this.#groups = groups;
      this.#redraw();
    } catch (error) {
      if (apps === this.#server.state.apps)
        this.view.message = /** @type {Error} */ (error).message;
    }
  }

  /**
   * @param {Entry} entry
   * @returns {Entry | undefined} the next one
   */
  remove(entry) {
    const group = this.#groups.find(({ entries }) => entries[0]?.app === entry.app);
    const index = group?.entries.findIndex(({ review }) => review.key === entry.review.key) ?? -1;
    if (!group || index < 0) return undefined;
    group.entries.splice(index, 1);
    group.waiting -= 1;
    this.#redraw();
    return group.entries[index] ?? group.entries[0];
  }

  #redraw() {
    const waiting = this.#groups.reduce((sum, group) => sum + group.waiting, 0);
    const listed = this.#groups.reduce((sum, group) => sum + group.entries.length, 0);
    if (this.#server.state.phase === "ready") {
      const some =
        listed < waiting ? `The most urgent ${listed} of ${waiting}. Refresh for more.` : undefined;
      this.view.message = waiting
        ? some
        : "No review is waiting. `reviewbot sync` fetches new ones.";
    }
    this.view.badge = { value: waiting, tooltip: `${waiting} waiting` };
    this.#changed.fire(undefined);
  }

  /**
   * @param {AppGroup | Entry} [parent]
   * @returns {(AppGroup | Entry)[]}
   */
  getChildren(parent) {
    if (parent) return "entries" in parent ? parent.entries : [];
    return this.#groups.length === 1 ? this.#groups[0].entries : this.#groups;
  }

  /** @param {AppGroup | Entry} node */
  getTreeItem(node) {
    if ("entries" in node)
      return new vscode.TreeItem(node.name, vscode.TreeItemCollapsibleState.Expanded);
    const { review, triage } = node;
    const item = new vscode.TreeItem(
      `${review.rating}★ ${review.text.replace(/\s+/g, " ").slice(0, 200)}`,
    );
    const [icon, colour] = ICONS[triage.priority];
    item.iconPath = new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
    const store = STORES[review.store ?? "play"];
    item.description = store;
    item.tooltip = [store, triage.flags.join(", "), review.author, review.text]
      .filter(Boolean)
      .join("\n");
    item.command = { command: "reviewbot.open", title: "Open", arguments: [node] };
    return item;
  }
}
