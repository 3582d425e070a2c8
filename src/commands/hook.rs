//! `hook`: one event in, the client's own output or nothing out, and exit 0 whatever happens.

use std::{panic, process};

use anyhow::Result;

use super::context::Context;
use super::{chat, say, stdin};
use crate::clients::payload::Payload;
use crate::clients::{Client, HookCall, HookReply};
use crate::engine::Stepped;
use crate::phrases::Meaning;
use crate::rules::Timer;
use crate::rules::event::{EventKind, Sender};
use crate::rules::step::Response;
use crate::settings::Delivery;
use crate::settings::file::Loaded;
use crate::store::home::Home;
use crate::store::{config, log};
use crate::text;
use crate::wording::messages::AgentNote;

pub fn run() {
    panic::set_hook(Box::new(|panic| {
        // The location only: a panic's message can quote the prompt.
        if let (Ok(home), Some(location)) = (Home::locate(), panic.location()) {
            log::write(&home, &format!("fault: panic at {location}"));
        }
        process::exit(0);
    }));
    let input = stdin::read_event();
    if let Ok(home) = Home::locate()
        && let Err(error) = input.and_then(|bytes| respond(&home, &bytes))
    {
        log::write(&home, &format!("fault: {error:#}"));
    }
}

fn respond(home: &Home, input: &[u8]) -> Result<()> {
    let (text, ..) = encoding_rs::UTF_8.decode(input);
    let payload = Payload::parse(&text)?;
    let Some(client) = Client::calling(&payload) else { return Ok(()) };
    let Some(mut call) = client.read_call(&payload)? else { return Ok(()) };
    let Loaded { settings, problems } = config::load(home);
    let context = Context::new(home, &settings);

    let opening = if let EventKind::Prompt(prompt) = &call.event.kind { &*prompt.opening } else { "" };
    let intent = |prompt| chat::resolve_intent(&mut call.meaning, opening, prompt, &context);
    let stepped = context.create_engine().event(client, &call.event, intent, problems);
    let reply = match &stepped {
        Ok(saved) => build_reply(&context, client, &call, saved),
        Err(error) => build_error_reply(&context, &call, error),
    };
    if reply != HookReply::default() {
        say(&(client.write)(&reply))?;
    }
    for line in context.renderer.get_faults().iter().map(|fault| fault.line) {
        log::write(home, &format!("fault: a template was not used (line {line}); see `break-time doctor`"));
    }
    stepped.map(drop)
}

fn build_reply(context: &Context, client: &Client, call: &HookCall, saved: &(Stepped, Timer)) -> HookReply {
    let ((stepped, timer), renderer, is_hidden) = (saved, &context.renderer, call.event.screen_hidden);
    let notification = stepped.notification.as_ref().map(|it| renderer.render_notification(it));
    let mut reply = HookReply { notification, ..HookReply::default() };
    let add_text = |reply: &mut HookReply, text: String, note, through_agent: bool| {
        if through_agent {
            reply.to_agent.push(renderer.render_agent_note(note, &text));
        } else {
            reply.to_user.push(text);
        }
    };
    let needs_agent = is_hidden && context.settings.delivery != Delivery::Message;
    let welcome = stepped.outcome.welcome.map(|it| renderer.render_welcome(it));
    let microbreak = stepped.outcome.microbreak.map(|it| renderer.render_microbreak(it));
    for text in welcome.into_iter().chain(microbreak) {
        add_text(&mut reply, text, AgentNote::Reminder, needs_agent);
    }
    match (&stepped.outcome.response, &call.meaning) {
        (&Some(Response::Remind { ref reminder, through_agent }), _) => {
            let text = renderer.render_due(reminder, Some(client), through_agent);
            let text = if is_hidden || through_agent { text } else { client.highlighted(&text) };
            add_text(&mut reply, text, AgentNote::Reminder, through_agent);
        }
        (&Some(Response::Answer { through_agent }), Meaning::Command(command)) => {
            let request = chat::Request {
                command,
                timer,
                ended_break: stepped.outcome.ended_break,
                agent_reads: through_agent || call.agent_reads_answer,
                has_slash_commands: client.has_slash_commands,
            };
            let text = chat::build_answer(context, request)
                .map_or_else(|error| renderer.render_failure(&error), |answer| text::visible(&answer));
            if through_agent {
                relay_answer(&mut reply, context, call, text);
            } else {
                reply.answered = true;
                reply.to_user.push(text);
            }
        }
        (&Some(Response::ConfirmBreak(plan)), _) => {
            add_text(
                &mut reply,
                renderer.render_break_start(context.now, plan),
                AgentNote::Reminder,
                needs_agent,
            );
        }
        _ => {}
    }
    for problem in &stepped.new_problems {
        add_text(&mut reply, renderer.render_file_problem(problem), AgentNote::Settings, is_hidden);
    }
    reply
}

/// A command that was not saved must say so. With no state, a turn may be running, so the prompt goes on.
fn build_error_reply(context: &Context, call: &HookCall, error: &anyhow::Error) -> HookReply {
    let mut reply = HookReply::default();
    if let (EventKind::Prompt(prompt), Meaning::Command(_)) = (&call.event.kind, &call.meaning)
        && prompt.sender.is_none_or(|sender| sender == Sender::User)
    {
        relay_answer(&mut reply, context, call, context.renderer.render_failure(error));
    }
    reply
}

/// For a command whose prompt still reaches the agent.
fn relay_answer(reply: &mut HookReply, context: &Context, call: &HookCall, text: String) {
    let note = if call.event.screen_hidden { AgentNote::Relay } else { AgentNote::Shown };
    reply.to_agent.push(context.renderer.render_agent_note(note, &text));
    reply.to_user.extend((!call.event.screen_hidden).then_some(text));
}
