//! Heap dumps in the HPROF format, version 1.0.2.
//!
//! A dump is streamed in one pause, through one buffer. It is written under another name, and gets its own only when it is
//! whole, so that neither a full disk nor a kill leaves something that looks like a dump.

mod objects;
mod records;
mod writer;

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use flate2::Compression;
use flate2::write::GzEncoder;
use tenure_vm::Thread;

use crate::heap;
use crate::text::{Plain, reason};

/// A dump that is asked for.
pub(crate) struct Request {
    pub path: PathBuf,
    /// Whether to collect first.
    pub live: bool,
    /// The level of gzip, from 1 to 9.
    pub compression: Option<u32>,
}

/// Why there is no dump.
pub(crate) struct Failure {
    action: &'static str,
    path: PathBuf,
    /// The system's words.
    pub reason: String,
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Unable to {} {}: {}", self.action, Plain(self.path.display()), self.reason)
    }
}

impl Request {
    /// The line that comes before the dump.
    pub fn announcement(&self) -> String {
        format!("Dumping heap to {} ...\n", Plain(self.path.display()))
    }

    /// Writes the dump, and says how large it is and how long that took.
    pub fn run(&self, thread: &mut Thread) -> Result<String, Failure> {
        let failure = |action| move |error| Failure { action, path: self.path.clone(), reason: reason(&error) };
        let began = Instant::now();
        if thread.mutator().in_critical() {
            return Err(failure("create")(io::Error::other("the thread is in a JNI critical section")));
        }
        let partial = thread.blocking(|| self.create()).map_err(failure("create"))?;
        let cause = self.live.then_some("Heap Dump Initiated GC");
        let written = heap::inspect(thread, "HeapDumper", cause, |world| {
            let mut file = partial.as_file();
            let Some(level) = self.compression else { return records::write(world, &mut file) };
            let mut encoder = GzEncoder::new(file, Compression::new(level));
            records::write(world, &mut encoder).and_then(|()| encoder.finish()?.flush())
        });
        thread.blocking(|| {
            let size = written.and_then(|()| partial.as_file().metadata()).map_err(failure("write"))?.len();
            partial.persist_noclobber(&self.path).map_err(|refusal| failure("create")(refusal.error))?;
            Ok(format!("Heap dump file created [{size} bytes in {:.3} secs]", began.elapsed().as_secs_f64()))
        })
    }

    /// A new file of mode 0600 beside the one that is asked for, which is removed unless it is renamed.
    fn create(&self) -> io::Result<tempfile::NamedTempFile> {
        match self.path.symlink_metadata() {
            Ok(_) => Err(io::Error::from_raw_os_error(libc::EEXIST)),
            Err(error) if error.kind() != io::ErrorKind::NotFound || self.path.file_name().is_none() => Err(error),
            Err(_) => {
                let folder = self.path.parent().unwrap_or(Path::new(""));
                tempfile::Builder::new().prefix("heap-dump-").suffix(".partial").tempfile_in(folder)
            }
        }
    }
}
