//! The counters that `jps`, `jstat` and VisualVM read from a shared file.
//!
//! One thread copies them there from the VM's own totals, twenty times a second. No Java thread and no pause ever touches
//! the file, so a disk that stalls cannot stall the VM.

mod file;
mod folder;
mod table;

use std::time::Duration;

use parking_lot::Mutex;

use self::file::CounterFile;
use self::folder::Folder;
pub(crate) use self::table::listing;
use crate::log::{self, Level, TagSet};

const PERIOD: Duration = Duration::from_millis(50);

enum State {
    Unpublished,
    Published(Folder),
    /// The process is ending, so the file must not appear any more.
    Removed,
}

static STATE: Mutex<State> = Mutex::new(State::Unpublished);

/// Starts the thread, which also makes the file so that the launch need not wait for that. For the same reason it
/// runs `tidy`, once.
pub(crate) fn start(tidy: fn()) {
    let report =
        |error| log::write(TagSet::Perf, Level::Info, format_args!("jps and jstat cannot see this process: {error}"));
    let started = std::thread::Builder::new()
        .name("Counters".into())
        .stack_size(256 << 10)
        .spawn(move || sample(tidy).map_err(report));
    started.map_or_else(report, drop);
}

fn sample(tidy: fn()) -> std::io::Result<()> {
    let folder = Folder::open()?;
    let mut file = {
        let mut state = STATE.lock();
        let State::Unpublished = *state else { return Ok(()) };
        let file = CounterFile::new(folder.create_own()?);
        *state = State::Published(folder.try_clone()?);
        file.inspect_err(|_| folder.remove_own())?
    };
    std::thread::sleep(PERIOD);
    folder.clear_stale();
    tidy();
    loop {
        file.update();
        std::thread::sleep(PERIOD);
    }
}

/// Removes the file for good.
pub(crate) fn remove() {
    let state =
        STATE.try_lock_for(Duration::from_secs(1)).map(|mut state| std::mem::replace(&mut *state, State::Removed));
    if let Some(State::Published(folder)) = state {
        folder.remove_own();
    }
}
