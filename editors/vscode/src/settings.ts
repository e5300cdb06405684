import * as vscode from "vscode";
import { hasOfficialExtension } from "./official";

/** The editor's settings, in the form the server reads. */
export function serverSettings() {
  const settings = vscode.workspace.getConfiguration("btshape");
  const isShown = (name: string) => {
    const choice = settings.get(name, "auto");
    return choice === "auto" ? !hasOfficialExtension() : choice === "show";
  };
  return {
    compilerErrors: isShown("compilerErrors"),
    basicFeatures: isShown("basicFeatures"),
    codeLens: settings.get("codeLens", true),
    saveWarning: settings.get("saveWarning", true),
    // To know when to offer one, the server runs `beamtalk`.
    offerRehearsal: vscode.workspace.isTrusted,
  };
}

/** The setting has machine scope, so a workspace cannot choose the program that we run. */
export function configuredPython(): string {
  return vscode.workspace.getConfiguration("btshape").get("python", "").trim();
}
