// Living beside Beamtalk's own extension.
import * as vscode from "vscode";

/** A disabled extension is not found, just like one that is not installed. */
export function hasOfficialExtension(): boolean {
  return vscode.extensions.getExtension("beamtalk.beamtalk") !== undefined;
}

/** Its indentation rules outdent every new line, and VS Code would merge them with our own. */
export class IndentationOverride implements vscode.Disposable {
  private override: vscode.Disposable | undefined;

  update(): void {
    this.dispose();
    if (!hasOfficialExtension()) return;
    const never = /(?!)/;
    this.override = vscode.languages.setLanguageConfiguration("beamtalk", {
      indentationRules: { increaseIndentPattern: never, decreaseIndentPattern: never },
    });
  }

  dispose(): void {
    this.override?.dispose();
    this.override = undefined;
  }
}
