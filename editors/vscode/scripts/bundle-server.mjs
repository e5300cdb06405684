// Installs the server and its dependencies into bundled/, where launcher.py looks for them.
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const repository = fileURLToPath(new URL("../../..", import.meta.url));
const bundled = fileURLToPath(new URL("../bundled", import.meta.url));

// One .vsix serves every platform, so only pure-Python wheels may go in.
const portable = [
  "--only-binary=:all:",
  "--implementation=py",
  "--abi=none",
  "--platform=any",
  "--python-version=3.11",
];

rmSync(bundled, { recursive: true, force: true });
execFileSync(
  process.env.PYTHON || (process.platform === "win32" ? "python" : "python3"),
  ["-m", "pip", "install", "--quiet", "--no-compile", "--target", bundled, ...portable, repository],
  { stdio: "inherit" },
);

// These hold paths of the machine that built the package.
const metadata = readdirSync(bundled).find((name) => /^btshape-.*\.dist-info$/.test(name));
rmSync(join(bundled, metadata, "direct_url.json"), { force: true });
rmSync(join(bundled, "bin"), { recursive: true, force: true });
