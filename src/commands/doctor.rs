//! `doctor`: checks each part, and lists first what needs fixing, with the fix.

mod watcher;

use anyhow::{Result, ensure};
use unicode_width::UnicodeWidthStr;

use super::context::Context;
use super::{link, say_in_colour};
use crate::background::event_command;
use crate::clients::{self, Client};
use crate::language::{Form, Language};
use crate::message::Finding::{self, Fault, Fine, Note};
use crate::message::{Message, message};
use crate::rules::time::MINUTE;
use crate::settings::Problem;
use crate::setup::{checkup, detection, import, planner};
use crate::store::home::{self, CONFIG, STATE, shown};
use crate::store::state::{self, State};
use crate::store::{config, files, ownership};
use crate::suggestion::ollama::{self, ModelError};
use crate::suggestion::{http, weather};
use crate::text;
use crate::wording::template_check;

/// A subject, and what was found about it.
type Section = (Message, Vec<Finding>);

pub fn run(context: &Context, problems: &[Problem], notify: bool) -> Result<()> {
    let state = state::read(context.home).map_err(Message::from);
    let [sensor, watcher] = watcher::check(context, state.as_ref().ok().map(|state| &state.timer));

    let mut report = check_clients(context, state.as_ref().ok());
    report.extend([
        (message!("settings"), check_settings(context, problems)),
        (message!("older_tools"), check_imports(context)),
        (message!("templates"), check_templates(context)),
        (message!("state"), check_state(context, &state)),
        (message!("sensor"), sensor),
        (message!("watcher"), watcher),
        (message!("autostart"), Vec::from_iter(checkup::check_autostart().ok())),
        (message!("links"), link::check(context.home).unwrap_or_else(|error| vec![Note(error.into())])),
        (Message::verbatim("on_event"), check_event_command(context)),
    ]);
    report.extend(check_services(context));
    if notify {
        report.push((message!("notification_test"), watcher::send_test_notification(context)));
    }

    let lines = report.iter().flat_map(|(subject, findings)| findings.iter().map(move |it| (subject, it)));
    let (faults, others): (Vec<_>, Vec<_>) = lines.partition(|(_, finding)| matches!(finding, Fault(..)));
    for (subject, finding) in faults.iter().chain(&others) {
        say_in_colour(&format_finding(subject, finding, context.settings.language))?;
    }
    ensure!(faults.is_empty(), message!("to_fix", count = faults.len()));
    Ok(())
}

fn format_finding(subject: &Message, finding: &Finding, language: Language) -> String {
    let worded = |message: &Message| message.worded(language);
    let labels = ["label_fine", "label_note", "label_fault"].map(|key| worded(&message!(key)));
    let (colour, label, text) = match finding {
        Fine(text) => (32, &labels[0], worded(text)),
        Note(text) => (33, &labels[1], worded(text)),
        Fault(text, fix) => {
            (31, &labels[2], format!("{}\n{} {}", worded(text), worded(&message!("label_fix")), worded(fix)))
        }
    };
    let indent = " ".repeat(labels.iter().map(|label| label.width() + 1).max().unwrap_or(0));
    let text = text.replace('\n', &format!("\n{indent}"));
    format!("\x1b[{colour}m{label}\x1b[0m{}{}: {text}", &indent[label.width()..], worded(subject))
}

fn or_fine(findings: Vec<Finding>, text: Message) -> Vec<Finding> {
    if findings.is_empty() { vec![Fine(text)] } else { findings }
}

/// A client that was left out is no fault, unless break-time runs in none of the clients on this machine.
fn check_clients(context: &Context, state: Option<&State>) -> Vec<Section> {
    let checked = checkup::check_clients();
    let is_unused = |client: &Client| checked.iter().all(|(used, _)| used.id != client.id);
    let unused = Vec::from_iter(clients::ALL.into_iter().filter(|it| is_unused(it)).map(|it| it.name));
    let mut others = Vec::from_iter(detection::list_unsupported_programs().map(Note));
    if checked.is_empty() && !detection::find_clients().is_empty() {
        others.push(Fault(message!("no_client_set_up"), message!("run", command = "break-time install")));
    } else if !unused.is_empty() {
        let flags = planner::format_flags(is_unused);
        others.push(Fine(message!("unused_clients", names = unused.join(", "), flags = flags)));
    }
    let mut report = Vec::new();
    for (client, mut findings) in checked {
        if let Some(&at) = state.and_then(|state| state.last_call.get(client.id)) {
            let minutes = (context.now - at).max(0) / MINUTE;
            let ago = context.settings.language.length(minutes, Form::Tight);
            findings.push(Fine(message!("last_called", time = home::local(at).format("%F %R"), ago = ago)));
        } else if matches!(findings.first(), Some(Fine(_))) {
            findings.push(Note(message!("never_called")));
        }
        report.push((Message::verbatim(client.name), findings));
    }
    report.push((message!("clients"), others));
    report
}

