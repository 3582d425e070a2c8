// The banner as a component of Pi's screen: text, buttons and hint in a row that wraps.

import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Component, TUI, TuiMouseEvent, TuiMouseEventResult } from "@earendil-works/pi-tui";
import { visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Banner } from "./banner.ts";

/** The indent of Pi's own messages. */
const INDENT = " ";
const GAP = "  ";

type Segment = { text: string; command?: string };
type ButtonArea = { command: string; row: number; start: number; end: number };

export class BannerWidget implements Component {
  private segments: Segment[];
  private buttonAreas: ButtonArea[] = [];
  private onPress: (command: string) => void;

  constructor(banner: Banner, tui: TUI, theme: Theme, onPress: (command: string) => void) {
    // Outside fullscreen mode, the terminal keeps the mouse.
    const buttons = tui.mode === "fullscreen" ? banner.buttons : [];
    this.onPress = onPress;
    this.segments = [
      { text: theme.bold(theme.fg("warning", banner.text)) },
      ...buttons.map(({ label, command }) => ({ text: `[ ${label} ]`, command })),
      ...(banner.hint ? [{ text: theme.fg("dim", banner.hint) }] : []),
    ];
  }

  /** Pi exits if a line is wider than `width`. */
  render(width: number): string[] {
    const lines: string[] = [];
    this.buttonAreas = [];
    for (const { text, command } of this.segments) {
      for (const part of wrapTextWithAnsi(text, Math.max(1, width - INDENT.length))) {
        const fits = lines.length > 0 && visibleWidth(lines.at(-1) + GAP + part) <= width;
        const before = fits ? lines.pop() + GAP : INDENT;
        const [row, start] = [lines.push(before + part) - 1, visibleWidth(before)];
        if (command) this.buttonAreas.push({ command, row, start, end: start + visibleWidth(part) });
      }
    }
    return lines;
  }

  handleMouse({ type, button, x, y }: TuiMouseEvent): TuiMouseEventResult | undefined {
    const area = this.buttonAreas.find(({ row, start, end }) => y === row && x >= start && x < end);
    if (!area || type !== "click" || button !== "left") return undefined;
    this.onPress(area.command);
    return { handled: true };
  }

  invalidate(): void {}
}
