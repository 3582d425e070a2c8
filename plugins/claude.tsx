// Claude Code's view of break-time: the banner above the prompt, and the answers to its slash commands.
// The program decides everything and holds all the words. Where modules do not load, the command hooks answer.

import type { EngineInterface, Register, Timer } from "claude-code";
import { BannerModel, PROGRAM_TIMEOUT_MS } from "./banner.ts";

const ANSWER_SHOWN_MS = 15_000;

let model: BannerModel | undefined;
let isWorking = false;
let answer = "";
let answerEnd: Timer | undefined;

/** Resolves to the program's standard output. Rejects if it is missing, times out or fails. */
async function runProgram($: EngineInterface, args: string[], stdin = ""): Promise<string> {
  // The session's own directory may have been deleted, and no program can start there.
  const options = { stdin, cwd: $.plugin.root, env: await $.process.hookEnv(), timeoutMs: PROGRAM_TIMEOUT_MS };
  const done = await $.process.run([`${$.plugin.root}/bin/break-time`, ...args], options);
  if (done.exitCode !== 0) throw new Error(done.stderr);
  return done.stdout;
}

function getModel($: EngineInterface): BannerModel {
  model ??= new BannerModel({
    runProgram: (args) => runProgram($, args),
    getModifiedTime: async (path) => (await $.fs.stat(path)).mtimeMs,
    setTimer(delayMs, callback) {
      const timer = $.clock.after(delayMs, callback);
      return () => timer.cancel();
    },
    redraw: () => $.ui.invalidate("ui.render"),
    async notify(text) {
      const result = await $.ui.notify(text);
      // The bell shows no text. A user who has switched notifications off does not want this one by another way.
      return result.isSent ? result.channel !== "terminal_bell" : result.reason === "disabled";
    },
  });
  return model;
}

/** Has the program carry out a slash command. Returns its answer, or undefined if the command is for the model. */
async function runCommand($: EngineInterface, prompt: string): Promise<string | undefined> {
  const event = {
    hook_event_name: "SlashCommand",
    session_id: await $.session.id(),
    prompt_id: crypto.randomUUID(),
    source: "user",
    prompt,
  };
  const reply: { stopReason?: string; systemMessage?: string } | undefined = await runProgram(
    $,
    ["hook"],
    JSON.stringify(event),
  )
    .then(JSON.parse)
    .catch(() => undefined);
  await getModel($).update();
  return reply?.stopReason ?? reply?.systemMessage;
}

function showAnswer($: EngineInterface, text: string): void {
  answer = text;
  $.ui.invalidate("ui.render");
  answerEnd?.cancel();
  if (text) answerEnd = $.clock.after(ANSWER_SHOWN_MS, () => showAnswer($, ""));
}

/** The full name of our command that `/name` runs. A command of the user's own takes the short name. */
async function findOurCommand($: EngineInterface, name: string): Promise<string | undefined> {
  const names = (await $.command.list()).map((command) => command.name);
  const full = names.includes(name) ? name : `break-time:${name}`;
  return names.includes(full) && /^break-time(:|$)/.test(full) ? full : undefined;
}

async function runMidTurn($: EngineInterface, command: string, args: string): Promise<void> {
  // After 50 ms Claude Code passes the key on by itself. The prompt is then empty, and the command is queued as usual.
  if (!(await $.prompt.read()).text) return;
  await $.prompt.fill({ text: "" });
  const text = await runCommand($, `/${command} ${args}`);
  if (text) showAnswer($, text);
  else await $.command.run({ command, args });
}

export const register: Register = (on) => {
  on("classic.SessionStart", async ($, e, next) => {
    const model = getModel($);
    const [result] = await Promise.all([next(e), model.update()]);
    const { latest } = model;
    if (!latest) return result;
    // Claude Code cannot watch a file whose folder is not there yet.
    if (model.modifiedTime === undefined) model.startPolling();
    else model.stopPolling();
    return { ...result, watchPaths: [...(result.watchPaths ?? []), latest.banner_file, latest.settings_file] };
  });

  on("classic.FileChanged", async ($, e, next) => {
    if (e.file_path !== model?.latest?.banner_file && e.file_path !== model?.latest?.settings_file) return next(e);
    getModel($).stopPolling();
    await getModel($).update();
    return {};
  });

  on("classic.UserPromptSubmit", async (_$, e, next) => {
    const result = await next(e);
    model?.updateAfterPrompt();
    return result;
  });

  // This is raised only if the user has such a hook too, and then its list of files to watch replaces ours.
  on("classic.CwdChanged", (_$, e, next) => {
    if (model?.latest) model.startPolling();
    return next(e);
  });

  on("ui.render", { component: "AbovePrompt" }, ($, e, next) => {
    isWorking = e.props.isWorking;
    if (!model) {
      // `/reload-plugins` loads the module after the session's start, too late to have a file watched.
      getModel($).startPolling();
      void getModel($).update();
    }
    const banner = getModel($).getBanner();
    if ((!banner && !answer) || e.props.hasSurvey) return next(e);

    const { Box, Button, Text } = $.ui.resolve(e);
    const press = async (command: string) => showAnswer($, (await runCommand($, command)) ?? "");
    return (
      <Box flexDirection="column">
        {banner && (
          <Box flexWrap="wrap" columnGap={2}>
            <Text weight="bold" color="warning">
              {banner.text}
            </Text>
            <Box flexWrap="wrap" columnGap={1}>
              {banner.buttons.map(({ label, command }) => (
                <Button key={command} label={label} onPress={() => press(command)} />
              ))}
            </Box>
            {banner.hint ? <Text dimColor>{banner.hint}</Text> : null}
          </Box>
        )}
        {answer ? <Text>{answer}</Text> : null}
      </Box>
    );
  });

  on("command.run", { command: /^break-time(:|$)/ }, async ($, e, next) => {
    const text = e.origin.kind === "composer" && (await runCommand($, `/${e.command} ${e.args}`));
    // An earlier answer in the banner is out of date now.
    if (text) showAnswer($, "");
    return text ? { text, isTextDisplayOnly: true } : next(e);
  });

  // Claude Code queues a slash command until the running turn ends, so ours are taken at the Enter key.
  // `$.command.register` could run them at once, but it refuses the names of our own files in `commands/`,
  // and those files are what answers where modules do not load.
  on("ui.key", { component: "Prompt", action: "chat:submit" }, async ($, e, next) => {
    const [, name, args = ""] = (isWorking && /^\/(\S+) *(.*)$/.exec((await $.prompt.read()).text)) || [];
    const command = name && (await findOurCommand($, name));
    if (!command) return next(e);
    // Only after this answer does the prompt show whether it came in time.
    $.clock.after(0, () => runMidTurn($, command, args));
    return {};
  });
};
