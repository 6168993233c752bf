//! The user's folder of counter files, `/tmp/hsperfdata_<user>`.
//!
//! Anyone can plant things in `/tmp`. So the folder is opened without following a link, is used only if it is this
//! user's alone, and everything in it is reached through that descriptor.

use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use nix::dir::Dir;
use nix::fcntl::{OFlag, openat};
use nix::sys::stat::Mode;
use nix::unistd::{UnlinkatFlags, User, geteuid, unlinkat};

use crate::temporary::{TEMPORARY, is_dead};

pub(super) struct Folder(File);

impl Folder {
    pub fn open() -> io::Result<Self> {
        // Tools look in every such folder, so a user with no name can go by number.
        let user = User::from_uid(geteuid()).ok().flatten().map_or_else(|| geteuid().to_string(), |user| user.name);
        Self::at(&Path::new(TEMPORARY).join(format!("hsperfdata_{user}")))
    }

    fn at(path: &Path) -> io::Result<Self> {
        let made = DirBuilder::new().mode(0o755).create(path);
        made.or_else(|error| if error.kind() == io::ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })?;
        let folder = File::options().read(true).custom_flags(libc::O_DIRECTORY | libc::O_NOFOLLOW).open(path)?;
        match folder.metadata()? {
            found if found.uid() == geteuid().as_raw() && found.mode() & 0o022 == 0 => Ok(Self(folder)),
            _ => Err(io::Error::other(format!("another user owns {}, or can write to it", path.display()))),
        }
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.try_clone().map(Self)
    }

    fn open_file(&self, name: &str, flags: OFlag) -> io::Result<File> {
        let flags = flags | OFlag::O_NOFOLLOW | OFlag::O_CLOEXEC | OFlag::O_NONBLOCK;
        Ok(openat(&self.0, name, flags, Mode::S_IRUSR | Mode::S_IWUSR)?.into())
    }

    /// Makes this process's file, and locks it. The lock tells the VMs of other containers that share the folder, where
    /// the number means another process, that the file is in use.
    pub fn create_own(&self) -> io::Result<File> {
        let name = std::process::id().to_string();
        self.remove_unless_locked(&name);
        let file = self.open_file(&name, OFlag::O_RDWR | OFlag::O_CREAT | OFlag::O_EXCL)?;
        // Where there are no locks the file is of use all the same.
        let _ = file.try_lock();
        Ok(file)
    }

    pub fn remove_own(&self) {
        self.remove(&std::process::id().to_string());
    }

    fn remove(&self, name: &str) {
        let _ = unlinkat(&self.0, name, UnlinkatFlags::NoRemoveDir);
    }

    fn remove_unless_locked(&self, name: &str) {
        match self.open_file(name, OFlag::O_RDONLY) {
            Ok(file) if matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) => {}
            _ => self.remove(name),
        }
    }

    /// Removes what the processes that have died without cleaning up have left.
    pub fn clear_stale(&self) {
        let Ok(mut entries) = Dir::openat(&self.0, ".", OFlag::O_RDONLY | OFlag::O_CLOEXEC, Mode::empty()) else {
            return;
        };
        for pid in entries.iter().flatten().filter_map(|entry| entry.file_name().to_str().ok()?.parse::<i32>().ok()) {
            if is_dead(pid) {
                self.remove_unless_locked(&pid.to_string());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_or_a_folder_that_others_can_write_is_refused() {
        let temporary = tempfile::tempdir().unwrap();
        let [real, link] = ["real", "link"].map(|name| temporary.path().join(name));
        assert!(Folder::at(&real).is_ok());
        symlink(&real, &link).unwrap();
        assert!(Folder::at(&link).is_err());
        fs::set_permissions(&real, fs::Permissions::from_mode(0o777)).unwrap();
        assert!(Folder::at(&real).is_err());
    }

    #[test]
    fn a_link_in_the_files_place_is_replaced_and_a_locked_file_is_left_alone() {
        let temporary = tempfile::tempdir().unwrap();
        let [path, victim] = ["folder", "victim"].map(|name| temporary.path().join(name));
        let folder = Folder::at(&path).unwrap();
        fs::write(&victim, "precious").unwrap();
        symlink(&victim, path.join(std::process::id().to_string())).unwrap();
        let own = folder.create_own().unwrap();
        assert_eq!((own.metadata().unwrap().len(), fs::read_to_string(victim).unwrap()), (0, "precious".into()));
        assert_eq!(folder.create_own().unwrap_err().kind(), io::ErrorKind::AlreadyExists);
    }
}
