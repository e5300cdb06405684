import * as vscode from "vscode";

const SCHEME = "btshape";

/** Shows Markdown from the server in a preview beside the editor. */
export class Pages implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly contents = new Map<string, string>();
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(
    SCHEME,
    this,
  );

  async show(title: string, markdown: string): Promise<void> {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${title}.md` });
    this.contents.set(uri.path, markdown);
    this.changes.fire(uri);
    await vscode.commands.executeCommand("markdown.showPreviewToSide", uri);
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    // VS Code restores a preview after a reload, when its text is gone.
    return this.contents.get(uri.path) ?? "This page has expired. Open it again from the class.";
  }

  dispose(): void {
    this.registration.dispose();
    this.changes.dispose();
  }
}
