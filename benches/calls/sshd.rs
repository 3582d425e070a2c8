//! A real sshd on loopback, whose only account lives in a sandbox.
//!
//! OpenSSH takes the home directory from the passwd entry. So sshd gets a passwd file of its own, and `ssh` gets `-F`.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::Child;

use break_time::store::files;
use rustix::process::{Pid, Signal};

use crate::desktops::command;
use crate::processes::list_tree;
use crate::support::{Sandbox, wait_until};
use crate::timing::COPY;

const PROGRAMS: [&str; 3] = ["/usr/sbin/sshd", "/usr/bin/ssh", "/usr/bin/bwrap"];

pub struct SshServer(Child);

impl SshServer {
    /// Makes `ssh devbox` on `laptop` log in to `server`. `None` if a program is not installed.
    pub fn start(laptop: &Sandbox, server: &Sandbox) -> Option<Self> {
        if let Some(missing) = PROGRAMS.iter().find(|program| fs::metadata(program).is_err()) {
            println!("(no {missing}, so a row is left out)");
            return None;
        }
        let [sshd, ssh, bwrap] = PROGRAMS;
        // OpenSSH's configuration cannot hold the home directory's name, so the files go beside it.
        let directory = server.home.parent().unwrap().to_str().unwrap();
        let write_file = |name: &str, text: String| {
            let path = format!("{directory}/{name}");
            files::replace(path.as_ref(), text.as_bytes(), Some(0o700)).unwrap();
            path
        };
        // One key serves the host and the user.
        let key = format!("{directory}/key");
        command(server, "ssh-keygen", &["-t", "ed25519", "-N", "", "-f", &key]).status().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let passwd = write_file("passwd", format!("dev:x:1000:1000::{}:/bin/sh\n", server.home.display()));
        let server_config = write_file(
            "sshd_config",
            format!(
                "ListenAddress 127.0.0.1:{port}\nHostKey {key}\nAuthorizedKeysFile {key}.pub\nPidFile none\nStrictModes no\nPasswordAuthentication no\n"
            ),
        );
        let client_config = write_file(
            "ssh_config",
            format!(
                "HostName 127.0.0.1\nPort {port}\nUser dev\nIdentityFile {key}\nUserKnownHostsFile {directory}/known_hosts\nStrictHostKeyChecking accept-new\n"
            ),
        );
        write_file("ssh", format!("#!/bin/sh\nexec {ssh} -F {client_config} \"$@\"\n"));
        laptop.set("PATH", directory);
        fs::create_dir(server.path(".break-time/bin")).unwrap();
        fs::copy(&*COPY, server.path(".break-time/bin/break-time")).unwrap();

        let mut command =
            command(server, bwrap, &["--dev-bind", "/", "/", "--ro-bind", &passwd, "/etc/passwd"]);
        command.args(["--unshare-user", "--uid", "1000", "--gid", "1000", sshd, "-D", "-f", &server_config]);
        let server = Self(command.spawn().unwrap());
        wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
        Some(server)
    }

    pub fn get_process_id(&self) -> Pid {
        Pid::from_child(&self.0)
    }
}

impl Drop for SshServer {
    fn drop(&mut self) {
        for process in list_tree(self.get_process_id()) {
            let _ = rustix::process::kill_process(process, Signal::TERM);
        }
        self.0.wait().unwrap();
    }
}
