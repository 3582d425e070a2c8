//! A scratch home with its own clock, and the events that clients send.

pub mod server;
#[cfg(target_os = "linux")]
pub mod tracer;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use break_time::background::watcher;
use break_time::store::home::Home;
use serde_json::{Value, json};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_break-time");

/// 09:00 UTC on Monday 4 January 2027.
pub const NINE: i64 = 1_799_053_200;

const WAIT_TIMEOUT: Duration = Duration::from_secs(30);

/// Longer than any timeout of the program's own.
const EXIT_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Sandbox {
    root: tempfile::TempDir,
    pub home: PathBuf,
    env: RefCell<BTreeMap<String, String>>,
    turn: Cell<u32>,
    codex: Cell<bool>,
}

pub struct CommandOutput {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// With the model off, and `more` in `config.toml`.
    pub fn with(more: &str) -> Self {
        let sandbox = Self::empty();
        sandbox.write(".break-time/config.toml", format!("model = \"\"\n{more}"));
        sandbox
    }

    /// With no files at all. Every test runs in a home whose name is awkward for shells and JSON.
    pub fn empty() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().join(if cfg!(windows) { "田中 Jo's" } else { "it's my \"집\" $x" });
        fs::create_dir(&home).unwrap();
        let sandbox =
            Self { root, home, env: RefCell::default(), turn: Cell::new(0), codex: Cell::new(false) };
        sandbox.set(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, sandbox.home.to_str().unwrap());
        if cfg!(windows) {
            sandbox.set("TMP", sandbox.root.path().to_str().unwrap());
        }
        sandbox.set("TZ", "UTC").set("LANG", "en_US.UTF-8");
        sandbox.set("NO_COLOR", "1");
        sandbox.set("BREAK_TIME_HOME", sandbox.path(".break-time").to_str().unwrap());
        // Keeps every test away from an Ollama that the machine may really have.
        sandbox.set("OLLAMA_HOST", &server::closed_port());
        sandbox.set("SYSTEMROOT", &env::var("SYSTEMROOT").unwrap_or_default()).at(0);
        sandbox
    }

    pub fn set(&self, name: &str, value: &str) -> &Self {
        self.env.borrow_mut().insert(name.into(), value.into());
        self
    }

    /// Sets the clock to so many minutes after nine.
    pub fn at(&self, minute: i64) -> &Self {
        // The offset stands in for `TZ` on Windows.
        let now = chrono::DateTime::from_timestamp(NINE + minute * 60, 0).unwrap();
        self.set("BREAK_TIME_NOW", &now.to_rfc3339())
    }

    /// Events from here on come from Codex, in a session that this originator began.
    pub fn codex(&self, originator: &str) -> &Self {
        self.write(
            "rollout.jsonl",
            json!({"type": "session_meta", "payload": {"originator": originator}}).to_string(),
        );
        self.codex.set(true);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Panics if the file is missing.
    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        let Some(text) = self.read_optional(name) else { panic!("{name} does not exist") };
        text
    }

    /// `None` if the file is missing. Panics on any other error.
    #[track_caller]
    pub fn read_optional(&self, name: &str) -> Option<String> {
        match fs::read_to_string(self.path(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            result => Some(result.expect(name)),
        }
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Every file below `dir`, with its bytes.
    pub fn files(&self, dir: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        walk(&self.path(dir))
            .into_iter()
            .filter_map(|path| Some((path.clone(), fs::read(path).ok()?)))
            .collect()
    }

    pub fn count_files(&self) -> usize {
        walk(&self.home).len()
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).env_clear().envs(self.env.borrow().iter()).current_dir(&self.home);
        command.env("PATH", self.env.borrow().get("PATH").map_or("", String::as_str));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn feed(&self, arguments: &[&str], stdin: impl AsRef<[u8]>) -> CommandOutput {
        finish(self.command(PROGRAM, arguments).spawn().unwrap(), stdin)
    }

    /// Runs a line as a client would. `$0` is the program.
    #[cfg(unix)]
    pub fn shell(&self, line: &str, stdin: impl AsRef<[u8]>) -> CommandOutput {
        finish(
            self.command("/bin/sh", &["-c", line, PROGRAM]).env("PATH", "/usr/bin:/bin").spawn().unwrap(),
            stdin,
        )
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let output = self.feed(arguments, "");
        assert_eq!(output.code, Some(0), "{}{}", output.stdout, output.stderr);
        output.stdout
    }

    /// All the output of a command that must fail.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> String {
        let output = self.feed(arguments, "");
        assert_eq!(output.code, Some(1), "{}{}", output.stdout, output.stderr);
        output.stdout + &output.stderr
    }

    /// A hook on the real clock may have started one.
    pub fn stop_watcher(&self) {
        watcher::stop(&Home::at(self.path(".break-time")));
    }

    pub fn status(&self) -> Value {
        serde_json::from_str(&self.ok(&["status", "--json"])).unwrap()
    }

    /// An event of the present turn, with `more` merged in.
    pub fn event(&self, name: &str, more: Value) -> Value {
        let mut event =
            json!({"hook_event_name": name, "session_id": "one", "cwd": self.path("project/deep")});
        event["transcript_path"] = json!(self.path("rollout.jsonl"));
        event[if self.codex.get() { "turn_id" } else { "prompt_id" }] = json!(self.turn.get().to_string());
        event.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        event
    }

    /// What the hook printed, or `null`.
    #[track_caller]
    pub fn hook(&self, stdin: impl ToString) -> Value {
        self.feed(&["hook"], stdin.to_string()).hook_output()
    }

    pub fn new_turn(&self) -> &Self {
        self.turn.set(self.turn.get() + 1);
        self
    }

    pub fn mid_turn(&self, text: &str) -> Value {
        self.hook(self.event("UserPromptSubmit", json!({"prompt": text})))
    }

    pub fn prompt(&self, text: &str) -> Value {
        self.new_turn().mid_turn(text)
    }

    pub fn stop(&self) -> Value {
        self.hook(self.event("Stop", json!({})))
    }

    /// A prompt and its Stop every five minutes. Returns what was shown.
    pub fn work(&self, minutes: Range<i64>) -> Vec<String> {
        let outputs =
            minutes.step_by(5).flat_map(|minute| [self.at(minute).prompt("fix the test"), self.stop()]);
        outputs.filter_map(|output| output["systemMessage"].as_str().map(String::from)).collect()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.stop_watcher();
    }
}

