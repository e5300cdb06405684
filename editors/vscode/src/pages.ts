import * as vscode from "vscode";

const SCHEME = "btshape";
const PREVIEW = "vscode.markdown.preview.editor";

/** All that is needed to make a page again. It is kept in the page's URI, which outlasts a reload. */
export type Subject =
  | { kind: "history"; uri: string; className: string }
  | { kind: "explanation"; code: string }
  | { kind: "rehearsal" };

function titleOf(subject: Subject): string {
  if (subject.kind === "history") return `${subject.className} history`;
  return subject.kind === "explanation" ? subject.code : "Live actors";
}

function uriOf(subject: Subject): vscode.Uri {
  const query = Buffer.from(JSON.stringify(subject, Object.keys(subject).sort())).toString("hex");
  return vscode.Uri.from({ scheme: SCHEME, path: `/${titleOf(subject)}.md`, query });
}

function subjectOf(uri: vscode.Uri): Subject | undefined {
  try {
    return JSON.parse(Buffer.from(uri.query, "hex").toString());
  } catch {
    return undefined;
  }
}

function openTabs(): { uri: vscode.Uri; column: vscode.ViewColumn }[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap(({ input, group }) =>
      (input instanceof vscode.TabInputCustom || input instanceof vscode.TabInputText) &&
      input.uri.scheme === SCHEME
        ? [{ uri: input.uri, column: group.viewColumn }]
        : [],
    );
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions();
}

/**
 * Shows Markdown from the server in previews beside the editor. The pages are read-only files in
 * memory, because VS Code waits for a file system when it restores a tab, and for nothing else.
 */
export class Pages implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly contents = new Map<string, { bytes: Uint8Array; mtime: number }>();
  private lastTime = 0;
  private readonly changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changes.event;
  private readonly registration: vscode.Disposable;

  /** `restore` gives the text of a page that was opened before this window was loaded. */
  constructor(private readonly restore: (subject: Subject) => Promise<string>) {
    this.registration = vscode.workspace.registerFileSystemProvider(SCHEME, this, {
      isCaseSensitive: true,
      isReadonly: true,
    });
  }

  async show(subject: Subject, markdown: string): Promise<void> {
    this.update(subject, markdown);
    const uri = uriOf(subject);
    const tabs = openTabs();
    const neighbour = tabs.find((tab) => tab.uri.query === uri.query) ?? tabs[0];
    await vscode.commands.executeCommand("vscode.openWith", uri, PREVIEW, {
      viewColumn: neighbour?.column ?? vscode.ViewColumn.Beside,
      preserveFocus: true,
    });
  }

  update(subject: Subject, markdown: string): void {
    const uri = uriOf(subject);
    const bytes = Buffer.from(markdown);
    const before = this.contents.get(uri.query);
    if (before && bytes.equals(before.bytes)) return;
    // VS Code reads a file again only if its time has advanced.
    this.lastTime = Math.max(Date.now(), this.lastTime + 1);
    this.contents.set(uri.query, { bytes, mtime: this.lastTime });
    this.changes.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  open(): Subject[] {
    return openTabs().flatMap(({ uri }) => subjectOf(uri) ?? []);
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { bytes, mtime } = await this.content(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime, size: bytes.length };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return (await this.content(uri)).bytes;
  }

  watch = () => new vscode.Disposable(() => {});
  readDirectory = () => [];
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;

  dispose(): void {
    this.registration.dispose();
    this.changes.dispose();
  }

  private async content(uri: vscode.Uri) {
    const subject = subjectOf(uri);
    if (subject && !this.contents.has(uri.query)) {
      const markdown = await this.restore(subject);
      // Something newer may have come meanwhile.
      if (!this.contents.has(uri.query)) this.update(subject, markdown);
    }
    const content = this.contents.get(uri.query);
    if (content === undefined) throw vscode.FileSystemError.FileNotFound(uri);
    return content;
  }
}
