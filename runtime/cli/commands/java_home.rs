//! `tenure java-home`, which makes a folder whose `bin/java` is tenure.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{Outcome, java, misuse};
use crate::command_line::CommandLine;
use crate::flags::FlagError;
use crate::launch::{find_jdk, java_home};
use crate::output::emit;
use crate::text;

pub fn main(mut line: CommandLine) -> Outcome {
    let options = java::options_of(&mut line)?;
    let name = match &options.arguments[..] {
        [name] if !name.starts_with('-') => name,
        _ => return Err(misuse("java-home")),
    };
    let (jdk, folder) = (find_jdk(&options)?.home, PathBuf::from(text::restore(name)));
    let folder =
        java_home::create(&jdk, &folder).map_err(|cause| FlagError::Usage(format!("cannot make {name}: {cause}")))?;
    emit(true, &format!("{}\n", text::escape(folder.as_os_str().as_encoded_bytes())));
    Ok(ExitCode::SUCCESS)
}
