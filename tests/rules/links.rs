//! One count across linked machines: as timelines, and for any schedule of drops, delays and clock offsets.

use break_time::rules::banner::Banner;
use break_time::rules::event::{BreakPlan, EventKind, TimerCommand, TimerEvent};
use break_time::rules::record::RecordKind;
use break_time::rules::time::Span;
use proptest::prelude::*;

use crate::desk::Desk;
use crate::network::{LAPTOP, Network, SERVER};

fn at_work(config: &str, minutes: u32) -> Network {
    Network::pair(config).work(SERVER, minutes, false).clone()
}

fn list_records(desk: &Desk, kind: RecordKind) -> Vec<(i64, i64)> {
    let records = desk.timer.pending_history.iter().filter(|record| record.what == kind);
    records.map(|record| (record.at, record.end())).collect()
}

#[test]
fn the_reminder_is_given_once_on_the_servers_screen() {
    let network = at_work("", 110);
    assert_eq!(network.map(Desk::shown), [vec![], vec![(91, 91)]]);
    assert_eq!(
        network.map(|desk| (desk.worked(), desk.stats().reminders, desk.notified())),
        [(110, 1, vec![]), (110, 1, vec![])]
    );
    assert_eq!(network.map(|desk| desk.events.clone()), [[(91.0, TimerEvent::Reminder)]; 2]);
}

#[test]
fn input_on_the_laptop_counts_on_the_server_and_the_laptop_notifies() {
    let mut network = at_work("", 10);
    network.pass(90, true).on(SERVER, |desk| _ = desk.notify());
    assert_eq!(network.map(|desk| (desk.worked(), desk.notified())), [(100, vec![95.0]), (100, vec![])]);
    assert_eq!(network.map(Desk::banner), [Some(Banner::Due { minutes: 100 }); 2]);
}

#[test]
fn a_call_on_the_laptop_counts_on_the_server() {
    let mut network = at_work("", 10);
    network.machines[LAPTOP].call_count = Some(1);
    assert_eq!(network.pass(30, false).map(|desk| (desk.worked(), desk.status().in_call)), [(40, true); 2]);
}

#[test]
fn a_break_that_the_laptop_observed_counts_down_and_is_welcomed_on_the_server() {
    let mut network = at_work("", 92);
    assert_eq!(
        network.pass(3, false).map(Desk::banner),
        [Some(Banner::IdleAfterReminder { minutes_left: 7 }); 2]
    );
    network.pass(4, false).work(SERVER, 10, false);
    assert_eq!(
        network.map(|desk| (desk.worked(), desk.stats().breaks, desk.stats().worked_minutes)),
        [(10, 1, 102); 2]
    );
    assert_eq!(network.work(LAPTOP, 2, false).map(|desk| desk.welcomes.clone()), [vec![], vec![7]]);
}

#[test]
fn a_snooze_a_break_and_a_reset_on_either_side_hold_on_both() {
    for (one, other) in [(LAPTOP, SERVER), (SERVER, LAPTOP)] {
        let mut network = at_work("", 40);
        let get_snoozes = |network: &mut Network| network.map(|desk| desk.status().snoozed_minutes);
        assert_eq!(get_snoozes(network.on(one, |desk| _ = desk.snooze(30))), [30, 30]);
        assert_eq!(get_snoozes(network.on(other, |desk| _ = desk.snooze(0))), [0, 0]);
        assert_eq!(get_snoozes(network.on(one, |desk| _ = desk.snooze(30))), [30, 30]);

        let get_countdowns = |network: &mut Network| network.map(|desk| desk.status().break_left_minutes);
        assert_eq!(
            get_countdowns(network.on(one, |desk| _ = desk.announce(10)).pass(2, false)),
            [Some(8); 2]
        );
        assert_eq!(
            get_countdowns(network.on(other, |desk| _ = desk.press(TimerCommand::EndBreak))),
            [None; 2]
        );

        assert_eq!(network.on(one, |desk| _ = desk.reset()).map(Desk::worked), [0, 0]);
        let totals = network
            .work(SERVER, 10, false)
            .map(|desk| (desk.worked(), desk.stats().worked_minutes, desk.stats().breaks));
        assert_eq!(totals, [(10, 52, 0); 2]);
    }
}

