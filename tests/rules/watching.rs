//! What the watcher's polls add: counting between prompts, and pauses that a desktop has measured.

use break_time::rules::event::{EventKind, Intent, TimerCommand};
use break_time::rules::step::Response;
use break_time::rules::time::Span;

use crate::desk::{Desk, at_desktop};

/// Whether a pause of so many minutes, after so many of work, restarts the count.
fn is_break(config: &str, worked: u32, away: f64) -> bool {
    at_desktop(config, worked).rests(away).prompt().worked() == 0
}

#[test]
fn reading_in_another_window_is_work() {
    assert_eq!(Desk::new().at(0).prompt().stop().types(40).prompt().worked(), 40);
}

#[test]
fn ten_idle_minutes_are_a_break_even_during_a_run() {
    assert_eq!([is_break("", 60, 9.5), is_break("", 60, 10.0)], [false, true]);
    let worked = |away| Desk::new().at(0).prompt().runs(10, true).runs(away, false).types(5).worked();
    assert_eq!([worked(9), worked(11)], [24, 4]);
}

#[test]
fn the_shorter_of_the_two_settings_makes_a_break_but_never_under_five_minutes() {
    assert_eq!([14.5, 15.0].map(|away| is_break("break_minutes = 20", 20, away)), [false, true]);
    assert_eq!([6.5, 7.0].map(|away| is_break("idle_gap_minutes = 7", 20, away)), [false, true]);
    assert_eq!([4.5, 5.0].map(|away| is_break("break_minutes = 2", 20, away)), [false, true]);
}

#[test]
fn half_the_break_is_enough_within_a_quarter_of_an_hour_after_a_reminder() {
    let cases = [(88, 8.0), (92, 4.5), (92, 5.0), (106, 5.0), (108, 8.0)];
    assert_eq!(cases.map(|(worked, away)| is_break("", worked, away)), [false, false, true, true, false]);
    assert_eq!([9.5, 10.0].map(|away| is_break("break_minutes = 20", 92, away)), [false, true]);
    assert_eq!([2.5, 3.0].map(|away| is_break("break_minutes = 3", 92, away)), [false, true]);
}

#[test]
fn someone_who_reads_the_reminder_and_walks_off_needs_five_minutes_from_the_reminder() {
    let worked = |away| at_desktop("", 88).prompt().rests(3).stop().rests(away).prompt().worked();
    assert_eq!([worked(4), worked(5)], [95, 0]);
}

#[test]
fn a_break_of_just_five_minutes_is_credited_though_no_poll_saw_all_of_it() {
    let worked = |away: f64| at_desktop("", 92).rests(away).after(0.5).touch().poll(0).types(1).worked();
    assert_eq!([worked(4.4), worked(4.7)], [97, 1]);
}

#[test]
fn one_touch_of_the_mouse_is_no_return_unless_input_or_a_prompt_follows() {
    let away = || at_desktop("", 20).rests(7).touch().clone();
    assert_eq!(away().rests(4).prompt().worked(), 0);
    assert_eq!(away().rests(2.5).touch().rests(3).prompt().worked(), 0);
    assert_eq!(away().rests(1.5).touch().rests(4).prompt().worked(), 32);
    assert_eq!(at_desktop("", 20).rests(9).touch().rests(1.5).prompt().worked(), 30);
    assert_eq!(at_desktop("", 20).rests(4).touch().rests(9).prompt().worked(), 33);
    assert_eq!(at_desktop("", 60).rests(7).types(1).rests(7).prompt().worked(), 0, "it spans 30 seconds");
    assert_eq!(at_desktop("", 60).rests(7).types(1.5).rests(7).prompt().worked(), 75);
    assert_eq!(at_desktop("", 20).rests(30).touch().rests(10).status().since, None);
}

#[test]
fn input_starts_the_next_streak() {
    let mut desk = Desk::new();
    desk.at(0).prompt().runs(16, false).runs(100, true);
    assert_eq!((desk.worked(), desk.notified()), (99, vec![111.5]));
    assert_eq!(at_desktop("", 20).reset().types(10).worked(), 10);
}

#[test]
fn a_run_in_another_session_changes_nothing_about_input() {
    let mut desk = Desk::new();
    desk.at(0).prompt().types(1).tab("question").prompt().stop().tab("main").runs(99, true);
    assert_eq!((desk.worked(), desk.notified()), (100, vec![95.0]));
}

