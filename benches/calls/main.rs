//! Times every command and hook path beside `/bin/true`. Run `cargo bench`, or `cargo bench -- WORD`
//! for the rows that hold a word. `BREAK_TIME_BIN` names another build to time, and `ROUNDS` limits the rounds.
//!
//! Each round runs `/bin/true` and the call in turn, from spawn to exit, and the table gives medians.
//! The state is put back before each call, so that every call takes the path that its row names.

#[cfg(unix)]
#[path = "../../tests/program/support/mod.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod support;

#[cfg(unix)]
mod cases;
#[cfg(target_os = "linux")]
mod desktops;
#[cfg(target_os = "linux")]
mod own_use;
#[cfg(target_os = "linux")]
mod processes;
#[cfg(target_os = "linux")]
mod sshd;
#[cfg(unix)]
mod timing;
#[cfg(target_os = "linux")]
mod watcher;

fn main() {
    #[cfg(unix)]
    {
        let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
        println!("{:<56}{:>10}{:>12}{:>8}{:>9}", "call", "median", "/bin/true", "ratio", "memory");
        let table = timing::Table { word };
        cases::run_all(&table);
        #[cfg(target_os = "linux")]
        {
            watcher::run_all(&table);
            own_use::run_all(&table);
        }
    }
}