#[test]
fn after_a_reset_the_next_streak_starts_at_the_next_input() {
    let mut network = Network::pair("");
    network.on(SERVER, |desk| _ = desk.press(TimerCommand::Reset)).pass(4.5, false).pass(2.5, true);
    assert_eq!(network.map(Desk::worked), [2, 2]);
}

#[test]
fn the_end_of_an_announced_break_is_notified_once() {
    let mut network = at_work("", 20);
    network.on(SERVER, |desk| _ = desk.announce(6)).pass(7, false).on(SERVER, |desk| _ = desk.notify());
    assert_eq!(network.map(Desk::notified), [vec![26.0], vec![]]);
}

#[test]
fn a_micro_break_on_the_server_is_not_repeated_by_the_laptop() {
    let network = at_work("microbreak_minutes = 20", 50);
    assert_eq!(
        network.map(|desk| (desk.microbreaks.clone(), desk.notified())),
        [(vec![], vec![]), (vec![20.0, 40.0], vec![])]
    );
}

#[test]
fn an_evening_out_of_scope_leaves_nothing_on_either_side() {
    let mut network = at_work("", 20);
    network.pass(120, false).pass(100, true).pass(20, false);
    assert_eq!(
        network.map(|desk| (list_records(desk, RecordKind::Streak).len(), desk.stats().worked_minutes)),
        [(1, 20); 2]
    );
}

#[test]
fn nothing_is_sent_while_the_user_is_away() {
    let mut network = at_work("", 20);
    let count = network.pass(11, false).message_count;
    assert_eq!(network.pass(120, false).message_count, count);
}

#[test]
fn a_break_that_the_laptop_observed_while_the_link_was_down_outranks_the_servers_guess() {
    let mut network = at_work("", 60);
    network.disconnect().pass(12, false).work(SERVER, 10, false);
    assert_eq!(network.map(Desk::worked), [9, 82]);
    assert_eq!(
        network.connect().map(|desk| (desk.worked(), desk.stats().worked_minutes, desk.stats().breaks)),
        [(10, 70, 1); 2]
    );
}

#[test]
fn input_that_the_server_missed_joins_its_streaks() {
    let mut network = at_work("", 20);
    network.disconnect().pass(30, true).work(SERVER, 10, false);
    assert_eq!(network.map(Desk::worked), [60, 10]);
    assert_eq!(
        network.connect().map(|desk| (desk.worked(), desk.stats().worked_minutes, desk.stats().breaks)),
        [(60, 60, 0); 2]
    );
}

#[test]
fn work_from_elsewhere_refutes_the_laptops_break() {
    let mut network = at_work("", 30);
    network.disconnect().work(SERVER, 30, true);
    assert_eq!(network.map(Desk::worked), [0, 60]);
    assert_eq!(network.connect().map(|desk| (desk.worked(), desk.stats().worked_minutes)), [(60, 60); 2]);
}

#[test]
fn streaks_that_ended_while_the_link_was_down_reach_both_histories() {
    let mut network = at_work("", 20);
    network
        .pass(30, false)
        .disconnect()
        .work(SERVER, 42, true)
        .pass(60, false)
        .work(SERVER, 10, false)
        .connect();
    assert_eq!(network.map(|desk| (desk.status().today_minutes, desk.stats().breaks)), [(70, 2); 2]);
}

