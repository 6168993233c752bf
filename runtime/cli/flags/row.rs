//! What a row of the table of flags is, and the macro that turns the table into types.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::value::Value;
use super::{FlagError, Options};

/// Rows under one heading of the help and the manual.
pub struct Section {
    pub title: &'static str,
    pub rows: &'static [Row],
}

/// One flag, or several that are treated alike.
pub struct Row {
    /// How the flag is written, in the notation of [`super::parse`].
    pub spellings: &'static [&'static str],
    /// A doc comment, whose lines each start with a space.
    pub help: &'static str,
    pub effect: Effect,
}

impl Row {
    /// Every way to write the flag.
    pub fn patterns(&self) -> impl Iterator<Item = Cow<'static, str>> {
        self.spellings.iter().map(|&spelling| match &self.effect {
            Effect::Set(Setting { placeholder: Some(value), .. }) => format!("-XX:{spelling}=<{value}>").into(),
            Effect::Set(Setting { placeholder: None, .. }) => format!("-XX:±{spelling}").into(),
            _ => spelling.into(),
        })
    }
}

/// Every row of the table.
pub fn rows() -> impl Iterator<Item = &'static Row> {
    super::table::TABLE.iter().flat_map(|section| section.rows)
}

/// A flag as it stood on the command line.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    /// The whole argument.
    pub text: &'a str,
    /// What stood in the place of the pattern's `<value>`, or the sign of a switch.
    pub value: &'a str,
}

impl<'a> Given<'a> {
    /// Its value, which must be one of `choices`.
    pub(super) fn one_of(self, choices: &[&str]) -> Result<&'a str, FlagError> {
        let refusal =
            || FlagError::Invalid(format!("Invalid value in {}: it is one of {}", self.text, choices.join(", ")));
        Some(self.value).filter(|value| choices.contains(value)).ok_or_else(refusal)
    }
}

/// What giving a flag does.
pub enum Effect {
    /// Sets a `-XX:` setting, whose name is the row's one spelling.
    Set(Setting),
    /// Changes the options in a way of its own, given the flag as it was written.
    Apply(fn(&mut Options, Given<'_>) -> Result<(), FlagError>),
    /// Ends the flags with a request, given the flag's value.
    Ask(fn(&str) -> super::Request),
    /// Nothing.
    Ignore,
    /// Stops the launch with the row's help as the reason.
    Refuse,
}

/// Access to one typed field of [`Settings`](super::Settings).
pub struct Setting {
    pub flag: super::Flag,
    pub type_name: &'static str,
    pub placeholder: Option<&'static str>,
    pub set: fn(&mut super::Settings, &str) -> Result<(), BadValue>,
    pub exact: fn(&super::Settings) -> String,
    pub short: fn(&super::Settings) -> String,
}

/// Why a setting did not take a value.
pub enum BadValue {
    Malformed,
    OutOfRange { value: String, least: String, most: String },
}

/// Parses `text` as a value that lies in `range`, if there is one.
pub fn checked<T: Value + PartialOrd>(text: &str, range: Option<RangeInclusive<T>>) -> Result<T, BadValue> {
    let value = T::parse(text).ok_or(BadValue::Malformed)?;
    match range.filter(|range| !range.contains(&value)) {
        Some(range) => {
            Err(BadValue::OutOfRange { value: value.exact(), least: range.start().exact(), most: range.end().exact() })
        }
        None => Ok(value),
    }
}

/// Makes `Flag`, `Settings` and `TABLE` from sections of rows. Each section lists its typed settings, then in `also`
/// the flags that have no field of their own.
macro_rules! flags {
    ($($title:literal {
        $($(#[doc = $help:literal])+
          $flag:ident => $field:ident: $type:ty = $default:expr $(, $range:expr)?;)*
    } also {
        $($(#[doc = $other_help:literal])+ $($spelling:literal)|+ => $effect:expr;)*
    })*) => {
        /// The name of a `-XX:` setting.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Flag {
            $($($(#[doc = $help])+ $flag,)*)*
        }

        /// The value of every `-XX:` setting.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings {
            $($($(#[doc = $help])+ pub $field: $type,)*)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($($field: $default,)*)* }
            }
        }

        pub(super) static TABLE: &[Section] = &[$(Section {
            title: $title,
            rows: &[
                $(Row {
                    spellings: &[stringify!($flag)],
                    help: concat!($($help),+),
                    effect: Effect::Set(Setting {
                        flag: Flag::$flag,
                        type_name: <$type>::TYPE,
                        placeholder: <$type>::PLACEHOLDER,
                        set: |settings, text| {
                            checked(text, None $(.or(Some($range)))?).map(|value| settings.$field.assign(value))
                        },
                        exact: |settings| settings.$field.exact(),
                        short: |settings| settings.$field.short(),
                    }),
                },)*
                $(Row { spellings: &[$($spelling),+], help: concat!($($other_help),+), effect: $effect },)*
            ],
        }),*];
    };
}

pub(super) use flags;