impl CommandOutput {
    /// Holds a hook call to its promise: exit 0, no stderr, and one JSON object or nothing.
    #[track_caller]
    pub fn hook_output(&self) -> Value {
        assert_eq!((self.code, self.stderr.as_str()), (Some(0), ""));
        if self.stdout.is_empty() {
            Value::Null
        } else {
            Value::Object(serde_json::from_str(&self.stdout).unwrap())
        }
    }
}

/// The two ends of a new pseudo-terminal: the keyboard's, and a program's.
#[cfg(target_os = "linux")]
pub fn terminal() -> (fs::File, fs::File) {
    use std::os::fd::FromRawFd;
    use std::ptr::{null, null_mut};

    let (mut keyboard, mut terminal) = (0, 0);
    // SAFETY: the call fills in two new descriptors, which nothing else owns.
    unsafe {
        assert_eq!(libc::openpty(&mut keyboard, &mut terminal, null_mut(), null(), null()), 0);
        (fs::File::from_raw_fd(keyboard), fs::File::from_raw_fd(terminal))
    }
}

pub fn walk(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().flat_map(|entry| walk(&entry.path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

pub fn finish(mut child: Child, stdin: impl AsRef<[u8]>) -> CommandOutput {
    let ((sender, receiver), stdin) = (mpsc::channel(), stdin.as_ref().to_vec());
    thread::spawn(move || {
        // A program may stop reading early.
        let _ = child.stdin.take().map(|mut pipe| pipe.write_all(&stdin));
        let _ = sender.send(child.wait_with_output());
    });
    let output = receiver.recv_timeout(EXIT_TIMEOUT).expect("the program did not exit in time").unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    CommandOutput { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Polls `condition`, and panics if it is still false after `WAIT_TIMEOUT`.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < WAIT_TIMEOUT, "the condition is still false after {WAIT_TIMEOUT:?}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// Asserts that text, or a JSON string, holds each of these parts.
#[track_caller]
pub fn assert_has(text: impl Into<Value>, parts: &[&str]) {
    let text = text.into();
    let plain = text.as_str().unwrap_or_else(|| panic!("{text} is not text"));
    for part in parts {
        // Windows writes paths with the other slash.
        assert!(plain.replace('\\', "/").contains(&part.replace('\\', "/")), "no {part:?} in:\n{plain}");
    }
}
