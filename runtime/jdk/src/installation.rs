//! Finding the JDK whose class library is to run.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::release::{RELEASES, Release};

/// A JDK that tenure can run on.
#[derive(Clone)]
pub struct Installation {
    /// Its folder, with links resolved.
    pub home: PathBuf,
    /// Its full version, such as `17.0.15`.
    pub version: String,
    /// What its class library asks of the VM.
    pub release: &'static Release,
}

fn advice() -> String {
    let [older @ .., newest] = RELEASES.map(|release| release.feature.to_string());
    format!(
        "tenure needs JDK {} or {newest}. Install one (on Debian, default-jdk-headless), and name its folder in JAVA_HOME \
         or --java-home.",
        older.join(", ")
    )
}

/// Why there is no JDK to run on.
#[derive(Debug, thiserror::Error)]
pub enum JdkError {
    /// Nothing names one.
    #[error("no JDK found: JAVA_HOME is not set, and there is no java on PATH.\n{}", advice())]
    Missing,
    /// The folder is not a JDK.
    #[error("{origin} leads to {}, which is not a JDK: it has no {lacks}.\n{}", home.display(), advice())]
    NotAJdk {
        /// What named it.
        origin: &'static str,
        /// The folder.
        home: PathBuf,
        /// The file that it lacks.
        lacks: &'static str,
    },
    /// It is of another version.
    #[error("{origin} leads to {}, which is JDK {version}.\n{}", home.display(), advice())]
    Unsupported {
        /// What named it.
        origin: &'static str,
        /// The folder.
        home: PathBuf,
        /// Its version.
        version: String,
    },
}

/// The JDK: that of the flag, of `JAVA_HOME` or of the `java` on `PATH`, whichever comes first.
pub fn find_jdk(flag: Option<&Path>) -> Result<Installation, JdkError> {
    let variable = || env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(|home| ("JAVA_HOME", home.into()));
    let on_path = || {
        let java = which::which("java").ok()?.canonicalize().ok()?;
        Some(("the java on PATH", java.parent()?.parent()?.to_owned()))
    };
    let named = flag.map(|home| ("--java-home", home.to_owned()));
    let (origin, home) = named.or_else(variable).or_else(on_path).ok_or(JdkError::Missing)?;
    validate(origin, home)
}

fn validate(origin: &'static str, home: PathBuf) -> Result<Installation, JdkError> {
    let facts = fs::read_to_string(home.join("release")).unwrap_or_default();
    let version = facts.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=")).map(|text| text.trim_matches('"'));
    let feature = version.and_then(|version| version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    let release = RELEASES.into_iter().find(|release| Some(release.feature) == feature);
    let missing = ["lib/modules", "lib/libjava.so"].into_iter().find(|file| !home.join(file).is_file());
    match (version.map(str::to_owned), release, missing) {
        (Some(version), None, _) => Err(JdkError::Unsupported { origin, home, version }),
        (_, _, Some(lacks)) => Err(JdkError::NotAJdk { origin, home, lacks }),
        (None, ..) => Err(JdkError::NotAJdk { origin, home, lacks: "release file with a JAVA_VERSION" }),
        (Some(version), Some(release), None) => {
            Ok(Installation { home: home.canonicalize().unwrap_or(home), version, release })
        }
    }
}
