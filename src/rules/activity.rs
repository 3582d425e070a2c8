//! What is activity: prompts, input and calls, told from bumps, a lock screen and an agent that moves the mouse.

use serde::{Deserialize, Serialize};

use super::call::{CALL_DEBOUNCE, CallDetector};
use super::event::Poll;
use super::pause::SHORTEST_BREAK;
use super::shared::{TOLERANCE, has_ticks, merge_latest, share_tick};
use super::time::{Interval, Span, Tick};

/// The watcher polls every 30 seconds, so an older reading says nothing about the present.
const READING_TIMEOUT: Span = Span(90);

/// How long a watcher stays after the last agent activity, with a desktop and without one.
pub const DESKTOP_WATCH_TIMEOUT: Span = Span::DAY;
pub const TERMINAL_WATCH_TIMEOUT: Span = Span::HOUR;

/// Input this long before a prompt can be the key that sent it.
const KEY_TO_PROMPT: Span = Span(12);

/// Readings are in whole seconds, and one touch of the mouse takes a few.
const SAME_INPUT: Span = Span(3);

/// After a long pause, input is activity once it spans this long, with no gap as long as [`MAX_INPUT_GAP`].
const MIN_INPUT_SPAN: Span = Span::minutes(1);
const MAX_INPUT_GAP: Span = Span::minutes(2);

/// Desktop input this near a computer-use tool call is the agent's.
const COMPUTER_USE_MARGIN: Span = Span::minutes(1);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ActivityTracker {
    last_activity: Tick,
    /// The last typed prompt, answer or interrupt.
    last_prompt: Tick,
    /// The same, or the last event of a run that the user started.
    last_agent_activity: Tick,
    last_computer_use: Tick,
    /// The last input that was not the user at work.
    ignored_input: Tick,
    /// The first and last input of the present run of it. It is activity only once `last_activity` has reached it.
    input_run: Option<Interval>,
    polling: Polling,
    last_poll: Tick,
    /// The last reading of a trusted desktop, here or on a linked machine.
    desktop_read: Tick,
    calls: CallDetector,
    /// The last reading that showed a call, here or on a linked machine.
    last_call: Tick,
    /// The start of a use of the microphone that ends the pause if it becomes a call.
    call_start: Option<Tick>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Polling {
    #[default]
    Active,
    /// The user is away. Polls go on, but one that finds nothing leaves the state as it is, so that none is saved.
    Dormant,
    /// The watcher was found not to be running.
    Stopped,
}

/// The part of [`ActivityTracker`] that a link carries.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedActivity {
    pub prompt: Option<Tick>,
    pub agent: Option<Tick>,
    input: Option<Interval>,
    desktop: Option<Tick>,
    call: Option<Tick>,
}

has_ticks!(SharedActivity: prompt, agent, input, desktop, call);

impl ActivityTracker {
    pub fn last_activity(&self) -> Tick {
        self.last_activity
    }

    pub fn last_prompt(&self) -> Tick {
        self.last_prompt
    }

    pub fn last_agent_activity(&self) -> Tick {
        self.last_agent_activity
    }

    pub fn last_call(&self) -> Tick {
        self.last_call
    }

    /// Drops what the rules could not have produced.
    pub fn validate(&mut self, now: Tick) {
        self.last_activity = self.last_activity.max(self.last_prompt);
        if self.last_activity.max(self.desktop_read).max(self.ignored_input) > now {
            *self = Self::default();
        }
    }

    /// Whether a desktop's rules apply to the present pause. Once it has seen the user leave, they do to its end.
    pub fn has_desktop(&self, now: Tick) -> bool {
        self.is_desktop_read(now) || self.has_seen_user_leave()
    }

    /// Whether the present pause was observed from start to end.
    pub fn is_pause_observed(&self, now: Tick) -> bool {
        self.is_desktop_read(now) || self.has_seen_user_leave() && self.polling != Polling::Stopped
    }

    /// A desktop that missed the last typed prompt is not the one where the user sits.
    pub fn trusts_desktop(&self, idle: Span, now: Tick) -> bool {
        now - idle >= self.last_prompt - KEY_TO_PROMPT
    }

