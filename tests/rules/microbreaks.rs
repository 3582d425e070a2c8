//! The short timer for the eyes and hands.

use break_time::rules::event::TimerEvent;
use break_time::rules::microbreak::Microbreak;
use break_time::rules::reminding::Notification;
use break_time::rules::time::Span;

use crate::desk::{Desk, at_desktop};

const EYES: &str = "microbreak_minutes = 20";

#[test]
fn one_shows_at_the_next_prompt_and_leaves_the_streak_and_the_stats_alone() {
    let (with, without) = (at_desktop(EYES, 70), at_desktop("", 70));
    assert_eq!((&with.microbreaks[..], with.notified()), (&[20.0, 40.0, 60.0][..], vec![]));
    assert_eq!((with.worked(), &with.timer.pending_history), (70, &without.timer.pending_history));
    assert_eq!([with, without].map(|desk| desk.status().next_microbreak_in_minutes), [Some(10), None]);
    assert_eq!(Desk::with(EYES).work(0..45).microbreaks, [20.0, 40.0]);
}

#[test]
fn it_counts_down_from_its_prompt() {
    let mut desk = at_desktop(EYES, 20);
    assert_eq!(
        desk.prompt().after(0.25).timer.get_microbreak_countdown(),
        Some((Microbreak { number: 0 }, Span(5)))
    );
    assert_eq!(desk.after(0.1).timer.get_microbreak_countdown(), None);
    assert_eq!(desk.events, [(20.0, TimerEvent::Microbreak)]);
}

#[test]
fn with_no_prompt_for_five_minutes_it_is_a_notification_and_is_not_repeated() {
    let mut desk = at_desktop(EYES, 10);
    desk.types(16).works(10);
    assert_eq!(desk.notifications, [(25.0, Notification::Microbreak(Microbreak { number: 0 }))]);
    assert_eq!(desk.works(12).microbreaks, [46.0]);
    assert_eq!(
        at_desktop("microbreak_minutes = 20\nnotify = false", 10).types(30).works(2).microbreaks,
        [40.0]
    );
}

#[test]
fn a_break_restarts_its_count() {
    assert_eq!(at_desktop(EYES, 18).rests(12).works(30).microbreaks, [50.0]);
}

#[test]
fn it_is_skipped_near_a_reminder_and_during_a_snooze_quiet_hours_or_a_call() {
    let shown = |config: &str| at_desktop(&format!("{EYES}\n{config}"), 50).microbreaks;
    assert_eq!(
        [shown("thresholds = [24]"), shown("thresholds = [16]\nrepeat_minutes = 0")],
        [[40.0], [40.0]]
    );
    assert_eq!(shown("quiet_hours = ['09:15-09:25']"), [40.0]);
    assert_eq!(at_desktop(EYES, 10).snooze(15).works(40).microbreaks, [40.0]);
    let mut desk = at_desktop(EYES, 10);
    assert_eq!((desk.call(16).works(20).microbreaks.clone(), desk.notified()), (vec![40.0], vec![]));
}
