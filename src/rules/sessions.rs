//! Agent sessions: which one the user is focused on, whose turn is running, and who started it.

use serde::{Deserialize, Serialize};

use super::event::{Prompt, Sender, Stop};
use super::id::{Id, Salt};
use super::time::{DAY, Moment, Span, Tick};
use super::wakeups::Wakeups;

/// Sessions are forgotten by age. This only bounds the size of the file.
const MAX_SESSIONS: usize = 1000;

/// Esc sends no event, so a turn that has been silent for this long may have ended at its last one.
const SILENT_TURN: Span = Span::minutes(10);

/// What a client sends as a turn ends has come by then: a late tool event, or a queued prompt.
const TURN_ENDING: Span = Span(2);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sessions {
    known: Vec<Session>,
    /// The session that the user last typed in.
    focused: Option<Id>,
    /// When its last turn ended.
    focused_run_end: Tick,
    /// A run in the present pause ended at a time that nobody reported.
    run_lost: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Session {
    id: Id,
    last_event: Tick,
    turn: Option<Id>,
    state: TurnState,
    /// When the running turn began, or the last one stopped.
    since: Tick,
    /// The user began what it is working on, and not a schedule or another agent.
    by_user: bool,
    /// Text was typed mid-turn, and may yet get a turn of its own that no prompt announces.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_queue: bool,
    /// The prompt that no Stop has followed yet, and when it came.
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<(Id, Tick)>,
    #[serde(skip_serializing_if = "Wakeups::is_empty")]
    wakeups: Wakeups,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum TurnState {
    #[default]
    Over,
    Running,
    RunningUnprompted,
    /// An unprompted turn has ended, so the next may already be running unannounced.
    BetweenUnprompted,
}

/// One turn of one session.
#[derive(Clone, Copy)]
pub struct Turn {
    pub session: Id,
    pub id: Option<Id>,
}

impl Session {
    fn is_running(&self) -> bool {
        matches!(self.state, TurnState::Running | TurnState::RunningUnprompted)
    }

    fn is_busy(&self, now: Tick) -> bool {
        self.is_running() && now - self.last_event <= SILENT_TURN
    }

    fn start_run(&mut self, turn: Turn, state: TurnState, now: Tick) {
        if !self.is_running() || self.turn != turn.id || turn.id.is_none() {
            self.since = now;
        }
        (self.turn, self.state) = (turn.id, state);
    }

    /// A client keeps a schedule for a week, also while its session is closed.
    fn is_worth_keeping(&self, now: Tick, wall: Moment) -> bool {
        let kept_for = match self.state {
            _ if !self.wakeups.is_empty() => Span(8 * DAY),
            TurnState::Over => Span::HOUR,
            _ => Span::DAY,
        };
        now - self.last_event <= kept_for || self.wakeups.are_expected(wall)
    }
}

impl Sessions {
    pub fn expire(&mut self, now: Tick, wall: Moment) {
        self.known.retain(|session| session.is_worth_keeping(now, wall));
    }

    /// Forgets the session that has been silent longest; those with a schedule go last. False if there is none.
    pub fn forget_oldest(&mut self) -> bool {
        let rank = |session: &Session| {
            (Some(session.id) == self.focused, !session.wakeups.is_empty(), session.last_event)
        };
        let oldest = (0..self.known.len()).min_by_key(|index| rank(&self.known[*index]));
        oldest.map(|index| self.known.remove(index)).is_some()
    }

    pub fn is_focused(&self, turn: Turn) -> bool {
        self.focused == Some(turn.session)
    }

    /// Up to when the user may have been watching a run, as seen at `now`. `gap` is the length of a break.
    pub fn focused_run_until(&self, now: Tick, gap: Span) -> Tick {
        match self.focused.and_then(|id| self.find(id)).filter(|session| session.is_running()) {
            _ if self.run_lost => Tick::default(),
            Some(running) if now - running.last_event <= SILENT_TURN.min(gap) => now,
            Some(silent) => silent.last_event,
            None => self.focused_run_end,
        }
    }

    /// Of the runs that the user started and that are going on.
    pub fn longest_run(&self, now: Tick) -> Span {
        let runs = self.known.iter().filter(|session| session.by_user && session.is_busy(now));
        runs.map(|session| now - session.since).max().unwrap_or_default()
    }

    pub fn is_mid_turn(&self, turn: Turn) -> bool {
        self.find(turn.session).is_some_and(|session| match session.state {
            TurnState::Over => false,
            TurnState::Running | TurnState::RunningUnprompted => turn.id.is_some() && session.turn == turn.id,
            TurnState::BetweenUnprompted => true,
        })
    }

    /// With no turn id, a prompt during a run cannot be told from one after Esc.
    pub fn may_be_mid_turn(&self, turn: Turn, now: Tick) -> bool {
        turn.id.is_none() && self.find(turn.session).is_some_and(|session| session.is_busy(now))
    }

    pub fn has_just_stopped(&self, turn: Turn, now: Tick) -> bool {
        self.find(turn.session)
            .is_some_and(|session| !session.is_running() && now - session.since <= TURN_ENDING)
    }

    /// Takes in a prompt and says who sent it. `None` for the copy that a hook gets when it is registered twice.
    pub fn sender(
        &mut self,
        turn: Turn,
        prompt: &Prompt,
        salt: Salt,
        now: Tick,
        wall: Moment,
    ) -> Option<Sender> {
        if prompt.side_command {
            return Some(Sender::User);
        }
        // With nothing to tell two prompts apart by, only one that is too quick for a person is a copy.
        let copies_within = Span(if turn.id.is_some() || prompt.stamp.is_some() { 10 } else { 2 });
        let mark = salt.id(&[&prompt.opening, prompt.stamp.as_deref().unwrap_or_default()]);
        let session = self.entry(turn.session);
        let same = |(last, at): (Id, Tick)| last == mark && now - at <= copies_within;
        if session.turn == turn.id && session.prompt.is_some_and(same) {
            return None;
        }
        session.prompt = Some((mark, now));
        let sender = prompt.sender.unwrap_or_else(|| {
            if session.wakeups.fire(salt.id(&[&prompt.opening]), wall) {
                Sender::Wakeup
            } else {
                Sender::User
            }
        });
        if prompt.mid_turn {
            self.working(turn, now);
        }
        self.notice_lost_run(turn);
        Some(sender)
    }

    pub fn pause_ended(&mut self) {
        self.run_lost = false;
    }

    pub fn focus(&mut self, turn: Turn) {
        self.focused = Some(turn.session);
        self.focused_run_end = Tick::default();
    }

    /// The user has typed on a linked machine.
    pub fn clear_focus(&mut self) {
        (self.focused, self.focused_run_end) = (None, Tick::ZERO);
    }

    pub fn taken_by_user(&mut self, turn: Turn) {
        self.entry(turn.session).by_user = true;
    }

    /// Whatever the session does from here on is not the user's work. A run that they watched before still counts.
    pub fn left_by_user(&mut self, turn: Turn) {
        self.focused.take_if(|focused| *focused == turn.session);
        self.entry(turn.session).by_user = false;
    }

    /// Returns whether the event belongs to a run that the user started.
    pub fn note_event(&mut self, turn: Turn, now: Tick) -> bool {
        let session = self.entry(turn.session);
        session.last_event = now;
        session.by_user
    }

    /// `runs` is false for a prompt that the hook answers itself, since no Stop follows that.
    pub fn prompted(&mut self, turn: Turn, runs: bool, now: Tick) {
        let has_queue = self.is_mid_turn(turn);
        let session = self.entry(turn.session);
        session.has_queue = has_queue;
        if runs {
            session.start_run(turn, TurnState::Running, now);
        } else {
            (session.turn, session.state) = (turn.id, TurnState::Over);
        }
    }

    /// A tool event may arrive just after its turn's Stop. A later one shows that another hook made the turn go on.
    pub fn working(&mut self, turn: Turn, now: Tick) {
        let goes_on = turn.id.is_some() && !self.has_just_stopped(turn, now);
        let session = self.entry(turn.session);
        if session.turn != turn.id {
            session.start_run(turn, TurnState::RunningUnprompted, now);
        } else if goes_on && session.state == TurnState::Over {
            session.start_run(turn, TurnState::Running, now);
        }
    }

    pub fn wakeups(&mut self, turn: Turn) -> &mut Wakeups {
        &mut self.entry(turn.session).wakeups
    }

    pub fn stopped(&mut self, turn: Turn, stop: &Stop, salt: Salt, now: Tick) {
        if turn.id.is_some() {
            self.notice_lost_run(turn);
        }
        // A shell command that the user runs in the client gives a Stop with no run before it.
        let had_no_run = |session: &Session| {
            session.state == TurnState::Over && session.turn != turn.id && !session.has_queue
        };
        if self.is_focused(turn) && (stop.may_continue || !self.find(turn.session).is_some_and(had_no_run)) {
            self.focused_run_end = now;
        }
        let session = self.entry(turn.session);
        session.has_queue &= session.turn == turn.id;
        let unprompted = session.turn != turn.id
            || matches!(session.state, TurnState::RunningUnprompted | TurnState::BetweenUnprompted);
        session.state =
            if stop.may_continue && unprompted { TurnState::BetweenUnprompted } else { TurnState::Over };
        (session.turn, session.prompt, session.since) = (turn.id, None, now);
        if let Some(wakeups) = &stop.wakeups {
            session.wakeups = Wakeups::soonest(wakeups, salt);
        }
    }

    /// Its wake-ups stay, because a resumed session takes up its schedule again.
    pub fn ended(&mut self, turn: Turn, now: Tick) {
        self.notice_lost_run(Turn { id: None, ..turn });
        self.left_by_user(turn);
        self.prompted(turn, false, now);
    }

    /// A new turn with no Stop before it means that the last run was cut off at some point.
    fn notice_lost_run(&mut self, turn: Turn) {
        let running = self.find(turn.session).is_some_and(Session::is_running);
        self.run_lost |= running && self.is_focused(turn) && !self.is_mid_turn(turn);
    }

    fn find(&self, id: Id) -> Option<&Session> {
        self.known.iter().find(|session| session.id == id)
    }

    fn entry(&mut self, id: Id) -> &mut Session {
        let index = self.known.iter().position(|session| session.id == id).unwrap_or_else(|| {
            if self.known.len() >= MAX_SESSIONS {
                self.forget_oldest();
            }
            self.known.push(Session { id, ..Session::default() });
            self.known.len() - 1
        });
        &mut self.known[index]
    }
}
