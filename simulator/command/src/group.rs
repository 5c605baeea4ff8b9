//! A command and all the processes that it starts, so that they can be ended together.

use std::io;
use std::process::{Child, Command, Stdio};

/// A process group does not hear the terminal's Ctrl-C. So its leader is a guard, which waits on a pipe from us and
/// kills the group when the pipe closes: however we end, the command does not outlive us.
#[cfg(unix)]
pub struct Group {
    guard: Child,
}

#[cfg(unix)]
impl Group {
    pub fn start(command: &mut Command) -> io::Result<(Self, Child)> {
        use std::os::unix::process::CommandExt;
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", "read line; kill -s KILL 0"]).process_group(0);
        let group = Self {
            guard: guard
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?,
        };
        let child = command.process_group(group.guard.id().cast_signed()).spawn()?;
        Ok((group, child))
    }

    pub fn kill(self, child: &mut Child) {
        drop(self);
        // The command itself may have left the group.
        _ = child.kill();
        _ = child.wait();
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        use nix::sys::signal::{Signal, killpg};
        // The guard has not been waited for, so its number cannot have gone to another process.
        _ = killpg(nix::unistd::Pid::from_raw(self.guard.id().cast_signed()), Signal::SIGKILL);
        _ = self.guard.wait();
    }
}

/// Windows has a program that ends a tree of processes, as long as its root still runs.
#[cfg(not(unix))]
pub struct Group;

#[cfg(not(unix))]
impl Group {
    pub fn start(command: &mut Command) -> io::Result<(Self, Child)> {
        Ok((Self, command.spawn()?))
    }

    pub fn kill(self, child: &mut Child) {
        if let Ok(None) = child.try_wait() {
            let arguments = ["/F", "/T", "/PID", &child.id().to_string()];
            _ = Command::new("taskkill")
                .args(arguments)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status();
        }
        _ = child.kill();
        _ = child.wait();
    }
}