#[test]
fn of_two_servers_only_the_one_last_typed_in_shows_the_reminder() {
    let mut network = Network::new("", &[0, 420, -9000], &[[LAPTOP, 1], [LAPTOP, 2]]);
    network
        .work(1, 86, false)
        .on(1, |desk| _ = desk.prompt())
        .pass(2, true)
        .on(2, |desk| _ = desk.prompt())
        .pass(3, true);
    network.on(1, |desk| _ = desk.stop()).pass(1, true).on(2, |desk| _ = desk.stop()).work(1, 10, false);
    assert_eq!(network.map(Desk::shown), [vec![], vec![], vec![(92, 92)]]);
}

#[test]
fn a_second_laptop_that_is_idle_changes_nothing() {
    let mut network = Network::new("", &[0, 420, 77], &[[LAPTOP, SERVER], [2, SERVER]]);
    for _ in 0..50 {
        network.work(SERVER, 2, false).act(2, true, |desk| _ = desk.poll(50_000));
    }
    assert_eq!(
        network.map(|desk| (desk.worked(), desk.stats().reminders, desk.notified().len())),
        [(100, 1, 0); 3]
    );
}

#[derive(Clone, Debug)]
enum Move {
    Work(usize, u32),
    WorkElsewhere(u32),
    Type(u32),
    Rest(u32),
    Run(u32),
    Command(usize, TimerCommand),
    Delay(i64),
    Disconnect,
    Connect,
}

impl Move {
    /// `locate` gives the machine that stands for an index, so that one desk can play all parts.
    fn play(&self, network: &mut Network, locate: impl Fn(usize) -> usize) {
        match *self {
            Self::Work(machine, minutes) => network.work(locate(machine), minutes, false),
            Self::WorkElsewhere(minutes) => network.work(locate(SERVER), minutes, true),
            Self::Type(minutes) => network.pass(minutes, true),
            Self::Rest(minutes) => network.pass(minutes, false),
            Self::Run(minutes) => network
                .on(locate(SERVER), |desk| _ = desk.prompt())
                .pass(minutes, false)
                .act(locate(SERVER), true, |desk| _ = desk.event(EventKind::ToolUse).stop())
                .pass(0.5, false),
            // In a shell on the laptop, and in the agent on the server.
            Self::Command(LAPTOP, command) => {
                network.on(LAPTOP, |desk| _ = desk.timer.apply(command, &desk.settings)).pass(0.5, false)
            }
            Self::Command(machine, command) => {
                network.on(locate(machine), |desk| _ = desk.press(command)).pass(0.5, false)
            }
            Self::Delay(seconds) => {
                network.delay = seconds;
                network
            }
            Self::Disconnect => network.disconnect(),
            Self::Connect => network.connect(),
        };
    }
}

fn generate_use() -> impl Strategy<Value = Move> {
    let command = prop_oneof![
        prop::sample::select(vec![
            TimerCommand::Reset,
            TimerCommand::EndBreak,
            TimerCommand::StartBreak(BreakPlan::Open)
        ]),
        (1..15u32).prop_map(|minutes| TimerCommand::StartBreak(BreakPlan::For(Span::minutes(minutes)))),
        (0..30u32).prop_map(|minutes| TimerCommand::Snooze(Span::minutes(minutes))),
    ];
    prop_oneof![
        4 => (prop::sample::select(vec![SERVER, SERVER, LAPTOP]), 2..16u32).prop_map(|(machine, minutes)| Move::Work(machine, minutes)),
        2 => (1..12u32).prop_map(Move::Type),
        3 => (1..18u32).prop_map(Move::Rest),
        1 => (1..15u32).prop_map(Move::Run),
        2 => (0..2usize, command).prop_map(|(machine, command)| Move::Command(machine, command)),
    ]
}

fn generate_anything() -> impl Strategy<Value = Move> {
    prop_oneof![
        8 => generate_use(),
        1 => (2..20u32).prop_map(Move::WorkElsewhere),
        1 => (0..30i64).prop_map(Move::Delay),
        2 => prop::sample::select(vec![Move::Disconnect, Move::Connect]),
    ]
}

const SHORT_RHYTHM: &str = "thresholds = [20]\nrepeat_minutes = 15";

