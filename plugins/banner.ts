// Keeps one session's banner up to date with as few runs of the program as possible. Every client's plugin uses this
// file, so it uses no runtime's own API: a Claude Code module has no Node.

/** The interval for checking the banner file while the host cannot watch it. */
const POLL_INTERVAL_MS = 8000;
/** A program that keeps failing is run no more often than a working one. */
const FIRST_RETRY_MS = 60_000;
const LATER_RETRY_MS = 600_000;
const FRAME_MS = 1000;
/** The coarsest resolution of a file system's modification times. */
const MTIME_RESOLUTION_MS = 2000;

export const PROGRAM_TIMEOUT_MS = 5000;

export type Banner = { text: string; buttons: { label: string; command: string }[]; hint: string };

/** What `break-time banner --json` prints. */
export type Update = {
  banner: Banner | null;
  /** The text for each remaining second of a micro-break. */
  microbreak_frames?: string[];
  notification: string | null;
  /** The notification as an escape sequence for this terminal. */
  notification_sequence?: string;
  ask_again_in_seconds: number;
  /** A prompt can start a micro-break, which changes no file. */
  ask_after_prompt?: boolean;
  /** A change to either file is a reason to ask sooner. */
  banner_file: string;
  settings_file: string;
};

type CancelTimer = () => void;
type TimerName = "update" | "poll" | "frame";

/** What a client provides. */
export type Host = {
  /** Resolves to the program's standard output. Rejects if it is missing, times out or fails. */
  runProgram(args: string[]): Promise<string>;
  getModifiedTime(path: string): Promise<number | undefined>;
  setTimer(delayMs: number, callback: () => void): CancelTimer;
  redraw(): void;
  /** Resolves to false if another way to notify should be tried. */
  notify(text: string, sequence: string): Promise<boolean>;
  /** For a host that can start watching at any time. Called after each update. */
  watchFiles?(update: Update): void;
};

export class BannerModel {
  /** The program's last answer. */
  latest: Update | undefined;
  /** The banner file's modification time before that answer. */
  modifiedTime: number | undefined;

  private host: Host;
  private frames: string[] = [];
  private drawn: string | undefined;
  private queue = Promise.resolve();
  private timers = new Map<TimerName, CancelTimer>();
  private canNotify = true;
  private hasFailed = false;
  private isClosed = false;

  constructor(host: Host) {
    this.host = host;
  }

  getBanner(): Banner | undefined {
    const [frame] = this.frames;
    return frame ? { text: frame, buttons: [], hint: "" } : (this.latest?.banner ?? undefined);
  }

  /** Updates run one at a time, so that an older answer never replaces a newer one. Never rejects. */
  update(): Promise<void> {
    this.queue = this.queue.then(() => this.askProgram()).catch(() => undefined);
    return this.queue;
  }

  async updateIfModified(): Promise<void> {
    await this.queue;
    if (await this.isModified()) await this.update();
  }

  updateAfterPrompt(): void {
    if (this.latest?.ask_after_prompt) void this.update();
  }

  /** Polling costs more than all the rest, so the host stops it when it reports changes itself. */
  startPolling(): void {
    if (this.timers.has("poll")) return;
    this.setTimer("poll", POLL_INTERVAL_MS, () => {
      this.startPolling();
      return this.updateIfModified();
    });
  }

  stopPolling(): void {
    this.cancelTimer("poll");
  }

  /** After this, the host is not asked to draw, notify or watch. */
  close(): void {
    this.isClosed = true;
    for (const name of this.timers.keys()) this.cancelTimer(name);
  }

  private async askProgram(): Promise<void> {
    if (this.isClosed) return;
    const [isFirst, startTime] = [!this.latest, Date.now()];
    this.cancelTimer("update");
    this.modifiedTime = await this.getModifiedTime();
    const update = await this.fetchUpdate();
    if (this.isClosed) return;
    this.showFrames(update?.microbreak_frames ?? []);
    if (!update) return;
    this.host.watchFiles?.(update);
    if (update.notification) await this.notify(update.notification, update.notification_sequence ?? "");

    // The file may have changed after the program read the state. Before the first answer, its path was not known.
    const modifiedTime = await this.getModifiedTime();
    if (isFirst && (modifiedTime ?? 0) < startTime - MTIME_RESOLUTION_MS) this.modifiedTime = modifiedTime;
    if (modifiedTime !== this.modifiedTime) await this.askProgram();
  }

  /** Runs the program, and schedules its next run. */
  private async fetchUpdate(): Promise<Update | undefined> {
    try {
      const output = await this.host.runProgram(["banner", "--json", ...(this.canNotify ? ["--notify"] : [])]);
      // A headless run gets no output, and does not ask again.
      if (!output.trim()) return undefined;
      const update: Update = JSON.parse(output);
      if (!(update.ask_again_in_seconds > 0)) throw new Error("ask_again_in_seconds is not a positive number");
      [this.latest, this.hasFailed] = [update, false];
      this.setTimer("update", update.ask_again_in_seconds * 1000, () => this.updateOnSchedule());
      return update;
    } catch {
      // As with a hook that fails, the user's work goes on undisturbed.
      this.latest &&= { ...this.latest, banner: null };
      this.setTimer("update", this.hasFailed ? LATER_RETRY_MS : FIRST_RETRY_MS, () => this.update());
      this.hasFailed = true;
      return undefined;
    }
  }

  private async updateOnSchedule(): Promise<void> {
    // A change that was not reported shows that watching does not work here, as on some network drives.
    if (await this.isModified()) this.startPolling();
    await this.update();
  }

  private showFrames(frames: string[]): void {
    this.frames = frames;
    if (frames.length) this.setTimer("frame", FRAME_MS, async () => this.showFrames(frames.slice(1)));
    else this.cancelTimer("frame");
    const drawn = JSON.stringify(this.getBanner());
    if (drawn !== this.drawn) this.host.redraw();
    this.drawn = drawn;
  }

  private async notify(text: string, sequence: string): Promise<void> {
    if (await this.host.notify(text, sequence).catch(() => false)) return;
    this.canNotify = false;
    await this.host.runProgram(["banner", "--not-sent"]);
  }

  private async getModifiedTime(): Promise<number | undefined> {
    return this.latest && (await this.host.getModifiedTime(this.latest.banner_file).catch(() => undefined));
  }

  private async isModified(): Promise<boolean> {
    return (await this.getModifiedTime()) !== this.modifiedTime;
  }

  private setTimer(name: TimerName, delayMs: number, callback: () => Promise<void>): void {
    this.cancelTimer(name);
    if (this.isClosed) return;
    const fire = () => {
      this.timers.delete(name);
      // An unhandled rejection ends Pi.
      callback().catch(() => undefined);
    };
    this.timers.set(name, this.host.setTimer(delayMs, fire));
  }

  private cancelTimer(name: TimerName): void {
    this.timers.get(name)?.();
    this.timers.delete(name);
  }
}
