//! Names, times and errors as text.

use std::fmt::{self, Display, Write};
use std::io;
use std::sync::LazyLock;
use std::time::SystemTime;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

/// The text of a success or of a failure.
pub(crate) type Answer = Result<String, String>;

/// Prints a name that a program chose so that it stays text: it cannot start a line, steer a terminal or reorder what
/// follows. Such characters are spelt as Java escapes.
pub struct Plain<T>(pub T);

impl<T: Display> Display for Plain<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        struct Escaping<'a, 'f>(&'a mut fmt::Formatter<'f>);
        impl Write for Escaping<'_, '_> {
            fn write_str(&mut self, mut text: &str) -> fmt::Result {
                let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
                while let Some((at, character)) = text.char_indices().find(|&(_, character)| steers(character)) {
                    write!(self.0, "{}\\u{:04x}", &text[..at], u32::from(character))?;
                    text = &text[at + character.len_utf8()..];
                }
                self.0.write_str(text)
            }
        }
        write!(Escaping(f), "{}", self.0)
    }
}

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        // Writing to a `String` cannot fail.
        let _ = writeln!($text, $($format)*);
    }};
}
pub(crate) use put;

/// The module of `class` as `name@version`, if it has a name.
pub(crate) fn module_of(class: &tenure_vm::Class) -> Option<String> {
    let module = class.module();
    Some([module.name()?].into_iter().chain(module.version()).collect::<Vec<_>>().join("@"))
}

/// Prints a size as people read it, such as `12.3 MiB`.
pub(crate) struct Size(pub usize);

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.max(1).ilog2() / 10).min(3) {
            0 => write!(f, "{} bytes", self.0),
            power => write!(
                f,
                "{:.1} {}iB",
                self.0 as f64 / f64::from(1 << (10 * power)),
                ["K", "M", "G"][power as usize - 1]
            ),
        }
    }
}

/// Prints a number with commas between the thousands.
pub(crate) struct Count(pub usize);

impl Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 < 1000 { write!(f, "{}", self.0) } else { write!(f, "{},{:03}", Self(self.0 / 1000), self.0 % 1000) }
    }
}

/// `time` in the process's time zone.
pub(crate) fn local(time: SystemTime) -> ZonedDateTime {
    static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);
    Timestamp::try_from(time).unwrap_or_default().to_zoned_datetime(ZONE.clone())
}

/// The system's words for `error`, without its number.
pub(crate) fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error ").next().unwrap_or_default().to_owned()
}

/// Splits `text` at each `separator` that is not inside one of `quotes`, and drops the quotes.
pub(crate) fn split_quoted(text: &[u8], separator: u8, quotes: &[u8]) -> Result<Vec<Vec<u8>>, &'static str> {
    let (mut parts, mut part, mut open) = (Vec::new(), Vec::new(), None);
    for &byte in text {
        match open {
            Some(quote) if byte == quote => open = None,
            None if quotes.contains(&byte) => open = Some(byte),
            None if byte == separator => parts.push(std::mem::take(&mut part)),
            _ => part.push(byte),
        }
    }
    parts.push(part);
    open.map_or(Ok(parts), |_| Err("Missing terminating quote"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_start_a_line_or_steer_a_terminal() {
        assert_eq!(Plain("a\nb\x1b[2J\u{9b}é\u{202e}漢").to_string(), r"a\u000ab\u001b[2J\u009bé\u202e漢");
    }
}
