//! How a reminder reaches the user: notifications, the banner, and what a snooze does to them.

use break_time::rules::banner::Banner;
use break_time::rules::event::TimerCommand;
use break_time::rules::time::Span;

use crate::desk::{Desk, at_desktop};

const NONE: [f64; 0] = [];

#[test]
fn in_a_long_run_the_notification_is_the_reminder_and_the_screen_repeats_it_once() {
    let mut desk = Desk::new();
    desk.at(0).prompt().runs(132, true);
    assert_eq!((desk.notified(), desk.shown()), (vec![95.0, 130.0], vec![]));
    desk.stop().types(1).works(16);
    assert_eq!((desk.shown(), desk.stats().reminders, desk.reminders[0].number), (vec![(132, 132)], 2, 1));
}

#[test]
fn a_reminder_that_no_prompt_followed_is_sent_once_when_the_user_is_there() {
    assert_eq!(at_desktop("", 92).types(23).notified(), [95.0]);
    assert_eq!(at_desktop("", 92).types(1).rests(4).types(18).notified(), [97.5]);
    assert_eq!(at_desktop("", 92).rests(7).types(16).notified(), NONE, "they took the break");
    assert_eq!(at_desktop("", 118).notified(), NONE);
    assert_eq!(at_desktop("delivery = 'agent'", 92).types(23).notified(), NONE);
}

#[test]
fn notify_sends_every_reminder_once_or_none() {
    assert_eq!(at_desktop("notify = true", 130).types(15).notified(), [91.5, 121.5]);
    assert_eq!(at_desktop("notify = false", 92).types(23).notified(), NONE);
}

#[test]
fn with_no_desktop_an_unseen_reminder_is_sent_while_the_streak_is_live() {
    let mut desk = Desk::new();
    desk.work(0..92);
    assert_eq!(desk.clone().at(102).notify().notified(), NONE);
    assert_eq!(desk.at(94).notify().at(95).notify().at(96).notify().notified(), [95.0]);
    desk.timer.return_notification();
    assert_eq!(desk.at(97).notify().notified(), [95.0, 97.0]);
}

#[test]
fn a_notification_that_fails_is_tried_again_less_and_less_often_until_the_user_types() {
    let mut desk = at_desktop("", 92);
    while desk.minute() < 112.0 {
        let count = desk.notifications.len();
        if desk.types(0.5).notifications.len() > count {
            desk.timer.return_notification();
        }
    }
    assert_eq!((desk.notified(), desk.stats().reminders), (vec![95.0, 95.5, 96.5, 98.5, 102.5, 110.5], 1));
    assert_eq!(desk.prompt().snooze(0).types(8).notifications.len(), 6);
}

#[test]
fn a_snooze_or_quiet_hours_hold_the_notification_and_the_screen_gets_its_five_minutes_again() {
    assert_eq!(at_desktop("", 92).snooze(40).types(48).notified(), [137.0]);
    assert_eq!(at_desktop("quiet_hours = ['10:20-11:00']", 100).types(30).notified(), [125.0]);
}

#[test]
fn a_snooze_right_after_a_reminder_brings_it_back_when_it_ends() {
    assert_eq!(at_desktop("", 92).snooze(10).works(32).shown(), [(91, 91), (103, 103), (121, 121)]);
    assert_eq!(at_desktop("", 92).snooze(10).snooze(4).status().next_reminder_in_minutes, Some(4));
    assert_eq!(at_desktop("", 92).snooze(10).snooze(0).status().next_reminder_in_minutes, Some(29));
    assert_eq!(at_desktop("", 110).snooze(5).status().next_reminder_in_minutes, Some(11));
}

#[test]
fn a_resume_with_no_snooze_drops_nothing() {
    let mut desk = at_desktop("", 92);
    assert_eq!((desk.snooze(0).banner().is_some(), desk.types(8).notified()), (true, vec![95.0]));
}

#[test]
fn the_banner_comes_when_due_and_goes_at_a_break_a_snooze_or_ten_minutes_on() {
    let mut desk = at_desktop("notify = false", 88);
    assert_eq!(
        [desk.types(1.5).banner(), desk.types(0.5).banner()],
        [None, Some(Banner::Due { minutes: 90 })]
    );
    desk.types(20).prompt().stop();
    assert_eq!([desk.clone().snooze(5).banner(), desk.clone().reset().banner()], [None, None]);
    assert_eq!(
        [desk.types(9.5).banner(), desk.types(0.5).banner()],
        [Some(Banner::Due { minutes: 119 }), None]
    );
    assert_eq!(at_desktop("banner = false", 92).banner(), None);
}

#[test]
fn the_banner_stays_up_after_a_second_reminder_is_ignored() {
    let mut desk = at_desktop("repeat_minutes = 60", 200);
    assert_eq!((desk.shown().len(), desk.banner()), (2, Some(Banner::Due { minutes: 200 })));
    assert_eq!(desk.snooze(30).banner(), None);
}

#[test]
fn a_busy_agent_near_a_reminder_is_a_good_moment_and_no_reminder() {
    let banner = |worked, run| at_desktop("", worked).prompt().types(run).banner();
    assert_eq!([banner(70, 4.0), banner(80, 0.5), banner(74, 1.0)], [None, None, Some(Banner::GoodMoment)]);
    let mut desk = at_desktop("", 76);
    desk.prompt().runs(10, true).timer.note_banner_drawn(&Desk::new().settings);
    assert_eq!((desk.stats().reminders, desk.notified()), (0, vec![]));
    assert_eq!([desk.clone().snooze(5).banner(), desk.stop().banner()], [None, None]);
}

#[test]
fn a_banner_that_is_drawn_gives_the_reminder_so_that_a_short_break_follows_it() {
    let mut desk = at_desktop("", 88);
    desk.prompt().runs(2, true).timer.note_banner_drawn(&Desk::new().settings);
    assert_eq!(desk.clone().runs(1, true).stop().shown(), [(91, 91)]);
    assert_eq!(desk.clone().runs(8, true).notified(), [95.0]);
    assert_eq!((desk.runs(6, false).types(1).worked(), desk.stats().reminders_followed), (0, 1));
}

#[test]
fn a_button_leaves_the_running_turn_alone() {
    let mut desk = Desk::new();
    desk.at(0).prompt().at(5).press(TimerCommand::Snooze(Span::minutes(10)));
    assert_eq!(desk.at(25).stop().at(26).prompt().worked(), 26);
}

#[test]
fn only_the_first_message_within_ten_minutes_may_be_a_reply() {
    let may_be_reply = |desk: &mut Desk| desk.prompt().prompt_context.may_be_reply;
    assert!(may_be_reply(Desk::new().work(0..92).at(92)));
    assert!(may_be_reply(Desk::with("delivery = 'agent'").work(0..92).at(92)));
    assert!(may_be_reply(at_desktop("", 88).prompt().runs(9, true)), "the notification is a reminder too");
    assert!(!may_be_reply(Desk::new().work(0..94).at(94)));
    assert!(!may_be_reply(Desk::new().work(0..40).at(40)));
    assert!(!may_be_reply(at_desktop("notify = false", 92).types(10)));
}

#[test]
fn each_firmness_counts_its_own_reminders() {
    let mut desk = Desk::new();
    desk.work(0..130).work(200..300);
    let numbers = Vec::from_iter(desk.reminders.iter().map(|it| (it.number, it.level_number)));
    assert_eq!(numbers, [(0, 0), (1, 0), (2, 1)]);
}
