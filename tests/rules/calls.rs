//! Calls are time at the desk, and no time for a notification.

use break_time::rules::banner::Banner;

use crate::desk::{Desk, at_desktop};

const NONE: [f64; 0] = [];

#[test]
fn a_call_is_work_and_its_end_brings_the_reminder_that_fell_due() {
    let mut desk = at_desktop("", 70);
    assert_eq!((desk.call(40).status().in_call, desk.notified()), (true, vec![]));
    assert_eq!((desk.types(3).worked(), desk.status().in_call, desk.notified()), (113, false, vec![112.0]));
}

#[test]
fn the_screen_and_the_banner_still_remind_someone_who_is_typing_there() {
    let mut desk = at_desktop("", 80);
    desk.call_count = Some(1);
    assert_eq!((desk.works(14).shown(), desk.banner()), (vec![(91, 91)], Some(Banner::Due { minutes: 94 })));
    assert_eq!(desk.rests(20).notified(), NONE);

    let mut hands_off = at_desktop("", 70);
    hands_off.prompt().call(25).stop().timer.note_banner_drawn(&Desk::new().settings);
    assert_eq!((hands_off.shown(), hands_off.stats().reminders), (vec![], 0));
}

#[test]
fn dictation_is_no_call() {
    let mut desk = at_desktop("", 20);
    for _ in 0..4 {
        assert!(!desk.rests(1).call(2).status().in_call);
    }
    assert_eq!((desk.rests(1).status().since, desk.status().today_minutes), (None, 20));
}

#[test]
fn the_start_and_the_end_of_a_call_are_backdated() {
    assert_eq!(at_desktop("", 20).rests(9).call(5).worked(), 34);
    assert_eq!(at_desktop("", 20).rests(29.5).call(10.5).worked(), 10);
    assert_eq!(at_desktop("", 20).call(10).rests(10).stats().worked_minutes, 30);
}

#[test]
fn a_dropout_ends_no_call() {
    let mut desk = at_desktop("", 70);
    assert_eq!((desk.call(30).types(1.5).call(20).notified(), desk.worked()), (vec![], 121));
}

#[test]
fn a_call_needs_no_agent_and_its_first_minutes_hold_a_notification_too() {
    assert_eq!(at_desktop("", 10).types(75).call(30).worked(), 115);
    assert_eq!(at_desktop("", 10).types(84.5).call(1.5).types(1).notified(), [96.5]);
}

#[test]
fn a_call_that_was_going_at_the_first_poll_does_not_count_but_a_second_process_does() {
    let mut desk = Desk::new();
    desk.at(0).call_count = Some(1);
    assert_eq!(desk.works(40).rests(30).works(10).worked(), 10);
    assert_eq!((desk.call(30).worked(), desk.rests(11).worked()), (40, 0));

    let mut next_week = at_desktop("", 10);
    next_week.rests(20).after(7 * 1440).call_count = Some(1);
    assert_eq!(next_week.works(10).rests(20).status().since, None);
}

#[test]
fn one_call_counts_for_150_minutes_at_most() {
    let mut desk = at_desktop("", 10);
    assert_eq!(desk.call(200).status().today_minutes, 160);
}

#[test]
fn a_call_is_no_activity_while_the_screen_is_locked_or_a_break_is_announced() {
    let mut desk = at_desktop("", 10);
    desk.call_count = Some(1);
    desk.rests(5);
    assert_eq!(desk.clone().announce(10).rests(6).prompt().worked(), 0);
    desk.screen_locked = true;
    assert_eq!((desk.rests(12).status().since, desk.status().today_minutes), (None, 15));
}

#[test]
fn a_sensor_that_cannot_tell_changes_nothing() {
    let mut desk = at_desktop("", 10);
    desk.call_count = Some(1);
    for _ in 0..60 {
        desk.rests(0.5).poll_terminal(3600);
    }
    assert_eq!((desk.worked(), desk.status().in_call), (40, true));
    desk.call_count = None;
    assert!(!desk.rests(4).status().in_call);
    desk.call_count = Some(1);
    assert_eq!(desk.rests(20).worked(), 64);
}
