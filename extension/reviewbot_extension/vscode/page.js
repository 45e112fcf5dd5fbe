// The web view that shows the inbox page, and relays its requests to the server.
import * as vscode from "vscode";
import { isLast } from "./shared/client.js";

/**
 * @import { Server } from "./shared/client.js"
 * @import { FromPage, ToPage } from "./inbox/host.js"
 */

export const VIEW_TYPE = "reviewbot.inbox";

export class Page {
  /** @type {vscode.WebviewPanel | undefined} */
  #panel;
  /** @type {Map<number, () => void>} */
  #cancels = new Map();
  #server;
  #root;

  /**
   * @param {Server} server
   * @param {vscode.Uri} root
   */
  constructor(server, root) {
    this.#server = server;
    this.#root = root;
  }

  get visible() {
    return Boolean(this.#panel?.visible);
  }

  open() {
    if (this.#panel) return this.#panel.reveal();
    const options = { retainContextWhenHidden: true };
    this.#show(
      vscode.window.createWebviewPanel(VIEW_TYPE, "Reviews", vscode.ViewColumn.Active, options),
    );
  }

  /**
   * Takes up the tab after a reload. There is only ever one, so a command can mean no other.
   * @param {vscode.WebviewPanel} panel
   */
  async deserializeWebviewPanel(panel) {
    this.#panel?.dispose();
    this.#show(panel);
  }

  /** @param {ToPage} message */
  post(message) {
    void this.#panel?.webview.postMessage(message);
  }

  /** @param {vscode.WebviewPanel} panel */
  #show(panel) {
    const { webview } = (this.#panel = panel);
    /** @param {string} name */
    const address = (name) => webview.asWebviewUri(vscode.Uri.joinPath(this.#root, "inbox", name));
    const own = webview.cspSource;
    const policy = `default-src 'none'; script-src ${own}; connect-src ${own}; style-src ${own}`;
    webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [this.#root] };
    webview.html = `<!doctype html><html lang="en"><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <link rel="stylesheet" href="${address("inbox.css")}">
      <script type="module" src="${address("main.js")}"></script><body></body></html>`;
    webview.onDidReceiveMessage((message) => this.#receive(message));
    panel.onDidDispose(() => {
      this.#cancelAll();
      this.#panel = undefined;
    });
  }

  /** @param {FromPage} message */
  #receive(message) {
    if (message.type === "ask") {
      const [{ id, request }, open] = [message, this.#cancels];
      const cancel = this.#server.ask(request, (answer) => {
        if (isLast(answer)) open.delete(id);
        // A page that was loaded since counts its ids from the start again.
        if (open === this.#cancels) this.post({ type: "answer", id, answer });
      });
      // What was typed or decided is written even if the tab closes.
      this.#cancels.set(
        id,
        ["draft", "complete", "propose"].includes(request.type) ? cancel : () => {},
      );
    } else if (message.type === "cancel") {
      this.#cancels.get(message.id)?.();
      this.#cancels.delete(message.id);
    } else if (message.type === "serve") {
      void vscode.commands.executeCommand("reviewbot.serve");
    } else {
      this.#cancelAll();
      this.post({ type: "state", state: this.#server.state });
    }
  }

  #cancelAll() {
    this.#cancels.forEach((cancel) => cancel());
    this.#cancels = new Map();
  }
}
