// What break-time draws in OpenCode: its last message and the banner. A plugin cannot write to the transcript.

import { stripVTControlCharacters } from "node:util";
import type { Plugin } from "@opencode/plugin/tui";
import { type JSX, useTerminalDimensions } from "@opentui/solid";
import { For, Show } from "solid-js";
import type { Banner } from "./banner.ts";

type PanelProps = {
  context: Plugin.Context;
  banner: Banner | undefined;
  message: string;
  onPress: (command: string) => void;
};

export function Panel(props: PanelProps): JSX.Element {
  const dimensions = useTerminalDimensions();
  const getColors = () => props.context.theme.text;
  const renderHighlighted = (text: string) => (
    <text fg={getColors().feedback.warning.base}>
      <b>{text}</b>
    </text>
  );
  // The program highlights a whole line with escape sequences, which OpenCode would draw as text.
  const renderLine = (line: string) => {
    const text = stripVTControlCharacters(line);
    return text === line ? <text fg={getColors().base}>{text || " "}</text> : renderHighlighted(text);
  };
  return (
    <Show when={props.banner || props.message}>
      <box width="100%" flexShrink={0} paddingLeft={3} paddingRight={1} paddingBottom={1} gap={1}>
        <Show when={props.message}>
          <scrollbox
            maxHeight={Math.floor(dimensions().height / 2)}
            contentOptions={{ minHeight: 0 }}
            focusable={false}
          >
            <For each={props.message.split("\n")}>{renderLine}</For>
          </scrollbox>
        </Show>
        <Show when={props.banner} keyed>
          {(banner: Banner) => (
            <box flexDirection="row" flexWrap="wrap" columnGap={2}>
              {renderHighlighted(banner.text)}
              <For each={banner.buttons}>
                {({ label, command }) => (
                  // biome-ignore lint/a11y/noStaticElementInteractions: this is a terminal, and the hint is the keyboard path
                  <text fg={getColors().base} selectable={false} onMouseUp={() => props.onPress(command)}>
                    {`[ ${label} ]`}
                  </text>
                )}
              </For>
              <text fg={getColors().muted}>{banner.hint}</text>
            </box>
          )}
        </Show>
      </box>
    </Show>
  );
}
