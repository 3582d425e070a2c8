//! What happened, in terms that belong to no client.

use serde::{Deserialize, Serialize};

use super::time::Span;

#[derive(Clone, Debug)]
pub struct Event {
    pub session: String,
    pub turn: Option<String>,
    pub kind: EventKind,
    /// The surface shows nothing that a hook says, so only the agent can speak.
    pub screen_hidden: bool,
}

#[derive(Clone, Debug)]
pub enum EventKind {
    Prompt(Prompt),
    /// The user answered the agent's question.
    Answer,
    /// The user stopped the turn.
    Interrupt,
    /// The agent used a tool, so its turn is under way.
    ToolUse,
    /// As [`Self::ToolUse`], with a tool that moves the mouse or presses keys.
    ComputerUse,
    /// As [`Self::ToolUse`], with a tool that schedules a wake-up.
    Scheduled(Wakeup),
    Stop(Stop),
    SessionEnd,
    /// Shows only that the session is alive, as a subagent's events do.
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Prompt {
    /// The opening of the text. Only a salted hash of it is ever kept.
    pub opening: String,
    /// `None` is the user, unless it matches a wake-up that the session announced.
    pub sender: Option<Sender>,
    /// From a client with no turn id: whatever is the same for each hook of one prompt, and for no other.
    pub stamp: Option<String>,
    /// The client says that it joins a running turn, which no earlier event need have shown.
    pub mid_turn: bool,
    /// The client never sends it mid-turn, so the hook may answer it without ending a run.
    pub waits_its_turn: bool,
    /// A command that Claude Code's module sends beside the conversation. It leaves the session's turn alone.
    pub side_command: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sender {
    User,
    /// The client, about work that the user began: a finished background task, say.
    Notice,
    /// A schedule, or anything else that goes on whether or not the user is there.
    Wakeup,
}

/// What a typed prompt asks of the timer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Intent {
    #[default]
    Work,
    /// "I'm taking a break now".
    Leaving(BreakPlan),
    /// One of our commands, with what it does to the timer, if anything.
    Command(Option<TimerCommand>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimerCommand {
    /// Zero ends a snooze.
    Snooze(Span),
    /// Announces a break.
    StartBreak(BreakPlan),
    /// The user is back. With no break running, it changes nothing.
    EndBreak,
    Reset,
}

/// When an announced break ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BreakPlan {
    /// This long after the user's last activity.
    For(Span),
    /// This long after the announcement, however late the user leaves.
    Until(Span),
    /// When the user returns.
    Open,
}

/// What changes the meaning of a prompt.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PromptContext {
    /// It is the first since a reminder.
    pub may_be_reply: bool,
    /// A break is running, or the user has not been welcomed back from one.
    pub is_on_break: bool,
}

/// What the user's `on_event` program is run for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimerEvent {
    Reminder,
    Microbreak,
    BreakStart,
    BreakEnd,
}

#[derive(Clone, Debug, Default)]
pub struct Stop {
    /// The turn ended in an error, where clients show no hook output.
    pub failed: bool,
    /// What the session has scheduled, if the client says.
    pub wakeups: Option<Vec<Wakeup>>,
    /// The client may go on to further turns without announcing them.
    pub may_continue: bool,
}

#[derive(Clone, Debug)]
pub struct Wakeup {
    /// `None` where the client composes the prompt as it fires.
    pub opening: Option<String>,
    /// Unix seconds.
    pub fires_at: Option<i64>,
    pub recurring: bool,
}

/// What the watcher has just read. A field is `None` where there is no such sensor, or it did not answer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Poll {
    /// The time since the last input. A desktop sees all input, so it can prove a pause.
    pub desktop_idle: Option<Span>,
    /// The same for the agents' terminals, which see only their own keys.
    pub terminal_idle: Option<Span>,
    /// How many processes both record and play sound.
    pub call_count: Option<u32>,
    pub screen_locked: bool,
    /// The watcher has just started, so nothing was observed before this.
    pub is_first: bool,
}
