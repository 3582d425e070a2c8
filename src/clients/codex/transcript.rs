//! Who runs a Codex thread. Events do not say; the transcript does, in Codex's internal format.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem;

use crate::clients::Surface;

/// What we need of a record is within this many bytes of its start.
const RECORD: u64 = 4096;

/// A turn's start is looked for backwards, a step at a time. The prompt that begins a turn finds it in the first.
const STEP: u64 = 32 << 10;
const FURTHEST_BACK: u64 = 32 << 20;

const TURN_START: &[u8] = b"\"task_started\"";

/// Where the thread began.
pub fn first_surface(transcript: &Path) -> Surface {
    let head = part(transcript, 0, RECORD).unwrap_or_default();
    let head = String::from_utf8_lossy(&head);
    let head = head.lines().next().unwrap_or_default();
    let originator = field(head, "originator").unwrap_or("codex-tui");
    let is_scripted = ["codex_exec", "sdk", "Claude Code"].iter().any(|name| originator.contains(name))
        || matches!(field(head, "source"), Some("exec" | "mcp"));
    let is_automatic = match field(head, "thread_source") {
        // `/review` is the user's prompt, though a subagent takes it.
        Some("subagent") => field(head, "subagent").is_none_or(|kind| kind != "review"),
        source => matches!(source, Some("automation" | "memory_consolidation" | "ambient_suggestions")),
    };
    match originator {
        _ if is_scripted || is_automatic => Surface::Nobody,
        "codex-tui" | "codex_cli_rs" => Surface::Terminal,
        _ => Surface::Hidden,
    }
}

/// What started this turn: `user` in the terminal, `composer` in an app, `exec`, `goal`, `automation_…`.
pub fn trigger(transcript: &Path, turn: &str) -> Option<String> {
    let start = last_start(transcript, |_| true).filter(|start| field(start, "turn_id") == Some(turn))?;
    field(&start, "turn_trigger").map(String::from)
}

/// What started the last turn that was not one of a goal's.
pub fn trigger_before_goal(transcript: &Path) -> Option<String> {
    let start = last_start(transcript, |start| field(start, "turn_trigger") != Some("goal"))?;
    field(&start, "turn_trigger").map(String::from)
}

/// The last `task_started` record that is wanted.
fn last_start(transcript: &Path, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
    let size = transcript.metadata().ok()?.len();
    (1..=size.min(FURTHEST_BACK).div_ceil(STEP)).find_map(|steps| {
        // A record that begins in this step can end in the next.
        let bytes = part(transcript, size.saturating_sub(steps * STEP), STEP + RECORD)?;
        let this_step = &bytes[..bytes.len().min(STEP as usize + TURN_START.len())];
        let line_from = |at| bytes[at..].split(|byte| *byte == b'\n').next().map(String::from_utf8_lossy);
        let mut starts = memmem::rfind_iter(this_step, TURN_START).filter_map(line_from);
        starts.find(|start| is_wanted(start)).map(String::from)
    })
}

fn part(path: &Path, start: u64, length: u64) -> Option<Vec<u8>> {
    path.metadata().ok().filter(|file| file.is_file())?;
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::with_capacity(length as usize));
    file.seek(SeekFrom::Start(start)).ok()?;
    file.take(length).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// A field's text in a piece of JSON. Quotes inside strings are escaped, so no conversation can pass for one.
fn field<'a>(json: &'a str, name: &str) -> Option<&'a str> {
    json.split_once(&format!("\"{name}\":"))?.1.trim_start().strip_prefix('"')?.split('"').next()
}
