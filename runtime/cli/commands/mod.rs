//! The table of subcommands, and the choice between one of them and running a program as `java` does.

mod completions;
mod explain;
mod help;
mod hints;
mod java;
mod java_home;
mod stress;
mod views;

use std::process::ExitCode;

use tenure_inspect::StepOptions;

use self::help::{Entry, entries, entries_of};
use crate::command_line::CommandLine;
use crate::flags::FlagError;
use crate::launch;
use crate::output::emit;

type Outcome = Result<ExitCode, FlagError>;

/// A subcommand, with what the help and the completions say of it.
struct Subcommand {
    name: &'static str,
    summary: &'static str,
    /// What may follow its name.
    forms: &'static [&'static str],
    options: fn() -> Vec<Entry>,
    remark: &'static str,
    /// Its name is the first word of the rest of the line.
    run: fn(CommandLine) -> Outcome,
}

const JAVA_ARGUMENTS: &str = "The java arguments are those of `tenure --help`: flags, and then what to run.";

static SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        name: "stress",
        summary: "Test a Java program, or the memory system, under load",
        forms: &["[options] <java arguments>", "[options] [-X flags]"],
        options: || entries_of(&stress::commands()),
        remark: "With no program, it runs workloads that check the memory system.",
        run: stress::main,
    },
    Subcommand {
        name: "explain",
        summary: "Say what fills a running program's memory, or why it hangs",
        forms: &["[--json] <process id>"],
        options: || entries_of(&[explain::command()]),
        remark: "The program is stopped while its heap is analysed. Nothing in it is changed, and no collection runs.",
        run: explain::main,
    },
    Subcommand {
        name: "report",
        summary: "Run a program, and write a page or JSON about it",
        forms: &["-o <file> <java arguments>"],
        options: || entries(&[("-o, --output <file>", "The file: JSON if it ends in .json, or else a page")]),
        remark: JAVA_ARGUMENTS,
        run: views::report,
    },
    Subcommand {
        name: "watch",
        summary: "Run a program, and serve a live picture of it",
        forms: &["[--port <N>] <java arguments>"],
        options: || entries(&[("--port <N>", "The port on 127.0.0.1, from 0 to 65535 [default: any free one]")]),
        remark: JAVA_ARGUMENTS,
        run: views::watch,
    },
    Subcommand {
        name: "step",
        summary: "Run a program, and show it one bytecode at a time",
        forms: &["[options] <java arguments>"],
        options: || {
            entries(&[
                ("--method <Class.name>", "Show only calls of this method, with what it calls"),
                ("--steps <N>", &format!("Stop recording after this many [default: {}]", StepOptions::default().limit)),
                ("--sources <folders>", "Look here first for sources; separated by `:`"),
                ("-o, --output <file>", "Write a page, or JSON if the name ends in .json"),
            ])
        },
        remark: JAVA_ARGUMENTS,
        run: views::step,
    },
    Subcommand {
        name: "java-home",
        summary: "Make a JAVA_HOME whose bin/java is tenure",
        forms: &["<new folder>"],
        options: Vec::new,
        remark: "It prints the folder's path. The rest of the folder links to the JDK that tenure finds, or to that of \
                 `tenure --java-home <JDK> java-home`.",
        run: java_home::main,
    },
    Subcommand {
        name: "completions",
        summary: "Print the completions for bash, zsh or fish",
        forms: &["<bash, zsh or fish>"],
        options: Vec::new,
        remark: "Put one of these in the shell's start-up file:\n  source <(tenure completions bash)\n  \
                 source <(tenure completions zsh)\n  tenure completions fish | source",
        run: completions::main,
    },
];

/// Does what `line` asks for.
pub fn run(line: CommandLine) -> Outcome {
    let Some(subcommand) = named_by(&line) else { return java::main(line, || Ok(())) };
    if line.rest.get(1).is_some_and(|word| asks_for_help(word)) {
        emit(true, &subcommand.help());
        return Ok(ExitCode::SUCCESS);
    }
    (subcommand.run)(line)
}

/// With a class path, or under the name `java`, the first word is the name of a class.
fn named_by(line: &CommandLine) -> Option<&'static Subcommand> {
    let names_code = |flag: &str| matches!(flag, "-cp" | "-classpath" | "-jar") || flag.starts_with("--class-path");
    let found = subcommand(line.rest.first()?)?;
    (!line.flags.iter().any(|(flag, _)| names_code(flag)) && launch::java_home::own().is_none()).then_some(found)
}

fn asks_for_help(word: &str) -> bool {
    matches!(word, "--help" | "-h")
}

fn subcommand(name: &str) -> Option<&'static Subcommand> {
    SUBCOMMANDS.iter().find(|subcommand| subcommand.name == name)
}

/// The complaint about a wrong use of the subcommand `name`.
fn misuse(name: &str) -> FlagError {
    let form = subcommand(name).expect("it is in the table").forms[0];
    FlagError::Usage(format!("the usage is: tenure {name} {form}\nSee `tenure {name} --help`."))
}
