//! The table of flags as text: the help, the manual's list and `-XX:+PrintFlagsFinal`.

use tenure_jdk::VmOption;

use super::options::settings;
use super::row::{Row, Setting};
use super::table::TABLE;
use super::{Effect, Options, Settings};

const USAGE: &str = "\
Usage: tenure [flags] <main class> [arguments]   run a class
       tenure [flags] -jar <file> [arguments]    run a jar
       tenure [flags] -m <module> [arguments]    run a module
       tenure [flags] <file.java> [arguments]    run a source file
       tenure java-home <new folder>             make a JAVA_HOME whose bin/java is tenure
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

/// Where the value of a setting comes from.
#[derive(Clone, Copy)]
enum Origin {
    Default,
    CommandLine,
    Ergonomic,
}

impl Options {
    /// Every setting by name, with its value and the origin of that.
    fn final_settings(&self) -> Vec<(String, &'static Setting, String, Origin)> {
        let describe = |setting: &'static Setting| {
            let value = (setting.exact)(&self.settings);
            let origin = match self.given(setting.flag) {
                Some(_) => Origin::CommandLine,
                None if value == (setting.exact)(&Settings::default()) => Origin::Default,
                None => Origin::Ergonomic,
            };
            (format!("{:?}", setting.flag), setting, value, origin)
        };
        let mut sorted: Vec<_> = settings().map(describe).collect();
        sorted.sort_by(|left, right| left.0.cmp(&right.0));
        sorted
    }

    /// The text of `-XX:+PrintFlagsFinal`, in HotSpot's columns.
    pub fn final_flags(&self) -> String {
        let lines = self.final_settings().into_iter().map(|(name, setting, value, origin)| {
            let origin = ["default", "command line", "ergonomic"][origin as usize];
            format!("{:>9} {name:40} = {value:30} {:>20} {{{origin}}}\n", setting.type_name, "{product}")
        });
        std::iter::once("[Global flags]\n".to_owned()).chain(lines).collect()
    }

    /// The settings as programs see them, with the facts of object layout that libraries look for there.
    pub fn vm_options(&self) -> Vec<VmOption> {
        let layout = [("UseCompressedOops", "true"), ("ObjectAlignmentInBytes", "8")];
        let layout = layout.map(|(name, value)| (name.to_owned(), value.to_owned(), Origin::Default));
        let all = self.final_settings().into_iter().map(|(name, _, value, origin)| (name, value, origin)).chain(layout);
        let origins = ["DEFAULT", "VM_CREATION", "ERGONOMIC"];
        all.map(|(name, value, origin)| VmOption { name, value, origin: origins[origin as usize] }).collect()
    }
}
