// OpenCode's view of break-time: it translates OpenCode's events, and shows what the program answers.
// A server also sends the events of headless runs and of other terminals, so only sessions typed in here are followed.

import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Plugin } from "@opencode/plugin/tui";
import type { EditBufferRenderable } from "@opentui/core";
import { createEffect, createMemo, createSignal, on } from "solid-js";
import type { Banner } from "./banner.ts";
import { Bridge, Session } from "./bridge.ts";
import { Panel } from "./opencode-panel.tsx";

/**
 * The commands that send the prompt. Ours run first, because no event can stop a prompt that has been sent.
 * Each maps to one that then sends it synchronously, while our slash commands are disabled.
 */
const SUBMIT_COMMANDS = {
  "input.submit": "prompt.submit",
  "prompt.submit": "prompt.submit",
  "prompt.queue": "prompt.queue",
};

const COMMAND_PREFIX = "break-time.";

function setup(context: Plugin.Context): Plugin.Cleanup {
  const { data, keymap, renderer, ui } = context;
  const [banner, setBanner] = createSignal<Banner>();
  const [message, setMessage] = createSignal("");
  /** While true, our commands are disabled, so that OpenCode handles the prompt itself. */
  const [isForwarding, setForwarding] = createSignal(false);
  const sessions = new Map<string, Session>();
  /** The start screen has no session until its first prompt is sent. */
  let nextSession = new Session();
  /** The typed prompt that the server has not reported yet. */
  let sent: { session: Session; note: string | undefined } | undefined;
  let isWaiting = false;

  const bridge: Bridge = new Bridge("opencode", {
    redraw: () => setBanner(bridge.model.getBanner()),
    showMessage: setMessage,
    // OpenCode asks the terminal for its name, which also works over SSH.
    notify: (text, sequence) => renderer.triggerNotification(text, "break-time") || writeSync(1, sequence),
    listOtherCommands: () => [
      ...(data.location.command.list(context.location) ?? []).map(({ name }) => name),
      ...listScreenCommands(),
    ],
  });

  /** The slash commands of OpenCode's screen and of other plugins. They start no turn. */
  function listScreenCommands(): string[] {
    const others = keymap.commands().filter(({ id }) => !id?.startsWith(COMMAND_PREFIX));
    return others.flatMap(({ slash }) => (slash ? [slash.name, ...(slash.aliases ?? [])] : []));
  }

  function getVisibleId(): string | undefined {
    const route = ui.router.current();
    return route.type === "session" ? route.sessionID : undefined;
  }

  function getVisibleSession(): Session {
    const id = getVisibleId();
    if (id && !sessions.has(id)) sessions.set(id, new Session());
    return (id && sessions.get(id)) || nextSession;
  }

  function sendNote(sessionID: string, text: string): Promise<unknown> {
    return context.client.session.synthetic({ sessionID, text, resume: false }).catch(() => undefined);
  }

  /** Resolves to whether the program has answered the prompt. */
  async function submitPrompt(text: string): Promise<boolean> {
    if (listScreenCommands().includes(/^\/(\S+)/.exec(text)?.[1] ?? "")) return false;
    const [id, session] = [getVisibleId(), getVisibleSession()];
    const { answered, note } = await bridge.submitPrompt(session, text, !!id && data.session.status(id) === "running");
    if (answered) return true;
    sent = { session, note: id ? undefined : note };
    if (id && note) await sendNote(id, note);
    return false;
  }

  /** Returning false leaves the key to OpenCode. */
  function interceptSubmit(forwardCommand: string): false | undefined {
    const editor = renderer.currentFocusedEditor;
    const traits: { role?: string; status?: string } = editor?.traits ?? {};
    // Dialogs and shell mode submit with the same key.
    if (!editor || traits.role !== "prompt" || traits.status === "SHELL") return false;
    if (!isWaiting) void submitEditor(editor, forwardCommand).catch(() => undefined);
    return undefined;
  }

  async function submitEditor(editor: EditBufferRenderable, forwardCommand: string): Promise<void> {
    isWaiting = true;
    try {
      // An input method can deliver its last character after the Enter key.
      await sleep(0);
      const text = editor.plainText;
      setMessage("");
      const isAnswered = text.trim() && (await submitPrompt(text).catch(() => false));
      // The user may have typed on meanwhile.
      if (isAnswered) return editor.setText(editor.plainText.replace(text, ""));
      setForwarding(true);
      keymap.dispatch(forwardCommand);
    } finally {
      setForwarding(false);
      isWaiting = false;
    }
  }

  function registerCommands(): null {
    const takenNames = createMemo(() => bridge.getTakenNames());
    keymap.layer(() => ({
      priority: 10,
      enabled: () => !isForwarding(),
      commands: Object.entries(SUBMIT_COMMANDS).map(([id, forward]) => ({ id, run: () => interceptSubmit(forward) })),
    }));
    keymap.layer(() => ({
      mode: "global",
      enabled: !isForwarding(),
      commands: bridge.commands.map(({ name, description }) => ({
        id: COMMAND_PREFIX + name,
        title: description,
        slash: { name, arguments: true },
        enabled: !takenNames().split(" ").includes(name),
        run: (args = "") => bridge.pressButton(getVisibleSession(), `/${name} ${args}`),
      })),
    }));
    // The banner's hint depends on the user's own commands, which load later.
    createEffect(on(takenNames, () => bridge.model.update()));
    return null;
  }

  function endTurn(sessionID: string, event: "stop" | "interrupt"): void {
    const session = sessions.get(sessionID);
    if (session) void bridge.endTurn(session, event);
  }

  /** A subagent's events show only that its parent's run goes on. */
  function reportEvent(sessionID: string, event: "tool" | "answer"): void {
    const session = sessions.get(data.session.root(sessionID));
    if (session) void bridge.sendEvent(session, event === "tool" && !sessions.has(sessionID) ? "subagent" : event);
  }

  function handleEnqueued(sessionID: string, type: string): void {
    const session = sessions.get(sessionID);
    if (sent && type === "user" && (session ? session === sent.session : sessionID === getVisibleId())) {
      sessions.set(sessionID, sent.session);
      if (sent.session === nextSession) nextSession = new Session();
      if (sent.note) void sendNote(sessionID, sent.note);
      sent = undefined;
    } else if (session && session !== sent?.session && (type === "user" || type === "synthetic")) {
      // A script can write to a session that is open here.
      void bridge.sendEvent(session, type === "user" ? "wakeup" : "notice");
    }
  }

  const renderPanel = () => (
    <Panel
      context={context}
      banner={banner()}
      message={message()}
      onPress={(command) => bridge.pressButton(getVisibleSession(), command)}
    />
  );
  const disposers = [
    ui.slot({ append: "app", render: registerCommands }),
    ui.slot({ append: "session.composer.top", render: renderPanel }),
    ui.slot({ before: "home.footer", render: renderPanel }),
    data.on("session.inbox.enqueued", ({ data }) => handleEnqueued(data.sessionID, data.item.type)),
    data.on("session.tool.success", ({ data }) => reportEvent(data.sessionID, "tool")),
    data.on("session.tool.failed", ({ data }) => reportEvent(data.sessionID, "tool")),
    data.on("form.replied", ({ data }) => reportEvent(data.sessionID, "answer")),
    data.on("session.execution.succeeded", ({ data }) => endTurn(data.sessionID, "stop")),
    data.on("session.execution.failed", ({ data }) => endTurn(data.sessionID, "stop")),
    data.on("session.execution.interrupted", ({ data }) =>
      endTurn(data.sessionID, data.reason === "user" ? "interrupt" : "stop"),
    ),
  ];

  return async () => {
    for (const dispose of disposers) dispose();
    bridge.close();
    await Promise.all([...sessions.values()].map((session) => bridge.endTurn(session, "end")));
  };
}

export default { id: "break-time", setup } satisfies Plugin.Definition;
