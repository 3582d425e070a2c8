//! What is said as a break starts and ends, a micro-break's line, and the banner.
//!
//! None of it uses a template, since every open session asks for the banner.

use super::Renderer;
use super::messages::time_ahead;
use super::render::run_on;
use crate::language::Form;
use crate::rules::banner::Banner;
use crate::rules::event::BreakPlan;
use crate::rules::microbreak::Microbreak;
use crate::rules::pause::get_announced_break_length;
use crate::rules::status::Status;
use crate::rules::streak::Welcome;
use crate::rules::time::Span;
use crate::rules::timer::EndedBreak;

pub struct BannerText {
    pub text: String,
    /// Each with its label and the command that it sends.
    pub buttons: Vec<(String, &'static str)>,
    /// The same as commands, for people with no mouse.
    pub hint: String,
}

impl Renderer<'_> {
    pub fn render_break_start(&self, now: i64, plan: BreakPlan) -> String {
        let (BreakPlan::For(length) | BreakPlan::Until(length)) = plan else {
            return self.translate("break.started_open", &[]);
        };
        let (minutes, required) = (length.minutes_left(), get_announced_break_length(self.settings));
        let until = time_ahead(now + length.0, minutes);
        let started =
            self.translate("break.started", &[("length", &self.format_minutes(minutes)), ("until", &until)]);
        if length >= required {
            return started;
        }
        run_on(&format!("{started}\n{}", self.translate_length("break.too_short", required.minutes_left())))
    }

    /// `ended` is `None` if no break was running.
    pub fn render_break_end(&self, ended: Option<EndedBreak>, status: &Status) -> String {
        match ended {
            Some(EndedBreak { length, restarted_count: true }) => {
                self.translate_length("break.ended", length.whole_minutes().max(1))
            }
            Some(_) => self.translate_length("break.ended_early", status.worked_minutes),
            None => self.translate("break.not_running", &[]),
        }
    }

    pub fn render_welcome(&self, welcome: Welcome) -> String {
        let key = if welcome.is_observed { "break.welcome" } else { "break.welcome_unobserved" };
        self.translate_length(key, welcome.away.whole_minutes().max(1))
    }

    pub fn render_microbreak(&self, microbreak: Microbreak) -> String {
        let (suggestion, seconds) = (self.pick_suggestion(microbreak), self.settings.microbreak_seconds);
        self.translate("microbreak.line", &[("suggestion", &suggestion), ("seconds", &seconds)])
    }

    /// The banner's text for each second that is `left`, in order.
    pub fn render_microbreak_frames(&self, microbreak: Microbreak, left: Span) -> Vec<String> {
        let frame =
            self.translate("microbreak.countdown", &[("suggestion", &self.pick_suggestion(microbreak))]);
        (1..=left.0).rev().map(|seconds| frame.replace("{seconds}", &seconds.to_string())).collect()
    }

    fn pick_suggestion(&self, microbreak: Microbreak) -> String {
        let entry = self.translate("microbreak.suggestions", &[]);
        let suggestions = Vec::from_iter(entry.split('|'));
        suggestions[microbreak.number as usize % suggestions.len()].into()
    }

    pub fn render_banner(&self, banner: &Banner) -> BannerText {
        const BREAK: (&str, &str) = ("banner.take_break", "/break now");
        const END_BREAK: (&str, &str) = ("banner.end_break", "/break end");
        const DONE: (&str, &str) = ("banner.done", "/break-time done");
        const SNOOZE: (&str, &str) = ("banner.snooze", "/snooze 10");
        let (key, minutes, buttons): (_, _, &[_]) = match *banner {
            Banner::GoodMoment => ("banner.good_moment", 0, &[BREAK]),
            Banner::Due { minutes } => ("banner", minutes, &[BREAK, SNOOZE]),
            Banner::Enough { minutes } => ("banner.enough", minutes, &[DONE, SNOOZE]),
            Banner::TimeToStop => ("banner.time_to_stop", 0, &[DONE, SNOOZE]),
            Banner::OnBreak { minutes_left } => ("break.left", minutes_left, &[END_BREAK]),
            Banner::OnOpenBreak => ("break.open", 0, &[END_BREAK]),
            Banner::IdleAfterReminder { minutes_left } => ("break.left", minutes_left, &[SNOOZE]),
        };
        BannerText {
            text: self.translate(key, &[("length", &self.settings.language.length(minutes, Form::Short))]),
            buttons: buttons.iter().map(|(label, command)| (self.translate(label, &[]), *command)).collect(),
            hint: Vec::from_iter(buttons.iter().map(|button| button.1)).join(" · "),
        }
    }
}
