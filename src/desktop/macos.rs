//! The desktop of macOS. It links no further framework, because each would slow the start of every hook call.

mod core_audio;

use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use core_foundation::array::CFArray;
use core_foundation::base::{CFAllocatorRef, CFType, CFTypeRef, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::dictionary::CFDictionary;
use core_foundation::string::{CFString, CFStringRef};

use super::{Idle, LogoutTimer, TITLE, count_with_timeout};
use crate::background::child;

const TIMEOUT: Duration = Duration::from_secs(5);

// The idle time comes from this framework too.
#[link(name = "IOKit", kind = "framework")]
unsafe extern "C" {
    safe fn IORegistryGetRootEntry(main_port: u32) -> u32;
    safe fn IOObjectRelease(object: u32) -> i32;
    fn IORegistryEntryCreateCFProperty(
        entry: u32,
        key: CFStringRef,
        allocator: CFAllocatorRef,
        options: u32,
    ) -> CFTypeRef;
}

pub struct Desktop {
    /// This user was at the console at the start, as opposed to logged in over SSH only.
    had_console: bool,
    logout_timer: LogoutTimer,
}

impl Desktop {
    pub fn find() -> Self {
        let had_console = get_console_owner() == Some(rustix::process::getuid().as_raw());
        Self { had_console, logout_timer: LogoutTimer::default() }
    }

    pub fn name(&self) -> Option<String> {
        Some("macOS".into())
    }

    pub fn idle(&mut self) -> Idle {
        system_idle_time::get_idle_time().map(Some).map_err(|error| anyhow!("{error}"))
    }

    pub fn count_calls(&mut self) -> Result<u32> {
        count_with_timeout(core_audio::count_calls)
    }

    pub fn is_locked(&mut self) -> Result<bool> {
        let (root, key) = (IORegistryGetRootEntry(0), CFString::from_static_string("IOConsoleUsers"));
        // SAFETY: `key` outlives the call, and a null allocator is the default one.
        let value =
            unsafe { IORegistryEntryCreateCFProperty(root, key.as_concrete_TypeRef(), std::ptr::null(), 0) };
        IOObjectRelease(root);
        ensure!(!value.is_null(), "IOConsoleUsers is not set");
        // SAFETY: the kernel accepts only an array for this key, and this function owns the reference.
        let sessions =
            unsafe { CFArray::<CFDictionary<CFString, CFType>>::wrap_under_create_rule(value.cast()) };
        // Another user's session can be locked in the background.
        Ok(sessions.iter().any(|session| {
            let is_true = |key| {
                session
                    .find(CFString::new(key))
                    .is_some_and(|value| *value == CFBoolean::true_value().as_CFType())
            };
            is_true("kCGSSessionOnConsoleKey") && is_true("CGSSessionScreenIsLocked")
        }))
    }

    /// The console returns to root at the login window.
    pub fn has_ended(&mut self) -> bool {
        self.logout_timer.has_expired(self.had_console && get_console_owner() == Some(0))
    }

    pub fn has_notification_service(&self) -> bool {
        true
    }

    /// macOS drops it, with no error, until the user allows Script Editor to notify.
    pub fn notify(&self, text: &str) -> Result<()> {
        const SCRIPT: &str =
            "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";

        // The title comes first and so ends the options: a text that starts with a dash is still an argument.
        child::output(Command::new("/usr/bin/osascript").args(["-e", SCRIPT, TITLE, text]), TIMEOUT).map(drop)
    }
}

fn get_console_owner() -> Option<u32> {
    Some(std::fs::metadata("/dev/console").ok()?.uid())
}
