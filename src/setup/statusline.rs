//! Our segment in a client's `statusLine`: alone, or after a command that the user already has.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Result;
use super::document::Document;
use super::shell::{self, ProgramCall};
use crate::message::message;
use crate::store::writing;

const KEY: &str = "statusLine";
const VERB: &str = " statusline";

/// `cat` passes on whatever our program has not read, so their line still shows if ours cannot start.
const GUARD: &str = " --append 2>/dev/null; cat; }";

/// The segment counts minutes, and the client does not redraw an idle screen by itself.
const REFRESH: &str = "refreshInterval";
const REFRESH_SECONDS: u64 = 60;

/// The text before their command, between it and our program, and after our verb.
type Wrapper = [&'static str; 3];

/// A plain command stays first, so that another tool can put its own words before it.
const PIPED: Wrapper = ["", " | { ", GUARD];

/// For more than one command. The line break ends a comment of theirs.
const GROUPED: Wrapper = ["( ", "\n) | { ", GUARD];

/// For Windows, where the shell is Git Bash if there is one and PowerShell if not. Ours gets a line of its own.
const BELOW: Wrapper = ["", "\necho ''\n", "\nexit 0"];

/// The program of ours that the status line runs.
pub fn find_program(settings: &Value) -> Option<PathBuf> {
    Some(ProgramCall::find(settings[KEY]["command"].as_str()?, VERB)?.program)
}

/// Their command keeps its shell and its standard input. One that calls us already is left as it is.
pub fn add(file: &mut Document, program: &Path) -> Result<()> {
    let word = shell::quote_path(program)?;
    let Some(line) = file.value.get(KEY) else {
        return file.set("/statusLine", &json!({"type": "command", "command": word + VERB}));
    };
    let command = match line["command"].as_str() {
        None => return Err(file.cannot_edit(message!("no_command", key = KEY))),
        Some(theirs) if theirs.trim().is_empty() => word + VERB,
        Some(theirs) if mentions_us(theirs) => return Ok(()),
        Some(theirs) => wrap_command(theirs, &word),
    };
    file.set("/statusLine/command", &command.into())
}

/// Brings a call of ours up to date, if there is one.
pub fn update(file: &mut Document, program: &Path) -> Result<()> {
    let (line, our_word) = (file.value[KEY].clone(), shell::quote_path(program)?);
    let command = line["command"].as_str().unwrap_or_default();
    let Some(call) = ProgramCall::find(command, VERB) else { return Ok(()) };

    let works = writing::resolved(&call.program) == writing::resolved(program);
    // In a command that someone has changed, the call may be inside quotes, which ours would end.
    let can_replace = call.is_alone() || unwrapped(&call).is_some() || !our_word.contains('\'');
    let word = if !works && can_replace { &our_word } else { call.word };
    file.set("/statusLine/command", &format!("{}{word}{VERB}{}", call.before, call.after).into())?;
    if call.is_alone() && line[REFRESH].is_null() {
        file.set("/statusLine/refreshInterval", &REFRESH_SECONDS.into())?;
    }
    Ok(())
}

/// Fails if a call is left that would make their line blank once the program has gone. `original` is the
/// file as it was before `install`.
pub fn remove(file: &mut Document, program: &Path, original: &Value) -> Result<()> {
    update(file, program)?;
    let Some(before) = file.value[KEY]["command"].as_str().map(String::from) else { return Ok(()) };
    let call = ProgramCall::find(&before, VERB);
    if call.as_ref().is_some_and(ProgramCall::is_alone) {
        return file.set("/statusLine", &Value::Null);
    }
    let after = remove_our_call(&before);
    if after.contains(shell::INSTALLED) && mentions_us(&after) && !after.contains(GUARD) {
        return Err(file.cannot_edit(message!("status_line_tangled")));
    }
    // If the line began as ours alone, the interval is ours too, though the user has added to the command since.
    let began_alone = original[KEY].is_null() && call.is_some_and(|call| unwrapped(&call).is_none());
    if began_alone && file.value[KEY][REFRESH] == REFRESH_SECONDS {
        file.set("/statusLine/refreshInterval", &Value::Null)?;
    }
    file.set("/statusLine/command", &after.into())
}

fn wrap_command(theirs: &str, our_word: &str) -> String {
    let [open, between, close] = match theirs.contains(['\n', ';', '&', '#', '\\']) || theirs.contains("||") {
        _ if cfg!(windows) => BELOW,
        true => GROUPED,
        false => PIPED,
    };
    format!("{open}{theirs}{between}{our_word}{VERB}{close}")
}

/// Their command, if the whole line is just as we wrapped it.
fn unwrapped<'a>(call: &ProgramCall<'a>) -> Option<&'a str> {
    let mut wrappers = [GROUPED, PIPED, BELOW].into_iter().filter(|[.., close]| call.after == *close);
    wrappers.find_map(|[open, between, _]| call.before.strip_prefix(open)?.strip_suffix(between))
}

/// In a command that someone has changed, our call becomes one that passes their line on, or one that does nothing.
fn remove_our_call(command: &str) -> String {
    let Some(call) = ProgramCall::find(command, VERB) else { return command.into() };
    match (unwrapped(&call), call.before.strip_suffix("{ "), call.after.strip_prefix(GUARD)) {
        (Some(theirs), ..) => remove_our_call(theirs),
        (None, Some(before), Some(after)) => format!("{}cat{after}", remove_our_call(before)),
        _ => format!("{}true{}", remove_our_call(call.before), call.after),
    }
}

fn mentions_us(command: &str) -> bool {
    let ends_with_program = |before: &str| {
        before.trim_end_matches(['\'', '"', '\\']).trim_end_matches(".exe").ends_with("break-time")
    };
    command.match_indices(VERB).any(|(at, _)| ends_with_program(&command[..at]))
}
