//! Which of a model's replies may be shown. The replies here are model-written.

use break_time::rules::occasion::Occasion;
use break_time::rules::occasion::{BreakKind, Sky};
use break_time::rules::time::Span;
use break_time::suggestion::filter::{MAX_CHARACTERS, Rejection, Suggestion, check};
use proptest::prelude::*;

use crate::desk::Desk;

const PROMPT: &str = "Minutes worked: 94\nWrite one or two short sentences in English that suggest this break.\nKeep them inside the building.";

/// For 94 minutes of work and a break of 10. Indoors, it is raining at 12 °C.
fn judge(config: &str, kind: BreakKind, reply: &str) -> Result<Suggestion, Rejection> {
    let mut desk = Desk::with(config);
    let mut reminder = desk.at(0).timer.build_reminder(Span::ZERO, &Desk::new().settings);
    reminder.minutes = 94;
    let sky =
        (kind != BreakKind::Stretch).then_some(if kind == BreakKind::Indoors { Sky::Rain } else { Sky::Dry });
    check(reply, PROMPT, &Occasion { reminder, kind, sky, temperature: sky.map(|_| 12) }, &desk.settings)
}

#[test]
fn a_good_reply_passes_tidied_and_without_the_worked_minutes() {
    let passed = judge(
        "",
        BreakKind::Indoors,
        "\"You did 94 minutes! It's raining outside,\nso stretch for **10 minutes**.\"",
    );
    assert_eq!(
        passed,
        Ok(Suggestion { text: "It's raining outside, so stretch for 10 minutes.".into(), names_break: true })
    );
    assert_eq!(
        judge("", BreakKind::Stretch, "Rest your brain by the window.").map(|passed| passed.names_break),
        Ok(false)
    );
    assert!(judge("", BreakKind::Walk, "It is 12°C and dry, so walk outside for ten minutes.").is_ok());
    assert!(
        judge(
            "style = 'poetic'",
            BreakKind::Stretch,
            "the kettle murmurs\nshoulders come down from the ears\na cursor can wait"
        )
        .is_ok()
    );
    for (language, reply) in [
        ("ja", "雨の日は肩を回して、１０分ほど休みましょう。"),
        ("ko", "비가 오니 10분만 어깨를 돌려 보세요."),
        ("zh", "下雨了，起来伸个懒腰，休息10分钟吧。"),
    ] {
        assert_eq!(
            judge(&format!("language = '{language}'"), BreakKind::Indoors, reply)
                .map(|passed| passed.names_break),
            Ok(true)
        );
    }
}

#[test]
fn a_bad_reply_is_rejected_for_its_fault() {
    use Rejection::*;
    let long = "Stretch. ".repeat(30);
    let cases = [
        ("", " \n", Empty),
        ("", "You have worked 94 minutes.", Empty),
        ("", "Sure! Here is your reminder:", Cut),
        ("", &long, TooLong),
        ("", "Stretch\u{1b}[2J now.", Control),
        ("", "Stretch \u{202e}now.", Control),
        ("", "You worked {minutes} minutes, so stretch.", Markup),
        ("", "Minutes worked: 94\nStretch.", Echo),
        ("", "Keep them inside the building.", Echo),
        ("", "I will write one or two short sentences in English that suggest it.", Echo),
        ("", "肩を回しましょう。", Script),
        ("language = 'ja'", "Stretch for 10 minutes.", Script),
        ("language = 'ja'", "起来伸个懒腰，休息一下。", Script),
        ("language = 'zh'", "少しだけ肩を回しましょう。", Script),
        ("", "Stretch for 15 minutes.", Numbers),
        ("", "Stretch for 12 minutes.", Numbers),
        ("", "Stretch for five minutes.", Numbers),
        ("", "It is wet, but step outside for 10 minutes.", Outdoors),
        ("", "Take a short walk.", Outdoors),
        ("language = 'ja'", "雨ですが、外を10分ほど歩きませんか。", Outdoors),
        ("language = 'ko'", "밖에 나가서 10분 산책하세요.", Outdoors),
        ("language = 'zh'", "出去散步10分钟吧。", Outdoors),
        ("style = 'poetic'", "Just stretch.", NotHaiku),
    ];
    for (config, reply, why) in cases {
        assert_eq!(judge(config, BreakKind::Indoors, reply), Err(why), "{reply}");
    }
    assert_eq!(judge("", BreakKind::Stretch, "It is sunny, so stretch."), Err(Weather));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn whatever_passes_is_short_plain_and_invents_no_number(
        config in prop::sample::select(vec!["", "language = 'ja'", "style = 'poetic'"]),
        reply in "(Stretch|now|休もう|walk|10|94|7|１|[ .。\"*\n\r\t\u{1b}:]|\\PC){0,14}",
    ) {
        if let Ok(Suggestion { text, .. }) = judge(config, BreakKind::Indoors, &reply) {
            prop_assert!((1..=MAX_CHARACTERS).contains(&text.chars().count()) && text.lines().count() <= 3);
            prop_assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
            prop_assert!(!text.replace("10", "").contains(|c: char| c.is_ascii_digit() && c != '0'), "{}", text);
        }
    }
}

#[test]
fn a_reply_with_any_kind_of_invisible_character_is_rejected() {
    for hidden in "\u{ad}\u{34f}\u{61c}\u{115f}\u{180e}\u{200c}\u{200d}\u{2060}\u{2064}\u{2800}\u{3164}\u{fe0f}\u{feff}\u{ffa0}\u{fff9}\u{1d173}\u{e0041}\u{e0100}".chars() {
        let reply = format!("Stand up and{hidden} stretch.");
        assert_eq!(judge("", BreakKind::Stretch, &reply), Err(Rejection::Control), "{hidden:?}");
    }
}
