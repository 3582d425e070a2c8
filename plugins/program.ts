// Runs the program that is installed beside this file, in a client that has Node's API.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { PROGRAM_TIMEOUT_MS } from "./banner.ts";

export const PLUGIN_DIRECTORY = dirname(fileURLToPath(import.meta.url));
const PROGRAM = join(PLUGIN_DIRECTORY, "bin", process.platform === "win32" ? "break-time.exe" : "break-time");

export type ClientId = "opencode" | "pi";
export type SlashCommand = { name: string; description: string };

/** Resolves to the program's standard output. Rejects if it is missing, times out or fails. */
export function runProgram(args: string[], stdin = "", variables: Record<string, string> = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = {
      // The session's own directory may have been deleted, and no program can start there.
      cwd: PLUGIN_DIRECTORY,
      env: { ...process.env, ...variables },
      timeout: PROGRAM_TIMEOUT_MS,
      killSignal: "SIGKILL" as const,
      windowsHide: true,
    };
    const child = execFile(PROGRAM, args, options, (error, stdout) => (error ? reject(error) : resolve(stdout)));
    // A program that exits before it has read its input breaks the pipe.
    child.stdin?.on("error", () => undefined).end(stdin);
  });
}

/** `install` writes this list. */
export function readSlashCommands(): SlashCommand[] {
  try {
    return JSON.parse(readFileSync(join(PLUGIN_DIRECTORY, "commands.json"), "utf8"));
  } catch {
    return [];
  }
}

/** Outside the user's sessions only computer use matters, so other tools cost no run of the program. */
export function reportHeadlessTool(client: ClientId, toolName: string): void {
  if (!toolName.includes("computer")) return;
  const event = { plugin_client: client, event: "headless", session_id: "headless", tool_name: toolName };
  runProgram(["hook"], JSON.stringify(event)).catch(() => undefined);
}
