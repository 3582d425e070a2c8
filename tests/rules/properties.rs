//! What must hold on any day at all.

use break_time::rules::banner::Banner;
use break_time::rules::event::{BreakPlan, EventKind, Intent, Sender, Stop, TimerCommand};
use break_time::rules::record::RecordKind;
use break_time::rules::time::Span;
use proptest::prelude::*;

use crate::desk::{Desk, NINE};

#[derive(Clone, Debug)]
enum Move {
    Prompt,
    /// A Stop, and a prompt right behind it.
    Queued,
    MidTurn,
    Chat(Option<TimerCommand>),
    Answer,
    Interrupt,
    Notice,
    Wakeup,
    Tool,
    Stop,
    End,
    Poll,
}

#[derive(Clone, Debug)]
struct Step {
    wait: i32,
    tab: &'static str,
    /// What a poll reads.
    idle: i64,
    call_count: u32,
    what: Move,
}

impl Step {
    fn begin(&self, desk: &mut Desk) {
        let seconds = (desk.timer.now.unix - NINE) as f64 + f64::from(self.wait);
        desk.at(seconds / 60.0).tab(self.tab);
        if matches!(self.what, Move::Queued) {
            desk.stop();
        }
        if matches!(self.what, Move::Prompt | Move::Queued | Move::Chat(_) | Move::Notice | Move::Wakeup) {
            desk.new_turn();
        }
    }

    fn deliver(&self, desk: &mut Desk) {
        desk.call_count = Some(self.call_count);
        match self.what {
            Move::Prompt | Move::Queued | Move::MidTurn => drop(desk.submit("work", None, Intent::Work)),
            Move::Chat(command) => drop(desk.chat(command)),
            Move::Notice => drop(desk.submit("done", Some(Sender::Notice), Intent::Work)),
            Move::Wakeup => drop(desk.submit("tick", Some(Sender::Wakeup), Intent::Work)),
            Move::Answer => _ = desk.event(EventKind::Answer),
            Move::Interrupt => _ = desk.event(EventKind::Interrupt),
            Move::Tool => _ = desk.event(EventKind::ToolUse),
            Move::Stop => _ = desk.event(EventKind::Stop(Stop::default())),
            Move::End => _ = desk.event(EventKind::SessionEnd),
            Move::Poll => _ = desk.poll(self.idle),
        }
    }

    fn play(&self, desk: &mut Desk) {
        self.begin(desk);
        self.deliver(desk);
    }
}

fn automation() -> impl Strategy<Value = Move> {
    prop_oneof![4 => Just(Move::Stop), 3 => prop::sample::select(vec![Move::Queued, Move::Notice, Move::Wakeup, Move::Tool, Move::End])]
}

fn anything() -> impl Strategy<Value = Move> {
    let commands = prop_oneof![
        Just(None),
        prop::sample::select(vec![
            TimerCommand::Reset,
            TimerCommand::EndBreak,
            TimerCommand::StartBreak(BreakPlan::Open)
        ])
        .prop_map(Some),
        (1..30u32).prop_map(|minutes| Some(TimerCommand::StartBreak(BreakPlan::For(Span::minutes(minutes))))),
        (0..60u32).prop_map(|minutes| Some(TimerCommand::Snooze(Span::minutes(minutes))))
    ];
    prop_oneof![
        10 => Just(Move::Prompt),
        10 => automation(),
        3 => prop::sample::select(vec![Move::MidTurn, Move::Answer, Move::Interrupt]),
        8 => Just(Move::Poll),
        1 => commands.prop_map(Move::Chat),
    ]
}

fn steps(what: impl Strategy<Value = Move>, waits: std::ops::Range<i32>) -> impl Strategy<Value = Vec<Step>> {
    // Now and then the machine sleeps, and a reading then includes the sleep or not.
    let wait = prop_oneof![40 => waits, 1 => 600..4000];
    let (idle, uses) = (prop_oneof![0..10i64, 0..1500i64], prop_oneof![5 => Just(0), 1 => 0..3u32]);
    let step = (wait, prop::sample::select(vec!["a", "a", "a", "b"]), idle, uses, what);
    let step =
        step.prop_map(|(wait, tab, idle, call_count, what)| Step { wait, tab, idle, call_count, what });
    prop::collection::vec(step, 1..120)
}

fn desk() -> impl Strategy<Value = Desk> {
    let configs = vec![
        "",
        "thresholds = [15]",
        "thresholds = [5, 20]\nrepeat_minutes = 4\ndelivery = 'agent'",
        "daily_limit_minutes = 30\nmicrobreak_minutes = 10",
        "thresholds = [10]\nnotify = true\nquiet_hours = ['09:40-10:10']\nstop_at = '11:00'",
    ];
    prop::sample::select(configs).prop_map(|config| Desk::with(config).at(0).clone())
}

impl std::fmt::Debug for Desk {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.settings.fmt(f)
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn worked_time_never_exceeds_elapsed_time(mut desk in desk(), steps in steps(anything(), -100..400)) {
        // Without a first prompt, a poll could find input from before the timeline began.
        let mut elapsed = 0;
        desk.prompt();
        for step in &steps {
            step.play(&mut desk);
            elapsed += i64::from(step.wait.max(0));
            let status = desk.status();
            prop_assert!((0..=elapsed / 60).contains(&status.worked_minutes));
            prop_assert!(status.today_minutes <= elapsed / 60);
            let mut repaired = desk.timer.clone();
            repaired.resume(desk.timer.now);
            prop_assert_eq!(&repaired, &desk.timer);
        }
    }

