import * as vscode from "vscode";

const OFFICIAL_EXTENSION = "beamtalk.beamtalk";

/** The editor's settings, in the form the server reads. */
export function serverSettings() {
  const settings = vscode.workspace.getConfiguration("btshape");
  const compilerErrors = settings.get("compilerErrors", "auto");
  return {
    // A disabled extension is not found, just like one that is not installed.
    compilerErrors:
      compilerErrors === "auto"
        ? vscode.extensions.getExtension(OFFICIAL_EXTENSION) === undefined
        : compilerErrors === "show",
    codeLens: settings.get("codeLens", true),
    saveWarning: settings.get("saveWarning", true),
  };
}

/** The setting has machine scope, so a workspace cannot choose the program that we run. */
export function configuredPython(): string {
  return vscode.workspace.getConfiguration("btshape").get("python", "").trim();
}
