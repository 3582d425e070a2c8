"""Draws the README's picture from the screen of the real Claude Code: the banner, and the countdown after a click.

    target/clients/venv/bin/python tests/clients/screenshot.py target/release/break-time docs/banner.svg

`tests/clients/run` installs what it needs. Linux only.
"""

import contextlib
import html
import itertools
import sys
import tempfile
from pathlib import Path

import pyte
from pyte.screens import Char

from claude import Claude
from home import Home, enter_namespaces
from mock_model import Hold, MockModel
from product import BANNER, BreakTime

PROMPT = "fix the flaky login test"
COLUMNS, ROWS = 96, 16

# In pixels.
CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, PADDING = 8.4, 20, 14, 14
BACKGROUND, FOREGROUND = "1c1c1c", "e4e4e4"

Row = list[Char]


def capture_screens(binary: Path) -> list[str]:
    """Returns the screen with its escape sequences, before and after a click on the banner during a run."""
    with contextlib.ExitStack() as stack:
        home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bt-", dir="/tmp"))))
        stack.callback(home.end_processes)
        model = stack.enter_context(contextlib.closing(MockModel()))
        break_time = BreakTime(home, binary)
        claude = Claude(home, model)
        break_time.copy_folder()
        break_time.configure(thresholds=[120])
        break_time.worked(94)
        terminal = claude.open(columns=COLUMNS, rows=ROWS)
        stack.callback(terminal.close)
        run = Hold()
        model.play(run)
        terminal.submit(PROMPT)
        run.wait()
        break_time.configure()
        terminal.wait_for(BANNER)
        terminal.wait_for_none("/effort")
        before = terminal.styled()
        terminal.click("Take a break")
        terminal.wait_for("On a break")
        terminal.wait_for("Enjoy your break")
        return [before, terminal.styled()]


def parse_rows(styled: str) -> list[Row]:
    """Returns the rows from the prompt to the end of the input box, with each run of empty rows as one."""
    screen = pyte.Screen(COLUMNS, ROWS)
    pyte.Stream(screen).feed(styled.replace("\n", "\r\n"))
    lines = [line.strip() for line in screen.display]
    first = next(index for index, line in enumerate(lines) if PROMPT in line)
    last = max(index for index, line in enumerate(lines) if line.startswith("─"))
    indexes = [index for index in range(first, last + 1) if lines[index] or lines[index - 1]]
    return [[screen.buffer[index][column] for column in range(COLUMNS)] for index in indexes]


def render_row(row: Row, y: int) -> str:
    """Each word is placed at its column, so the layout holds in any monospaced font."""
    elements = []
    for (color, is_bold, is_space, _), group in itertools.groupby(
        enumerate(row), lambda cell: (cell[1].fg, cell[1].bold, not cell[1].data.strip(), cell[1].data.isascii())
    ):
        if is_space:
            continue
        cells = list(group)
        text = html.escape("".join(cell.data for _, cell in cells))
        attributes = f'x="{PADDING + cells[0][0] * CELL_WIDTH:.1f}" y="{y}"'
        attributes += f' textLength="{len(cells) * CELL_WIDTH:.1f}"' if len(cells) > 1 else ""
        attributes += f' fill="#{color}"' if color != "default" else ""
        attributes += ' font-weight="bold"' if is_bold else ""
        elements.append(f"<text {attributes}>{text}</text>")
    return "".join(elements)


def render_svg(screens: list[list[Row]]) -> str:
    width, top, elements = round(COLUMNS * CELL_WIDTH + 2 * PADDING), 0, []
    for rows in screens:
        height = len(rows) * CELL_HEIGHT + 2 * PADDING
        elements.append(f'<rect y="{top}" width="{width}" height="{height}" rx="8" fill="#{BACKGROUND}"/>')
        elements += [render_row(row, top + PADDING + FONT_SIZE + index * CELL_HEIGHT) for index, row in enumerate(rows)]
        top += height + PADDING
    font = f'font-family="ui-monospace,Menlo,Consolas,DejaVu Sans Mono,monospace" font-size="{FONT_SIZE}"'
    size = f'width="{width}" viewBox="0 0 {width} {top - PADDING}"'
    body = "\n".join(filter(None, elements))
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font} fill="#{FOREGROUND}">\n{body}\n</svg>\n'


if __name__ == "__main__":
    enter_namespaces()
    binary, output = map(Path, sys.argv[1:])
    screens = [parse_rows(styled) for styled in capture_screens(binary.resolve())]
    output.write_text(render_svg(screens), encoding="utf-8")
