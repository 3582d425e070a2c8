//! The last input in the terminals where the user's agents run, which is the device's access time. Linux only.
//!
//! The agents are found among the processes, because a hook that runs in a daemon cannot name its terminal.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};
use std::{env, mem};

use crate::background::login::Login;
use crate::clients::{self, caller::terminal_of};

/// Process ids are used again, so every so many searches start with none ruled out.
const FULL_SEARCH_EVERY: u32 = 20;

/// Gemini CLI asks its terminal for the background colour every 60 seconds, and the answer is input too.
/// So there, input counts only if it comes sooner than that after the input before.
const GEMINI_MAX_GAP: Duration = Duration::from_secs(55);

#[derive(Default)]
pub struct Terminals {
    /// The processes with no terminal, in order. Asking each at every poll would be most of the watcher's work.
    ruled_out: Vec<u32>,
    searches: u32,
    /// For each terminal with Gemini CLI: the last access time, and the last one that counted.
    gemini: HashMap<u64, (SystemTime, SystemTime)>,
    /// The agent with the last input, and the one whose login was last returned.
    in_use: Option<u32>,
    reported: Option<u32>,
}

impl Terminals {
    pub fn last_input(&mut self) -> Option<SystemTime> {
        self.searches += 1;
        if self.searches.is_multiple_of(FULL_SEARCH_EVERY) {
            self.ruled_out.clear();
        }
        let (ruled_out, mut last) = (mem::take(&mut self.ruled_out), None);
        let entries = fs::read_dir("/proc").ok()?.flatten();
        for process in entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
            let is_ruled_out = ruled_out.binary_search(&process).is_ok();
            let Some(terminal) = (!is_ruled_out).then(|| terminal_of(process, 0)).flatten() else {
                self.ruled_out.push(process);
                continue;
            };
            let accessed = terminal.accessed().ok().filter(|accessed| Some(*accessed) > last);
            let input = accessed.and_then(|accessed| match agent_name(process)? {
                "gemini" => Some(self.last_gemini_input(terminal.rdev(), accessed)),
                _ => Some(accessed),
            });
            if input > last {
                (last, self.in_use) = (input, Some(process));
            }
        }
        self.ruled_out.sort_unstable();
        last
    }

    fn last_gemini_input(&mut self, terminal: u64, accessed: SystemTime) -> SystemTime {
        let (before, counted) = self.gemini.entry(terminal).or_insert((accessed, accessed));
        if accessed != *before && accessed < *before + GEMINI_MAX_GAP {
            *counted = accessed;
        }
        *before = accessed;
        *counted
    }

    /// The login of the agent in use, each time that this is another agent.
    pub fn new_login(&mut self) -> Option<Login> {
        let agent = self.in_use.filter(|agent| self.reported.replace(*agent) != Some(*agent))?;
        // The block has API keys. It gets room enough not to be copied, and is wiped afterwards.
        let mut block = Vec::with_capacity(256 << 10);
        File::open(format!("/proc/{agent}/environ")).ok()?.read_to_end(&mut block).ok()?;
        let variable = |name: &str| {
            let mut entries = block.split(|byte| *byte == 0).filter_map(|entry| str::from_utf8(entry).ok());
            entries.find_map(|entry| Some(entry.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
        };
        let login = (variable("HOME") == env::var("HOME").ok()).then(|| Login::from_environment(variable));
        block.fill(0);
        std::hint::black_box(block);
        login
    }
}

/// The client's id, if this is the user's own `codex`, `claude.exe` or `node --option /lib/gemini.js`.
fn agent_name(process: u32) -> Option<&'static str> {
    let (mut file, mut start) = (File::open(format!("/proc/{process}/cmdline")).ok()?, [0; 1024]);
    let length = file.read(&mut start).ok()?;
    let words = start[..length].split(|byte| *byte == 0).filter(|word| !word.starts_with(b"-"));
    let mut names =
        words.filter_map(|word| str::from_utf8(word).ok()?.rsplit('/').next()?.split(['.', '-', ' ']).next());
    let name = names.find(|name| !["node", "nodejs", "bun"].contains(name))?;
    let client = clients::ALL.iter().find(|client| client.programs.contains(&name))?;
    (file.metadata().ok()?.uid() == rustix::process::getuid().as_raw()).then_some(client.id)
}
