//! Activity, pauses and breaks where there is no desktop, and what the sessions show about them.

use break_time::rules::event::{EventKind, Intent, Stop, TimerCommand};
use break_time::rules::record::{Record, RecordKind};
use break_time::rules::step::Response;
use break_time::rules::time::Span;

use crate::desk::{Desk, NINE, at_offset};

fn streak(at: i64, seconds: i64) -> Record {
    Record::new(RecordKind::Streak, at, Span(seconds))
}

fn estimate(at: i64) -> Record {
    Record::new(RecordKind::Estimate, at, Span::ZERO)
}

#[test]
fn a_pause_is_a_break_once_it_reaches_the_gap() {
    assert_eq!(Desk::new().at(0).prompt().stop().at(14.9).prompt().worked(), 14);
    assert_eq!(Desk::new().at(0).prompt().stop().at(15).prompt().worked(), 0);
    assert_eq!(Desk::with("idle_gap_minutes = 30").at(0).prompt().stop().at(29).prompt().worked(), 29);
}

#[test]
fn the_focused_run_counts_half() {
    assert_eq!(Desk::new().at(0).prompt().at(20).stop().at(21).prompt().worked(), 21);
    assert_eq!(Desk::new().at(0).prompt().at(14).stop().at(28).prompt().worked(), 0);
}

#[test]
fn a_turn_that_is_still_heard_from_counts_half_up_to_now() {
    let mut desk = Desk::new();
    desk.at(0).prompt().at(10).event(EventKind::ToolUse).at(20).event(EventKind::Other);
    assert_eq!((desk.clone().at(29).worked(), desk.clone().at(30).worked()), (29, 0));
    assert_eq!(desk.at(25).tab("other").prompt().worked(), 25);
}

#[test]
fn a_turn_that_has_long_been_silent_counts_half_only_up_to_its_last_event() {
    assert_eq!(Desk::new().work(0..65).at(65).prompt().tab("other").work(90..92).shown(), []);
    let mut desk = Desk::new();
    desk.at(0).prompt().at(8).event(EventKind::ToolUse).tab("other");
    assert_eq!((desk.clone().at(18.9).prompt().worked(), desk.at(19).prompt().worked()), (18, 0));
    desk.at(100).prompt().at(125).submit("typed mid-turn, so it did run", None, Intent::Work);
    assert_eq!(desk.worked(), 25);
}

#[test]
fn quick_turns_with_no_id_are_each_real() {
    let mut desk = Desk::new();
    desk.no_turn_ids = true;
    desk.at(0).prompt().stop().at(0.02).prompt().at(0.04).stop();
    assert_eq!(desk.clone().at(16).tab("other").prompt().worked(), 0);
    assert_eq!(desk.clone().at(1).prompt().at(20).stop().at(20.1).prompt().worked(), 20);
    assert_eq!(desk.clone().at(1).prompt().at(20).prompt().worked(), 0, "the first was cut off");
    let answered = [1.0, 1.0, 1.1].map(|minute| desk.at(minute).chat(None).is_some());
    assert_eq!(answered, [true, false, true]);
}

#[test]
fn a_second_stop_of_one_turn_announces_its_cron_and_a_doubled_wakeup_stays_one() {
    let mut desk = Desk::new();
    desk.at(0).prompt().stop().at(0.1).stop_with(&[(Some("ping"), 60)], false);
    desk.at(60).says("ping").submit("ping", None, Intent::Work);
    assert_eq!(desk.status().since, None);
}

#[test]
fn a_run_that_was_cut_off_unseen_counts_in_full() {
    assert_eq!(Desk::new().at(0).prompt().at(20).prompt().worked(), 0);
    assert_eq!(Desk::new().at(0).prompt().at(18).notice().at(19).stop().at(20).prompt().worked(), 0);
    assert_eq!(
        Desk::new().at(0).prompt().at(1).event(EventKind::SessionEnd).at(20).tab("next").prompt().worked(),
        0
    );
}

#[test]
fn text_typed_mid_turn_is_activity_and_its_own_turn_is_focused() {
    let mut desk = Desk::new();
    desk.at(0).prompt().at(20).submit("and the docs", None, Intent::Work);
    assert_eq!(desk.at(22).stop().new_turn().at(40).stop().at(41).prompt().worked(), 41);
}

