//! The table of subcommands, and the help of each and of the command itself, which all fit on one screen.

use tenure_inspect::StepOptions;

use crate::flags::FlagError;
use crate::{explain, stress};

/// The columns of a screen.
const WIDTH: usize = 80;

/// How something is written, and what it means.
pub type Entry = (String, String);

/// What the help and the completions say of a subcommand.
pub struct Subcommand {
    pub name: &'static str,
    summary: &'static str,
    /// What may follow its name.
    forms: &'static [&'static str],
    pub options: fn() -> Vec<Entry>,
    remark: &'static str,
}

const JAVA_ARGUMENTS: &str = "The java arguments are those of `tenure --help`: flags, and then what to run.";

pub static SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        name: "stress",
        summary: "Test a Java program, or the memory system, under load",
        forms: &["[options] <java arguments>", "[options] [-X flags]"],
        options: || entries_of(&stress::commands()),
        remark: "With no program, it runs workloads that check the memory system.",
    },
    Subcommand {
        name: "explain",
        summary: "Say what fills a running program's memory, or why it hangs",
        forms: &["[--json] <process id>"],
        options: || entries_of(&[explain::command()]),
        remark: "The program is stopped while its heap is analysed. Nothing in it is changed, and no collection runs.",
    },
    Subcommand {
        name: "report",
        summary: "Run a program, and write a page or JSON about it",
        forms: &["-o <file> <java arguments>"],
        options: || entries(&[("-o, --output <file>", "The file: JSON if it ends in .json, or else a page")]),
        remark: JAVA_ARGUMENTS,
    },
    Subcommand {
        name: "watch",
        summary: "Run a program, and serve a live picture of it",
        forms: &["[--port <N>] <java arguments>"],
        options: || entries(&[("--port <N>", "The port on 127.0.0.1, from 0 to 65535 [default: any free one]")]),
        remark: JAVA_ARGUMENTS,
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
    },
    Subcommand {
        name: "java-home",
        summary: "Make a JAVA_HOME whose bin/java is tenure",
        forms: &["<new folder>"],
        options: Vec::new,
        remark: "It prints the folder's path. The rest of the folder links to the JDK that tenure finds, or to that of \
                 `tenure --java-home <JDK> java-home`.",
    },
    Subcommand {
        name: "completions",
        summary: "Print the completions for bash, zsh or fish",
        forms: &["<bash, zsh or fish>"],
        options: Vec::new,
        remark: "Put one of these in the shell's start-up file:\n  source <(tenure completions bash)\n  \
                 source <(tenure completions zsh)\n  tenure completions fish | source",
    },
];

const COMMON_FLAGS: &[(&str, &str)] = &[
    ("-cp <path>", "Where classes are: folders and jars, separated by `:`"),
    ("-D<name>=<value>", "Set a system property"),
    ("-Xmx<size>", "The largest heap, such as -Xmx512m"),
    ("--java-home <JDK>", "The JDK to run on [default: JAVA_HOME, or java on PATH]"),
    ("--version", "Print the version"),
    ("--help-extra", "List every flag"),
];

fn entries(rows: &[(&str, &str)]) -> Vec<Entry> {
    rows.iter().map(|&(form, meaning)| (form.into(), meaning.into())).collect()
}

/// The options of `commands`. The first to have an option describes it.
fn entries_of(commands: &[clap::Command]) -> Vec<Entry> {
    let (mut seen, mut entries) = (Vec::new(), Vec::new());
    for option in commands.iter().flat_map(clap::Command::get_arguments) {
        let Some(name) = option.get_long().filter(|name| !seen.contains(name)) else { continue };
        seen.push(name);
        let (mut form, mut meaning) =
            (format!("--{name}"), option.get_help().map(ToString::to_string).unwrap_or_default());
        if option.get_action().takes_values() {
            form.extend(option.get_value_names().unwrap_or_default().iter().map(|value| format!(" <{value}>")));
            let choices: Vec<_> =
                option.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect();
            meaning.extend((!choices.is_empty()).then(|| format!(": {}", choices.join(", "))));
            meaning.extend(option.get_default_values().iter().map(|value| format!(" [default: {}]", value.display())));
        }
        entries.push((form, meaning));
    }
    entries
}

fn table(entries: &[Entry]) -> String {
    let column = entries.iter().map(|(form, _)| form.len()).max().unwrap_or(0);
    let line = |(form, meaning): &Entry| {
        let (first, later) = (format!("  {form:column$}  "), " ".repeat(column + 4));
        let layout = textwrap::Options::new(WIDTH).initial_indent(&first).subsequent_indent(&later);
        textwrap::fill(meaning, layout.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
    };
    entries.iter().map(line).collect()
}

/// The text of `tenure --help`.
pub fn overview() -> String {
    let subcommands: Vec<_> = SUBCOMMANDS.iter().map(|it| (it.name, it.summary)).collect();
    format!(
        "Usage: tenure [flags] <main class or File.java> [arguments]
       tenure [flags] -jar <file> [arguments]
       tenure [flags] -m <module> [arguments]
       tenure <subcommand> [--help]

Subcommands:
{}
The flags are those of `java`. The commonest:
{}",
        table(&entries(&subcommands)),
        table(&entries(COMMON_FLAGS))
    )
}

/// The subcommand of this name.
pub fn subcommand(name: &str) -> Option<&'static Subcommand> {
    SUBCOMMANDS.iter().find(|subcommand| subcommand.name == name)
}

/// The complaint about a wrong use of the subcommand `name`.
pub fn misuse(name: &str) -> FlagError {
    let form = subcommand(name).expect("it is in the table").forms[0];
    FlagError::Usage(format!("the usage is: tenure {name} {form}\nSee `tenure {name} --help`."))
}

impl Subcommand {
    /// Whether it takes the flags of `java` and a program.
    pub fn runs_programs(&self) -> bool {
        self.forms[0].ends_with("<java arguments>")
    }

    /// The text of its `--help`.
    pub fn help(&self) -> String {
        let forms: Vec<_> = self.forms.iter().map(|form| format!("tenure {} {form}\n", self.name)).collect();
        let parts = [
            format!("{}.\n", self.summary),
            format!("Usage: {}", forms.join("       ")),
            table(&(self.options)()),
            textwrap::fill(self.remark, WIDTH) + "\n",
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }
}
