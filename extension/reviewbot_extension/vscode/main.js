// Connects the inbox page and the commands to the server.
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { Page, VIEW_TYPE } from "./page.js";
import { Client } from "./shared/client.js";

const STORES = [
  { label: "Both stores", store: undefined },
  { label: "Google Play", store: "play" },
  { label: "App Store", store: "app_store" },
];

/** @param {vscode.ExtensionContext} context */
export async function activate(context) {
  /** @type {{ port: number, home: string, start: string[] }} */
  const { port, home, start } = JSON.parse(
    await readFile(context.asAbsolutePath("pairing.json"), "utf8"),
  );
  const token = async () => (await readFile(join(home, "token"), "utf8").catch(() => "")).trim();
  const client = new Client(
    async () => ({ port, token: await token() }),
    (state) => page.post({ type: "state", state }),
  );
  const page = new Page(client, context.extensionUri);
  const treeDataProvider = { getChildren: () => [], getTreeItem: () => new vscode.TreeItem("") };
  const view = vscode.window.createTreeView("reviewbot.reviews", { treeDataProvider });
  // The icon's view only leads to the page, which needs the room.
  const openIfShown = async () => {
    if (!view.visible) return;
    await vscode.commands.executeCommand("workbench.action.closeSidebar");
    page.open();
  };
  /** @type {Thenable<unknown> | undefined} */
  let starting;

  const commands = {
    "reviewbot.open": () => page.open(),
    "reviewbot.refresh": () => page.post({ type: "command", name: "refresh" }),
    "reviewbot.chooseStore": async () => {
      page.open();
      const chosen = await vscode.window.showQuickPick(STORES, { ignoreFocusOut: true });
      if (chosen) page.post({ type: "command", name: "store", value: chosen.store });
    },
    "reviewbot.approve": () =>
      page.visible
        ? page.post({ type: "command", name: "approve" })
        : void vscode.window.showInformationMessage("Nothing was approved: no reply is on screen."),
    "reviewbot.serve": async () => {
      await (starting ??= startServer(start, home));
      starting = undefined;
    },
  };
  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, page),
    view,
    view.onDidChangeVisibility(openIfShown),
    { dispose: () => client.stop() },
  );
  client.start();
  void openIfShown();
}

/**
 * @param {string[]} command returns once the server is ready, and leaves it running
 * @param {string} home
 */
function startServer([program, ...options], home) {
  const progress = { location: vscode.ProgressLocation.Notification, title: "Starting reviewbot…" };
  const env = { ...process.env, REVIEWBOT_HOME: home };
  return vscode.window.withProgress(progress, () =>
    promisify(execFile)(program, options, { env, cwd: home, maxBuffer: Infinity }).catch(
      (error) => {
        const cause = error.stderr?.split("Error: ").at(-1).trim() || error.message;
        void vscode.window.showErrorMessage(`reviewbot: ${cause}`);
      },
    ),
  );
}
