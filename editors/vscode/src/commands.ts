// The commands that ask the server for a page.
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { codeOf } from "./findings";
import type { Pages } from "./pages";
import { explainRequest, historyRequest, rehearseRequest } from "./protocol";
import type { Server } from "./server";

const CLASS_HEADER = /^[\w \t@(),|]*\bsubclass:\s*(\w+)/m;

/** A code lens passes the file and the class; from the palette they are the active editor's. */
export async function showHistory(server: Server, pages: Pages, uri?: string, className?: string) {
  const document = vscode.window.activeTextEditor?.document;
  uri ??= document?.uri.toString();
  className ??= document?.getText().match(CLASS_HEADER)?.[1];
  if (uri === undefined || className === undefined) {
    vscode.window.showInformationMessage("This file defines no class.");
    return;
  }
  const client = await requireClient(server);
  const { markdown } = await client.sendRequest(historyRequest, {
    textDocument: { uri },
    className,
  });
  if (markdown) await pages.show({ kind: "history", uri, className }, markdown);
  else vscode.window.showInformationMessage(`${className} has no shape history.`);
}

/** A finding's link passes its code; from the palette it is taken from the active editor. */
export async function explain(server: Server, pages: Pages, code?: string) {
  code ??= await chooseCode();
  if (code === undefined) return;
  const client = await requireClient(server);
  const { markdown } = await client.sendRequest(explainRequest, { code });
  if (markdown) await pages.show({ kind: "explanation", code }, markdown);
  else vscode.window.showInformationMessage(`There is no explanation of ${code}.`);
}

/** A save warning passes the saved file; from the palette it is the Beamtalk file on screen. */
export async function rehearse(server: Server, pages: Pages, uri?: string) {
  if (!vscode.workspace.isTrusted) {
    const message = "btshape: rehearsing runs 'beamtalk', so it needs a trusted workspace.";
    const choice = await vscode.window.showWarningMessage(message, "Manage Workspace Trust");
    if (choice) await vscode.commands.executeCommand("workbench.trust.manage");
    return;
  }
  uri ??= fileOnScreen()?.toString();
  if (uri === undefined) {
    vscode.window.showInformationMessage("btshape: open a Beamtalk file of the project first.");
    return;
  }
  const client = await requireClient(server);
  const params = { textDocument: { uri } };
  const rehearsal = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Rehearsing on live actors" },
    () => client.sendRequest(rehearseRequest, params),
  );
  if ("failure" in rehearsal) {
    // The page of an earlier rehearsal must not pass for the result of this one.
    pages.update({ kind: "rehearsal" }, "The last rehearsal failed.");
    vscode.window.showErrorMessage(rehearsal.failure);
  } else await pages.show({ kind: "rehearsal" }, rehearsal.markdown);
}

function fileOnScreen(): vscode.Uri | undefined {
  return [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors]
    .map((editor) => editor?.document)
    .find((document) => document?.languageId === "beamtalk" && document.uri.scheme === "file")?.uri;
}

/** The code of the finding on the cursor's line, or one chosen from those in the file. */
async function chooseCode(): Promise<string | undefined> {
  const editor = vscode.window.activeTextEditor;
  if (editor === undefined) return undefined;
  const findings = vscode.languages
    .getDiagnostics(editor.document.uri)
    .filter(({ source }) => source === "btshape");
  const { line } = editor.selection.active;
  const onLine = findings.filter(({ range }) => range.start.line <= line && line <= range.end.line);
  const codes = [...new Set((onLine.length > 0 ? onLine : findings).map(codeOf))];
  if (codes.length === 0) vscode.window.showInformationMessage("This file has no finding.");
  return codes.length > 1 ? vscode.window.showQuickPick(codes) : codes[0];
}

async function requireClient(server: Server): Promise<LanguageClient> {
  const client = await server.runningClient();
  if (client === undefined) throw new Error("The server is not running: see btshape: Show Log.");
  return client;
}
