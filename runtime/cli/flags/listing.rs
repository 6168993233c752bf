//! The table of flags as text: the help, the completions, the manual's list and `-XX:+PrintFlagsFinal`.

use tenure_jdk::VmOption;

use super::options::settings;
use super::row::{Row, Setting, rows};
use super::table::TABLE;
use super::{Effect, FlagError, Options, Settings};
use crate::output::emit;

/// What the flag does, and its default if the row's own words do not give it.
fn description(row: &Row) -> String {
    match &row.effect {
        Effect::Set(setting) if !row.help.contains("The default") => {
            format!("{} The default is {}.", row.help.trim(), (setting.short)(&Settings::default()))
        }
        _ => row.help.trim().into(),
    }
}

/// The text of `--help-extra`.
pub fn help() -> String {
    let indented = |text: &str, indent| {
        let layout = textwrap::Options::new(100).initial_indent(indent).subsequent_indent(indent);
        textwrap::fill(text, layout.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
    };
    let mut text = "The flags of tenure. See `tenure --help` for how to run it.\n".to_owned();
    for section in TABLE {
        text += &format!("\n{}:\n", section.title);
        for row in section.rows {
            text += &indented(&row.patterns().collect::<Vec<_>>().join(", "), "  ");
            text += &indented(&description(row), "      ");
        }
    }
    text
}

/// How each flag that has an effect begins, up to its value.
pub fn beginnings() -> Vec<String> {
    let patterns = rows().filter(|row| !matches!(row.effect, Effect::Ignore | Effect::Refuse)).flat_map(Row::patterns);
    let begin = |pattern: &str, sign| pattern.split([' ', '<']).next().unwrap_or_default().replace('±', sign);
    patterns.flat_map(|pattern| ["+", "-"].map(|sign| begin(&pattern, sign))).collect()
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
    /// Makes the settings final, and prints what the flags have to say.
    pub fn settle(&mut self, stdout_is_free: bool) -> Result<(), FlagError> {
        self.resolve()?;
        for notice in &self.notices {
            emit(false, &format!("tenure: {notice}\n"));
        }
        if self.settings.print_flags_final {
            emit(stdout_is_free, &self.final_flags());
        }
        Ok(())
    }

    /// Every setting, by name.
    fn final_settings(&self) -> Vec<VmOption> {
        let defaults = Settings::default();
        let describe = |setting: &Setting| {
            let value = (setting.exact)(&self.settings);
            let origin = match self.given(setting.flag) {
                Some(_) => "VM_CREATION",
                None if value == (setting.exact)(&defaults) => "DEFAULT",
                None => "ERGONOMIC",
            };
            VmOption { name: format!("{:?}", setting.flag), value, type_name: setting.type_name, origin }
        };
        let mut sorted: Vec<_> = settings().map(describe).collect();
        sorted.sort_by(|left, right| left.name.cmp(&right.name));
        sorted
    }

    /// The text of `-XX:+PrintFlagsFinal`.
    pub fn final_flags(&self) -> String {
        VmOption::table(self.final_settings())
    }

    /// The settings as programs see them, with the facts of object layout that libraries look for there.
    pub fn vm_options(&self) -> Vec<VmOption> {
        let layout = [("UseCompressedOops", "bool", "true"), ("ObjectAlignmentInBytes", "intx", "8")];
        let fact = |(name, type_name, value): (&str, _, &str)| VmOption {
            name: name.into(),
            value: value.into(),
            type_name,
            origin: "DEFAULT",
        };
        self.final_settings().into_iter().chain(layout.map(fact)).collect()
    }
}
