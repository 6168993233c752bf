//! Finding the JDK whose class library is to run.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::jdk17::FEATURE_RELEASE;

const ADVICE: &str =
    "Install one (on Debian, openjdk-17-jdk-headless), and name its folder in JAVA_HOME or --java-home.";

/// Why there is no JDK to run on.
#[derive(Debug, thiserror::Error)]
pub enum JdkError {
    /// Nothing names one.
    #[error(
        "no JDK found: JAVA_HOME is not set, and there is no java on PATH.\ntenure needs JDK {FEATURE_RELEASE}. {ADVICE}"
    )]
    Missing,
    /// The folder is not a JDK.
    #[error("{origin} leads to {}, which is not a JDK: it has no {lacks}.\ntenure needs JDK {FEATURE_RELEASE}. {ADVICE}", home.display())]
    NotAJdk {
        /// What named it.
        origin: &'static str,
        /// The folder.
        home: PathBuf,
        /// The file that it lacks.
        lacks: &'static str,
    },
    /// It is of another version.
    #[error("{origin} leads to {}, which is JDK {version}.\ntenure needs JDK {FEATURE_RELEASE}. {ADVICE}", home.display())]
    Unsupported {
        /// What named it.
        origin: &'static str,
        /// The folder.
        home: PathBuf,
        /// Its version.
        version: String,
    },
}

/// The folder of the JDK: that of the flag, of `JAVA_HOME` or of the `java` on `PATH`, whichever comes first.
pub fn find_jdk(flag: Option<&Path>) -> Result<PathBuf, JdkError> {
    let variable = || env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(|home| ("JAVA_HOME", home.into()));
    let on_path = || {
        let java = which::which("java").ok()?.canonicalize().ok()?;
        Some(("the java on PATH", java.parent()?.parent()?.to_owned()))
    };
    let named = flag.map(|home| ("--java-home", home.to_owned()));
    let (origin, home) = named.or_else(variable).or_else(on_path).ok_or(JdkError::Missing)?;
    validate(origin, home)
}

fn validate(origin: &'static str, home: PathBuf) -> Result<PathBuf, JdkError> {
    let release = fs::read_to_string(home.join("release")).unwrap_or_default();
    let version =
        release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=")).map(|text| text.trim_matches('"'));
    let feature = version.and_then(|version| version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    if let Some(version) = version.filter(|_| feature != Some(FEATURE_RELEASE)) {
        return Err(JdkError::Unsupported { origin, home, version: version.to_owned() });
    }
    let missing = ["lib/modules", "lib/libjava.so"].into_iter().find(|file| !home.join(file).is_file());
    match missing.or(version.is_none().then_some("release file with a JAVA_VERSION")) {
        Some(lacks) => Err(JdkError::NotAJdk { origin, home, lacks }),
        None => Ok(home.canonicalize().unwrap_or(home)),
    }
}