fn check_settings(context: &Context, problems: &[Problem]) -> Vec<Finding> {
    let file = context.home.path(CONFIG);
    let fix = files::require_writable(&file, message!("edit_settings", path = shown(&file)));
    let to_fault = |problem| Fault(Message::verbatim(context.renderer.render_problem(problem)), fix.clone());
    let fine = if file.exists() { Message::verbatim(shown(&file)) } else { message!("all_defaults") };
    or_fine(problems.iter().map(to_fault).collect(), fine)
}

fn check_imports(context: &Context) -> Vec<Finding> {
    let Ok(file) = config::document(context.home) else { return Vec::new() };
    let imports = import::pending(context.home, |key| file.contains_key(key)).unwrap_or_default();
    let fault = |what, fix| Fault(what, files::require_writable(&context.home.path(CONFIG), fix));
    let mut findings = Vec::new();
    for (key, (value, path)) in imports.found {
        if context.settings.get(key).as_ref() != Some(&value) {
            let what = message!("import_pending", key = key, value = value, path = path);
            findings.push(fault(what, message!("import_it", key = key)));
        }
    }
    findings.extend(imports.faults.into_iter().map(|what| fault(what, message!("set_then_delete"))));
    findings
}

fn check_event_command(context: &Context) -> Vec<Finding> {
    let Some(program) = context.settings.on_event.first() else { return Vec::new() };
    let program = text::one_line(program);
    vec![match event_command::read_last_error(context.home) {
        _ if which::which(&program).is_err() => {
            Fault(message!("link.cannot_start", program = program), message!("event.fix"))
        }
        Some(error) => Fault(message!("event.failed").then(Message::verbatim(error)), message!("event.fix")),
        None => Fine(Message::verbatim(program)),
    }]
}

fn check_templates(context: &Context) -> Vec<Finding> {
    let (count, unused) = template_check::overrides(context.home);
    let broken = template_check::faults(context.home, context.settings).into_iter().map(|fault| {
        let what = message!("broken_template", path = fault.file, line = fault.line);
        Fault(what.then(Message::verbatim(&fault.cause)), message!("mend_template"))
    });
    let unused = unused.iter().map(|path| Note(message!("stray_template", path = shown(path))));
    let fine = if count == 0 { message!("built_in") } else { message!("own_templates", count = count) };
    or_fine(broken.chain(unused).collect(), fine)
}

fn check_state(context: &Context, state: &Result<State, Message>) -> Vec<Finding> {
    let (home, file) = (context.home, context.home.path(STATE));
    let is_writable =
        !files::is_read_only(&file) && (file.exists() || files::find_read_only(&file).is_none());
    let mut findings = vec![match state {
        Err(error) => Fault(message!("state_unusable"), error.clone()),
        Ok(_) if !is_writable => {
            Fault(message!("state_unwritable", path = shown(&file)), message!("check_owner"))
        }
        Ok(state) if state.healed => Note(message!("state_damaged", path = shown(&file))),
        Ok(_) => Fine(Message::verbatim(shown(&home.dir))),
    }];
    for (name, _) in ownership::FILES {
        if *name != STATE && ownership::is_foreign(home, name) {
            let what = message!("foreign_file", path = shown(&home.path(name)));
            findings.push(Fault(what, message!("own_folder")));
        }
    }
    findings
}

/// The optional services are never a fault. Those that are not in use share one line.
fn check_services(context: &Context) -> [Section; 3] {
    let Context { home, settings, renderer, now } = context;
    let address = ollama::address(settings).unwrap_or_default();
    let is_remote = !address.is_empty() && !http::is_loopback(&address);
    let (mut model, mut forecast, mut unused) = (Vec::new(), Vec::new(), Vec::new());
    match ollama::check(settings) {
        Ok(()) => model.push(Fine(message!("model_found", model = settings.model, address = address))),
        Err(ModelError::Off) => unused.push(message!("model_off")),
        Err(ModelError::NotRunning) => unused.push(message!("model_not_running", address = address)),
        Err(cause) => {
            model.push(Note(message!("model_optional", cause = renderer.render_model_error(&cause))))
        }
    }
    model.extend(is_remote.then(|| Note(message!("model_remote", address = address))));
    match weather::current(home, settings, *now) {
        Ok(None) => unused.push(message!("weather_off")),
        Ok(Some(_)) => forecast
            .push(Fine(message!("weather_answers", address = weather::endpoint(&settings.weather_url)))),
        Err(error) => forecast.push(Note(message!("weather_fails").then(error.into()))),
    }
    let unused =
        unused.into_iter().reduce(Message::then).map(|it| it.worded(settings.language).replace('\n', " "));
    [
        (Message::verbatim("Ollama"), model),
        (message!("weather"), forecast),
        (message!("optional"), Vec::from_iter(unused.map(|text| Fine(Message::verbatim(text))))),
    ]
}
