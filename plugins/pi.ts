// Pi's view of break-time: it translates Pi's events, and shows what the program answers.

import { join } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { Bridge, Session } from "./bridge.ts";
import { BannerWidget } from "./pi-widget.ts";
import { PLUGIN_DIRECTORY, reportHeadlessTool } from "./program.ts";

const NAME = "break-time";

export function register(pi: ExtensionAPI): void {
  const session = new Session();
  /** Undefined in a headless run. */
  let bridge: Bridge | undefined;
  /** A slash command that the program left to the model. It comes again as input from an extension. */
  let forwardedCommand: string | undefined;
  let stopListening: (() => void) | undefined;
  let hasKeyInDialog = false;

  /** Resolves to whether the program has answered the prompt. */
  async function submitPrompt(text: string, context: ExtensionContext): Promise<boolean> {
    const isMidTurn = !context.isIdle();
    const { answered, note } = (await bridge?.submitPrompt(session, text, isMidTurn)) ?? {};
    if (note && bridge) {
      const deliverAs = context.isIdle() ? "nextTurn" : "steer";
      pi.sendMessage({ customType: NAME, content: note, display: false }, { deliverAs });
    }
    return answered === true;
  }

  async function runCommand(text: string, context: ExtensionContext): Promise<void> {
    if ((await submitPrompt(text, context)) || !bridge) return;
    forwardedCommand = text;
    pi.sendUserMessage(text, { deliverAs: "followUp" });
  }

  function createBridge({ ui }: ExtensionContext): Bridge {
    const created: Bridge = new Bridge("pi", {
      redraw() {
        const banner = created.model.getBanner();
        const press = (command: string) => created.pressButton(session, command);
        if (banner) ui.setWidget(NAME, (tui, theme) => new BannerWidget(banner, tui, theme, press));
        else ui.setWidget(NAME, undefined);
      },
      showMessage: (text) => pi.appendEntry(NAME, text),
      notify: (_, sequence) => process.stdout.write(sequence),
      // Paths cannot tell ours from others, since the directory may be behind a symbolic link.
      listOtherCommands: () =>
        pi
          .getCommands()
          .flatMap(({ name, description }) =>
            created.commands.some((ours) => ours.description === description) ? [] : name,
          ),
    });
    return created;
  }

  // An entry stays in the transcript, and is never sent to the model.
  pi.registerEntryRenderer(NAME, (entry) => new Text(String(entry.data), 1, 0));

  pi.on("resources_discover", () => ({ skillPaths: [join(PLUGIN_DIRECTORY, "SKILL.md")] }));

  pi.on("session_start", (_, context) => {
    if (context.mode !== "tui") return;
    bridge = createBridge(context);
    // Only now are the user's own commands known. Ours would hide one with the same name.
    for (const { name, description } of bridge.commands) {
      if (bridge.isTaken(name)) continue;
      pi.registerCommand(name, { description, handler: (args, context) => runCommand(`/${name} ${args}`, context) });
    }
    void bridge.model.update();
  });

  // After this, any use of the session's context throws.
  pi.on("session_shutdown", async () => {
    const closing = bridge;
    bridge = undefined;
    closing?.close();
    await closing?.endTurn(session, "end");
  });

  pi.on("input", async ({ text, source }, context) => {
    if (source === "interactive") return { action: (await submitPrompt(text, context)) ? "handled" : "continue" };
    if (text !== forwardedCommand) void bridge?.sendEvent(session, "wakeup");
    forwardedCommand = undefined;
    return { action: "continue" };
  });

  pi.on("tool_execution_end", ({ toolName }) => {
    if (bridge) void bridge.sendEvent(session, "tool", { tool_name: toolName });
    else reportHeadlessTool("pi", toolName);
  });

  // A dialog can also end by a timeout, so only a key shows that the user answered.
  pi.on("ui_prompt_start", (_, context) => {
    hasKeyInDialog = false;
    stopListening = context.ui.onTerminalInput(() => {
      hasKeyInDialog = true;
      return undefined;
    });
  });

  pi.on("ui_prompt_end", (_, context) => {
    stopListening?.();
    if (bridge && hasKeyInDialog && !context.isIdle()) void bridge.sendEvent(session, "answer");
  });

  pi.on("agent_settled", ({ aborted }) => {
    void bridge?.endTurn(session, aborted ? "interrupt" : "stop");
  });
}
