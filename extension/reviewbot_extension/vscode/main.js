// Connects the Reviews view and the reply editor to the server.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as vscode from "vscode";
import { Client } from "./shared/client.js";
import { ReplyEditor } from "./reply-editor.js";
import { Queue } from "./queue.js";

/** @param {vscode.ExtensionContext} context */
export async function activate(context) {
  /** @type {{ port: number, home: string, serve: string[] }} */
  const { port, home, serve } = JSON.parse(
    await readFile(context.asAbsolutePath("pairing.json"), "utf8"),
  );
  const client = new Client(
    async () => ({
      port,
      token: (await readFile(join(home, "token"), "utf8").catch(() => "")).trim(),
    }),
    ({ phase }) => {
      void vscode.commands.executeCommand("setContext", "reviewbot.phase", phase);
      void queue.refresh();
    },
  );
  const queue = new Queue(client);
  const replyEditor = new ReplyEditor(client, context.extensionUri);
  /** @type {vscode.Terminal | undefined} */
  let terminal;

  const commands = {
    "reviewbot.open": (/** @type {import("./queue.js").Entry} */ entry) => replyEditor.open(entry),
    "reviewbot.refresh": () => queue.refresh(),
    "reviewbot.chooseStore": () => queue.chooseStore(),
    "reviewbot.approve": async () => {
      const approved = await replyEditor.approve();
      const next = approved && queue.remove(approved);
      if (next) await replyEditor.open(next);
      else if (approved) replyEditor.close();
    },
    "reviewbot.serve": () => {
      if (!terminal || terminal.exitStatus) {
        const [shellPath, ...shellArgs] = serve;
        const env = { REVIEWBOT_HOME: home };
        terminal = vscode.window.createTerminal({
          name: "reviewbot",
          shellPath,
          shellArgs,
          env,
          cwd: home,
        });
      }
      terminal.show(true);
    },
  };
  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    queue.view,
    ...replyEditor.disposables,
    { dispose: () => client.stop() },
  );
  client.start();
}
