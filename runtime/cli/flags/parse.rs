//! Matches arguments against the patterns of the table.
//!
//! | Pattern | Matches |
//! |---|---|
//! | `-Xint` | exactly that |
//! | `-Xmx<size>` | anything that starts with the text before `<` |
//! | `-cp <path>` | the word, and takes the next argument; a word that starts with `--` also takes `=value` |
//! | `-XX:±Name` | `-XX:+Name` and `-XX:-Name` |

use super::options::improperly_specified;
use super::row::{Given, Row, rows};
use super::{Effect, FlagError, Options, Request};

/// How a pattern fits an argument.
enum Fit<'a> {
    Value(&'a str),
    NeedsNext,
}

fn fit<'a>(pattern: &str, argument: &'a str) -> Option<Fit<'a>> {
    if let Some(name) = pattern.strip_prefix("-XX:±") {
        let sign = argument.strip_prefix("-XX:")?.strip_suffix(name)?;
        return matches!(sign, "+" | "-").then_some(Fit::Value(sign));
    }
    let Some((start, _)) = pattern.split_once('<') else {
        return (pattern == argument).then_some(Fit::Value(""));
    };
    match start.strip_suffix(' ') {
        Some(word) if word == argument => Some(Fit::NeedsNext),
        Some(word) => argument.strip_prefix(word)?.strip_prefix('=').filter(|_| word.starts_with("--")).map(Fit::Value),
        None => argument.strip_prefix(start).map(Fit::Value),
    }
}

fn find(argument: &str) -> Option<(&'static Row, Fit<'_>)> {
    rows().find_map(|row| Some((row, row.patterns().find_map(|pattern| fit(&pattern, argument))?)))
}

/// The part that an argument plays, if flags have not ended before it.
pub enum Role {
    /// More flags may follow it.
    Flag {
        /// Whether the next argument is its value.
        takes_next: bool,
    },
    /// It ends the flags.
    Request {
        /// Whether the next argument is its value.
        takes_next: bool,
    },
}

/// The part that `argument` plays.
pub fn role(argument: &str) -> Role {
    match find(argument).map(|(row, fit)| (&row.effect, matches!(fit, Fit::NeedsNext))) {
        Some((Effect::Ask(_), takes_next)) => Role::Request { takes_next },
        Some((_, takes_next)) => Role::Flag { takes_next },
        None if argument.starts_with('-') => Role::Flag { takes_next: false },
        None => Role::Request { takes_next: false },
    }
}

/// The name in a `-XX:` argument or pattern.
fn setting_name(text: &str) -> Option<&str> {
    text.strip_prefix("-XX:")?.trim_start_matches(['+', '-', '±']).split(['=', '<']).next()
}

/// The complaint about a `-XX:` argument that has a known name but not that flag's form.
fn misused(argument: &str) -> Option<String> {
    let name = setting_name(argument)?;
    let pattern = rows().flat_map(Row::patterns).find(|pattern| setting_name(pattern) == Some(name))?;
    let written = &argument["-XX:".len()..];
    Some(match (pattern.contains('<'), written.strip_prefix(['+', '-'])) {
        (false, None) => format!("Missing +/- setting for VM option '{written}'"),
        (true, Some(unsigned)) => format!("Unexpected +/- setting in VM option '{unsigned}'"),
        _ => improperly_specified(argument),
    })
}

/// How alike two words are, up to 1, if one could be a slip for the other.
pub(crate) fn likeness(written: &str, known: &str) -> Option<f64> {
    // No flag is nearly this long, and the comparison is quadratic.
    let [written, known] = [written, known].map(|text| text.to_lowercase().chars().take(80).collect::<String>());
    Some(strsim::normalized_damerau_levenshtein(&written, &known)).filter(|&likeness| likeness >= 0.7)
}

/// The pattern most like `argument`, if any is close.
fn nearest(argument: &str) -> Option<String> {
    let stem = |pattern: &str| pattern.split(['<', ' ']).next().unwrap_or_default().to_owned();
    let likeness_to = |pattern: &str| {
        let (written, known) = match (setting_name(argument), setting_name(pattern)) {
            (Some(written), Some(known)) => (written.to_owned(), known.to_owned()),
            (None, None) if pattern.contains('<') => {
                (argument.split(|c: char| c == '=' || c.is_ascii_digit()).next()?.to_owned(), stem(pattern))
            }
            (None, None) => (argument.to_owned(), stem(pattern)),
            _ => return None,
        };
        likeness(&written, &known)
    };
    let patterns = rows().flat_map(Row::patterns).filter_map(|pattern| Some((likeness_to(&pattern)?, pattern)));
    patterns.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, pattern)| pattern.into_owned())
}

fn unrecognized(argument: &str) -> FlagError {
    let complaint = match argument.strip_prefix("-XX:") {
        Some(written) => format!("Unrecognized VM option '{}'", written.trim_start_matches(['+', '-'])),
        None => format!("Unrecognized option: {argument}"),
    };
    let hint = nearest(argument).map(|pattern| format!("\nDid you mean '{pattern}'?"));
    FlagError::Unrecognized(complaint + &hint.unwrap_or_default())
}

