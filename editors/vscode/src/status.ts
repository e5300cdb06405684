import * as vscode from "vscode";
import type { IndexStatus } from "./protocol";

/** The status bar item, shown while a Beamtalk file is being edited. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "status",
    vscode.StatusBarAlignment.Right,
  );
  private readonly editorListener = vscode.window.onDidChangeActiveTextEditor(() =>
    this.followEditor(),
  );

  constructor() {
    this.item.name = "btshape";
    this.followEditor();
  }

  starting(): void {
    this.display("loading~spin", "Starting", "btshape.showLog");
  }

  running({ state, files, unchecked, failures, comparedWith, lacksBaseline }: IndexStatus): void {
    if (state === "indexing") {
      this.display("loading~spin", "Reading the workspace", "btshape.showLog");
      return;
    }
    const watching = files === 1 ? "Watching 1 file" : `Watching ${files} files`;
    const heading = unchecked.length > 0 ? `${watching}, but not everything was checked` : watching;
    // A tooltip is plain text.
    const tooltip = [`${heading}.`, ...comparedWith, ...unchecked]
      .join("\n\n")
      .replaceAll("`", "'");
    const icon = unchecked.length > 0 ? "info" : "check";
    this.display(failures.length > 0 ? "warning" : icon, tooltip, "btshape.showLog");
    if (lacksBaseline) this.item.text += ": no baseline";
    if (failures.length > 0) {
      this.item.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    }
  }

  stopped(reason: string): void {
    this.display("error", `${reason} Click to start again.`, "btshape.restart");
    this.item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
  }

  dispose(): void {
    this.editorListener.dispose();
    this.item.dispose();
  }

  private display(icon: string, tooltip: string, command: string): void {
    this.item.text = `$(${icon}) btshape`;
    this.item.tooltip = tooltip;
    this.item.command = command;
    this.item.backgroundColor = undefined;
  }

  private followEditor(): void {
    if (vscode.window.activeTextEditor?.document.languageId === "beamtalk") this.item.show();
    else this.item.hide();
  }
}
