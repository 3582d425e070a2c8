//! A login: the processes that reach the same desktop and see the same terminals. Each login has its own watcher.

use std::collections::BTreeMap;
use std::env;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use siphasher::sip::SipHasher13;

/// The variables that lead from a process to its desktop, or on macOS to its terminal.
const VARIABLES: &[&str] = if cfg!(target_os = "linux") {
    &[
        "DBUS_SESSION_BUS_ADDRESS",
        "DBUS_SYSTEM_BUS_ADDRESS",
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "XAUTHORITY",
        "XDG_CURRENT_DESKTOP",
        "XDG_RUNTIME_DIR",
        "XDG_SESSION_TYPE",
    ]
} else {
    &["SSH_TTY"]
};

pub struct Login {
    pub variables: BTreeMap<&'static str, String>,
    /// It can start Windows programs.
    pub is_wsl: bool,
}

/// An X server, or with no `x11_number` a Wayland compositor.
pub struct Display {
    pub socket: PathBuf,
    pub x11_number: Option<u16>,
}

impl Login {
    pub fn of_this_process() -> Self {
        Self::from_environment(|name| env::var(name).ok())
    }

    pub fn from_environment(variable: impl Fn(&str) -> Option<String>) -> Self {
        // A terminal's socket is removed when it closes, as under tmux. That of WSL's init process stays.
        let interop_socket = variable("WSL_INTEROP").map(PathBuf::from).and_then(|socket| {
            let init_socket = socket.parent()?.join("1_interop");
            [socket, init_socket].into_iter().find(|socket| socket.exists())
        });
        let is_wsl = interop_socket.is_some();
        // WSL finds `powershell.exe` on `PATH`. Its X server sees only the input to its own windows, so it is left out.
        let names = if is_wsl { &["PATH"] } else { VARIABLES }.iter();
        let set = names.filter_map(|name| Some((*name, variable(name).filter(|value| !value.is_empty())?)));
        let interop = interop_socket.map(|socket| ("WSL_INTEROP", socket.display().to_string()));
        Self { variables: set.chain(interop).collect(), is_wsl }
    }

    /// Goes by the variables alone. `None` also for a display on another host, as `ssh -X` sets.
    pub fn find_display(&self) -> Option<Display> {
        let get = |name| self.variables.get(name).map(String::as_str);
        // Xwayland sees only the input to its own windows, so Wayland comes first.
        let default_name = (get("XDG_SESSION_TYPE") == Some("wayland")).then_some("wayland-0");
        if let Some(name) = get("WAYLAND_DISPLAY").or(default_name) {
            let socket = PathBuf::from(get("XDG_RUNTIME_DIR").unwrap_or_default()).join(name);
            return Some(Display { socket, x11_number: None });
        }
        let name = get("DISPLAY")?;
        let number =
            name.strip_prefix(':').or(name.strip_prefix("unix:"))?.split('.').next()?.parse().ok()?;
        Some(Display { socket: format!("/tmp/.X11-unix/X{number}").into(), x11_number: Some(number) })
    }

    /// Tells this login from the others that use the same data folder.
    pub fn id(&self) -> u64 {
        let mut hasher = SipHasher13::new();
        // All WSL terminals lead to the same Windows desktop.
        if !self.is_wsl {
            self.variables.hash(&mut hasher);
            #[cfg(target_os = "linux")]
            match self.identify_desktop() {
                Some(devices) => devices.hash(&mut hasher),
                // The watcher finds terminals through the processes that it can see.
                None => std::fs::read_link("/proc/self/ns/pid").ok().hash(&mut hasher),
            }
        }
        // Another machine with the same home directory can have the same variables and device numbers.
        #[cfg(target_os = "linux")]
        rustix::system::uname().nodename().hash(&mut hasher);
        // Two clients can have different versions, and an older watcher may not understand the newer state.
        env!("CARGO_PKG_VERSION").hash(&mut hasher);
        hasher.finish()
    }

    /// The file systems that hold the display's socket, the session bus and X11's cookie. A sandbox that exposes
    /// them has the host's values, and one that hides any does not. Inode numbers would change at a restart.
    #[cfg(target_os = "linux")]
    fn identify_desktop(&self) -> Option<[Option<u64>; 3]> {
        let get_device = |path: PathBuf| Some(std::os::unix::fs::MetadataExt::dev(&path.metadata().ok()?));
        let get_path = |name| self.variables.get(name).map(PathBuf::from);
        let display = self.find_display()?;
        let display_device = get_device(display.socket)?;
        let bus = get_path("XDG_RUNTIME_DIR").map(|directory| directory.join("bus"));
        let find_cookie = |_| get_path("XAUTHORITY").or_else(|| Some(env::home_dir()?.join(".Xauthority")));
        let cookie = display.x11_number.and_then(find_cookie);
        Some([Some(display_device), bus.and_then(get_device), cookie.and_then(get_device)])
    }
}
