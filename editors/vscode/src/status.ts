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

  running({ state, files }: IndexStatus): void {
    if (state === "indexing") {
      this.display("loading~spin", "Reading the workspace", "btshape.showLog");
    } else {
      const count = files === 1 ? "1 file" : `${files} files`;
      this.display("check", `Watching ${count}`, "btshape.showLog");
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