#[test]
fn a_queued_prompt_does_not_end_a_pause_or_put_the_desktop_in_doubt() {
    let mut desk = at_desktop("", 40);
    desk.prompt().runs(8, false).stop().after(0.03).says("then the docs").runs(8, false).stop().rests(1);
    assert_eq!((desk.works(4).worked(), desk.stats().breaks), (4, 1));
}

#[test]
fn a_queued_prompt_does_not_show_that_a_reminder_was_seen_but_its_command_is_carried_out() {
    let mut desk = at_desktop("", 90);
    desk.prompt().types(1).stop().says("then the docs");
    assert_eq!((desk.prompt_context.may_be_reply, desk.clone().types(5).notified()), (false, vec![95.0]));
    let snooze = TimerCommand::Snooze(Span::minutes(20));
    assert_eq!(
        desk.types(1).stop().new_turn().chat(Some(snooze)),
        Some(Response::Answer { through_agent: false })
    );
    assert_eq!(desk.status().snoozed_minutes, 20);
}

#[test]
fn a_desktop_that_missed_the_last_prompt_proves_no_pause_but_its_input_counts() {
    let mut desk = Desk::new();
    desk.at(0).prompt().stop();
    for minute in 1..=12 {
        desk.at(minute).poll(3600 + i64::from(minute) * 60);
    }
    assert_eq!((desk.worked(), desk.types(20).worked()), (12, 32));
}

#[test]
fn one_stale_reading_does_no_lasting_harm() {
    assert_eq!(Desk::new().at(0).prompt().stop().at(0.3).poll(3603).types(20).worked(), 20);
}

#[test]
fn sleep_is_a_pause() {
    assert_eq!(at_desktop("", 20).after(40).poll(2).worked(), 0);
    assert_eq!(at_desktop("", 20).after(12).poll(12 * 60).status().since, None);
    assert!(!Desk::new().work(0..20).timer.is_poll_overdue(), "there has been no poll");
    let mut desk = at_desktop("", 20);
    assert!(desk.after(12).timer.is_poll_overdue());
    assert_eq!(desk.clone().prompt().worked(), 32, "the watcher may only have been killed");
    desk.timer.note_watcher(true);
    assert_eq!(desk.prompt().worked(), 0);
}

#[test]
fn a_key_near_the_sleep_neither_ends_the_pause_nor_switches_the_desktop_off() {
    let before_the_sleep = at_desktop("", 20).after(60).poll(3610).touch().rests(5).status().since;
    let prompt_on_waking =
        at_desktop("", 20).after(60).prompt().after(0.2).poll(3612).rests(10).status().since;
    assert_eq!((before_the_sleep, prompt_on_waking), (None, None));
}

#[test]
fn a_terminal_shows_activity_and_never_a_pause() {
    let mut desk = Desk::new();
    desk.at(0).prompt();
    assert_eq!(desk.clone().at(22).poll_terminal(22 * 60).stop().at(23).prompt().worked(), 23);
    for minute in (7..45).step_by(7) {
        desk.at(f64::from(minute) - 0.5).poll_terminal(390).at(minute).poll_terminal(2);
    }
    assert_eq!(desk.at(43).stop().after(1).prompt().worked(), 44);
}

#[test]
fn a_second_watcher_with_no_desktop_changes_nothing() {
    let mut desk = at_desktop("", 20);
    for _ in 0..20 {
        desk.rests(0.5).poll_terminal(0);
    }
    assert_eq!(desk.status().since, None);
}

#[test]
fn an_answer_focuses_its_session() {
    let mut desk = at_desktop("", 88);
    desk.tab("asks").prompt().types(0.5).tab("main").prompt().types(0.5).stop().types(1.5);
    desk.tab("asks").send(EventKind::Answer, Intent::Work);
    assert_eq!(desk.types(0.5).stop().shown(), [(91, 91)]);
}

#[test]
fn a_short_rhythm_invents_no_break_in_a_whole_day_and_credits_a_real_one() {
    for config in ["thresholds = [60]\nbreak_minutes = 5", "thresholds = [20]\nrepeat_minutes = 20"] {
        let (mut no_desktop, mut desktop) = (Desk::with(config), at_desktop(config, 0));
        for minute in (0..480).step_by(8) {
            no_desktop.at(minute).prompt().at(minute + 4).stop();
            desktop.prompt().rests(4).stop().types(4);
        }
        assert_eq!((no_desktop.worked(), desktop.worked()), (476, 480), "{config}");
        assert_eq!(desktop.rests(10).status().since, None);
    }
    assert_eq!(Desk::with("thresholds = [60]\nbreak_minutes = 5").work(0..61).at(66).prompt().worked(), 0);
}
