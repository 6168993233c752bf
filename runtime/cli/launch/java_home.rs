//! A folder shaped like a JDK, whose `bin/java` is tenure.
//!
//! All else in it links to the real JDK. `bin/java` is a file and not a link, so that it knows its folder however it is
//! reached. That folder is then `java.home`, through which programs start child JVMs.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The file that tells a folder of ours from one that must not be touched.
const MARKER: &str = "tenure-java-home";

/// The folder whose `bin/java` this executable is, if any.
pub fn own() -> Option<PathBuf> {
    let executable = env::current_exe().ok().filter(|path| path.ends_with("bin/java"))?;
    Some(executable.parent()?.parent()?.to_owned()).filter(|home| home.join(MARKER).is_file())
}

/// Makes the folder, or brings one that was made before up to date. Returns its absolute path.
pub fn create(jdk: &Path, folder: &Path) -> io::Result<PathBuf> {
    // `JAVA_HOME` may well name such a folder already.
    let jdk = if jdk.join(MARKER).is_file() { fs::read_link(jdk.join("lib"))?.with_file_name("") } else { jdk.into() };
    if folder.exists() && !folder.join(MARKER).is_file() && fs::read_dir(folder)?.next().is_some() {
        return Err(io::Error::other("it is not empty, and tenure has not made it"));
    }
    fs::create_dir_all(folder.join("bin"))?;
    fs::write(folder.join(MARKER), "`tenure java-home` made this folder. Run it again after updating tenure.\n")?;
    link_entries(&jdk, folder, "bin")?;
    if jdk.join("bin").is_dir() {
        link_entries(&jdk.join("bin"), &folder.join("bin"), "java")?;
    }
    // A running `java` cannot be written to, but it can be replaced.
    let fresh = folder.join("bin/java.new");
    fs::copy(env::current_exe()?, &fresh)?;
    fs::rename(fresh, folder.join("bin/java"))?;
    folder.canonicalize()
}

/// Gives `to` a link to each entry of `from` but one, in place of the links that it has.
fn link_entries(from: &Path, to: &Path, except: &str) -> io::Result<()> {
    for entry in fs::read_dir(to)? {
        let path = entry?.path();
        if path.is_symlink() {
            fs::remove_file(path)?;
        }
    }
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        if name != except {
            symlink(from.join(&name), to.join(&name))?;
        }
    }
    Ok(())
}
