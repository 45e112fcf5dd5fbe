// The open review: its drafts in a web view, beside an editor for the reply.
import * as vscode from "vscode";
import { sendRequest } from "./request.js";
import { ReplyFiles } from "./reply-files.js";
import { ReviewView } from "./review-view.js";

/**
 * @import { Server } from "./shared/client.js"
 * @import { Entry } from "./queue.js"
 */

const SCHEME = "reviewbot";

/** @param {vscode.TextDocument} document */
const textOf = (document) => document.getText().replaceAll("\r\n", "\n");

export class ReplyEditor {
  /** @type {Map<string, Entry>} by the path of the reply */
  #entries = new Map();
  /** @type {vscode.TextDocument | undefined} */
  #document;
  #problems = vscode.languages.createDiagnosticCollection("reviewbot");
  #length = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Right, 200);
  #server;
  #view;

  /**
   * @param {Server} server
   * @param {vscode.Uri} root
   */
  constructor(server, root) {
    this.#server = server;
    this.#view = new ReviewView(server, root, (text) => void this.#write(text));
    this.#length.command = "reviewbot.approve";
    this.disposables = [
      this.#problems,
      this.#length,
      vscode.workspace.registerFileSystemProvider(SCHEME, new ReplyFiles()),
      vscode.languages.registerInlineCompletionItemProvider({ scheme: SCHEME }, this),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document === this.#document) this.#showLength(document);
      }),
      // Always show the review that the active reply answers.
      vscode.window.onDidChangeActiveTextEditor(
        (editor) => editor && this.#showReviewOf(editor.document),
      ),
    ];
  }

  /** @param {Entry} entry */
  async open(entry) {
    const name = entry.review.author.replace(/[^\p{L}\p{N} ]/gu, "").trim() || "reviewer";
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${entry.review.key}/To ${name}.reply` });
    this.#entries.set(uri.path, entry);
    const document = await vscode.workspace.openTextDocument(uri);
    this.#document = undefined;
    this.#showReviewOf(document);
    await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Two });
  }

  close() {
    this.#view.close();
    this.#length.hide();
  }

  /** @returns {Promise<Entry | undefined>} nothing if the server refused it */
  async approve() {
    const document = this.#document;
    const entry = document && !document.isClosed && this.#entries.get(document.uri.path);
    if (!entry) return undefined;
    const { app, review } = entry;
    try {
      if (!textOf(document).trim()) throw new Error("Not approved: the reply is empty.");
      const offered = this.#view.offered;
      await sendRequest(this.#server, {
        type: "approve",
        app,
        review,
        text: textOf(document),
        offered,
      });
    } catch (error) {
      void vscode.window.showErrorMessage(/** @type {Error} */ (error).message);
      return undefined;
    }
    this.#entries.delete(document.uri.path);
    await document.save();
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(
        ({ input }) => input instanceof vscode.TabInputText && input.uri.path === document.uri.path,
      ),
    );
    vscode.window.setStatusBarMessage("Approved. `reviewbot publish` sends it.", 5000);
    return entry;
  }

  /**
   * @param {vscode.TextDocument} document
   * @param {vscode.Position} position
   * @param {vscode.InlineCompletionContext} _
   * @param {vscode.CancellationToken} token
   */
  async provideInlineCompletionItems(document, position, _, token) {
    const [entry, text] = [this.#entries.get(document.uri.path), textOf(document)];
    if (!entry || document.offsetAt(position) < document.getText().length) return [];
    const { app, review } = entry;
    const asked = sendRequest(this.#server, { type: "complete", app, review, text }, token);
    const completion = await asked.then(
      (done) => done.completion,
      () => "",
    );
    const here = new vscode.Range(position, position);
    return completion ? [new vscode.InlineCompletionItem(completion, here)] : [];
  }

  /** @param {vscode.TextDocument} document */
  #showReviewOf(document) {
    const entry = document.uri.scheme === SCHEME && this.#entries.get(document.uri.path);
    if (!entry || document === this.#document) return;
    this.#document = document;
    this.#view.show(entry);
    this.#showLength(document);
  }

  /** @param {vscode.TextDocument} document */
  #showLength(document) {
    const [text, entry] = [textOf(document), this.#entries.get(document.uri.path)];
    if (!entry) return;
    const over = text.trim().length - entry.limit;
    const excess = new vscode.Range(
      document.positionAt(entry.limit),
      document.lineAt(document.lineCount - 1).range.end,
    );
    const problem = new vscode.Diagnostic(
      excess,
      `${over} characters over the store's ${entry.limit}.`,
    );
    this.#problems.set(document.uri, over > 0 ? [problem] : []);
    this.#length.text = `$(check) Approve ${text.length}/${entry.limit}`;
    this.#length.backgroundColor =
      over > 0 ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.#length.show();
    this.#view.onTyped(text);
  }

  /** @param {string} text */
  async #write(text) {
    const document = this.#document;
    if (!document) return;
    const editor = await vscode.window.showTextDocument(document.uri, {
      viewColumn: vscode.ViewColumn.Two,
    });
    await editor.edit((edit) => edit.replace(new vscode.Range(0, 0, document.lineCount, 0), text));
    const end = editor.document.lineAt(editor.document.lineCount - 1).range.end;
    editor.selection = new vscode.Selection(end, end);
  }
}
