//! The tool's side of the socket.

use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use nix::sys::signal::{Signal, kill};
use nix::sys::socket::{getsockopt, sockopt};
use nix::unistd::{Pid, geteuid};

use crate::text::reason;

/// How long the process may take to start listening.
const PATIENCE: Duration = Duration::from_secs(10);

/// The answer of the tenure process `pid` to a command of `jcmd`, or why there is none.
pub fn ask(pid: i32, command: &str) -> Result<String, String> {
    let failure = |error: io::Error| match error.kind() {
        io::ErrorKind::PermissionDenied => {
            format!("process {pid} belongs to another user. Run this as that user, or as root.")
        }
        _ => format!("cannot attach to process {pid}: {}", reason(&error)),
    };
    let (mut socket, mut reply) = (connect(pid).map_err(failure)?, String::new());
    socket
        .write_all(format!("1\0jcmd\0{command}\0\0\0").as_bytes())
        .and_then(|()| socket.read_to_string(&mut reply))
        .map_err(failure)?;
    match reply.split_once('\n') {
        Some(("0", answer)) => Ok(answer.into()),
        Some((_, refusal)) => Err(format!("process {pid} says: {}", refusal.trim_end())),
        None => Err(format!("process {pid} hung up without an answer")),
    }
}

fn connect(pid: i32) -> io::Result<UnixStream> {
    let (process, refuse) = (Path::new("/proc").join(pid.to_string()), |cause: &str| Err(io::Error::other(cause)));
    let Ok(owner) = process.metadata().map(|found| found.uid()) else { return refuse("there is no such process") };
    if !geteuid().is_root() && geteuid().as_raw() != owner {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let read = |name| fs::read(process.join(name)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let (status, maps) = (read("status")?, read("maps")?);
    let field = |name: &str| status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next_back());
    // SIGQUIT would end most other processes.
    if !maps.contains("/lib/modules") || maps.contains("/libjvm.so") || field("Tgid:") != Some(&pid.to_string()) {
        return refuse("it is not a Java program that runs on tenure");
    }
    // In a container it has another number and another temporary folder.
    let (own_pid, folder) = (field("NSpid:").map_or_else(|| pid.to_string(), String::from), process.join("root/tmp"));
    let try_connect = || {
        let socket = UnixStream::connect(folder.join(format!(".java_pid{own_pid}"))).ok()?;
        getsockopt(&socket, sockopt::PeerCredentials).is_ok_and(|peer| peer.pid() == pid).then_some(socket)
    };
    if let Some(socket) = try_connect() {
        return Ok(socket);
    }
    let caught = field("SigCgt:").and_then(|mask| u64::from_str_radix(mask, 16).ok()).unwrap_or(0);
    if caught >> (libc::SIGQUIT - 1) & 1 == 0 {
        return refuse("it is not listening, and does not handle SIGQUIT");
    }
    let name = format!(".attach_pid{own_pid}");
    let create = |folder: &Path| tempfile::Builder::new().prefix(&name).rand_bytes(0).tempfile_in(folder);
    // One that is there already serves as well.
    let _trigger = create(&folder).or_else(|_| create(&process.join("cwd")));
    kill(Pid::from_raw(pid), Signal::SIGQUIT)?;
    let began = Instant::now();
    while began.elapsed() < PATIENCE && process.exists() {
        thread::sleep(Duration::from_millis(5));
        if let Some(socket) = try_connect() {
            return Ok(socket);
        }
    }
    refuse("it does not answer. It may be stopped, or have -XX:+DisableAttachMechanism")
}