/// Each case is hours of polls, so there are fewer than usual.
fn configure() -> ProptestConfig {
    ProptestConfig { cases: crate::seeded().cases / 8, ..crate::seeded() }
}

proptest! {
    #![proptest_config(configure())]

    #[test]
    fn two_linked_machines_count_and_remind_as_one(offset in -9000..9000i64, moves in prop::collection::vec(generate_use(), 1..16)) {
        let mut linked = Network::new(SHORT_RHYTHM, &[0, offset], &[[LAPTOP, SERVER]]);
        let mut single = Network::new(SHORT_RHYTHM, &[0], &[]);
        for step in &moves {
            // A reminder that missed one machine's screen waits for a Stop on another's, which moves it by a turn.
            step.play(&mut linked, |machine| if matches!(step, Move::Work(..)) { SERVER } else { machine });
            step.play(&mut single, |_| LAPTOP);
            let read = |desk: &Desk| {
                let (status, stats) = (desk.status(), desk.stats());
                (status.worked_minutes, status.next_reminder_in_minutes, status.break_left_minutes, stats.worked_minutes, stats.reminders)
            };
            prop_assert_eq!(linked.map(read), [read(&single.machines[LAPTOP]); 2]);
        }
        prop_assert_eq!(linked.map(Desk::shown).concat().len(), single.machines[LAPTOP].shown().len());
        prop_assert_eq!(linked.map(Desk::notified).concat(), single.machines[LAPTOP].notified());
    }

    #[test]
    fn no_reminder_is_given_twice_while_connected(offset in -9000..9000i64, delay in 0..30i64, mut moves in prop::collection::vec(generate_use(), 1..16)) {
        moves.retain(|step| !matches!(step, Move::Command(_, TimerCommand::Snooze(_))));
        let mut network = Network::new(SHORT_RHYTHM, &[0, offset], &[[LAPTOP, SERVER]]);
        network.delay = delay;
        moves.iter().for_each(|step| step.play(network.connect(), |machine| machine));
        for given in network.map(|desk| list_records(desk, RecordKind::Reminder)) {
            prop_assert!(given.is_sorted_by(|earlier, later| later.0 - earlier.0 >= 14 * 60), "{given:?}");
            prop_assert!(network.map(Desk::shown).concat().len() <= given.len() + 1);
        }
    }

    #[test]
    fn after_any_drops_and_delays_all_machines_agree_and_count_no_minute_twice(
        offsets in prop::array::uniform4(-9000..9000i64),
        is_ring: bool,
        moves in prop::collection::vec(generate_anything(), 1..20),
    ) {
        let ring = [[LAPTOP, SERVER], [LAPTOP, 2], [3, SERVER], [3, 2]];
        let mut network = if is_ring { Network::new(SHORT_RHYTHM, &offsets, &ring) } else { Network::new(SHORT_RHYTHM, &offsets[..2], &ring[..1]) };
        moves.iter().for_each(|step| step.play(&mut network, |machine| machine));
        network.delay = 1;
        network.connect().delay = 0;
        network.pass(1, false).on(SERVER, |desk| _ = desk.prompt()).pass(1.5, true);

        let read = |desk: &Desk| {
            let status = desk.status();
            [status.worked_minutes, status.snoozed_minutes, status.next_reminder_in_minutes.unwrap(), desk.stats().worked_minutes]
        };
        let (laptop, elapsed) = (read(&network.machines[LAPTOP]), network.machines[LAPTOP].minute());
        for other in network.map(read) {
            prop_assert!(laptop.iter().zip(other).all(|(one, other)| (one - other).abs() <= 1), "{laptop:?} {other:?}");
            prop_assert!(other[3] as f64 <= elapsed);
        }
        let count = network.pass(20, false).message_count;
        prop_assert_eq!((network.pass(5, false).message_count, network.map(Desk::worked).iter().sum()), (count, 0));
    }
}
