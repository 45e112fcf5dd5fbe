// The web view that shows a review and its drafts, and relays its requests to the server.
import * as vscode from "vscode";

/**
 * @import { Request, Server } from "./shared/client.js"
 * @import { Entry } from "./queue.js"
 * @typedef {{ type: "ready" } | { type: "write", key?: number, text: string }
 *   | { type: "ask", id: number, request: Request } | { type: "cancel", id: number }} FromView
 */

export class ReviewView {
  /** @type {string[]} the drafts that were shown for this review */
  offered = [];
  /** @type {vscode.WebviewPanel | undefined} */
  #panel;
  /** @type {Entry | undefined} */
  #entry;
  /** @type {Map<number, () => void>} */
  #cancels = new Map();
  #text = "";
  #server;
  #root;
  #write;

  /**
   * @param {Server} server
   * @param {vscode.Uri} root
   * @param {(text: string) => void} write
   */
  constructor(server, root, write) {
    this.#server = server;
    this.#root = root;
    this.#write = write;
  }

  /** @param {Entry} entry */
  show(entry) {
    this.#entry = entry;
    this.offered = [];
    this.#panel ??= this.#create();
    this.#panel.reveal(vscode.ViewColumn.One, true);
    this.#post({ type: "show", entry, state: this.#server.state });
  }

  /** @param {string} text */
  onTyped(text) {
    this.#text = text;
    this.#post({ type: "typed", text });
  }

  close() {
    this.#panel?.dispose();
  }

  #create() {
    const panel = vscode.window.createWebviewPanel(
      "reviewbot.review",
      "Review",
      { viewColumn: vscode.ViewColumn.One, preserveFocus: true },
      { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [this.#root] },
    );
    const { webview } = panel;
    const [own, script] = [
      webview.cspSource,
      webview.asWebviewUri(vscode.Uri.joinPath(this.#root, "webview.js")),
    ];
    const policy = `default-src 'none'; script-src ${own}; connect-src ${own}; style-src 'unsafe-inline'`;
    webview.html = `<!doctype html><html lang="en"><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <script type="module" src="${script}"></script><body></body></html>`;
    webview.onDidReceiveMessage((message) => this.#receive(message));
    panel.onDidDispose(() => (this.#panel = undefined));
    return panel;
  }

  /** @param {FromView} message */
  #receive(message) {
    if (message.type === "ready") {
      if (this.#entry) this.show(this.#entry);
      this.onTyped(this.#text);
    } else if (message.type === "write") {
      if (message.key === this.#entry?.review.key) this.#write(message.text);
    } else if (message.type === "cancel") {
      this.#cancels.get(message.id)?.();
      this.#cancels.delete(message.id);
    } else {
      const { id, request } = message;
      const cancel = this.#server.ask(request, (answer) => {
        if (answer.type === "draft") this.offered = [...this.offered, answer.draft.text].slice(-30);
        else this.#cancels.delete(id);
        this.#post({ type: "answer", id, answer });
      });
      this.#cancels.set(id, cancel);
    }
  }

  /** @param {object} message */
  #post(message) {
    void this.#panel?.webview.postMessage(message);
  }
}