impl Options {
    /// Takes flags from `arguments` up to the main class or another request, and keeps the rest as its arguments.
    ///
    /// It may be called again with more flags, which override the earlier ones.
    pub fn parse(&mut self, arguments: impl IntoIterator<Item = String>) -> Result<(), FlagError> {
        let mut arguments = arguments.into_iter();
        let mut first_unknown = None;
        self.request = None;
        while self.request.is_none()
            && let Some(text) = arguments.next()
        {
            match find(&text) {
                Some((row, Fit::Value(value))) => self.apply(row, Given { text: &text, value })?,
                Some((row, Fit::NeedsNext)) => {
                    let value = arguments.next().ok_or_else(|| missing_value(row, &text))?;
                    self.apply(row, Given { text: &text, value: &value })?;
                }
                None if !text.starts_with('-') => self.request = Some(Request::Class(text)),
                // Switching off a feature that is refused asks for nothing.
                None if text.starts_with("-XX:-") && find(&text.replacen(":-", ":+", 1)).is_some() => {}
                None => match misused(&text) {
                    Some(complaint) => return Err(FlagError::Invalid(complaint)),
                    None => drop(first_unknown.get_or_insert(text)),
                },
            }
        }
        self.arguments = arguments.collect();
        first_unknown.filter(|_| !self.settings.ignore_unrecognized).map_or(Ok(()), |text| Err(unrecognized(&text)))
    }

    fn apply(&mut self, row: &Row, given: Given<'_>) -> Result<(), FlagError> {
        match &row.effect {
            Effect::Set(setting) => self.set(setting, given),
            Effect::Apply(apply) => apply(self, given),
            Effect::Ask(request) => self.change(|options| options.request = Some(request(given.value))),
            Effect::Ignore => Ok(()),
            Effect::Refuse => {
                Err(FlagError::Invalid(format!("Unsupported option: {}\n{}", given.text, row.help.trim())))
            }
        }
    }
}

fn missing_value(row: &Row, word: &str) -> FlagError {
    let what = match row.spellings[0] {
        "-cp <path>" => "class path specification",
        "-p <path>" => "module path specification",
        "-m <module>" => "module name",
        _ => "a value",
    };
    FlagError::Usage(format!("{word} requires {what}"))
}

#[cfg(test)]
mod tests {
    use tenure_alloc::Bytes;

    use super::*;
    use crate::flags::{Assertions, Flag};

    fn parse(line: &str) -> Result<Options, FlagError> {
        let mut options = Options::default();
        options.parse(line.split(' ').map(String::from)).map(|()| options)
    }

    #[test]
    fn flags_end_at_the_main_class_and_the_last_setting_wins() {
        let options = parse("-Xmx1g -XX:MaxHeapSize=64m -cp a:b -Dx=1=2 -Dy -Xss300000 Main -Xmx2g z").unwrap();
        assert_eq!(options.request, Some(Request::Class("Main".into())));
        assert_eq!(options.arguments, ["-Xmx2g", "z"]);
        assert_eq!(options.settings.max_heap, Bytes::mib(64));
        assert_eq!(options.given(Flag::MaxHeapSize), Some("-XX:MaxHeapSize=64m"));
        assert_eq!(options.stack_size(), Bytes::kib(293));
        assert_eq!(options.class_path.as_deref(), Some("a:b"));
        assert_eq!(options.properties, [("x".into(), "1=2".into()), ("y".into(), String::new())]);
    }

    #[test]
    fn long_flags_take_their_value_either_way() {
        let options = parse("--add-opens a/b=C --add-opens=d/e=F --class-path=x -jar app.jar -ea").unwrap();
        assert_eq!(options.properties[1], ("jdk.module.addopens.1".into(), "d/e=F".into()));
        assert_eq!((options.runs_jar, options.request), (true, Some(Request::Class("app.jar".into()))));
        assert_eq!((options.class_path.unwrap(), options.arguments), ("x".into(), vec!["-ea".into()]));
    }

    #[test]
    fn assertion_switches_name_classes_and_packages() {
        let expected = Assertions {
            user: true,
            system: true,
            classes: vec![("a.B".into(), false)],
            packages: vec![("a".into(), true), (String::new(), false)],
        };
        assert_eq!(parse("-ea -esa -da:a.B -enableassertions:a... -da:...").unwrap().assertions, expected);
    }

    #[test]
    fn every_pattern_reaches_its_own_row() {
        for row in rows() {
            for pattern in row.patterns() {
                let start = pattern.split('<').next().unwrap().replace('±', "+");
                let argument = if start.ends_with(' ') || !pattern.contains('<') { start } else { start + "1" };
                assert!(std::ptr::eq(find(argument.trim()).unwrap().0, row), "{pattern} is shadowed");
            }
        }
    }

    #[test]
    fn damaged_flags_never_panic() {
        let patterns: Vec<_> = rows().flat_map(Row::patterns).collect();
        let mut random = fastrand::Rng::with_seed(1);
        let refused = (0..3000).filter(|_| {
            let mut text: Vec<_> = patterns[random.usize(..patterns.len())].replace('±', "+").chars().collect();
            text.truncate(random.usize(1..text.len() + 9));
            text.insert(random.usize(..=text.len()), random.choice(['+', '-', '=', ':', 'é', '9', 'k']).unwrap());
            parse(&String::from_iter(text)).is_err()
        });
        assert!(refused.count() > 1500);
    }
}