#[test]
fn a_stop_with_no_run_before_it_weighs_nothing() {
    assert_eq!(Desk::new().work(0..66).at(89.5).new_turn().stop().work(90..92).shown(), []);
}

#[test]
fn a_short_gap_ends_the_benefit_of_the_doubt_sooner() {
    assert_eq!(Desk::with("idle_gap_minutes = 5").at(0).prompt().tab("other").at(9).prompt().worked(), 0);
}

#[test]
fn a_later_stop_shows_that_background_work_filled_the_pause() {
    assert_eq!(
        Desk::new().at(0).prompt().at(1).stop().at(20).notice().at(21).stop().at(22).prompt().worked(),
        22
    );
}

#[test]
fn another_sessions_stop_weighs_nothing() {
    let mut desk = Desk::new();
    desk.tab("slow").at(0).prompt().tab("main").at(1).prompt().at(2).stop();
    assert_eq!(desk.tab("slow").at(19).stop().at(20).prompt().worked(), 0);
}

#[test]
fn answers_and_interrupts_are_activity_and_tool_calls_are_not() {
    for (what, worked) in
        [(EventKind::Answer, 35), (EventKind::Interrupt, 35), (EventKind::ToolUse, 0), (EventKind::Other, 0)]
    {
        assert_eq!(Desk::new().at(0).prompt().at(25).event(what).at(35).worked(), worked);
    }
}

#[test]
fn a_tool_event_that_arrives_after_its_stop_does_not_reopen_the_turn() {
    assert_eq!(Desk::new().at(0).prompt().stop().event(EventKind::ToolUse).at(16).worked(), 0);
}

#[test]
fn a_loop_neither_counts_nor_is_focused() {
    let mut desk = Desk::new();
    desk.at(0).says("check the deploy").stop_with(&[(Some("check the deploy"), 5)], true);
    for minute in (5..200).step_by(5) {
        desk.at(minute)
            .says("check the deploy")
            .at(minute + 4)
            .stop_with(&[(Some("check the deploy"), minute + 5)], true);
        assert_eq!(desk.worked() == 0, minute + 4 >= 15, "at minute {minute}");
    }
    assert_eq!(desk.shown(), []);
}

#[test]
fn the_user_may_type_a_loops_text_before_it_is_due() {
    let mut desk = Desk::new();
    desk.at(0).prompt().stop_with(&[(Some("ping"), 30)], false);
    assert_eq!(desk.at(10).says("ping").stop().at(20).worked(), 20);
}

#[test]
fn overdue_wakeups_that_fire_in_a_row_are_all_recognised() {
    let texts = ["a", "b", "c", "d", "e", "f"];
    let mut desk = Desk::new();
    desk.at(0).prompt().at(40).stop_with(&texts.map(|text| (Some(text), 10)), false);
    for text in texts {
        assert_eq!(desk.says(text).status().since, None);
    }
    assert!(desk.says("a").status().since.is_some(), "a one-off is used up");
}

#[test]
fn a_wakeup_whose_text_is_unknown_is_recognised_by_its_time() {
    let mut desk = Desk::new();
    desk.at(0).prompt().stop_with(&[(None, 20)], false);
    assert_eq!(desk.clone().at(20).says("tick").status().since, None);
    assert!(desk.at(21).says("tick").status().since.is_some());
}

#[test]
fn two_hundred_loops_are_all_known_beside_a_running_turn() {
    let (mut desk, tabs) = (Desk::new(), Vec::from_iter((0..200).map(|tab| &*tab.to_string().leak())));
    desk.tab("busy").at(0).prompt();
    for tab in &tabs {
        desk.tab(tab).prompt().stop_with(&[(Some("ping"), 60)], true);
    }
    for tab in &tabs {
        assert_eq!(desk.tab(tab).at(60).says("ping").status().since, None);
    }
    assert_eq!(desk.tab("busy").chat(None), Some(Response::Answer { through_agent: true }));
}

#[test]
fn a_closed_loop_is_known_for_a_week_and_a_distant_wakeup_until_it_is_due() {
    let is_known = |fires_on: i32, day: i32| {
        let mut desk = Desk::new();
        desk.at(0).prompt().stop_with(&[(Some("ping"), fires_on * 1440)], true).event(EventKind::SessionEnd);
        desk.at(day * 1440).says("ping").status().since.is_none()
    };
    assert_eq!([is_known(0, 7), is_known(0, 9), is_known(30, 30)], [true, false, true]);
}

