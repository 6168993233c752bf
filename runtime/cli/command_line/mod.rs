//! Gathering the arguments from the command line, argument files and the environment.

use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::{env, fs};

mod words;
use crate::flags::{FlagError, Role, role};
use crate::output::emit;
use crate::text;

/// An argument file is read whole, so it has a limit.
const LARGEST_FILE: u64 = 16 << 20;

/// Arguments, with argument files expanded.
#[derive(Default)]
pub struct CommandLine {
    /// The flags, each with the value that follows it if it takes one.
    pub flags: Vec<(String, Option<String>)>,
    /// What ends the flags, such as the main class or `-version`, and all that follows it.
    pub rest: Vec<String>,
    awaits_value: bool,
    /// Whether the last argument was a flag such as `-m`, whose value is the last that can be in a file.
    awaits_last_value: bool,
    files_disabled: bool,
}

impl CommandLine {
    /// The arguments of this process.
    pub fn of_process() -> Result<Self, FlagError> {
        Self::expand(env::args_os().skip(1).map(|argument| text::escape(argument.as_bytes())))
    }

    fn expand(arguments: impl IntoIterator<Item = String>) -> Result<Self, FlagError> {
        let mut line = Self::default();
        for argument in arguments {
            let expands = !line.files_disabled && (line.rest.is_empty() || line.awaits_last_value);
            match argument.strip_prefix('@').filter(|name| expands && !name.is_empty()) {
                Some(literal) if literal.starts_with('@') => line.push(literal.to_owned()),
                Some(file) => words::of_file(&read(file)?).into_iter().for_each(|word| line.push(word)),
                None => line.push(argument),
            }
        }
        Ok(line)
    }

    fn push(&mut self, argument: String) {
        self.awaits_last_value = false;
        if !self.rest.is_empty() {
            return self.rest.push(argument);
        }
        if let Some((_, value)) = self.flags.last_mut().filter(|_| self.awaits_value) {
            (*value, self.awaits_value) = (Some(argument), false);
            return;
        }
        self.files_disabled |= argument == "--disable-@files";
        match role(&argument) {
            Role::Flag { takes_next } => {
                self.flags.push((argument, None));
                self.awaits_value = takes_next;
            }
            Role::Request { takes_next } => {
                self.rest.push(argument);
                self.awaits_last_value = takes_next;
            }
        }
    }

    /// Adds the flags of the environment, and says so as `java` does. Later flags override earlier ones.
    pub fn add_environment(&mut self) -> Result<(), FlagError> {
        let launcher = launcher_variable("JDK_JAVA_OPTIONS")?;
        let (first, last) = (vm_variable("JAVA_TOOL_OPTIONS")?, vm_variable("_JAVA_OPTIONS")?);
        self.flags = [first, launcher, std::mem::take(&mut self.flags), last].concat();
        Ok(())
    }

    /// Takes the option `names` of a subcommand, with its value, if only flags come before it.
    pub fn take_option(&mut self, names: &[&str]) -> Option<String> {
        let mut at = 1;
        while !names.contains(&self.rest.get(at)?.as_str()) {
            let Role::Flag { takes_next } = role(&self.rest[at]) else { return None };
            at += 1 + usize::from(takes_next);
        }
        self.rest.get(at + 1)?;
        self.rest.drain(at..at + 2).next_back()
    }

    /// The command line that follows a subcommand which runs a program.
    pub fn after_subcommand(self) -> Result<Self, FlagError> {
        let inner = Self::expand(self.rest.into_iter().skip(1))?;
        Ok(Self { flags: [self.flags, inner.flags].concat(), ..inner })
    }

    /// The flags, word by word.
    pub fn flag_words(&self) -> impl Iterator<Item = String> {
        self.flags.iter().flat_map(|(flag, value)| [flag].into_iter().chain(value)).cloned()
    }
}

fn read(file: &str) -> Result<String, FlagError> {
    let mut bytes = Vec::new();
    let outcome =
        fs::File::open(text::restore(file)).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    match outcome {
        Err(cause) => Err(FlagError::Usage(format!("could not open `{file}'\n{cause}"))),
        Ok(size) if size as u64 > LARGEST_FILE => {
            Err(FlagError::Usage(format!("argument file `{file}' is larger than {} MiB", LARGEST_FILE >> 20)))
        }
        // Editors on Windows start a file with a byte order mark, which no argument wants.
        Ok(_) => Ok(text::escape(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))),
    }
}

fn variable_words(name: &str, prefix: &str) -> Result<Vec<String>, FlagError> {
    let Some(value) = env::var_os(name).map(|value| text::escape(value.as_bytes())) else { return Ok(Vec::new()) };
    emit(false, &format!("{prefix}Picked up {name}: {value}\n"));
    words::of_variable(&value)
        .ok_or_else(|| FlagError::Usage(format!("Unmatched quote in environment variable {name}")))
}

/// A variable that is taken as the start of the command line.
fn launcher_variable(name: &str) -> Result<Vec<(String, Option<String>)>, FlagError> {
    let line = CommandLine::expand(variable_words(name, "NOTE: ")?)?;
    let jar = line.flags.iter().map(|(flag, _)| flag).find(|flag| *flag == "-jar");
    let dangling = line.flags.last().map(|(flag, _)| flag).filter(|_| line.awaits_value);
    Err(FlagError::Usage(match (jar.or(line.rest.first()), dangling) {
        (Some(flag), _) if flag.starts_with('-') => {
            format!("Option {flag} is not allowed in environment variable {name}")
        }
        (Some(_), _) => format!("Cannot specify main class in environment variable {name}"),
        (None, Some(flag)) => format!("{flag} has no value in environment variable {name}"),
        (None, None) => return Ok(line.flags),
    }))
}

/// A variable for the VM alone, which takes only flags that are one word.
fn vm_variable(name: &str) -> Result<Vec<(String, Option<String>)>, FlagError> {
    let single = |word: String| match role(&word) {
        Role::Flag { takes_next: false } if word != "-jar" => Ok((word, None)),
        _ => Err(FlagError::Unrecognized(format!("Unrecognized option: {word}"))),
    };
    variable_words(name, "")?.into_iter().map(single).collect()
}
