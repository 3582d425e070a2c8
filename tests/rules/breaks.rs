//! The break itself: announcing it, its countdown, coming back, a reset, and what `stats` makes of them.

use break_time::rules::banner::Banner;
use break_time::rules::event::{BreakPlan, Intent, TimerCommand, TimerEvent};
use break_time::rules::reminding::Notification;
use break_time::rules::step::Response;
use break_time::rules::time::Span;
use break_time::rules::timer::EndedBreak;

use crate::desk::{Desk, at_desktop};

fn left(desk: &Desk) -> Option<i64> {
    desk.status().break_left_minutes
}

#[test]
fn an_announced_break_needs_half_of_break_minutes_whatever_length_was_announced() {
    let worked = |length, away| at_desktop("", 20).announce(length).rests(away).prompt().worked();
    assert_eq!(
        [worked(1, 1.0), worked(6, 4.5), worked(6, 5.0), worked(60, 4.5), worked(60, 5.0)],
        [21, 24, 0, 24, 0]
    );
    let in_a_run = |away| {
        Desk::new().work(0..20).at(20).prompt().announce(10).after(away).stop().after(0.1).prompt().worked()
    };
    assert_eq!([in_a_run(4), in_a_run(5)], [24, 0]);
}

#[test]
fn the_countdown_runs_from_the_last_activity() {
    let mut desk = at_desktop("", 60);
    assert_eq!(left(desk.announce(10)), Some(10));
    assert_eq!(left(desk.types(2)), None);
    assert_eq!([left(desk.rests(4)), left(desk.rests(5.5)), left(desk.rests(0.5))], [Some(6), Some(1), None]);
}

#[test]
fn a_touch_of_the_mouse_does_not_restart_the_countdown() {
    let mut desk = at_desktop("", 60);
    assert_eq!(
        desk.announce(10).rests(3).touch().rests(3).banner(),
        Some(Banner::OnBreak { minutes_left: 4 })
    );
}

#[test]
fn two_idle_minutes_after_a_reminder_start_the_countdown() {
    let mut desk = at_desktop("", 92);
    assert_eq!([left(desk.rests(1.5)), left(desk.rests(0.5)), left(desk.rests(4))], [None, Some(8), Some(4)]);
    assert_eq!((left(desk.rests(10)), desk.notified()), (None, vec![]));
    assert_eq!(left(at_desktop("", 60).rests(4)), None);
    assert_eq!(left(at_desktop("", 92).snooze(10).rests(3)), None);
    assert_eq!(left(at_desktop("", 92).rests(8).prompt().rests(3)), None, "they are back");
    assert_eq!(left(Desk::new().work(0..92).at(94.5)), None, "with no desktop, nothing shows that they left");
    assert_eq!(at_desktop("", 92).rests(3).banner(), Some(Banner::IdleAfterReminder { minutes_left: 7 }));
}

#[test]
fn one_notification_ends_an_announced_break_for_someone_who_is_still_away() {
    assert_eq!(at_desktop("", 60).announce(6).rests(20).notifications, [(66.0, Notification::BreakOver)]);
    assert_eq!(at_desktop("", 60).announce(6).rests(5).types(10).notifications, []);
    assert_eq!(at_desktop("notify = false", 60).announce(6).rests(20).notifications, []);
    assert_eq!(at_desktop("", 60).announce(6).after(40).poll(2400).notifications, [], "the machine slept");
}

#[test]
fn announcing_and_working_on_loses_nothing() {
    let mut desk = at_desktop("", 88);
    let leaving =
        desk.new_turn().submit("going to lunch", None, Intent::Leaving(BreakPlan::For(Span::minutes(10))));
    assert_eq!(leaving.response, Some(Response::ConfirmBreak(BreakPlan::For(Span::minutes(10)))));
    desk.stop().types(2).works(10);
    assert_eq!((desk.worked(), desk.shown(), desk.stats().breaks), (100, vec![(94, 94)], 0));
    assert_eq!(at_desktop("", 20).announce(10).types(6).rests(8).prompt().worked(), 34);
}

#[test]
fn the_first_prompt_after_a_planned_break_is_welcomed_once() {
    assert_eq!(at_desktop("", 92).rests(12).works(10).welcomes, [12]);
    assert_eq!(at_desktop("", 20).announce(10).rests(8).types(20).works(4).welcomes, [8]);
    assert_eq!(Desk::new().work(0..92).work(110..120).welcomes, [20]);
    for mut desk in [
        at_desktop("", 20).rests(30).clone(),
        at_desktop("", 92).rests(121).clone(),
        at_desktop("", 92).rests(3).clone(),
    ] {
        assert_eq!(desk.works(4).welcomes, [0; 0]);
    }
}

#[test]
fn a_reset_with_no_pause_is_no_break_and_follows_no_reminder() {
    let mut desk = at_desktop("", 92);
    desk.press(TimerCommand::Reset).types(12).works(10);
    let stats = desk.stats();
    assert_eq!(
        (desk.worked(), stats.breaks, stats.reminders_followed, stats.worked_minutes),
        (22, 0, 0, 114)
    );
    assert_eq!(desk.welcomes, [0; 0]);
}

#[test]
fn a_reset_one_last_prompt_and_a_walk_follow_the_reminder() {
    let mut desk = at_desktop("", 92);
    desk.press(TimerCommand::Reset).types(1).prompt().types(1).rests(7).works(4);
    assert_eq!((desk.worked(), desk.stats().breaks, desk.stats().reminders_followed), (4, 1, 1));
}

