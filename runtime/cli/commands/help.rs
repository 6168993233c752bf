//! The help of each subcommand and of the command itself, which all fit on one screen.

use super::{SUBCOMMANDS, Subcommand};

/// The columns of a screen.
const WIDTH: usize = 80;

/// How something is written, and what it means.
pub type Entry = (String, String);

const COMMON_FLAGS: &[(&str, &str)] = &[
    ("-cp <path>", "Where classes are: folders and jars, separated by `:`"),
    ("-D<name>=<value>", "Set a system property"),
    ("-Xmx<size>", "The largest heap, such as -Xmx512m"),
    ("--java-home <JDK>", "The JDK to run on [default: JAVA_HOME, or java on PATH]"),
    ("--version", "Print the version"),
    ("--help-extra", "List every flag"),
];

pub fn entries(rows: &[(&str, &str)]) -> Vec<Entry> {
    rows.iter().map(|&(form, meaning)| (form.into(), meaning.into())).collect()
}

/// The options of `commands`. The first to have an option describes it.
pub fn entries_of(commands: &[clap::Command]) -> Vec<Entry> {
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
