//! Real desktops with no screen, each with PipeWire: an X server, Mutter, and the sway that the real-client
//! suite unpacks.

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::support::{Sandbox, wait_until};

/// Each is started in a sandbox, whose variables then lead to it. `None` if it is not installed.
pub struct Desktop {
    servers: Vec<Child>,
    key_press: Option<Command>,
}

impl Desktop {
    pub fn x11(sandbox: &Sandbox) -> Option<Self> {
        let mut desktop = Self::with_bus_and_sound(sandbox)?;
        let mut server = command(sandbox, "Xvfb", &["-displayfd", "1", "-noreset", "-nolisten", "tcp"]);
        desktop.start(server.stdout(fs::File::create(sandbox.path("display")).unwrap()))?;
        wait_until(|| sandbox.read("display").ends_with('\n'));
        sandbox.set("DISPLAY", &format!(":{}", sandbox.read("display").trim()));
        desktop.key_press = Some(command(sandbox, "xdotool", &["key", "shift"]));
        Some(desktop.once_it_answers(sandbox))
    }

    pub fn gnome(sandbox: &Sandbox) -> Option<Self> {
        let mut desktop = Self::with_bus_and_sound(sandbox)?;
        sandbox.set("WAYLAND_DISPLAY", "wayland-0").set("GSETTINGS_BACKEND", "memory");
        // This lets a D-Bus call stand in for a key.
        sandbox.set("MUTTER_DEBUG_RESET_IDLETIME", "1");
        let call = [
            "--print-reply",
            "--dest=org.gnome.Mutter.IdleMonitor",
            "/org/gnome/Mutter/IdleMonitor/Core",
            "org.gnome.Mutter.IdleMonitor.ResetIdletime",
        ];
        desktop.key_press = Some(command(sandbox, "dbus-send", &call));
        let options = ["--headless", "--wayland", "--no-x11", "--virtual-monitor", "640x480"];
        desktop.start(&mut command(sandbox, "mutter", &options))?;
        Some(desktop.once_it_answers(sandbox))
    }

    pub fn sway(sandbox: &Sandbox) -> Option<Self> {
        let mut desktop = Self::with_bus_and_sound(sandbox)?;
        sandbox
            .set("WAYLAND_DISPLAY", "wayland-1")
            .set("WLR_BACKENDS", "headless")
            .set("WLR_RENDERER", "pixman");
        sandbox.write("sway", "xwayland disable");
        let unpacked = |program: &str, arguments: &[&str]| {
            let usr = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/clients/sway/usr");
            let libraries = usr.join("lib/x86_64-linux-gnu");
            let mut command = command(sandbox, libraries.join("ld-linux-x86-64.so.2"), &["--library-path"]);
            command.arg(&libraries).arg(usr.join("bin").join(program)).args(arguments);
            command
        };
        desktop.start(&mut unpacked("sway", &["--config", "sway"]))?;
        desktop.key_press = Some(unpacked("wtype", &["a"]));
        Some(desktop.once_it_answers(sandbox))
    }

    pub fn press_key(&mut self) {
        assert!(self.key_press.as_mut().is_some_and(|command| command.status().unwrap().success()));
    }

    fn with_bus_and_sound(sandbox: &Sandbox) -> Option<Self> {
        // The sockets go beside the home folder, because a bus's address cannot hold that folder's name.
        let folder = sandbox.home.parent().unwrap();
        let bus = format!("unix:path={}/bus", folder.display());
        sandbox.set("XDG_RUNTIME_DIR", folder.to_str().unwrap());
        sandbox.set("DBUS_SESSION_BUS_ADDRESS", &bus).set("DBUS_SYSTEM_BUS_ADDRESS", &bus);
        let mut desktop = Self { servers: Vec::new(), key_press: None };
        for (program, arguments, file) in [
            ("dbus-daemon", &["--session", "--address", &bus][..], "bus"),
            ("pipewire", &[], "pipewire-0"),
            ("pipewire-pulse", &[], "pulse/pid"),
        ] {
            desktop.start(&mut command(sandbox, program, arguments))?;
            wait_until(|| folder.join(file).exists());
        }
        Some(desktop)
    }

    fn start(&mut self, command: &mut Command) -> Option<()> {
        let server = command
            .spawn()
            .inspect_err(|_| println!("(no {:?}, so a row is left out)", command.get_program()));
        self.servers.push(server.ok()?);
        Some(())
    }

    fn once_it_answers(self, sandbox: &Sandbox) -> Self {
        wait_until(|| {
            let report = sandbox.feed(&["doctor"], "").stdout;
            report.contains(" answers, and ") && report.contains("no program both records")
        });
        self
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        for server in self.servers.iter_mut().rev() {
            Command::new("kill").arg(server.id().to_string()).status().unwrap();
            server.wait().unwrap();
        }
    }
}

pub fn command(sandbox: &Sandbox, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
    let mut command = sandbox.command(program, arguments);
    command.env("PATH", "/usr/bin:/bin").stdout(Stdio::null()).stderr(Stdio::null());
    command
}