    pub fn is_in_call(&self, now: Tick) -> bool {
        now - self.last_call < CALL_DEBOUNCE
    }

    /// Also in a call's first two minutes, when it cannot be told from dictation.
    pub fn may_be_in_call(&self, now: Tick) -> bool {
        self.is_in_call(now) || self.calls.is_active(now)
    }

    /// Where activity at `at` would end the pause: at the first input or sound that has led up to it.
    pub fn find_pause_end(&self, at: Tick) -> Tick {
        let input_start = self.get_input_run(at).map(|run| run.start);
        let call_start = self.call_start.filter(|_| self.calls.is_active(at));
        [input_start, call_start]
            .into_iter()
            .flatten()
            .filter(|start| *start >= self.last_activity)
            .fold(at, Tick::min)
    }

    /// Whether a desktop's polls are no longer being saved, so that only the watcher's lock shows if they go on.
    pub fn is_poll_overdue(&self, now: Tick) -> bool {
        self.polling != Polling::Stopped
            && self.was_desktop_polled()
            && now - self.last_poll > READING_TIMEOUT
    }

    /// If the watcher runs and has saved nothing, the user is away or the machine was asleep. Both are a pause.
    pub fn note_watcher(&mut self, is_running: bool, now: Tick) {
        if is_running {
            (self.last_poll, self.desktop_read) = (now, now);
        } else {
            self.polling = Polling::Stopped;
        }
    }

    /// Returns the time of the new activity in `poll`. [`Self::note_poll`] follows once that has been judged, because
    /// this reading says nothing about the pause before that activity.
    pub fn find_activity(&mut self, poll: &Poll, is_break_announced: bool, now: Tick) -> Option<Tick> {
        if now - self.last_poll > READING_TIMEOUT && (poll.is_first || !self.is_dormant()) {
            // Nobody knows when a call that is going on now began.
            self.calls = CallDetector::default();
        }
        let desktop_idle = poll.desktop_idle.filter(|idle| self.trusts_desktop(*idle, now));
        // A desktop sees all that its terminals see, and knows of the lock screen too.
        let terminal_idle = poll.terminal_idle.filter(|_| !self.is_desktop_read(now));
        let mut input =
            desktop_idle.or(terminal_idle).map(|idle| now - idle).filter(|at| self.is_new_input(*at));
        let is_ignored = |input: &mut Tick| poll.screen_locked || self.is_near_computer_use(*input);
        if let Some(ignored) = input.take_if(|input| desktop_idle.is_some() && is_ignored(input)) {
            self.ignored_input = ignored;
        }
        let input = input.filter(|input| self.confirm_input(*input, is_break_announced));
        self.read_call_count(poll, is_break_announced, now).or(input)
    }

    pub fn note_poll(&mut self, has_read_desktop: bool, now: Tick) {
        let is_idle = now - self.last_activity >= SHORTEST_BREAK && self.get_input_run(now).is_none();
        let is_away = is_idle && !self.calls.is_active(now);
        if is_away && self.is_dormant() && (!has_read_desktop || self.has_seen_user_leave()) {
            return;
        }
        (self.polling, self.last_poll) = (if is_away { Polling::Dormant } else { Polling::Active }, now);
        if has_read_desktop {
            self.desktop_read = now;
        }
    }

    pub fn note_activity(&mut self, at: Tick) {
        self.last_activity = self.last_activity.max(at);
        if self.is_dormant() {
            if self.was_desktop_polled() {
                self.desktop_read = self.desktop_read.max(at);
            }
            (self.polling, self.last_poll) = (Polling::Active, self.last_poll.max(at));
        }
    }

    pub fn note_prompt(&mut self, now: Tick) {
        self.last_prompt = now;
        self.end_input_run();
    }

    /// The next input starts a run of its own, which has to last before it counts.
    pub fn end_input_run(&mut self) {
        if let Some(run) = self.input_run.take() {
            self.ignored_input = self.ignored_input.max(run.end);
        }
        self.call_start = None;
    }

    pub fn note_agent_activity(&mut self, now: Tick) {
        // The watcher has exited since, and the next one must not take a call that it finds going for a new one.
        if now - self.last_agent_activity > DESKTOP_WATCH_TIMEOUT && !self.calls.is_active(now) {
            self.calls = CallDetector::default();
        }
        self.last_agent_activity = now;
    }

