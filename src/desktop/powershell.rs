//! Windows PowerShell, started from Windows or from WSL, and the notification that it sends.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::TITLE;
use crate::background::{child, login::Login};

/// PowerShell can take seconds to start.
pub const TIMEOUT: Duration = Duration::from_secs(10);

/// Windows shows toasts only from a program that it knows, so they go under PowerShell's identity.
const TOAST: &str = "\
    $toasts = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, \
        ContentType = WindowsRuntime]; \
    $xml = $toasts::GetTemplateContent('ToastText02'); \
    $lines = $xml.GetElementsByTagName('text'); \
    $null = $lines.Item(0).AppendChild($xml.CreateTextNode($env:TOAST_TITLE)); \
    $null = $lines.Item(1).AppendChild($xml.CreateTextNode($env:TOAST_TEXT)); \
    $sender = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe'; \
    $toasts::CreateToastNotifier($sender).Show([Windows.UI.Notifications.ToastNotification]::new($xml))";

/// The text travels in a variable and becomes a text node, so it is read neither as script nor as XML.
pub fn notify(text: &str) -> Result<()> {
    child::output(&mut command(TOAST, &[("TOAST_TITLE", TITLE), ("TOAST_TEXT", text)]), TIMEOUT).map(drop)
}

pub fn command(script: &str, variables: &[(&str, &str)]) -> Command {
    let mut command = Command::new(program());
    let script = format!("$ErrorActionPreference = 'Stop'; {script}");
    command.args(["-NoProfile", "-NonInteractive", "-Command", &script]).envs(variables.iter().copied());
    // The `WSL_INTEROP` that this process inherited may be stale by now.
    command.envs(Login::of_this_process().variables);
    // WSL passes on only the variables that this one names.
    command.env("WSLENV", Vec::from_iter(variables.iter().map(|(name, _)| *name)).join(":"));
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command
}

pub fn program() -> PathBuf {
    if cfg!(windows) {
        let windows = std::env::var_os("SystemRoot").unwrap_or_else(|| r"C:\Windows".into());
        return PathBuf::from(windows).join(r"System32\WindowsPowerShell\v1.0\powershell.exe");
    }
    // WSL adds Windows' folders to `PATH`, unless the user has switched that off.
    which::which("powershell.exe")
        .unwrap_or_else(|_| "/mnt/c/Windows/System32/WindowsPowerShell/v1.0/powershell.exe".into())
}
