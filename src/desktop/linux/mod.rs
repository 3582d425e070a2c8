//! A Linux login's desktop: X11, Wayland, Windows under WSL, or none.

mod bus;
mod notification;
mod pulse;
mod socket;
mod wayland;
mod wsl;
mod x11;

use std::io::ErrorKind::{ConnectionRefused, NotFound, PermissionDenied};
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Idle, LogoutTimer, get_error_kind, powershell};
use crate::background::login::{Display, Login};
use crate::store::home::variable;
use pulse::Server;
use socket::Session;

pub struct Desktop {
    backend: Backend,
    sound_server: Option<Session<Server>>,
    system_bus: Option<bus::Bus>,
    /// The display server's socket has existed, and whether the last attempt to connect to it failed.
    had_display: bool,
    is_disconnected: bool,
    /// `XDG_RUNTIME_DIR`, if it existed at the start.
    runtime_directory: Option<PathBuf>,
    logout_timer: LogoutTimer,
}

enum Backend {
    X11(Box<x11::Display>),
    Wayland { socket: PathBuf, session_bus: Option<bus::Bus>, compositor: Option<wayland::Compositor> },
    Wsl(wsl::Windows),
    None,
}

impl Desktop {
    /// Goes by the variables alone, because a desktop that does not answer may be restarting.
    pub fn find() -> Self {
        let login = Login::of_this_process();
        let display = login.find_display();
        Self {
            had_display: display.as_ref().is_some_and(|display| display.socket.exists()),
            backend: match display {
                Some(Display { socket, x11_number: Some(number) }) => {
                    Backend::X11(Box::new(x11::Display::new(socket, number)))
                }
                Some(Display { socket, .. }) => {
                    Backend::Wayland { socket, session_bus: None, compositor: None }
                }
                None if login.is_wsl => Backend::Wsl(wsl::Windows::default()),
                None => Backend::None,
            },
            sound_server: None,
            system_bus: None,
            is_disconnected: false,
            runtime_directory: variable("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|path| path.exists()),
            logout_timer: LogoutTimer::default(),
        }
    }

    /// Such as `KDE (Wayland)` or `X11 :0`. `None` if the login has no desktop.
    pub fn name(&self) -> Option<String> {
        let server = match &self.backend {
            Backend::X11(display) => format!("X11 :{}", display.number),
            Backend::Wayland { .. } => "Wayland".into(),
            Backend::Wsl(_) => return Some("Windows (WSL)".into()),
            Backend::None => return None,
        };
        let Some(names) = variable("XDG_CURRENT_DESKTOP") else { return Some(server) };
        // A list, such as `ubuntu:GNOME`.
        let name = names.to_string_lossy().rsplit(':').next()?.replace(char::is_control, "");
        Some(format!("{name} ({server})"))
    }

    pub fn idle(&mut self) -> Idle {
        let idle = match &mut self.backend {
            Backend::X11(display) => display.idle().map(Some),
            Backend::Wayland { compositor: cache, socket, session_bus } => match cache {
                Some(compositor) => compositor.idle().inspect_err(|_| *cache = None),
                None => bus::read_gnome_idle(session_bus)
                    .map(Some)
                    .or_else(|_| cache.insert(wayland::Compositor::connect(socket)?).idle()),
            },
            Backend::Wsl(windows) => return windows.idle().map(Some),
            Backend::None => bail!("there is no desktop"),
        };
        self.had_display |= idle.is_ok();
        let error_kind = idle.as_ref().err().map(get_error_kind);
        self.is_disconnected = matches!(error_kind, Some(NotFound | ConnectionRefused | PermissionDenied));
        idle
    }

    pub fn count_calls(&mut self) -> Result<u32> {
        match &mut self.backend {
            Backend::Wsl(windows) => windows.count_calls(),
            _ => Session::exchange_cached(&mut self.sound_server, Server::connect, Server::count_calls),
        }
    }

    pub fn is_locked(&mut self) -> Result<bool> {
        match &mut self.backend {
            Backend::Wsl(windows) => windows.is_locked(),
            // logind could answer for the screen of another login.
            Backend::None => bail!("there is no desktop"),
            _ => bus::is_locked(&mut self.system_bus),
        }
    }

    /// A sandbox that forbids connecting to the display counts too, so that its watcher releases the desktop's lock.
    pub fn has_ended(&mut self) -> bool {
        self.logout_timer.has_expired(match self.backend {
            Backend::Wsl(_) => !wsl::has_open_terminal(),
            _ if self.had_display && self.is_disconnected => true,
            _ => self.runtime_directory.as_ref().is_some_and(|path| !path.exists()),
        })
    }

    pub fn has_notification_service(&self) -> bool {
        match self.backend {
            Backend::Wsl(_) => powershell::program().exists(),
            _ => notification::has_service().unwrap_or(false),
        }
    }

    pub fn notify(&self, text: &str) -> Result<()> {
        if let Backend::Wsl(_) = self.backend { powershell::notify(text) } else { notification::send(text) }
    }
}
