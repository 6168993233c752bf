//! Class paths with wildcards, and the jar that `-jar` names.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::flags::FlagError;
use crate::text;

/// `path` with each `folder/*` replaced by the jars in that folder, if it has any.
pub fn expand_wildcards(path: &str) -> String {
    path.split(':').map(|element| jars_of(element).unwrap_or_else(|| element.to_owned())).collect::<Vec<_>>().join(":")
}

fn jars_of(element: &str) -> Option<String> {
    let folder = element.strip_suffix('*').filter(|folder| folder.is_empty() || folder.ends_with('/'))?;
    if Path::new(&text::restore(element)).exists() {
        return None;
    }
    let entries = fs::read_dir(text::restore(&format!("{folder}."))).ok()?;
    let names = entries.flatten().map(|entry| text::escape(entry.file_name().as_bytes()));
    let jars = names.filter(|name| (name.ends_with(".jar") || name.ends_with(".JAR")) && !name.contains(':'));
    Some(jars.map(|name| format!("{folder}{name}")).collect::<Vec<_>>().join(":")).filter(|jars| !jars.is_empty())
}

/// Refuses a jar that cannot be read or is no archive, in the words that users search for.
pub fn check_jar(name: &str) -> Result<(), FlagError> {
    let file =
        File::open(text::restore(name)).map_err(|_| FlagError::Usage(format!("Unable to access jarfile {name}")))?;
    match has_directory(file) {
        Ok(true) => Ok(()),
        _ => Err(FlagError::Usage(format!("Invalid or corrupt jarfile {name}"))),
    }
}

/// Whether the record that ends a zip file's directory is there. Only a comment can follow it.
fn has_directory(mut file: File) -> io::Result<bool> {
    const RECORD_AND_COMMENT: u64 = 22 + u16::MAX as u64;
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(RECORD_AND_COMMENT)))?;
    file.take(RECORD_AND_COMMENT).read_to_end(&mut tail)?;
    Ok(tail.windows(4).rev().any(|bytes| bytes == b"PK\x05\x06"))
}
