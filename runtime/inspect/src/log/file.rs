//! A log file, and the numbered files that it is rotated to.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// How many old files are kept, and the size at which a file becomes one of them. A zero turns rotation off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rotation {
    pub count: u32,
    pub size: u64,
}

impl FromStr for Rotation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const MOST_FILES: u32 = 1000;
        let mut rotation = Self { count: 5, size: 20 << 20 };
        for option in text.split(',').filter(|option| !option.is_empty()) {
            match option.split_once('=').unwrap_or((option, "")) {
                ("filecount", count) => {
                    let count = count.parse().ok().filter(|&count| count <= MOST_FILES);
                    rotation.count =
                        count.ok_or(format!("Invalid option: filecount must be in range [0, {MOST_FILES}]"))?;
                }
                ("filesize", size) => {
                    rotation.size = parse_size(size).ok_or("Invalid option: filesize must be a size such as 20m")?;
                }
                (name, _) => return Err(format!("Invalid option '{name}' for log file output.")),
            }
        }
        Ok(rotation)
    }
}

fn parse_size(text: &str) -> Option<u64> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let power = ["", "k", "m", "g", "t"].iter().position(|known| known.eq_ignore_ascii_case(unit))?;
    digits.parse::<u64>().ok()?.checked_mul(1 << (10 * power))
}

pub(super) struct LogFile {
    path: PathBuf,
    file: File,
    written: u64,
    rotation: Rotation,
    /// The number that the next old file gets.
    next: u32,
}

impl LogFile {
    /// Opens an empty file at `path`. One that is there already becomes an old file, if any are kept.
    pub fn open(path: &Path, mut rotation: Rotation) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        // A name such as /dev/stdout may lead to a regular file, but that is not ours to rename or to empty.
        let is_device = path.starts_with("/proc") || path.parent().is_some_and(|it| it == "/dev" || it == "/dev/fd");
        let is_stream = is_device || fs::metadata(&path).is_ok_and(|found| !found.is_file());
        if is_stream {
            rotation.count = 0;
        }
        // A missing file sorts before any time.
        let oldest = (0..rotation.count).min_by_key(|&number| {
            fs::metadata(numbered(&path, number, rotation)).and_then(|found| found.modified()).ok()
        });
        let existed = path.exists();
        let mut log = Self { file: append_to(&path)?, path, written: 0, rotation, next: oldest.unwrap_or(0) };
        match rotation.count {
            0 if !is_stream => log.file.set_len(0)?,
            1.. if existed => log.rotate()?,
            _ => {}
        }
        Ok(log)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Appends whole lines, and rotates after each that fills the file.
    pub fn write(&mut self, mut lines: &[u8]) -> io::Result<()> {
        let Rotation { count, size } = self.rotation;
        let limit = if count == 0 || size == 0 { u64::MAX } else { size };
        while !lines.is_empty() {
            let room = limit.saturating_sub(self.written).clamp(1, lines.len() as u64) as usize;
            let end = lines[room - 1..].iter().position(|&byte| byte == b'\n').map_or(lines.len(), |at| room + at);
            self.file.write_all(&lines[..end])?;
            self.written += end as u64;
            lines = &lines[end..];
            if self.written >= limit {
                self.rotate()?;
            }
        }
        Ok(())
    }

    /// Makes the file the newest of the old ones, and starts another.
    pub fn rotate(&mut self) -> io::Result<()> {
        if self.rotation.count == 0 {
            return Ok(());
        }
        match fs::rename(&self.path, numbered(&self.path, self.next, self.rotation)) {
            // Another program has moved or removed it.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            // Where files cannot be renamed the size must stay bounded all the same.
            Err(error) => {
                self.written = 0;
                return self.file.set_len(0).and(Err(error));
            }
            Ok(()) => self.next = (self.next + 1) % self.rotation.count,
        }
        (self.file, self.written) = (append_to(&self.path)?, 0);
        Ok(())
    }
}

fn append_to(path: &Path) -> io::Result<File> {
    File::options().append(true).create(true).open(path)
}

fn numbered(path: &Path, number: u32, rotation: Rotation) -> PathBuf {
    let digits = (rotation.count - 1).to_string().len();
    path.with_added_extension(format!("{number:0digits$}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_files_are_reused_in_turn_and_hold_whole_lines() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("gc.log");
        fs::write(&path, "earlier\n").unwrap();
        let mut log = LogFile::open(&path, "filecount=3,filesize=6".parse().unwrap()).unwrap();
        let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
        assert_eq!(read("gc.log.0"), "earlier\n");
        log.write(b"a1\na2\nb1\nb2345\nc123456789\nd\n").unwrap();
        assert_eq!(
            ["gc.log.1", "gc.log.2", "gc.log.0", "gc.log"].map(read),
            ["a1\na2\n", "b1\nb2345\n", "c123456789\n", "d\n"]
        );
    }

    #[test]
    fn rotation_is_on_by_default() {
        assert_eq!("".parse(), Ok(Rotation { count: 5, size: 20 << 20 }));
        assert_eq!("filesize=64M,filecount=32".parse(), Ok(Rotation { count: 32, size: 64 << 20 }));
    }
}
