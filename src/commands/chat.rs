//! What each chat command does, and how it is answered. A shell shares them.

use anyhow::{Result, ensure};

use super::context::Context;
use super::{config, preview, say_text, stats};
use crate::calendar;
use crate::message::message;
use crate::phrases::{self, BreakEnd, Command, End, Meaning};
use crate::rules::Timer;
use crate::rules::event::{BreakPlan, Intent, PromptContext, TimerCommand};
use crate::rules::time::Span;
use crate::rules::timer::EndedBreak;
use crate::store::state;

/// More rows than this would not fit in a hook's message.
const MAX_DAYS: u16 = 366;

/// A longer break is a mistake, such as `until 09:30` at 10:00, or the end of the day.
const MAX_BREAK: Span = Span::minutes(4 * 60);

/// A command as it was carried out, and who reads its answer.
pub struct Request<'a> {
    pub command: &'a Command,
    /// As the command left it.
    pub timer: &'a Timer,
    pub ended_break: Option<EndedBreak>,
    /// If so, the answer holds nothing that a model or a service wrote.
    pub agent_reads: bool,
    pub has_slash_commands: bool,
}

/// Completes a prompt's `meaning` with what the timer knows, and returns its effect on the timer.
pub fn resolve_intent(meaning: &mut Meaning, text: &str, prompt: PromptContext, context: &Context) -> Intent {
    if *meaning == Meaning::Work && prompt.may_be_reply {
        *meaning = phrases::reply(text);
    }
    if *meaning == Meaning::Work && prompt.is_on_break {
        *meaning = phrases::read_during_break(text);
    }
    match meaning {
        Meaning::Work => Intent::Work,
        Meaning::Command(command) => Intent::Command(to_timer_command(command, context)),
        &mut Meaning::Leaving(end) => plan_break(end, context).map(Intent::Leaving).unwrap_or_else(|| {
            // As a command, it is answered with the refusal.
            *meaning = Meaning::Command(Command::Break(end));
            Intent::Command(None)
        }),
    }
}

/// `None` if `end` has passed, or is more than `MAX_BREAK` away.
fn plan_break(end: BreakEnd, context: &Context) -> Option<BreakPlan> {
    let end = match end {
        BreakEnd::Usual => return Some(BreakPlan::For(Span::minutes(context.settings.break_minutes))),
        BreakEnd::Open => return Some(BreakPlan::Open),
        BreakEnd::Given(end) => end,
    };
    let length = time_until(end, context).filter(|length| *length <= MAX_BREAK)?;
    Some(if matches!(end, End::After(_)) { BreakPlan::For(length) } else { BreakPlan::Until(length) })
}

/// Waits for no service.
pub fn build_answer(context: &Context, request: Request) -> Result<String> {
    let Request { command, timer, ended_break, agent_reads, has_slash_commands } = request;
    let (renderer, status) = (&context.renderer, timer.get_status(context.settings));
    Ok(match command {
        Command::Status => renderer.render_status(&status),
        Command::Snooze(end) if time_until(*end, context).is_none() => {
            renderer.translate("answer.not_now", &[])
        }
        Command::Snooze(end) => renderer.render_snooze(*end, &status),
        Command::BadSnooze => renderer.render_answer("refuse"),
        Command::Ambiguous([one, other]) => {
            renderer.translate("answer.ambiguous", &[("one", one), ("other", other)])
        }
        Command::Resume => renderer.render_answer("resume"),
        Command::Reset => renderer.render_answer("reset"),
        Command::Break(end) => match plan_break(*end, context) {
            Some(plan) => renderer.render_break_start(context.now, plan),
            None => renderer.translate("break.too_long", &[]),
        },
        Command::EndBreak => renderer.render_break_end(ended_break, &status),
        Command::Done => renderer.translate_length("break.done", status.today_minutes),
        Command::BadBreak => renderer.translate("answer.bad_break", &[]),
        Command::Preview { minutes, prompt } => {
            let reminder = preview::build_sample(timer, *minutes, context.settings);
            preview::render_cached(context, reminder, *prompt, agent_reads)
        }
        Command::Stats { days } => {
            ensure!(*days <= Some(MAX_DAYS), message!("stats.too_many", most = MAX_DAYS));
            stats::render(context, timer, days.unwrap_or(stats::WEEK), stats::CHAT_WIDTH)?
        }
        Command::Help => renderer.render_help(has_slash_commands),
        Command::Settings { all } => renderer.render_settings(*all),
        Command::Preset(None) => renderer.render_presets(),
        Command::Preset(Some(name)) => config::apply_preset(context, name)?,
        Command::Suggestion(command) => renderer.translate("answer.suggestion", &[("command", command)]),
        Command::Set { key, value } => config::change_from_chat(context, key, Some(value))?,
        Command::Unset { key } => config::change_from_chat(context, key, None)?,
    })
}

/// `snooze`, `break` and the like in a shell. A refusal is an error.
pub fn run_in_shell(context: &Context, command: &Command) -> Result<()> {
    let to_apply = to_timer_command(command, context);
    let (ended_break, timer) = match to_apply {
        Some(to_apply) => context.create_engine().apply(to_apply)?,
        None => (None, state::read(context.home)?.timer),
    };
    let request =
        Request { command, timer: &timer, ended_break, agent_reads: false, has_slash_commands: false };
    let text = build_answer(context, request)?;
    let is_refused = match command {
        Command::Snooze(_) | Command::Break(_) => to_apply.is_none(),
        command => matches!(
            command,
            Command::BadSnooze | Command::BadBreak | Command::Ambiguous(_) | Command::Suggestion(_)
        ),
    };
    ensure!(!is_refused, text);
    say_text(&text)
}

fn to_timer_command(command: &Command, context: &Context) -> Option<TimerCommand> {
    match command {
        Command::Snooze(end) => time_until(*end, context).map(TimerCommand::Snooze),
        Command::Resume => Some(TimerCommand::Snooze(Span::ZERO)),
        Command::Break(end) => plan_break(*end, context).map(TimerCommand::StartBreak),
        Command::Done => Some(TimerCommand::StartBreak(BreakPlan::Open)),
        Command::EndBreak => Some(TimerCommand::EndBreak),
        Command::Reset => Some(TimerCommand::Reset),
        _ => None,
    }
}

fn time_until(end: End, context: &Context) -> Option<Span> {
    let now = context.now;
    Some(Span(calendar::end_time(end, now, context.settings.day_starts_at)? - now))
}
