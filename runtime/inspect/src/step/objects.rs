//! Values as text, and where each object that has been shown now is. Objects are numbered, and no hash is drawn for that.

use std::collections::HashMap;

use tenure_gc::{Global, ObjRef, PauseKind, Strength};
use tenure_vm::{Handle, Thread, Value, vm};

use super::disassemble::decimal;
use crate::text::Plain;

/// How many characters of a string are shown.
const STRING_PREFIX: usize = 24;
const SPACES: [&str; 4] = ["eden", "survivor space 0", "survivor space 1", "the old generation"];

/// An object has been seen for the first time, or in another space.
pub(super) struct Sighting {
    pub number: usize,
    pub label: String,
    pub bytes: usize,
    /// It has none once it has been reclaimed.
    pub space: Option<&'static str>,
    pub earlier_space: Option<&'static str>,
}

struct Tracked {
    number: usize,
    root: Global,
    label: String,
    bytes: usize,
    space: &'static str,
}

#[derive(Default)]
pub(super) struct Objects {
    live: Vec<Tracked>,
    /// The number of each, by its address since the last collection.
    numbers: HashMap<usize, usize>,
    count: usize,
    /// The young and the full collections so far.
    collections: [u64; 2],
    /// What has not been reported yet.
    pub sightings: Vec<Sighting>,
}

fn space_of(object: ObjRef) -> &'static str {
    let starts = vm().heap().space_map().spaces.map(|(start, _)| start).into_iter().zip(SPACES);
    starts.filter(|&(start, _)| start <= object.address()).max().map_or(SPACES[0], |(_, name)| name)
}

impl Tracked {
    fn sighting(&self, space: Option<&'static str>, earlier_space: Option<&'static str>) -> Sighting {
        Sighting { number: self.number, label: self.label.clone(), bytes: self.bytes, space, earlier_space }
    }
}

impl Objects {
    /// Follows the objects through the young and full collections since the last call, and returns how many those were.
    pub fn catch_up(&mut self, thread: &Thread) -> [u64; 2] {
        let now = [PauseKind::Young, PauseKind::Full].map(|kind| vm().heap().collections(kind));
        let before = std::mem::replace(&mut self.collections, now);
        if before != now {
            self.numbers.clear();
            self.live.retain_mut(|tracked| {
                let object = thread.upgrade(&tracked.root).map(Handle::raw);
                let space = object.map(space_of);
                if space != Some(tracked.space) {
                    self.sightings.push(tracked.sighting(space, Some(tracked.space)));
                }
                tracked.space = space.unwrap_or(tracked.space);
                self.numbers.extend(object.map(|object| (object.address().0, tracked.number)));
                object.is_some()
            });
        }
        [now[0] - before[0], now[1] - before[1]]
    }

    /// The number of `object`, if it has been described.
    pub fn number_of(&self, object: Handle) -> Option<usize> {
        self.numbers.get(&object.raw().address().0).copied()
    }

    pub fn describe(&mut self, thread: &Thread, value: Value) -> String {
        match value {
            Value::Int(number) => number.to_string(),
            Value::Long(number) => format!("{number}L"),
            Value::Float(number) => decimal(number) + "f",
            Value::Double(number) => decimal(number),
            Value::Void | Value::Object(None) => "null".into(),
            Value::Object(Some(object)) => {
                let number = self.number_of(object).unwrap_or_else(|| self.track(thread, object));
                label(thread, object, number)
            }
        }
    }

    fn track(&mut self, thread: &Thread, object: Handle) -> usize {
        self.count += 1;
        let tracked = Tracked {
            number: self.count,
            root: thread.new_global(object, Strength::Weak),
            label: label(thread, object, self.count),
            bytes: vm().heap().size_of(object.raw()).0,
            space: space_of(object.raw()),
        };
        self.numbers.insert(object.raw().address().0, self.count);
        self.sightings.push(tracked.sighting(Some(tracked.space), None));
        self.live.push(tracked);
        self.count
    }
}

/// Such as `Point@1`, `int[4]@2` or `"hello"@3`.
fn label(thread: &Thread, object: Handle, number: usize) -> String {
    let class = thread.class_of(object);
    let name = class.source_name();
    let mut name = name.rsplit('.').next().unwrap_or_default().to_owned();
    if let Some(suffix) = name.find('/').filter(|_| class.is_hidden()) {
        name.truncate(suffix);
    }
    if class.component().is_some() {
        name = name.replacen("[]", &format!("[{}]", thread.array_length(object)), 1);
    } else if class.is_boot_class("java/lang/String") {
        let length = thread.string_length(object);
        let text = String::from_utf16_lossy(&thread.string_region(object, 0..length.min(STRING_PREFIX)));
        name = format!("\"{text}{}\"", if length > STRING_PREFIX { "..." } else { "" });
    }
    format!("{}@{number}", Plain(name))
}
