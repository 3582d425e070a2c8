//! Finds the processes that are measured, and reads what they use.

use std::{fs, mem};

use rustix::process::Pid;

use crate::support::Sandbox;

pub fn find_watcher(sandbox: &Sandbox) -> Option<Pid> {
    let home = format!("HOME={}\0", sandbox.home.display());
    fs::read_dir("/proc").unwrap().flatten().find_map(|process| {
        let read = |file| fs::read_to_string(process.path().join(file)).ok();
        let is_ours = read("cmdline")?.contains("\0watch\0") && read("environ")?.contains(&home);
        Pid::from_raw(process.file_name().to_str()?.parse().ok()?).filter(|_| is_ours)
    })
}

/// `root` and its descendants, each before its children.
pub fn list_tree(root: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{root}/task")).into_iter().flatten().flatten();
    let children =
        String::from_iter(threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))));
    let children = children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?));
    [root].into_iter().chain(children.flat_map(list_tree)).collect()
}

/// Its own memory, without the shared pages of programs and libraries.
pub fn read_memory_mebibytes(process: Pid) -> f64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let kibibytes = status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap();
    kibibytes.parse::<f64>().unwrap() / 1024.0
}

/// Of all its threads, ended ones too. `/proc` has that only in steps of 10 ms.
pub fn read_cpu_seconds(process: Pid) -> f64 {
    // SAFETY: all zeroes are a valid `timespec`, and both pointers outlive the calls.
    let time = unsafe {
        let (mut clock, mut time) = (0, mem::zeroed::<libc::timespec>());
        assert_eq!(libc::clock_getcpuclockid(process.as_raw_pid(), &mut clock), 0);
        assert_eq!(libc::clock_gettime(clock, &mut time), 0);
        time
    };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
