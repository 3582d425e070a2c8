//! The command line for the user's `ssh`, and what its failures mean.

/// `install` puts the program in the first directory, which is not on the `PATH` of a login with no terminal. The
/// others serve a skill directory that was only copied. Any login shell passes the quoted word to `sh` as it is.
const REMOTE_COMMAND: &str = "sh -c 'PATH=\"$HOME/.break-time/bin:$HOME/.claude/skills/break-time/bin:\
    $HOME/.codex/skills/break-time/bin:$PATH\"; exec break-time link serve'";

/// These outrank the user's configuration, which is written for their interactive logins. A link needs no terminal and
/// forwards nothing. It may use their shared connection, but must not be its master, which ends with the link.
const OPTIONS: [&str; 9] = [
    "BatchMode=yes",
    "ConnectTimeout=10",
    "RequestTTY=no",
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "ControlMaster=no",
    "PermitLocalCommand=no",
];

/// `ssh` exits with this for a failure of its own.
const SSH_FAILURE: i32 = 255;

const AUTHENTICATION_ERRORS: [&str; 3] =
    ["Permission denied (", "Too many authentication failures", "Host key verification failed"];

pub fn build_arguments(host: &str) -> Vec<String> {
    let options = OPTIONS.into_iter().flat_map(|option| ["-o", option]);
    Vec::from_iter(options.chain(["--", host, REMOTE_COMMAND]).map(String::from))
}

/// Trying again after one of these could get the user's address banned.
pub fn is_authentication_failure(exit_code: Option<i32>, stderr: &str) -> bool {
    exit_code == Some(SSH_FAILURE) && AUTHENTICATION_ERRORS.iter().any(|error| stderr.contains(error))
}
