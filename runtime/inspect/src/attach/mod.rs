//! The socket through which `jcmd`, `jstack`, `jmap` and `jinfo` ask.
//!
//! A tool that finds no socket makes a trigger file and sends SIGQUIT, and only then does the VM listen. Each connection
//! has a thread of its own, which talks to the client only while no pause waits for it. None of these threads has a
//! `java.lang.Thread`, so they work while the heap is full.

mod client;
mod operations;
mod protocol;

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, lchown};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use nix::sys::socket::{getsockopt, sockopt};
use nix::unistd::{getegid, geteuid};
use parking_lot::Mutex;
use tenure_vm::{Thread, vm};

pub use self::client::ask;
use crate::log::{self, Level, TagSet};
use crate::options::{THREAD, options};
use crate::temporary::{TEMPORARY, is_dead};

/// Further clients are told to try again.
const MOST_CLIENTS: usize = 16;

enum State {
    Idle,
    /// With the socket that was put in place last.
    Listening(Arc<UnixListener>),
    /// The process is ending, so no socket must appear any more.
    Removed,
}

static STATE: Mutex<State> = Mutex::new(State::Idle);

fn socket_path(pid: u32) -> PathBuf {
    Path::new(TEMPORARY).join(format!(".java_pid{pid}"))
}

fn is_own_socket(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.file_type().is_socket() && found.uid() == geteuid().as_raw())
}

/// Removes the socket of an earlier process of this user, unless a process in another container listens on it.
fn remove_stale_socket(pid: u32) {
    let path = socket_path(pid);
    if is_own_socket(&path) && UnixStream::connect(&path).is_err() {
        let _ = fs::remove_file(path);
    }
}

/// Removes the sockets of the processes that have died without cleaning up.
pub(crate) fn clear_stale() {
    const MOST_ENTRIES: usize = 20_000;
    let entries = fs::read_dir(TEMPORARY).into_iter().flatten().flatten().take(MOST_ENTRIES);
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.strip_prefix(".java_pid")?.parse().ok());
    pids.filter(|&pid| is_dead(pid)).for_each(|pid| remove_stale_socket(pid as u32));
}

pub(crate) fn prepare() {
    remove_stale_socket(std::process::id());
    if options().attach && options().listen_at_once {
        listen();
    }
}

/// Listens if a tool has left a trigger file, and returns whether one has.
pub(crate) fn answer_trigger() -> bool {
    let name = format!(".attach_pid{}", std::process::id());
    let is_trigger = |path: PathBuf| {
        path.symlink_metadata().is_ok_and(|it| it.is_file() && [0, geteuid().as_raw()].contains(&it.uid()))
    };
    let is_asked = options().attach && [".", TEMPORARY].iter().any(|folder| is_trigger(Path::new(folder).join(&name)));
    if is_asked {
        listen();
    }
    is_asked
}

/// Removes the socket for good.
pub(crate) fn remove() {
    let state =
        STATE.try_lock_for(Duration::from_secs(1)).map(|mut state| std::mem::replace(&mut *state, State::Removed));
    if let Some(State::Listening(_)) = state {
        let _ = fs::remove_file(socket_path(std::process::id()));
    }
}

/// Puts a socket in place, unless the last one still is. A cleaner of the temporary folder may have removed it.
fn listen() {
    let (mut state, path) = (STATE.lock(), socket_path(std::process::id()));
    match &*state {
        State::Removed => return,
        State::Listening(_) if is_own_socket(&path) => return,
        // This ends the thread that accepts on it.
        State::Listening(old) => {
            _ = nix::sys::socket::shutdown(std::os::fd::AsRawFd::as_raw_fd(&**old), nix::sys::socket::Shutdown::Both)
        }
        State::Idle => {}
    }
    let outcome = bind(&path).map(Arc::new).and_then(|listener| {
        *state = State::Listening(listener.clone());
        let spawned = vm().spawn(THREAD, move |thread| accept(thread, &listener));
        spawned.map_err(io::Error::other).inspect_err(|_| _ = fs::remove_file(&path))
    });
    if let Err(error) = outcome {
        log::write(
            TagSet::Attach,
            Level::Warning,
            format_args!("Tools cannot attach through {}: {error}", path.display()),
        );
    }
}

/// The socket gets its mode and group under a name that nobody can foresee, and is then renamed, which follows no link.
fn bind(path: &Path) -> io::Result<UnixListener> {
    let socket = tempfile::Builder::new().prefix(".java_socket").make_in(TEMPORARY, |path| UnixListener::bind(path))?;
    fs::set_permissions(socket.path(), Permissions::from_mode(0o600))?;
    lchown(socket.path(), None, Some(getegid().as_raw()))?;
    Ok(socket.persist(path)?)
}

fn accept(thread: &mut Thread, listener: &UnixListener) {
    // Each client that is being served holds a clone.
    let clients = Arc::new(());
    loop {
        let client = match thread.blocking(|| listener.accept()) {
            Ok((client, _)) if is_trusted(&client) => Arc::new(client),
            Ok(_) => continue,
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => return,
            // The process may be out of descriptors for a while.
            Err(_) => {
                thread.blocking(|| std::thread::sleep(Duration::from_millis(100)));
                continue;
            }
        };
        if Arc::strong_count(&clients) > MOST_CLIENTS {
            thread.blocking(|| protocol::reply(&client, Err("Too many tools are attached. Try again later.".into())));
            continue;
        }
        let (shared, place) = (client.clone(), clients.clone());
        let body = move |thread: &mut Thread| {
            serve(thread, &shared);
            drop(place);
        };
        // A process that has run out of threads is one that people need to look into.
        if thread.blocking(|| vm().spawn(THREAD, body)).is_err() {
            serve(thread, &client);
        }
    }
}

/// Whether the peer is root, or has this process's user and group.
fn is_trusted(client: &UnixStream) -> bool {
    getsockopt(client, sockopt::PeerCredentials)
        .is_ok_and(|peer| admits((peer.uid(), peer.gid()), (geteuid().as_raw(), getegid().as_raw())))
}

fn admits(peer: (u32, u32), own: (u32, u32)) -> bool {
    peer.0 == 0 || peer == own
}

fn serve(thread: &mut Thread, client: &UnixStream) {
    let Some(request) = thread.blocking(|| protocol::receive(client)) else { return };
    log::write(TagSet::Attach, Level::Debug, format_args!("{} {}", request.operation, request.arguments[0].display()));
    let answer = thread.scope(|thread| operations::perform(thread, &request));
    thread.blocking(|| protocol::reply(client, answer));
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_root_and_the_owner_get_in() {
        let peers = [(0, 9), (7, 8), (7, 9), (9, 8), (9, 0)];
        assert_eq!(peers.map(|peer| super::admits(peer, (7, 8))), [true, true, false, false, false]);
    }
}
