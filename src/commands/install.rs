//! `install`, `uninstall` and `package`: each makes its plans, applies them, and shows what they did.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::{preview, say, warn};
use crate::background::watcher;
use crate::clients;
use crate::language::Language;
use crate::message::{Message, message};
use crate::rules::Timer;
use crate::rules::occasion::Occasion;
use crate::setup;
use crate::setup::plan::{self, Plan, Step};
use crate::setup::planner::{self, Selection};
use crate::store::config;
use crate::store::home::Home;
use crate::wording::Renderer;

pub struct SetupOptions {
    selection: Selection,
    dry_run: bool,
}

impl Args for SetupOptions {
    fn augment_args(command: Command) -> Command {
        let flag = |name, help: String| Arg::new(name).long(name).help(help).action(ArgAction::SetTrue);
        let command = command.args(
            clients::ALL
                .map(|client| flag(client.id, format!("Choose {}, even if it is not found", client.name))),
        );
        command
            .arg(flag("autostart", "Choose the login item, which starts the watcher at each login".into()))
            .arg(flag("dry-run", "Show the plan and write nothing".into()))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for SetupOptions {
    fn from_arg_matches(flags: &ArgMatches) -> Result<Self, clap::Error> {
        let clients = clients::ALL.into_iter().filter(|client| flags.get_flag(client.id)).collect();
        let selection = Selection { clients, autostart: flags.get_flag("autostart") };
        Ok(Self { selection, dry_run: flags.get_flag("dry-run") })
    }

    fn update_from_arg_matches(&mut self, flags: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(flags).map(|options| *self = options)
    }
}

pub fn install(options: &SetupOptions, status_line: bool) -> Result<()> {
    execute(options.dry_run, true, |home| planner::plan_install(home, &options.selection, status_line))
}

pub fn uninstall(options: &SetupOptions, purge: bool) -> Result<()> {
    execute(options.dry_run, false, |home| planner::plan_uninstall(home, &options.selection, purge))
}

pub fn package(dir: &Path) -> Result<()> {
    let dir = std::path::absolute(dir)?;
    execute(false, false, |_| planner::plan_package(&dir))
}

fn render_sample_reminder(home: &Home) -> String {
    let (settings, mut timer) = (config::load(home).settings, Timer::default());
    timer.advance(home.now());
    let occasion = Occasion::new(preview::build_sample(&timer, None, &settings), None, &settings);
    Renderer::new(home, &settings).render_reminder(&occasion, None, None)
}

fn execute(
    dry_run: bool,
    shows_sample: bool,
    make_plans: impl Fn(&Home) -> setup::Result<Vec<Plan>>,
) -> Result<()> {
    let home = Home::locate()?;
    let language = config::load(&home).settings.language;
    let to_error = |cause: Message| anyhow!(cause.worded(language));
    let _lock = plan::lock().map_err(to_error)?;
    let plans = make_plans(&home).map_err(to_error)?;
    let language = plans.iter().find_map(|plan| plan.language).unwrap_or(language);

    if dry_run {
        say(&message!("dry_run").worded(language))?;
    }
    let (mut left_to_do, mut errors) = (Vec::new(), Vec::new());
    for plan in plans {
        if plan.requires_success && !errors.is_empty() {
            continue;
        }
        match apply_plan(&plan, &home, dry_run, language) {
            Ok(()) => {
                left_to_do.extend(plan.left_to_do);
                errors.extend(plan.refusals);
            }
            Err(cause) => errors.push(message!("part_failed", subject = plan.subject).then(cause)),
        }
    }
    if shows_sample && !dry_run && errors.is_empty() {
        let sample = render_sample_reminder(&home).replace(". ", ".\n").replace('\n', "\n  ");
        say(&format!("\n{}\n  {sample}", message!("sample").worded(language)))?;
    }
    if !left_to_do.is_empty() {
        say(&format!("\n{}", message!("left_to_do").worded(language)))?;
    }
    for task in left_to_do {
        say(&format!("  - {}", task.worded(language).replace('\n', "\n    ")))?;
    }
    errors.iter().for_each(|error| warn(&format!("\n{}", error.worded(language))));
    ensure!(errors.is_empty(), message!("not_finished").worded(language));
    Ok(())
}

/// Each line is printed after its change is made, so the output is still true after a failure.
fn apply_plan(plan: &Plan, home: &Home, dry_run: bool, language: Language) -> setup::Result<()> {
    let apply = |steps: &[Step]| steps.iter().filter(|_| !dry_run).try_for_each(|step| step.apply(home));
    if plan.stops_watchers {
        // Stopping also removes the lock file of a watcher that was killed, so it is done even if none runs.
        let was_running = watcher::is_running(home);
        let has_stopped = dry_run || watcher::stop(home);
        if was_running {
            say(&message!(if has_stopped { "end_watcher" } else { "watcher_not_stopped" }).worded(language))?;
        }
    }
    plan.check(home)?;
    apply(&plan.preparation)?;
    for (summary, steps) in &plan.changes {
        apply(steps)?;
        say(&summary.worded(language))?;
    }
    apply(&plan.cleanup)
}
