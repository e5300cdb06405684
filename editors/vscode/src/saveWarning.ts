import * as vscode from "vscode";
import { codeOf } from "./findings";
import type { SaveWarning } from "./protocol";

/** By then VS Code has moved a toast to the notification centre. */
const LONGEST_TOAST_MS = 30_000;
const REHEARSE = "Rehearse on Live Actors";

interface Shown {
  saved: string;
  since: number;
}

/** The notifications about lossy saves. */
export class SaveWarnings {
  private newest: Shown | undefined;

  async show(warning: SaveWarning): Promise<void> {
    const shown = { saved: warning.saved, since: Date.now() };
    this.newest = shown;
    const buttons = warning.canRehearse ? ["Fix", "Show", REHEARSE] : ["Fix", "Show"];
    const choice = await vscode.window.showWarningMessage(warning.message, ...buttons);
    if (this.newest === shown) this.newest = undefined;
    if (choice === undefined) return;
    if (choice === REHEARSE) return rehearse(warning.saved);
    const place = currentPlace(warning);
    if (place === undefined) {
      vscode.window.showInformationMessage("btshape: that warning no longer applies.");
      return;
    }
    await vscode.window.showTextDocument(vscode.Uri.parse(warning.uri), {
      selection: new vscode.Range(place, place),
    });
    // Only the user knows whether a field was renamed or dropped, so "Fix" offers the choice.
    await vscode.commands.executeCommand(
      choice === "Fix" ? "editor.action.quickFix" : "editor.action.showHover",
    );
  }

  /** For a workspace that was found after the warning, to which no button can be added. */
  async offerRehearsal(saved: string): Promise<void> {
    if (this.newest?.saved !== saved) return;
    const message =
      "btshape: a Beamtalk workspace is running, and a reload would reach its actors.";
    if (await vscode.window.showInformationMessage(message, REHEARSE)) await rehearse(saved);
  }

  /** An extension cannot close a notification, only send the toasts to the notification centre. */
  async withdraw(saved: string): Promise<void> {
    if (this.newest?.saved !== saved) return;
    const mayBeUp = Date.now() - this.newest.since < LONGEST_TOAST_MS;
    this.newest = undefined;
    if (mayBeUp) await vscode.commands.executeCommand("notifications.hideToasts");
  }
}

async function rehearse(saved: string): Promise<void> {
  await vscode.commands.executeCommand("btshape.rehearse", saved);
}

/** Where the finding is now. After a bump, the same loss has another code. */
function currentPlace({ uri, code, range }: SaveWarning): vscode.Position | undefined {
  const distance = ({ line }: vscode.Position) => Math.abs(line - range.start.line);
  const findings = vscode.languages
    .getDiagnostics(vscode.Uri.parse(uri))
    .filter((each) => each.source === "btshape");
  const same = findings.filter((each) => codeOf(each) === code);
  const loud = findings.filter((each) => each.severity <= vscode.DiagnosticSeverity.Warning);
  return (same.length > 0 ? same : loud)
    .map((each) => each.range.start)
    .sort((one, other) => distance(one) - distance(other))[0];
}
