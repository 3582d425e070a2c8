//! The client's own process, for clients whose events look the same in a script as at a keyboard.

pub struct Caller {
    arguments: Vec<String>,
    pub reads_terminal: bool,
    pub writes_terminal: bool,
}

/// A hook's command may put a shell or two between the client and us.
const MAX_SHELLS: usize = 3;

impl Caller {
    /// The nearest ancestor that does not share our standard input is the one that writes to it.
    #[cfg(target_os = "linux")]
    pub fn find() -> Option<Self> {
        use std::fs;

        let ours = fs::read_link("/proc/self/fd/0").ok();
        let mut id = std::os::unix::process::parent_id();
        for _ in 0..=MAX_SHELLS {
            let stream = |number: u8| fs::read_link(format!("/proc/{id}/fd/{number}")).ok();
            if stream(0) != ours {
                let is_terminal = |number| terminal_of(id, number).is_some();
                let line = fs::read(format!("/proc/{id}/cmdline")).ok()?;
                let arguments = String::from_utf8_lossy(&line).split('\0').map(String::from).collect();
                return Some(Self {
                    arguments,
                    reads_terminal: is_terminal(0),
                    writes_terminal: is_terminal(1),
                });
            }
            let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
            id = String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?;
        }
        None
    }

    /// With no `/proc` its streams cannot be seen, but a client that draws a screen turns line editing off.
    #[cfg(not(target_os = "linux"))]
    pub fn find() -> Option<Self> {
        use rustix::termios::{LocalModes, tcgetattr};
        use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

        let modes = tcgetattr(std::fs::File::open("/dev/tty").ok()?).ok()?.local_modes;
        let is_raw = !modes.contains(LocalModes::ICANON);
        let (mut system, mut id) = (System::new(), Pid::from_u32(std::os::unix::process::parent_id()));
        for _ in 0..=MAX_SHELLS {
            let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
            let process = system.process(id)?;
            let arguments = Vec::from_iter(process.cmd().iter().map(|word| word.display().to_string()));
            if !arguments.first()?.ends_with("sh") {
                return Some(Self { arguments, reads_terminal: is_raw, writes_terminal: is_raw });
            }
            id = process.parent()?;
        }
        None
    }

    /// Whether `-p` is given, which answers one prompt and exits. What follows `-i` is a prompt for the screen.
    pub fn has_prompt_option(&self) -> bool {
        let names = self.arguments.iter().filter_map(|argument| argument.split('=').next());
        names
            .take_while(|name| !["-i", "--interactive", "--prompt-interactive", "--"].contains(name))
            .any(|name| ["-p", "--prompt"].contains(&name))
    }
}

/// The device behind one of a process's standard streams, if it is a terminal.
#[cfg(target_os = "linux")]
pub fn terminal_of(process: u32, stream: u8) -> Option<std::fs::Metadata> {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    let device = std::fs::metadata(format!("/proc/{process}/fd/{stream}")).ok()?;
    // The kernel's device list: 4 and 5 are consoles and serial lines, 136 to 143 are pseudo-terminals.
    let is_terminal = matches!(rustix::fs::major(device.rdev()), 4 | 5 | 136..=143);
    (is_terminal && device.file_type().is_char_device()).then_some(device)
}
