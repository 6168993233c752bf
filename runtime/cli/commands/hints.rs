//! What the user may have meant by a word that is taken for the main class and turns out to name none.

use std::path::Path;

use super::SUBCOMMANDS;
use crate::flags::{Options, Request, likeness};
use crate::{launch, text};

/// A line to follow the launcher's complaint. Under the name `java` there is none, since tools read that output.
pub fn for_main_class(options: &Options) -> Option<String> {
    let Some(Request::Class(name)) = &options.request else { return None };
    if options.runs_jar || options.runs_source || launch::java_home::own().is_some() {
        return None;
    }
    let exists = |file: &str| Path::new(&text::restore(file)).exists();
    match name.rsplit_once('.') {
        Some((_, "java")) => (!exists(name)).then(|| format!("there is no file {name}")),
        Some((_, "jar")) => Some(format!("to run a jar, put -jar before it: -jar {name}")),
        Some((_, "class")) => Some("give the name of the class without .class, and its folder with -cp".into()),
        _ if exists(&format!("{name}.java")) => Some(format!("to run the source file, give its name: {name}.java")),
        _ if options.class_path.is_some() => None,
        _ => nearest_command(name).map(|command| format!("did you mean `tenure {command}`?")),
    }
}

fn nearest_command(word: &str) -> Option<&'static str> {
    let commands = SUBCOMMANDS.iter().map(|subcommand| subcommand.name).chain(["--help", "--version"]);
    let alike = commands.filter_map(|command| Some((likeness(word, command.trim_start_matches('-'))?, command)));
    alike.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, command)| command)
}
