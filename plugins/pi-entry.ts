// Pi does not start if an extension fails to load, as ours would in an old Pi or with one of its files missing.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default async function load(pi: ExtensionAPI): Promise<void> {
  try {
    (await import("./pi.ts")).register(pi);
  } catch {
    // `break-time doctor` reports both causes.
  }
}