#[test]
fn a_reset_or_a_lone_prompt_after_a_break_is_no_streak() {
    let mut desk = Desk::new();
    desk.work(0..31).at(90).new_turn().chat(Some(TimerCommand::Reset));
    desk.at(120).prompt().stop().at(160).prompt();
    assert_eq!(desk.timer.pending_history, [streak(NINE, 30 * 60), estimate(NINE + 30 * 60)]);
}

#[test]
fn a_call_from_another_time_zone_leaves_today_and_its_limit_alone() {
    let mut desk = Desk::with("daily_limit_minutes = 30");
    desk.work(0..41).work(70..75);
    desk.timer.advance(at_offset(NINE + 75 * 60, -8 * 3600));
    desk.work(76..120);
    assert_eq!((desk.status().today_minutes, desk.shown()), (89, vec![(31, 31)]));
}

#[test]
fn a_limit_that_another_time_zones_day_has_reached_still_comes_for_today() {
    let mut desk = Desk::with("daily_limit_minutes = 60");
    desk.work(-700..-650).work(0..20).at(20).prompt();
    desk.timer.advance(at_offset(NINE + 21 * 60, -8 * 3600));
    assert_eq!(desk.stop().work(22..80).shown(), [(21, 69), (61, 61)]);
}

#[test]
fn a_second_clock_that_is_behind_or_ahead_adds_no_time() {
    for apart in [-20, -1, 1] {
        let mut desk = Desk::new();
        for minute in (0..60).step_by(2) {
            desk.at(minute).prompt().stop().at(minute + apart).at(f64::from(minute) + 0.3);
        }
        assert_eq!(desk.at(59).worked(), 59);
    }
}

#[test]
fn a_break_ends_the_streak_at_its_last_activity_and_reset_ends_it_at_once() {
    let mut desk = Desk::new();
    desk.work(0..21).work(60..71).at(73).reset();
    assert_eq!(
        desk.timer.pending_history,
        [streak(NINE, 20 * 60), estimate(NINE + 20 * 60), streak(NINE + 3600, 13 * 60)]
    );
    assert_eq!((desk.status().since, desk.status().today_minutes), (None, 33));
    assert_eq!(desk.at(75).prompt().at(80).worked(), 5);
}

#[test]
fn a_clock_set_back_moves_neither_worked_time_nor_the_snooze() {
    let mut desk = Desk::new();
    desk.work(0..41).snooze(30).at(-100);
    assert_eq!((desk.worked(), desk.status().snoozed_minutes), (41, 30));
    desk.work(-100..-91);
    assert_eq!((desk.worked(), desk.status().snoozed_minutes), (50, 21));
}

#[test]
fn a_command_that_the_hook_answers_starts_no_run() {
    let mut desk = Desk::new();
    let answered = Some(Response::Answer { through_agent: false });
    assert_eq!(desk.at(0).new_turn().chat(None), answered);
    assert_eq!((desk.at(14).worked(), desk.at(15).worked()), (14, 0));
}

#[test]
fn a_command_passes_through_wherever_a_turn_may_be_running() {
    let passes = |desk: &mut Desk| matches!(desk.chat(None), Some(Response::Answer { through_agent: true }));
    assert!(passes(Desk::new().at(0).prompt().tab("other").prompt().tab("main").at(1)));
    assert!(passes(Desk::new().at(0).prompt().stop().new_turn().event(EventKind::ToolUse)));
    assert!(passes(Desk::new().at(0).prompt().at(2).stop().at(3).event(EventKind::ToolUse).at(4)));
    let mut without_ids = Desk::new();
    without_ids.no_turn_ids = true;
    assert!(passes(without_ids.clone().at(0).prompt().at(1)));
    assert!(!passes(without_ids.at(0).prompt().stop().at(1)));
    let goal = EventKind::Stop(Stop { may_continue: true, ..Stop::default() });
    assert!(passes(Desk::new().at(0).prompt().event(goal.clone()).new_turn().event(goal.clone()).new_turn()));
    assert!(!passes(Desk::new().at(0).prompt().event(goal).new_turn()));
}
