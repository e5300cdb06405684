import * as vscode from "vscode";

export function codeOf({ code }: vscode.Diagnostic): string {
  return String(typeof code === "object" ? code.value : code);
}

/** The server links to a heading of its rules page, but VS Code would open that file at the top. */
export function linkToExplanation(diagnostic: vscode.Diagnostic): void {
  const value = codeOf(diagnostic);
  const query = JSON.stringify([value]);
  const target = vscode.Uri.from({ scheme: "command", path: "btshape.explain", query });
  diagnostic.code = { value, target };
}
