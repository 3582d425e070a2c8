//! Adds the machine's sleep to a desktop's idle time.
//!
//! A desktop's counter stops with the machine, so on waking, the key that was pressed before the lid
//! closed would look like one pressed just now.

use std::time::Duration;

/// The sleep since the last input.
#[derive(Default)]
pub struct Slept(Duration);

impl Slept {
    /// `awake` and `passed` are the time since the last reading, without and with any sleep.
    ///
    /// Input since that reading may have come before the sleep or after it. This reading takes it as before, so that
    /// the sleep is a pause. Later ones take it as after: it may be the key that sent a prompt, and if it is not, one
    /// input alone ends no pause.
    pub fn added_to(&mut self, idle: Duration, awake: Duration, passed: Duration) -> Duration {
        let slept = passed.saturating_sub(awake);
        if idle < awake {
            self.0 = Duration::ZERO;
            return idle + slept;
        }
        self.0 += slept;
        idle + self.0
    }
}
