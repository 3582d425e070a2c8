//! The login item: one file, which makes the system run `watch --detach` at each login.

use std::fs;
use std::path::{Path, PathBuf};

use super::plan::{Plan, Step, get_backup_path};
use super::{Result, program, shell};
use crate::background::login::Login;
use crate::message::message;
use crate::store::home::{DEFAULT_DIRECTORY, Home, user_home, variable};
use crate::text::escape_xml;

/// Identifies our file, also after a desktop's settings have rewritten it.
const SIGNATURE: &str = "Added by break-time install";

pub fn get_path() -> Result<PathBuf> {
    let home = user_home()?;
    let get_base = |name, default| {
        variable(name).map(PathBuf::from).filter(|it| it.is_absolute()).unwrap_or(home.join(default))
    };
    Ok(if cfg!(windows) {
        get_base("APPDATA", r"AppData\Roaming")
            .join(r"Microsoft\Windows\Start Menu\Programs\Startup\break-time.cmd")
    } else if cfg!(target_os = "macos") {
        home.join("Library/LaunchAgents/break-time.plist")
    } else {
        get_base("XDG_CONFIG_HOME", ".config").join("autostart/break-time.desktop")
    })
}

pub fn is_registered() -> bool {
    get_path().is_ok_and(|path| fs::read_to_string(path).is_ok_and(|text| text.contains(SIGNATURE)))
}

pub fn register(plan: &mut Plan, home: &Home) -> Result<()> {
    if Login::of_this_process().is_wsl {
        return Err(message!("no_login_in_wsl"));
    }
    let path = get_path()?;
    if path.symlink_metadata().is_ok() && !is_registered() {
        plan.move_aside("keep_theirs", &path, &get_backup_path(&path));
    }
    // A login item does not get the variables of the shell's profile.
    let is_default = home.dir == user_home()?.join(DEFAULT_DIRECTORY);
    let data_directory = (!is_default).then(|| shell::to_unicode(&home.dir)).transpose()?;
    let entry_point = program::get_entry_point()?;
    let text = if cfg!(windows) {
        format_batch_file(data_directory)
    } else if cfg!(target_os = "macos") {
        format_launch_agent(shell::to_unicode(&entry_point)?, data_directory)
    } else {
        format_desktop_entry(shell::to_unicode(&entry_point)?, data_directory)
    };
    plan.add("add_autostart", &path, vec![Step::Write(path.clone(), text.into(), Some(0o644))]);
    Ok(())
}

pub fn unregister(plan: &mut Plan) -> Result<()> {
    let path = get_path()?;
    if is_registered() {
        let backup = Some(get_backup_path(&path)).filter(|backup| backup.symlink_metadata().is_ok());
        let steps = [Some(Step::Remove(path.clone())), backup.map(|backup| Step::Move(backup, path.clone()))];
        plan.add("remove_autostart", &path, steps.into_iter().flatten().collect());
        // Windows always has the directory. Elsewhere `install` may have created it and its parent.
        let directories = path.ancestors().skip(1).take(if cfg!(windows) { 0 } else { 2 });
        plan.cleanup.extend(directories.map(Path::to_owned).map(Step::Prune));
    }
    Ok(())
}

fn format_desktop_entry(program: &str, data_directory: Option<&str>) -> String {
    // A reader first undoes the escapes of a string value, then the quoting, and then `%%`.
    let escape = |c| match c {
        '\\' => r"\\\\".into(),
        '"' | '`' | '$' => format!(r"\\{c}"),
        '\n' => r"\n".into(),
        '%' => "%%".into(),
        _ => String::from(c),
    };
    let quote = |argument: &str| format!("\"{}\"", String::from_iter(argument.chars().map(escape)));
    let env = data_directory.map(|path| format!("env {} ", quote(&format!("BREAK_TIME_HOME={path}"))));
    let command = format!("{}{} watch --detach", env.unwrap_or_default(), quote(program));
    format!("[Desktop Entry]\nType=Application\nName=break-time\nComment={SIGNATURE}\nExec={command}\n")
}

/// Without `AbandonProcessGroup`, launchd kills what is left of the job when the first process exits.
fn format_launch_agent(program: &str, data_directory: Option<&str>) -> String {
    let to_xml = |text: &str| format!("<string>{}</string>", escape_xml(text));
    let variables = data_directory.map(|path| format!("<key>BREAK_TIME_HOME</key>{}", to_xml(path)));
    let (arguments, variables) =
        ([program, "watch", "--detach"].map(to_xml).concat(), variables.unwrap_or_default());
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- {SIGNATURE} -->
<plist version="1.0"><dict>
  <key>Label</key><string>break-time</string>
  <key>ProgramArguments</key><array>{arguments}</array>
  <key>EnvironmentVariables</key><dict>{variables}</dict>
  <key>RunAtLoad</key><true/>
  <key>AbandonProcessGroup</key><true/>
</dict></plist>
"#
    )
}

/// Code page 65001 is UTF-8. Within quotes only `%` is special, and no path can contain a quote.
fn format_batch_file(data_directory: Option<&str>) -> String {
    let set = data_directory.map(|path| format!("@chcp 65001 >nul\r\n@set \"BREAK_TIME_HOME={path}\"\r\n"));
    let program = format!("%USERPROFILE%/{DEFAULT_DIRECTORY}/{}", program::PROGRAM).replace('/', r"\");
    format!(
        "@rem {SIGNATURE}\r\n{}@\"{program}\" watch --detach\r\n",
        set.unwrap_or_default().replace('%', "%%")
    )
}
