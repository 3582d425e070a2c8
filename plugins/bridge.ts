// Connects the screen of OpenCode or Pi to the program: events go in, and messages and the banner come out.
// No method throws or rejects because of the program, whatever state it is in.

import { randomUUID } from "node:crypto";
import { type FSWatcher, watch } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BannerModel, type Update } from "./banner.ts";
import { type ClientId, readSlashCommands, runProgram } from "./program.ts";

/** The longest that the user waits for the program, which normally answers in a few milliseconds. */
const REPLY_TIMEOUT_MS = 500;

/** One save of a file raises several events. */
const WATCH_DEBOUNCE_MS = 50;

/** The names that src/clients/plugin.rs reads. */
type EventName = "prompt" | "button" | "notice" | "wakeup" | "answer" | "tool" | "subagent" | TurnEnd;
type TurnEnd = "stop" | "interrupt" | "end";

export type Reply = {
  message?: string;
  /** For the model, along with the prompt. */
  note?: string;
  /** The prompt must not reach the model. */
  answered?: boolean;
};

export type Screen = {
  redraw(): void;
  showMessage(text: string): void;
  notify(text: string, sequence: string): void;
  /** The names of the slash commands that are not ours. */
  listOtherCommands(): string[];
};

/** One conversation. The program needs only to tell sessions and turns apart, so the ids are random. */
export class Session {
  readonly id = randomUUID();
  turn = randomUUID();
}

export class Bridge {
  readonly commands = readSlashCommands();
  readonly model: BannerModel;

  private client: ClientId;
  private screen: Screen;
  private watcher: FSWatcher | undefined;
  private debounceTimer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(client: ClientId, screen: Screen) {
    [this.client, this.screen] = [client, screen];
    this.model = new BannerModel({
      runProgram: (args) => this.runProgram([...args, `--client=${client}`]),
      getModifiedTime: async (path) => (await stat(path)).mtimeMs,
      setTimer(delayMs, callback) {
        const timer = setTimeout(callback, delayMs).unref();
        return () => clearTimeout(timer);
      },
      redraw: () => screen.redraw(),
      async notify(text, sequence) {
        screen.notify(text, sequence);
        return true;
      },
      watchFiles: (update) => this.watchFiles(update),
    });
  }

  isTaken(name: string): boolean {
    return this.screen.listOtherCommands().includes(name);
  }

  /** The names of our slash commands that run a command of the user's, separated by spaces. */
  getTakenNames(): string {
    return this.commands.flatMap(({ name }) => (this.isTaken(name) ? name : [])).join(" ");
  }

  /** Reports a typed prompt. If the reply is late, the prompt goes on and the message still shows. */
  submitPrompt(session: Session, prompt: string, isMidTurn: boolean): Promise<Reply> {
    if (!isMidTurn) session.turn = randomUUID();
    const reply = this.sendEvent(session, "prompt", { prompt, mid_turn: isMidTurn });
    void reply.then(({ message }) => message && this.model.updateAfterPrompt());
    return limitWait(reply);
  }

  pressButton(session: Session, command: string): void {
    void this.sendEvent(session, "button", { prompt: command });
  }

  endTurn(session: Session, event: TurnEnd): Promise<Reply> {
    const reply = this.sendEvent(session, event);
    session.turn = randomUUID();
    return limitWait(reply);
  }

  /** Shows the reply's message, if it has one. */
  async sendEvent(session: Session, event: EventName, fields: object = {}): Promise<Reply> {
    try {
      const payload = { plugin_client: this.client, event, session_id: session.id, turn: session.turn, ...fields };
      const reply: Reply = JSON.parse((await this.runProgram(["hook"], JSON.stringify(payload))) || "{}");
      if (reply.message && !this.isClosed) this.screen.showMessage(reply.message);
      return reply;
    } catch {
      return {};
    }
  }

  /** After this, the screen is not used. */
  close(): void {
    this.isClosed = true;
    this.model.close();
    this.watcher?.close();
  }

  private async runProgram(args: string[], stdin?: string): Promise<string> {
    return runProgram(args, stdin, { BREAK_TIME_TAKEN_COMMANDS: this.isClosed ? "" : this.getTakenNames() });
  }

  /** Watches the files' directory, because editors replace a file. It may have been created since the last call. */
  private watchFiles({ banner_file, settings_file }: Update): void {
    const handleChange = (_: string, name: string | null) => {
      if (name === basename(banner_file)) {
        this.model.stopPolling();
        void this.model.updateIfModified();
      } else if (name === basename(settings_file)) {
        clearTimeout(this.debounceTimer);
        this.debounceTimer = setTimeout(() => this.model.update(), WATCH_DEBOUNCE_MS).unref();
      }
    };
    const previous = this.watcher;
    try {
      this.watcher = watch(dirname(banner_file), { persistent: false }, handleChange);
      this.watcher.on("error", () => this.model.startPolling());
    } catch {
      this.model.startPolling();
    }
    previous?.close();
  }
}

function limitWait(reply: Promise<Reply>): Promise<Reply> {
  return Promise.race([reply, sleep(REPLY_TIMEOUT_MS, {}, { ref: false })]);
}
