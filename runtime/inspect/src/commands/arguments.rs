//! The words that follow a command's name.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// `name`, `name=true` or `name=false`.
    Switch,
    /// `name=value`.
    Named,
    /// A value, known by its position or given as `name=value`.
    Optional,
    Mandatory,
}

pub(super) struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub about: &'static str,
}

/// The parameters that were given, by name.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Arguments(Vec<(&'static str, OsString)>);

impl Arguments {
    pub fn parse(parameters: &[Parameter], words: impl Iterator<Item = Vec<u8>>) -> Result<Self, String> {
        let mut given = Self(Vec::new());
        for word in words {
            if parameters.is_empty() {
                return Err("The argument list of this diagnostic command should be empty.".into());
            }
            let mut halves = word.splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
            let (key, value) = (halves.next().unwrap_or_default(), halves.next());
            let is_named =
                |it: &&Parameter| key == it.name && (value.is_some() || matches!(it.kind, Kind::Switch | Kind::Named));
            let is_next =
                |it: &&Parameter| matches!(it.kind, Kind::Optional | Kind::Mandatory) && given.raw(it.name).is_none();
            let (name, value) = match (parameters.iter().find(is_named), value) {
                (Some(Parameter { name, kind: Kind::Switch, .. }), value) => {
                    match value.map_or("true".into(), OsStr::to_ascii_lowercase) {
                        value if value == "true" || value == "false" => (*name, value),
                        _ => {
                            return Err(format!(
                                "Boolean parsing error in command arguments. Could not parse boolean: {name}."
                            ));
                        }
                    }
                }
                (Some(parameter), Some(value)) => (parameter.name, value.into()),
                (Some(parameter), None) => {
                    return Err(format!("The argument '{0}' needs a value: {0}=<value>.", parameter.name));
                }
                (None, _) => match parameters.iter().find(is_next).filter(|_| !word.starts_with(b"-")) {
                    Some(parameter) => (parameter.name, OsStr::from_bytes(&word).into()),
                    None => return Err(format!("Unknown argument '{}' in diagnostic command.", key.display())),
                },
            };
            if given.raw(name).is_some() {
                return Err("Duplicates in diagnostic command arguments".into());
            }
            given.0.push((name, value));
        }
        match parameters.iter().find(|it| it.kind == Kind::Mandatory && given.raw(it.name).is_none()) {
            Some(missing) => Err(format!("The argument '{}' is mandatory.", missing.name)),
            None => Ok(given),
        }
    }

    pub fn raw(&self, name: &str) -> Option<&OsStr> {
        self.0.iter().find(|(other, _)| *other == name).map(|(_, value)| value.as_os_str())
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.raw(name).map(|value| value.to_string_lossy().into())
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.raw(name).is_some_and(|value| value == "true")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments, String> {
        let parameters = [("-all", Kind::Switch), ("-gz", Kind::Named), ("filename", Kind::Mandatory)];
        Arguments::parse(
            &parameters.map(|(name, kind)| Parameter { name, kind, about: "" }),
            line.split(' ').map(Vec::from),
        )
    }

    #[test]
    fn a_value_goes_by_its_name_or_its_position() {
        assert_eq!(parse("-all -gz=1 a=b"), parse("-all=TRUE -gz=1 filename=a=b"));
        assert!(!parse("x -all=false").unwrap().is_on("-all"));
        for (line, complaint) in [
            ("-all", "mandatory"),
            ("x y", "Unknown argument 'y'"),
            ("-al x", "'-al'"),
            ("x -gz", "needs a value"),
            ("x -all=1", "boolean"),
            ("x -all -all", "Duplicates"),
        ] {
            assert!(parse(line).unwrap_err().contains(complaint), "{line}");
        }
    }
}
