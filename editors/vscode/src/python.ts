import { execFile } from "node:child_process";
import { promisify } from "node:util";

const USUAL_COMMANDS = [
  "python3",
  "python",
  "py",
  "python3.15",
  "python3.14",
  "python3.13",
  "python3.12",
  "python3.11",
];

/** Keeps environment variables, the working directory and installed packages off Python's path. */
export const ISOLATED = ["-I", "-S"];

const PROBE = "import json, sys; print(json.dumps([sys.executable, sys.version_info[:2]]))";
const PROBE_TIMEOUT_MS = 15_000;

export class NoPythonError extends Error {}

interface Interpreter {
  path: string;
  major: number;
  minor: number;
}

/** The path of a Python that can run the server. `cwd` must not be a folder of the workspace. */
export async function findPython(configured: string, cwd: string): Promise<string> {
  let tooOld: string | undefined;
  for (const command of configured ? [configured] : USUAL_COMMANDS) {
    const found = await probe(command, cwd);
    if (found === undefined) continue;
    if (found.major === 3 && found.minor >= 11) return found.path;
    tooOld ??= `${command} is Python ${found.major}.${found.minor}`;
  }
  const cause = tooOld ?? (configured ? `${configured} does not run` : "there is none on PATH");
  const remedy = configured
    ? "Correct or clear the btshape.python setting."
    : "Install it, or give its path in the btshape.python setting.";
  throw new NoPythonError(`btshape needs Python 3.11 or newer, but ${cause}. ${remedy}`);
}

async function probe(command: string, cwd: string): Promise<Interpreter | undefined> {
  try {
    const { stdout } = await promisify(execFile)(command, [...ISOLATED, "-c", PROBE], {
      cwd,
      timeout: PROBE_TIMEOUT_MS,
      windowsHide: true,
    });
    const [path, [major, minor]] = JSON.parse(stdout);
    return { path: path || command, major, minor };
  } catch {
    // Missing, or a placeholder such as the one with which Windows advertises its store.
    return undefined;
  }
}