#[test]
fn a_reset_turns_a_long_pause_that_has_just_ended_into_the_break() {
    let after_reset = |at| {
        let mut desk = Desk::new();
        desk.work(0..81).work(94..at).at(at).press(TimerCommand::Reset);
        (desk.status().today_minutes, desk.stats().breaks)
    };
    assert_eq!([after_reset(96), after_reset(102)], [(82, 1), (102, 0)]);
    assert_eq!(Desk::new().work(0..81).at(94).reset().status().today_minutes, 80);
}

#[test]
fn a_short_announced_break_is_in_the_stats() {
    let stats = at_desktop("break_minutes = 4", 92).announce(4).rests(3).works(20).stats();
    assert_eq!((stats.breaks, stats.reminders_followed), (1, 1));
}

#[test]
fn a_reminder_is_not_counted_as_ignored_until_its_quarter_of_an_hour_is_up() {
    let decided = |desk: &mut Desk| (desk.stats().reminders_followed, desk.stats().reminders_decided);
    assert_eq!([decided(&mut at_desktop("", 106)), decided(&mut at_desktop("", 108))], [(0, 0), (0, 1)]);
    assert_eq!(decided(at_desktop("", 92).rests(6)), (1, 1));
    assert_eq!(decided(at_desktop("", 108).rests(20)), (0, 1));
}

#[test]
fn a_break_after_the_screen_repeats_a_notification_follows_that_reminder() {
    let mut desk = Desk::new();
    desk.at(0).prompt().runs(115, true).stop().types(2).rests(6).works(4);
    assert_eq!((desk.worked(), desk.stats().reminders, desk.stats().reminders_followed), (4, 1, 1));
}

fn end_break(desk: &mut Desk) -> Option<(i64, bool)> {
    let ended =
        desk.new_turn().submit("/break end", None, Intent::Command(Some(TimerCommand::EndBreak))).ended_break;
    ended.map(|ended| (ended.length.whole_minutes(), ended.restarted_count))
}

#[test]
fn ending_a_break_says_whether_it_restarted_the_count() {
    let mut desk = at_desktop("", 40);
    assert_eq!(end_break(&mut desk), None);
    assert_eq!(
        (end_break(desk.announce(10).rests(2)), desk.worked(), left(&desk)),
        (Some((2, false)), 42, None)
    );
    assert_eq!((end_break(desk.announce(10).rests(6)), desk.worked()), (Some((6, true)), 0));
    assert_eq!((end_break(desk.types(1)), desk.welcomes.len(), desk.rests(20).notified()), (None, 0, vec![]));
}

#[test]
fn a_break_can_be_ended_after_its_time_after_a_reminder_and_after_reading_mail() {
    assert_eq!(end_break(at_desktop("", 40).announce(10).rests(25)), Some((25, true)));
    assert_eq!(end_break(at_desktop("", 92).rests(3)), Some((3, false)));
    assert_eq!(end_break(at_desktop("", 92).rests(14)), Some((14, true)));
    assert_eq!(end_break(at_desktop("", 40).announce(10).rests(7.5).types(4)), Some((8, true)));
    assert!(!at_desktop("", 40).rests(14).prompt().prompt_context.is_on_break, "nobody planned that pause");
}

#[test]
fn a_shell_ends_a_break_too() {
    let mut desk = at_desktop("", 92);
    let ended = desk.rests(3).timer.apply(TimerCommand::EndBreak, &Desk::new().settings);
    assert_eq!(ended, Some(EndedBreak { length: Span::minutes(3), restarted_count: false }));
    assert_eq!((left(&desk), desk.worked()), (None, 95));
}

#[test]
fn a_break_until_a_time_ends_then_however_late_the_user_left() {
    let until = TimerCommand::StartBreak(BreakPlan::Until(Span::minutes(20)));
    assert_eq!(at_desktop("", 40).press(until).types(3).rests(25).notified(), [60.0]);
    assert_eq!(at_desktop("", 40).announce(20).types(3).rests(25).notified(), [63.0]);
}

#[test]
fn a_break_with_no_end_has_no_countdown_or_notification_and_working_on_drops_it() {
    let open = TimerCommand::StartBreak(BreakPlan::Open);
    let mut desk = at_desktop("", 40);
    desk.press(open).rests(50);
    assert_eq!((left(&desk), desk.banner(), desk.notified()), (None, Some(Banner::OnOpenBreak), vec![]));
    assert_eq!((desk.works(2).banner(), &desk.welcomes[..]), (None, &[50][..]));
    assert_eq!(at_desktop("", 80).press(open).works(14).shown(), [(91, 91)]);
}

#[test]
fn the_end_of_a_long_break_is_sent_to_a_locked_screen_too() {
    let mut desk = at_desktop("", 30);
    desk.announce(75).screen_locked = true;
    assert_eq!(desk.rests(80).notifications, [(105.0, Notification::BreakOver)]);
}

#[test]
fn a_watcher_with_no_desktop_stays_until_an_announced_break_has_ended() {
    let mut desk = Desk::new();
    desk.at(0).announce(90);
    let is_watched =
        [90, 91].map(|minute| desk.at(minute).timer.needs_watching(false, &Desk::new().settings));
    assert_eq!(is_watched, [true, false]);
}

#[test]
fn each_start_and_end_of_a_break_is_one_event() {
    use TimerEvent::{BreakEnd, BreakStart, Reminder};
    let announced = [(91.0, Reminder), (92.0, BreakStart), (102.0, BreakEnd)];
    assert_eq!(at_desktop("", 92).announce(10).rests(12).works(4).events, announced);
    assert_eq!(
        at_desktop("", 92).rests(7).works(4).events,
        [(91.0, Reminder), (94.0, BreakStart), (99.0, BreakEnd)]
    );
    assert_eq!(
        at_desktop("", 20).announce(1).rests(2).works(8).events,
        [(20.0, BreakStart), (21.0, BreakEnd)]
    );
    assert_eq!(at_desktop("", 20).rests(30).works(4).events, []);
}
