//! Kills the program at a chosen point, by stopping it before and after each system call.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;

/// Returns false if the program exits before `condition` holds.
pub fn kill_when(mut command: Command, stdin: &str, mut condition: impl FnMut() -> bool) -> bool {
    // SAFETY: `ptrace` is one system call, which is safe between `fork` and `exec`.
    unsafe {
        command.pre_exec(|| match libc::ptrace(libc::PTRACE_TRACEME, 0, 0_usize, 0_usize) {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        });
    }
    #[expect(clippy::zombie_processes, reason = "`waitpid` reaps it")]
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
    let (pid, mut status) = (child.id() as libc::pid_t, 0);
    loop {
        // SAFETY: `pid` is our child, and `status` outlives the call.
        assert_eq!(unsafe { libc::waitpid(pid, &mut status, 0) }, pid);
        if !libc::WIFSTOPPED(status) {
            return false;
        }
        if condition() {
            child.kill().unwrap();
            return child.wait().unwrap().code().is_none();
        }
        // SAFETY: this request reads no memory.
        assert_eq!(unsafe { libc::ptrace(libc::PTRACE_SYSCALL, pid, 0_usize, 0_usize) }, 0);
    }
}
