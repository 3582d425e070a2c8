//! Calls on Windows. Linux is tested with real PipeWire in `tests/clients`.

#[cfg(windows)]
#[test]
#[ignore = "needs the mock of WASAPI that .ci/windows registers"]
fn only_one_process_with_active_capture_and_render_sessions_is_a_call() {
    use crate::support::assert_has;

    let sandbox = super::at_a_desktop("");
    assert_has(super::doctor(&sandbox), &["cannot tell whether a microphone"]);
    let (no_call, call) = ("no program both records", "a program records and plays");
    // `.ci/wasapi.c` describes the notation.
    for (capture, render, expected) in [
        ("1", "2", no_call),
        ("1", "a2", no_call),
        ("a", "1", no_call),
        ("1", "1", call),
        ("b13", "2c3", call),
    ] {
        sandbox.set("CAPTURE_SESSIONS", capture).set("RENDER_SESSIONS", render);
        assert_has(super::doctor(&sandbox), &[expected]);
    }
}
