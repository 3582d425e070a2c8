//! Counts the processes that both record and play, through the process objects of CoreAudio in macOS 14 and later.

use std::ffi::c_void;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use libloading::Library;

const SYSTEM_OBJECT: u32 = 1;
const MAX_PROCESS_COUNT: usize = 1024;

/// Loaded on first use, so that a hook call does not pay for it. It starts threads, so it is never unloaded.
// SAFETY: the initializers of a system framework have no preconditions.
static FRAMEWORK: LazyLock<Option<Library>> = LazyLock::new(|| unsafe {
    Library::new("/System/Library/Frameworks/CoreAudio.framework/CoreAudio").ok()
});

/// The object, the address (selector, scope and element), the qualifier's size and data, and the result's.
type GetPropertyData = unsafe extern "C" fn(u32, &[u32; 3], u32, *const c_void, &mut u32, *mut u32) -> i32;

pub fn count_calls() -> Result<u32> {
    // `kAudioHardwarePropertyProcessObjectList`, which an older macOS rejects.
    let processes = read_property(SYSTEM_OBJECT, b"prs#", MAX_PROCESS_COUNT)?;
    // `kAudioProcessPropertyIsRunningInput` and `IsRunningOutput`. They fail for a process that has just exited.
    let is_set = |process, selector| read_property(process, selector, 1).is_ok_and(|value| value == [1]);
    Ok(processes.into_iter().filter(|&process| is_set(process, b"piri") && is_set(process, b"piro")).count()
        as u32)
}

fn read_property(object: u32, selector: &[u8; 4], max_length: usize) -> Result<Vec<u32>> {
    let framework = FRAMEWORK.as_ref().context("cannot load CoreAudio")?;
    let address = [u32::from_be_bytes(*selector), u32::from_be_bytes(*b"glob"), 0];
    let mut values = vec![0u32; max_length];
    let mut byte_count = size_of_val(&values[..]) as u32;
    // SAFETY: the signature is that of `AudioHardware.h`, and the function writes `byte_count` bytes at most.
    let status = unsafe {
        let get_data = framework.get::<GetPropertyData>("AudioObjectGetPropertyData")?;
        get_data(object, &address, 0, std::ptr::null(), &mut byte_count, values.as_mut_ptr())
    };
    ensure!(status == 0, "AudioObjectGetPropertyData returned {status}");
    values.truncate(byte_count as usize / size_of::<u32>());
    Ok(values)
}
