//! The whole day at a desktop: which streaks are in scope, which input is not the user, and what was not observed.

use break_time::rules::event::{EventKind, Intent, Poll};
use break_time::rules::record::RecordKind;
use break_time::rules::time::{Moment, Span};

use crate::desk::{Desk, NINE, at_desktop};

fn count_records(desk: &Desk, kind: RecordKind) -> usize {
    desk.timer.pending_history.iter().filter(|record| record.what == kind).count()
}

#[test]
fn coding_by_hand_continues_the_streak() {
    let mut desk = at_desktop("", 10);
    assert_eq!((desk.types(100).works(2).worked(), desk.notified()), (112, vec![95.0]));
    assert_eq!((desk.stats().breaks, desk.welcomes.len()), (0, 0));
}

#[test]
fn mail_before_the_first_prompt_is_part_of_the_streak() {
    let mut desk = at_desktop("", 10);
    desk.rests(589.5).types(80.5);
    assert_eq!((desk.status().today_minutes, desk.status().next_reminder_in_minutes), (10, None));
    assert_eq!((desk.works(12).shown(), desk.status().today_minutes), (vec![(600 + 91, 91)], 102));
}

#[test]
fn a_streak_that_comes_into_scope_late_is_reminded_on_the_screen_first() {
    let mut desk = at_desktop("", 10);
    desk.rests(189.5).types(120.5).works(10);
    assert_eq!((desk.shown(), desk.notified()), (vec![(321, 121)], vec![]));
}

#[test]
fn a_streak_with_no_agent_activity_near_it_follows_scope() {
    let evening = |config, gap: f64| {
        let mut desk = at_desktop(config, 20);
        desk.rests(gap).types(100).rests(20);
        (desk.notifications.len(), count_records(&desk, RecordKind::Streak), desk.status().today_minutes)
    };
    assert_eq!([evening("", 58.5), evening("", 59.0)], [(1, 2, 119), (0, 1, 20)]);
    assert_eq!(evening("scope = 'all'", 120.0), (1, 2, 119));
}

#[test]
fn the_next_mornings_prompt_does_not_bring_an_evening_into_scope() {
    let mut desk = at_desktop("", 20);
    desk.rests(600).types(100).after(600).prompt();
    assert_eq!((count_records(&desk, RecordKind::Streak), desk.worked()), (1, 0));
}

#[test]
fn a_loop_brings_no_streak_into_scope() {
    let mut desk = at_desktop("", 10);
    desk.prompt().stop_with(&[(Some("tick"), 15)], true).rests(70);
    for _ in 0..24 {
        desk.types(5).says("tick").stop_with(&[(Some("tick"), 15)], true);
    }
    assert_eq!((desk.status().today_minutes, desk.notified()), (10, vec![]));
}

#[test]
fn a_watcher_stays_for_a_day_with_a_desktop_and_for_an_hour_without() {
    let is_watched = |config, has_desktop, minute: i32| {
        let mut desk = Desk::with(config);
        desk.at(0).prompt().at(minute);
        desk.timer.needs_watching(has_desktop, &desk.settings)
    };
    assert_eq!([1440, 1441].map(|minute| is_watched("", true, minute)), [true, false]);
    assert_eq!([60, 61].map(|minute| is_watched("", false, minute)), [true, false]);
    assert_eq!(
        [is_watched("scope = 'all'", true, 9999), is_watched("sense_input = false", true, 1)],
        [true, false]
    );
}

#[test]
fn input_on_the_lock_screen_is_no_activity() {
    let mut desk = at_desktop("", 60);
    desk.screen_locked = true;
    desk.rests(3).types(3).screen_locked = false;
    assert_eq!(desk.rests(4).prompt().worked(), 0);
}

#[test]
fn a_terminal_over_ssh_counts_though_the_desktop_is_locked() {
    let mut desk = Desk::new();
    desk.at(0).prompt().stop();
    let (desktop_idle, terminal_idle) = (Some(Span::DAY), Some(Span::ZERO));
    let poll = Poll { desktop_idle, terminal_idle, screen_locked: true, ..Poll::default() };
    desk.at(10).timer.poll(&poll, &Desk::new().settings);
    assert_eq!(desk.at(20).worked(), 20);
}

#[test]
fn the_mouse_that_an_agent_moves_is_not_the_user() {
    let mut desk = at_desktop("", 20);
    desk.prompt();
    for _ in 0..120 {
        desk.event(EventKind::ComputerUse).types(1);
    }
    assert_eq!((desk.status().since, desk.status().today_minutes, desk.notified()), (None, 20, vec![]));
    assert_eq!(desk.stop().types(10.5).worked(), 10);
}

#[test]
fn a_look_at_the_agents_progress_costs_no_announced_break() {
    assert_eq!(at_desktop("", 40).announce(10).rests(2).types(1).rests(3).prompt().worked(), 0);
    assert_eq!(at_desktop("", 40).announce(10).rests(2).types(1.5).rests(3).prompt().worked(), 46);
}

#[test]
fn polls_change_nothing_while_the_user_is_away() {
    for mut desk in [at_desktop("", 92).rests(11).clone(), at_desktop("", 20).announce(90).rests(6).clone()] {
        for _ in 0..100 {
            let unpolled = desk.clone().after(0.5).timer.clone();
            assert_eq!(desk.rests(0.5).timer, unpolled);
        }
    }
}

#[test]
fn a_pause_that_nobody_observed_is_an_estimate() {
    let is_observed =
        |desk: &mut Desk| desk.new_turn().submit("go", None, Intent::Work).welcome.unwrap().is_observed;
    let mut no_desktop = Desk::new();
    assert!(!is_observed(no_desktop.work(0..92).at(110)));
    assert_eq!(
        (count_records(&no_desktop, RecordKind::Estimate), no_desktop.status().is_estimate),
        (1, true)
    );
    assert!(is_observed(Desk::new().work(0..20).announce(10).after(12)));

    let mut desktop = at_desktop("", 92);
    assert!(is_observed(desktop.rests(40).clone().after(0.1)));
    assert_eq!(count_records(&desktop, RecordKind::Estimate), 0);
    desktop.timer.note_watcher(false);
    assert!(!is_observed(&mut desktop), "the watcher saw them leave, but not that they stayed away");
}

#[test]
fn today_is_as_long_as_the_calendar_has_it_on_a_daylight_saving_day() {
    // The day starts at 04:00, and the clocks change at 01:00 UTC in the night that follows.
    let changed_at = NINE + 16 * 3600;
    for (offset_before, offset) in [(0, 3600), (3600, 0)] {
        let now =
            Moment { unix: changed_at + 1800, offset, offset_change: Some((changed_at, offset_before)) };
        let expected = NINE - 5 * 3600 - i64::from(offset_before);
        assert_eq!(now.find_day_start(Desk::new().settings.day_starts_at), expected);
        let next_day = Moment { unix: changed_at + 9 * 3600, ..now };
        assert_eq!(
            next_day.find_day_start(Desk::new().settings.day_starts_at),
            NINE + 19 * 3600 - i64::from(offset)
        );
    }
}
