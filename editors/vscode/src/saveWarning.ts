import * as vscode from "vscode";
import type { SaveWarning } from "./protocol";

export async function showSaveWarning({ uri, message, range }: SaveWarning): Promise<void> {
  const choice = await vscode.window.showWarningMessage(message, "Fix", "Show");
  if (choice === undefined) return;
  const start = new vscode.Position(range.start.line, range.start.character);
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
    selection: new vscode.Range(start, start),
  });
  // Only the user knows whether a field was renamed or dropped, so "Fix" offers the choice.
  await vscode.commands.executeCommand(
    choice === "Fix" ? "editor.action.quickFix" : "editor.action.showHover",
  );
}
