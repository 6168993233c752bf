//! The bracketed fields at the start of each line.

use std::fmt::Write;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use jiff::tz::TimeZone;
use nix::time::ClockId;

use super::Line;
use crate::text::local;

const TIME: &str = "%FT%T%.3f%z";

/// Writes one field of a line, which was made so long ago.
type Field = fn(&mut String, &Line, Duration) -> std::fmt::Result;

/// The name, short name and field of each decorator, in the order in which they are printed.
pub(super) const DECORATORS: [(&str, &str, Field); 12] = [
    ("time", "t", |out, _, age| write!(out, "{}", local(SystemTime::now() - age).strftime(TIME))),
    ("utctime", "utc", |out, _, age| {
        write!(out, "{}", local(SystemTime::now() - age).with_time_zone(TimeZone::UTC).strftime(TIME))
    }),
    ("uptime", "u", |out, line, _| write!(out, "{}.{:03}s", line.uptime.as_secs(), line.uptime.subsec_millis())),
    ("timemillis", "tm", |out, _, age| {
        write!(out, "{}ms", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(age).as_millis())
    }),
    ("uptimemillis", "um", |out, line, _| write!(out, "{}ms", line.uptime.as_millis())),
    ("timenanos", "tn", |out, _, age| {
        let now = ClockId::CLOCK_MONOTONIC.now().map(Duration::from).unwrap_or_default();
        write!(out, "{}ns", now.saturating_sub(age).as_nanos())
    }),
    ("uptimenanos", "un", |out, line, _| write!(out, "{}ns", line.uptime.as_nanos())),
    ("hostname", "hn", |out, _, _| write!(out, "{}", nix::unistd::gethostname().unwrap_or_default().display())),
    ("pid", "p", |out, _, _| write!(out, "{}", std::process::id())),
    ("tid", "ti", |out, _, _| write!(out, "{}", nix::unistd::gettid())),
    ("level", "l", |out, line, _| out.write_str(line.level.name())),
    ("tags", "tg", |out, line, _| out.write_str(line.set.name())),
];

/// The decorators of one output, each with the greatest width that it has had.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Decorators([Option<usize>; DECORATORS.len()]);

impl Decorators {
    /// Appends `line`, decorated, to `out`.
    pub fn write(&mut self, out: &mut String, line: &Line, now: Duration) {
        let start = out.len();
        for (widest, (.., field)) in self.0.iter_mut().zip(DECORATORS) {
            let Some(widest) = widest else { continue };
            out.push('[');
            let before = out.len();
            // Writing to a `String` cannot fail.
            let _ = field(out, line, now.saturating_sub(line.uptime));
            let width = out.len() - before;
            *widest = width.max(*widest);
            out.extend(std::iter::repeat_n(' ', *widest - width).chain([']']));
        }
        out.extend([if out.len() > start { " " } else { "" }, &line.text, "\n"]);
    }

    pub fn names(&self) -> String {
        let names: Vec<_> = self.0.iter().zip(DECORATORS).filter_map(|(on, (name, ..))| on.map(|_| name)).collect();
        if names.is_empty() { "none".into() } else { names.join(",") }
    }
}

impl Default for Decorators {
    fn default() -> Self {
        Self(DECORATORS.map(|(name, ..)| matches!(name, "uptime" | "level" | "tags").then_some(0)))
    }
}

impl FromStr for Decorators {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.is_empty() {
            return Ok(Self::default());
        }
        let mut chosen = [None; DECORATORS.len()];
        for name in text.split(',').filter(|_| !text.eq_ignore_ascii_case("none")) {
            let index = DECORATORS
                .iter()
                .position(|(long, short, _)| [long, short].iter().any(|it| it.eq_ignore_ascii_case(name)));
            chosen[index.ok_or_else(|| format!("Invalid decorator '{name}'."))?] = Some(0);
        }
        Ok(Self(chosen))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::{Level, TagSet};

    #[test]
    fn fields_keep_their_order_and_their_greatest_width() {
        let (mut decorators, mut out): (Decorators, _) = ("tags,l,uptime".parse().unwrap(), String::new());
        for (set, level) in [(TagSet::Gc, Level::Info), (TagSet::GcAge, Level::Debug), (TagSet::Gc, Level::Info)] {
            let line = Line { set, level, uptime: Duration::from_millis(1002), text: "x".into() };
            decorators.write(&mut out, &line, line.uptime);
        }
        assert_eq!(out, "[1.002s][info][gc] x\n[1.002s][debug][gc,age] x\n[1.002s][info ][gc    ] x\n");
    }
}
