//! When reminders are due, how they are delivered, and what kind of break they suggest.

use break_time::rules::event::{EventKind, Stop};
use break_time::rules::occasion::{BreakKind, Occasion, Sky, Weather};
use break_time::rules::schedule::firmness;
use break_time::rules::time::Span;

use crate::desk::Desk;

#[test]
fn reminders_come_at_each_threshold_and_then_repeat() {
    assert_eq!(Desk::new().work(0..160).shown(), [(91, 91), (121, 121), (151, 151)]);
    let levels = "thresholds = [120, 45, 90]\nrepeat_minutes = 0";
    assert_eq!(Desk::with(levels).work(0..300).shown(), [(45, 45), (91, 91), (121, 121)]);
    assert_eq!(Desk::with("thresholds = []").work(0..300).shown(), []);
}

#[test]
fn overdue_thresholds_make_one_reminder_and_the_next_keeps_its_distance() {
    let mut desk = Desk::with("thresholds = [30, 60, 90]\nrepeat_minutes = 0");
    assert_eq!(desk.at(0).snooze(85).work(0..140).shown(), [(85, 85), (101, 101)]);
}

#[test]
fn settings_may_ask_for_less_than_a_quarter_of_an_hour() {
    let mut desk = Desk::with("thresholds = [5, 9]\nrepeat_minutes = 6");
    assert_eq!(desk.work(0..22).shown(), [(5, 5), (9, 9), (15, 15), (21, 21)]);
}

#[test]
fn one_missed_at_a_stop_goes_out_at_the_next_prompt_if_the_streak_survives() {
    let mut desk = Desk::new();
    desk.work(0..84).at(84).prompt().at(95).stop();
    assert_eq!(desk.clone().at(96).prompt().shown(), [(96, 96)]);
    assert_eq!(desk.at(130).prompt().at(131).stop().shown(), []);
}

#[test]
fn one_due_at_a_prompt_whose_turn_never_stops_goes_out_at_the_next_prompt() {
    let failed = EventKind::Stop(Stop { failed: true, ..Stop::default() });
    assert_eq!(Desk::new().work(0..90).at(90).prompt().at(92).prompt().shown(), [(92, 92)]);
    assert_eq!(
        Desk::new().work(0..88).at(88).prompt().at(91).event(failed).at(93).prompt().shown(),
        [(93, 93)]
    );
}

#[test]
fn only_the_focused_session_shows_it() {
    let mut desk = Desk::new();
    desk.work(0..86).tab("other").at(87).prompt().tab("main").at(88).prompt();
    assert_eq!(desk.tab("other").at(90).stop().shown(), []);
    assert_eq!(desk.tab("main").at(91).stop().shown(), [(91, 91)]);
}

#[test]
fn agent_delivery_is_at_a_prompt_and_is_what_auto_means_on_a_hidden_screen() {
    assert_eq!(Desk::with("delivery = 'agent'").work(0..100).shown(), [(90, 90)]);
    for (config, minute) in [("", 90), ("delivery = 'message'", 91)] {
        let mut desk = Desk::with(config);
        desk.screen_hidden = true;
        assert_eq!(desk.work(0..100).shown(), [(minute, minute)]);
    }
}

#[test]
fn the_suggested_break_is_credited_only_near_the_reminder() {
    assert_eq!(Desk::new().work(0..91).at(100.5).prompt().worked(), 0);
    assert_eq!(Desk::new().work(0..91).at(100).prompt().worked(), 100);
    assert_eq!(Desk::new().work(0..97).at(107).prompt().worked(), 0);
    assert_eq!(Desk::new().work(0..99).at(110).prompt().worked(), 110);
    assert_eq!(
        Desk::new().work(0..91).at(92).prompt().at(103).stop().at(103.1).prompt().worked(),
        103,
        "a run counts half"
    );
}

#[test]
fn a_break_rearms_the_thresholds() {
    assert_eq!(Desk::new().work(0..91).work(110..210).shown(), [(91, 91), (201, 91)]);
}

#[test]
fn a_snooze_outlasts_breaks_and_reset_and_zero_ends_it() {
    let mut desk = Desk::with("thresholds = [20]\nrepeat_minutes = 0");
    desk.work(0..10).snooze(120).at(11).reset().work(40..100);
    assert_eq!((desk.shown(), desk.status().snoozed_minutes), (vec![], 30));
    assert_eq!(desk.at(99.5).snooze(0).work(100..104).shown(), [(101, 61)]);
}

#[test]
fn quiet_hours_hold_a_reminder_back_and_may_cross_midnight() {
    assert_eq!(Desk::with("quiet_hours = ['10:00-11:00']").work(0..130).shown(), [(121, 121)]);
    assert_eq!(Desk::with("quiet_hours = ['22:00-10:45', '10:30-11:10']").work(0..140).shown(), [(131, 131)]);
}

#[test]
fn the_next_reminder_takes_snooze_and_quiet_hours_into_account() {
    let next = |desk: &mut Desk| desk.status().next_reminder_in_minutes;
    assert_eq!(next(Desk::new().at(0)), Some(90));
    assert_eq!(next(Desk::new().work(0..30).at(30.5)), Some(60));
    assert_eq!(next(Desk::new().work(0..80).at(80).snooze(45)), Some(45));
    assert_eq!(next(Desk::with("quiet_hours = ['10:00-12:00']").work(0..30).at(30)), Some(150));
    assert_eq!(next(Desk::with("quiet_hours = ['00:00-24:00']").work(0..30)), None);
    assert_eq!(next(Desk::with("repeat_minutes = 0").work(0..100)), None);
}

