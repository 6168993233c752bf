//! The table of flags as text: the help, the manual's list and `-XX:+PrintFlagsFinal`.

use super::options::settings;
use super::row::Row;
use super::table::TABLE;
use super::{Effect, Options, Settings};

const USAGE: &str = "\
Usage: tenure [flags] <main class> [arguments]   run a class
       tenure [flags] -jar <file> [arguments]    run a jar
       tenure stress [options] [flags]           test the memory system (see `tenure stress --help`)
";

/// What the flag does, and its default if the row's own words do not give it.
fn description(row: &Row) -> String {
    match &row.effect {
        Effect::Set(setting) if !row.help.contains("The default") => {
            format!("{} The default is {}.", row.help.trim(), (setting.short)(&Settings::default()))
        }
        _ => row.help.trim().into(),
    }
}

/// The text of `--help`.
pub fn help() -> String {
    let indented = |text: &str, indent| {
        let layout = textwrap::Options::new(100).initial_indent(indent).subsequent_indent(indent);
        textwrap::fill(text, layout.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
    };
    let mut text = USAGE.to_owned();
    for section in TABLE {
        text += &format!("\n{}:\n", section.title);
        for row in section.rows {
            text += &indented(&row.patterns().collect::<Vec<_>>().join(", "), "  ");
            text += &indented(&description(row), "      ");
        }
    }
    text
}

/// The list of flags in the manual, as Markdown.
pub fn manual() -> String {
    let mut text = String::new();
    for section in TABLE {
        text += &format!("\n### {}\n\n| Flag | Meaning |\n|---|---|\n", section.title);
        for row in section.rows {
            text += &format!("| `{}` | {} |\n", row.patterns().collect::<Vec<_>>().join("`, `"), description(row));
        }
    }
    text
}

impl Options {
    /// The text of `-XX:+PrintFlagsFinal`, in HotSpot's columns.
    pub fn final_flags(&self) -> String {
        let mut sorted: Vec<_> = settings().map(|setting| (format!("{:?}", setting.flag), setting)).collect();
        sorted.sort_by(|left, right| left.0.cmp(&right.0));
        let lines = sorted.into_iter().map(|(name, setting)| {
            let value = (setting.exact)(&self.settings);
            let origin = match self.given(setting.flag) {
                Some(_) => "command line",
                None if value == (setting.exact)(&Settings::default()) => "default",
                None => "ergonomic",
            };
            format!("{:>9} {name:40} = {value:30} {:>20} {{{origin}}}\n", setting.type_name, "{product}")
        });
        std::iter::once("[Global flags]\n".to_owned()).chain(lines).collect()
    }
}