    #[test]
    fn clocks_that_disagree_add_no_more_than_their_difference(
        apart in prop_oneof![prop::collection::vec(0..300i32, 1..5), (300..2000i32).prop_map(|ahead| vec![0, ahead])],
        calls in prop::collection::vec((0..60i32, any::<prop::sample::Index>()), 1..50),
    ) {
        let (mut desk, mut elapsed) = (Desk::with("idle_gap_minutes = 60"), 0);
        for (wait, clock) in calls {
            elapsed += wait;
            desk.at(f64::from(elapsed + clock.get(&apart)) / 60.0).prompt();
            prop_assert!(desk.worked() * 60 <= i64::from(elapsed + apart.iter().max().unwrap()));
        }
    }

    #[test]
    fn automation_alone_never_causes_a_reminder(mut desk in desk(), steps in steps(automation(), 0..400)) {
        steps.iter().for_each(|step| step.play(&mut desk));
        prop_assert_eq!((desk.shown(), desk.status().since), (vec![], None));
    }

    #[test]
    fn automation_reminds_nobody_who_has_left(mut desk in desk(), day in steps(anything(), 0..300), night in steps(automation(), 0..400)) {
        day.iter().for_each(|step| step.play(&mut desk));
        let before = desk.shown();
        Step { wait: 301, tab: "a", idle: 0, call_count: 0, what: Move::Tool }.play(&mut desk);
        night.iter().for_each(|step| step.play(&mut desk));
        prop_assert_eq!(desk.shown(), before);
    }

    #[test]
    fn nothing_shows_during_a_snooze_or_quiet_hours(mut desk in desk(), steps in steps(anything(), 0..400)) {
        let mut snoozed_until = 0;
        for step in &steps {
            let before = (desk.shown(), desk.reminders_notified());
            step.play(&mut desk);
            if let Move::Chat(Some(TimerCommand::Snooze(length))) = step.what {
                snoozed_until = desk.timer.now.unix + length.0;
            }
            let held = desk.timer.now.unix < snoozed_until || desk.status().quiet_hours;
            let is_calm = matches!(desk.banner(), None | Some(Banner::OnBreak { .. } | Banner::OnOpenBreak | Banner::IdleAfterReminder { .. }));
            prop_assert!(!held || (desk.shown(), desk.reminders_notified()) == before && is_calm);
        }
    }

    #[test]
    fn input_alone_leaves_no_reminder_and_no_record(mut desk in desk(), steps in steps(prop_oneof![Just(Move::Poll), automation()], 0..90)) {
        // A queued prompt is still a run of the user's, so it puts the agents in use.
        steps.iter().filter(|step| !matches!(step.what, Move::Queued)).for_each(|step| step.play(&mut desk));
        prop_assert_eq!((desk.status().today_minutes, desk.notified(), desk.timer.pending_history), (0, vec![], vec![]));
    }

    #[test]
    fn each_reminder_is_shown_once_and_raised_once_at_most_and_only_in_a_streak_and_never_raised_in_a_call(mut desk in desk(), steps in steps(anything(), 0..200)) {
        for step in &steps {
            let before = (desk.shown(), desk.reminders_notified());
            step.play(&mut desk);
            let is_given = (desk.shown(), desk.reminders_notified()) != before;
            prop_assert!(!is_given || desk.status().since.is_some());
            prop_assert!(desk.reminders_notified() == before.1 || !desk.status().in_call);
        }
        for numbers in [Vec::from_iter(desk.reminders.iter().map(|it| it.number)), desk.reminders_notified()] {
            prop_assert!(numbers.is_sorted_by(|earlier, later| earlier < later));
        }
    }

    #[test]
    fn streaks_never_overlap(mut desk in desk(), steps in steps(anything(), 0..200)) {
        steps.iter().for_each(|step| step.play(&mut desk));
        let records = desk.timer.pending_history.iter().copied().chain(desk.timer.get_open_streak(&desk.settings));
        let streaks = records.filter(|record| record.what == RecordKind::Streak);
        prop_assert!(streaks.is_sorted_by(|earlier, later| earlier.end() <= later.at));
    }

    #[test]
    fn a_doubled_event_counts_and_speaks_once(mut desk in desk(), steps in steps(anything(), 0..400)) {
        for step in &steps {
            step.play(&mut desk);
            let once = desk.clone();
            step.deliver(&mut desk);
            prop_assert_eq!((desk.status(), &desk.timer.pending_history, desk.shown()), (once.status(), &once.timer.pending_history, once.shown()));
        }
    }

    #[test]
    fn reminders_keep_a_quarter_of_an_hour_apart_unless_one_is_put_off(mut steps in steps(anything(), 0..400)) {
        steps.retain(|step| !matches!(step.what, Move::Chat(Some(TimerCommand::Snooze(_)))));
        let mut desk = Desk::with("thresholds = [15, 30, 50]\nrepeat_minutes = 15\ndaily_limit_minutes = 40");
        desk.at(0);
        steps.iter().for_each(|step| step.play(&mut desk));
        let given = desk.timer.pending_history.iter().filter(|record| record.what == RecordKind::Reminder);
        prop_assert!(given.is_sorted_by(|earlier, later| later.at - earlier.at >= 15 * 60));
    }
}
