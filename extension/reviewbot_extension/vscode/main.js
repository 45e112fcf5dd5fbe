// Wires the Reviews view and the reply editor to the server.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as vscode from "vscode";
import { Client } from "./client.js";
import { Desk } from "./desk.js";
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
  const desk = new Desk(client, context.extensionUri);
  /** @type {vscode.Terminal | undefined} */
  let terminal;

  const commands = {
    "reviewbot.open": (/** @type {import("./queue.js").Entry} */ entry) => desk.open(entry),
    "reviewbot.refresh": () => queue.refresh(),
    "reviewbot.approve": async () => {
      const approved = await desk.approve();
      const next = approved && queue.remove(approved);
      if (next) await desk.open(next);
      else if (approved) desk.close();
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
    ...desk.disposables,
    { dispose: () => client.stop() },
  );
  client.start();
}
