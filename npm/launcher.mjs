#!/usr/bin/env node
// Starts this system's program for `npx break-time`. Hooks never come through here: `install` copies the program itself.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, sep } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * Windows on Arm runs the x64 program.
 * @returns {string}
 */
function programPath() {
  const name =
    process.platform === "win32" ? "bin/break-time.exe" : `programs/${process.platform}-${process.arch}/break-time`;
  return fileURLToPath(new URL(name, import.meta.url));
}

/**
 * npx puts this package on PATH for one run only. `install` must not think that `break-time` will stay there.
 * @param {string} path
 * @returns {string}
 */
function withoutNpx(path) {
  return path
    .split(delimiter)
    .filter((folder) => !folder.includes(`${sep}_npx${sep}`))
    .join(delimiter);
}

const program = programPath();
if (!existsSync(program)) {
  console.error(`break-time: this package has no program for ${process.platform} ${process.arch}`);
  process.exit(1);
}
process.env.PATH = withoutNpx(process.env.PATH ?? "");
const { status, error } = spawnSync(program, process.argv.slice(2), { stdio: "inherit" });
if (error) console.error(`break-time: cannot start ${program}: ${error.message}`);
process.exit(status ?? 1);
