//! `tenure completions`: a script for each shell, and the answers that those scripts ask for.
//!
//! A script passes the line up to the cursor to `tenure completions --line`, so it never goes stale. The shell itself
//! completes the names of files.

use std::process::ExitCode;

use super::{Outcome, SUBCOMMANDS, Subcommand, misuse};
use crate::command_line::CommandLine;
use crate::flags::{self, Role, role};
use crate::output::emit;

const SCRIPTS: [(&str, &str); 3] =
    [("bash", include_str!("tenure.bash")), ("zsh", include_str!("tenure.zsh")), ("fish", include_str!("tenure.fish"))];

pub fn main(line: CommandLine) -> Outcome {
    let text: Option<String> = match &line.rest[1..] {
        [option, line] if option == "--line" => Some(candidates(line).into_iter().map(|word| word + "\n").collect()),
        [shell] => SCRIPTS.iter().find(|(name, _)| name == shell).map(|(_, script)| (*script).to_owned()),
        _ => None,
    };
    emit(true, &text.ok_or_else(|| misuse("completions"))?);
    Ok(ExitCode::SUCCESS)
}

/// The words that the last one of `line` could become.
fn candidates(line: &str) -> Vec<String> {
    let (earlier, begun) = line.rsplit_once(' ').unwrap_or((line, ""));
    let mut earlier = earlier.split_whitespace().skip(1).peekable();
    let is_first = earlier.peek().is_none();
    let subcommand = earlier.peek().and_then(|word| super::subcommand(word)).inspect(|_| _ = earlier.next());
    let options = subcommand.map_or_else(Vec::new, |subcommand| (subcommand.options)());
    let names = |form: &str| Vec::from_iter(form.split([' ', ',']).filter(|it| it.starts_with('-')).map(str::to_owned));

    while let Some(word) = earlier.next() {
        let takes_next =
            match (options.iter().find(|(form, _)| names(form).iter().any(|name| name == word)), role(word)) {
                (Some((form, _)), _) => form.contains('<'),
                (None, Role::Flag { takes_next }) => takes_next,
                // What follows is the program's.
                (None, Role::Request { .. }) => return Vec::new(),
            };
        if takes_next && earlier.next().is_none() {
            return Vec::new();
        }
    }
    let mut words: Vec<String> = match subcommand {
        _ if begun.starts_with('-') => {
            let flags = subcommand.is_none_or(Subcommand::runs_programs).then(flags::beginnings);
            let own = options.iter().flat_map(|(form, _)| names(form));
            own.chain(flags.unwrap_or_else(|| vec!["--help".into()])).collect()
        }
        Some(subcommand) if subcommand.name == "completions" => SCRIPTS.map(|(shell, _)| shell.into()).into(),
        None if is_first => SUBCOMMANDS.iter().map(|subcommand| subcommand.name.into()).collect(),
        _ => Vec::new(),
    };
    words.retain(|word| word.starts_with(begun));
    words.sort();
    words.dedup();
    words
}
