import * as vscode from "vscode";

/** The uses that a rename has left are findings, so they stay after the message has gone. */
export async function showLeftovers({ message }: { message: string }): Promise<void> {
  const choice = await vscode.window.showInformationMessage(message, "Show Problems");
  if (choice) await vscode.commands.executeCommand("workbench.action.problems.focus");
}