    /// The tool has moved the mouse already, and a poll may have come between.
    pub fn note_computer_use(&mut self, now: Tick) {
        self.last_computer_use = now;
        if self.input_run.is_some_and(|run| self.is_near_computer_use(run.end)) {
            self.end_input_run();
        }
    }

    pub fn share(&self, since: Tick) -> SharedActivity {
        let share = |tick| share_tick(tick, since);
        SharedActivity {
            prompt: share(self.last_prompt),
            agent: share(self.last_agent_activity),
            input: self.input_run.filter(|run| run.start > self.last_activity.max(since)),
            desktop: share(self.desktop_read),
            call: share(self.last_call),
        }
    }

    /// Returns whether the user's last prompt was typed on the other machine.
    pub fn merge(&mut self, peer: &SharedActivity) -> bool {
        merge_latest(&mut self.last_agent_activity, peer.agent);
        merge_latest(&mut self.desktop_read, peer.desktop);
        merge_latest(&mut self.last_call, peer.call);
        if let Some(run) = peer.input.filter(|run| run.end - self.get_last_input() > TOLERANCE) {
            self.input_run = Some(run);
        }
        let has_new_prompt = merge_latest(&mut self.last_prompt, peer.prompt);
        self.last_activity = self.last_activity.max(self.last_prompt);
        if has_new_prompt && self.input_run.is_some_and(|run| run.start <= self.last_prompt) {
            self.end_input_run();
        }
        has_new_prompt
    }

    fn is_dormant(&self) -> bool {
        self.polling == Polling::Dormant
    }

    fn is_desktop_read(&self, now: Tick) -> bool {
        now - self.desktop_read <= READING_TIMEOUT
    }

    fn was_desktop_polled(&self) -> bool {
        self.desktop_read > Tick::ZERO && self.is_desktop_read(self.last_poll)
    }

    fn has_seen_user_leave(&self) -> bool {
        self.desktop_read - self.last_activity >= SHORTEST_BREAK
    }

    fn is_near_computer_use(&self, input: Tick) -> bool {
        input.abs_diff(self.last_computer_use) <= COMPUTER_USE_MARGIN
    }

    fn get_last_input(&self) -> Tick {
        self.last_activity.max(self.ignored_input).max(self.input_run.map_or(Tick::ZERO, |run| run.end))
    }

    fn is_new_input(&self, at: Tick) -> bool {
        at - self.get_last_input() > SAME_INPUT
    }

    /// The run that input at `at` would continue.
    fn get_input_run(&self, at: Tick) -> Option<Interval> {
        self.input_run.filter(|run| at - run.end < MAX_INPUT_GAP)
    }

    /// Adds new input to the run, and returns whether it is activity. A reading gives only the latest input, so a pause
    /// can seem up to one poll too long. That is better than denying a break that was taken.
    fn confirm_input(&mut self, at: Tick, is_break_announced: bool) -> bool {
        let is_after_long_pause = self.has_desktop(at) && at - self.last_activity >= SHORTEST_BREAK;
        let run = Interval { start: self.get_input_run(at).map_or(at, |run| run.start), end: at };
        self.input_run = (is_break_announced || is_after_long_pause).then_some(run);
        self.input_run.is_none() || run.length() >= MIN_INPUT_SPAN
    }

    /// Returns `now` if a call makes this poll activity. A sensor that cannot tell changes nothing.
    fn read_call_count(&mut self, poll: &Poll, is_break_announced: bool, now: Tick) -> Option<Tick> {
        let is_in_call = self.calls.read(poll.call_count?, now);
        let counts_as_activity = !poll.screen_locked && !is_break_announced;
        // At the reading that confirms the call, its start is still needed to end the pause.
        let start = self.calls.get_unconfirmed_start(now).or(self.call_start.filter(|_| is_in_call));
        self.call_start = start.filter(|_| counts_as_activity);
        if is_in_call {
            self.last_call = now;
        }
        (is_in_call && counts_as_activity).then_some(now)
    }
}
