// The part of the plugin that runs in OpenCode's server, which alone sees the tools of a headless run.

import type { Plugin } from "@opencode/plugin";
import { reportHeadlessTool } from "./program.ts";

export default {
  id: "break-time",
  async setup(context) {
    await context.tool.hook("execute.after", ({ tool }) => reportHeadlessTool("opencode", tool));
  },
} satisfies Plugin.Plugin;
