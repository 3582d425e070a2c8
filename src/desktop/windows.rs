//! The desktop of Windows.

use std::collections::BTreeSet;
use std::ffi::c_void;

use anyhow::{Context, Result, anyhow};
use windows::Win32::Media::Audio::{
    AudioSessionStateActive, DEVICE_STATE_ACTIVE, EDataFlow, IAudioSessionControl2, IAudioSessionManager2,
    IMMDeviceEnumerator, MMDeviceEnumerator, eCapture, eRender,
};
use windows::Win32::System::Com::{CLSCTX, CLSCTX_INPROC_SERVER, CoIncrementMTAUsage};
use windows::core::{GUID, HRESULT, Interface, link};
use windows_sys::Win32::UI::Shell::{QUNS_NOT_PRESENT, SHQueryUserNotificationState};

use super::{Idle, count_with_timeout, powershell};

// The bindings import it from `ole32.dll`, which every hook call would then load. This library is loaded anyway.
link!("combase.dll" "system" fn CoCreateInstance(
    class: &GUID, outer: *mut c_void, context: CLSCTX, interface: &GUID, object: &mut Option<IMMDeviceEnumerator>
) -> HRESULT);

pub struct Desktop;

impl Desktop {
    pub fn find() -> Self {
        Self
    }

    pub fn name(&self) -> Option<String> {
        Some("Windows".into())
    }

    pub fn idle(&mut self) -> Idle {
        system_idle_time::get_idle_time().map(Some).map_err(|error| anyhow!("{error}"))
    }

    pub fn count_calls(&mut self) -> Result<u32> {
        count_with_timeout(|| {
            let recorders = find_active_processes(eCapture)?;
            if recorders.is_empty() {
                return Ok(0);
            }
            Ok(recorders.intersection(&find_active_processes(eRender)?).count() as u32)
        })
    }

    pub fn is_locked(&mut self) -> Result<bool> {
        let mut state = 0;
        // SAFETY: the call only writes one number, to a place that outlives it.
        unsafe { SHQueryUserNotificationState(&mut state) };
        Ok(state == QUNS_NOT_PRESENT)
    }

    /// Windows ends a session's processes at logout.
    pub fn has_ended(&mut self) -> bool {
        false
    }

    pub fn has_notification_service(&self) -> bool {
        powershell::program().exists()
    }

    pub fn notify(&self, text: &str) -> Result<()> {
        powershell::notify(text)
    }
}

/// The ids of the processes with a running WASAPI session on any microphone, or on any speaker.
fn find_active_processes(data_flow: EDataFlow) -> Result<BTreeSet<u32>> {
    static COM_INITIALIZATION: std::sync::Once = std::sync::Once::new();
    let (mut enumerator, mut process_ids) = (None, BTreeSet::new());
    // SAFETY: `enumerator` has the type of the requested interface, and the bindings count the references.
    unsafe {
        COM_INITIALIZATION.call_once(|| drop(CoIncrementMTAUsage()));
        let (class, interface) = (&MMDeviceEnumerator, &IMMDeviceEnumerator::IID);
        CoCreateInstance(class, std::ptr::null_mut(), CLSCTX_INPROC_SERVER, interface, &mut enumerator)
            .ok()?;
        let devices =
            enumerator.context("no device enumerator")?.EnumAudioEndpoints(data_flow, DEVICE_STATE_ACTIVE)?;
        for device_index in 0..devices.GetCount()? {
            let manager: IAudioSessionManager2 =
                devices.Item(device_index)?.Activate(CLSCTX_INPROC_SERVER, None)?;
            let sessions = manager.GetSessionEnumerator()?;
            for session_index in 0..sessions.GetCount()? {
                let session: IAudioSessionControl2 = sessions.GetSession(session_index)?.cast()?;
                if session.GetState()? == AudioSessionStateActive {
                    process_ids.insert(session.GetProcessId()?);
                }
            }
        }
    }
    Ok(process_ids)
}