#[test]
fn the_daily_limit_adds_streaks_up_and_comes_once_a_day() {
    let mut desk = Desk::with("daily_limit_minutes = 100");
    desk.work(0..61).work(120..200).work(300..380).work(1440..1501).work(1560..1610);
    assert_eq!(desk.shown(), [(161, 101), (1601, 101)]);
    assert!(desk.reminders.iter().all(|reminder| reminder.enough));
}

#[test]
fn the_time_to_stop_speaks_once_and_makes_the_days_later_reminders_enough_too() {
    let mut desk = Desk::with("stop_at = '18:00'");
    desk.work(0..93).work(520..561).work(600..700).work(1440..1540);
    assert_eq!(desk.shown(), [(91, 91), (541, 113), (691, 223), (1531, 91)]);
    assert_eq!(
        Vec::from_iter(desk.reminders.iter().map(|reminder| reminder.enough)),
        [false, true, true, false]
    );
    assert_eq!(Desk::with("stop_at = '18:00'").work(0..31).work(700..704).shown(), [(701, 31)]);
    assert_eq!(Desk::with("stop_at = '01:00'").work(0..31).work(950..970).shown(), [(961, 41)]);
    let mut limited = Desk::with("daily_limit_minutes = 60");
    assert!(
        limited.work(0..95).reminders.iter().all(|reminder| reminder.enough) && limited.reminders.len() == 2
    );
}

#[test]
fn a_quiet_weekend_holds_reminders_until_monday() {
    let saturday = 5 * 1440;
    let mut desk = Desk::with("quiet_hours = ['sat-sun']");
    assert_eq!(desk.work(saturday..saturday + 100).shown(), []);
    assert_eq!(desk.at(saturday + 100).status().next_reminder_in_minutes, Some(39 * 60 - 100));
}

#[test]
fn the_day_turns_at_four_in_the_morning() {
    let four = 19 * 60;
    assert_eq!(Desk::new().work(four - 60..four - 2).status().today_minutes, 57);
    assert_eq!(Desk::new().work(four - 60..four + 20).status().today_minutes, 19);
}

#[test]
fn a_night_shift_has_its_own_day_and_time_to_stop() {
    let mut desk = Desk::with("day_starts_at = '14:00'\nstop_at = '06:00'\nthresholds = []");
    assert_eq!(desk.work(13 * 60..22 * 60).shown(), [(21 * 60 + 1, 481)]);
    assert_eq!((desk.status().today_minutes, desk.reminders[0].stop_at), (539, desk.settings.stop_at));
}

#[test]
fn a_reminder_owns_up_to_a_guess_that_it_has_just_made() {
    assert_eq!(Desk::new().work(0..79).work(90..92).reminders[0].guess, Some(12));
    assert_eq!(Desk::new().work(0..41).work(52..92).reminders[0].guess, None);
}

#[test]
fn wording_is_prepared_only_in_the_last_quarter_of_an_hour() {
    let upcoming =
        |desk: &mut Desk| desk.timer.find_upcoming_reminder(&desk.settings).map(|reminder| reminder.minutes);
    assert_eq!(upcoming(Desk::new().work(0..74).at(74)), None);
    assert_eq!(upcoming(Desk::new().work(0..74).at(75)), Some(90));
    assert_eq!(upcoming(Desk::new().work(0..80).snooze(60)), None);
}

#[test]
fn firmness_grows_with_the_streak() {
    assert_eq!(
        [10, 91, 121, 151, 400].map(|minutes| firmness(minutes, &Desk::new().settings)),
        [1, 1, 2, 3, 3]
    );
    let levels = Desk::with("thresholds = [45, 90, 120]").settings;
    assert_eq!([46, 91, 121].map(|minutes| firmness(minutes, &levels)), [1, 2, 3]);
}

#[test]
fn the_first_matching_condition_decides_the_kind_of_break() {
    let choose = |minute: i32, weather: Option<&Weather>| {
        let mut desk = Desk::new();
        let settings = Desk::new().settings;
        let occasion =
            Occasion::new(desk.at(minute).timer.build_reminder(Span::ZERO, &settings), weather, &settings);
        (occasion.kind, occasion.sky)
    };
    let fine = Weather {
        weather_code: Some(2.0),
        is_day: Some(1.0),
        apparent_temperature: Some(20.0),
        ..Weather::default()
    };
    let indoors = |sky| (BreakKind::Indoors, Some(sky));
    let cases = [
        (fine.clone(), (BreakKind::Walk, Some(Sky::Dry))),
        (Weather { is_day: Some(0.0), ..fine }, (BreakKind::Doorstep, Some(Sky::Dry))),
        (Weather { weather_code: Some(51.0), ..fine }, indoors(Sky::Rain)),
        (Weather { weather_code: Some(75.0), ..fine }, indoors(Sky::Snow)),
        (Weather { precipitation: Some(0.1), ..fine }, indoors(Sky::Rain)),
        (Weather { apparent_temperature: Some(33.0), ..fine }, indoors(Sky::Heat)),
        (Weather { apparent_temperature: Some(-10.0), ..fine }, indoors(Sky::Cold)),
        (Weather { wind_speed_10m: Some(50.0), ..fine }, indoors(Sky::Wind)),
        (Weather { weather_code: Some(17.0), ..fine }, indoors(Sky::Unsettled)),
        (Weather { weather_code: None, ..fine }, (BreakKind::Stretch, None)),
    ];
    for (weather, expected) in cases {
        assert_eq!(choose(0, Some(&weather)), expected, "{weather:?}");
    }
    assert_eq!(choose(0, None), (BreakKind::Stretch, None));
    assert_eq!(choose(14 * 60, Some(&fine)), (BreakKind::WindDown, None));
}
