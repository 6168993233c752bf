//! The layout of the file of counters, version 2.0: a prologue, and then entries that each have a name and a value.

use std::fs::File;
use std::io::{self, Write};
use std::sync::atomic::Ordering::Release;
use std::sync::atomic::fence;

use memmap2::MmapMut;

use super::table::{self, Value};

const PROLOGUE: usize = 32;
const ENTRY_HEAD: usize = 20;
/// Where the byte is that tells readers to begin.
const ACCESSIBLE: usize = 7;
/// The room of a string that changes.
const CHANGING_TEXT: usize = 64;

pub(super) struct CounterFile {
    map: MmapMut,
    /// Where the value of each changing counter is, in the order of [`table::changing`].
    places: Vec<usize>,
    /// It holds the lock.
    _file: File,
}

impl CounterFile {
    /// Lays the counters out in `file`, which is empty.
    pub fn new(mut file: File) -> io::Result<Self> {
        let (mut image, mut count, mut places) = (vec![0; PROLOGUE], 0, Vec::new());
        let mut add = |name: String, value: Value<'_>, is_constant| {
            count += 1;
            append_entry(&mut image, &name, value, is_constant)
        };
        table::constant(&mut |name, value| _ = add(name.to_string(), value, true));
        table::changing(&mut |name, value| places.push(add(name.to_string(), value, false)));
        let head = [0xca, 0xfe, 0xc0, 0xc0, cfg!(target_endian = "little").into(), 2, 0, 0];
        let numbers = [image.len(), 0, 0, 0, PROLOGUE, count].map(|number| (number as u32).to_ne_bytes());
        image[..PROLOGUE].copy_from_slice(&[&head, numbers.as_flattened()].concat());
        // Readers insist on whole pages. Writing them all now finds a full disk here, and not at a store to the map.
        image.resize(image.len().next_multiple_of(tenure_alloc::page_size().0), 0);
        file.write_all(&image)?;
        // SAFETY: the file is this user's alone, and other processes only read it.
        let mut map = unsafe { MmapMut::map_mut(&file) }?;
        // Release: a reader that sees the flag sees the entries.
        fence(Release);
        map[ACCESSIBLE] = 1;
        Ok(Self { map, places, _file: file })
    }

    pub fn update(&mut self) {
        let mut places = self.places.iter();
        table::changing(&mut |_, value| {
            let place = &mut self.map[*places.next().expect("the counters are the same each time")..];
            match value {
                // One aligned store, so that a reader never sees half of a number.
                Value::Number(number, _) => place[..8].copy_from_slice(&number.to_ne_bytes()),
                Value::Text(text) => place[..CHANGING_TEXT].copy_from_slice(&padded(text, CHANGING_TEXT)),
            }
        });
    }
}

/// `text` in `room` bytes, at least the last of which is zero.
fn padded(text: &str, room: usize) -> Vec<u8> {
    text.bytes().take(room - 1).chain(std::iter::repeat(0)).take(room).collect()
}

/// Returns where the value is.
fn append_entry(image: &mut Vec<u8>, name: &str, value: Value<'_>, is_constant: bool) -> usize {
    const TEXT_UNITS: u8 = 5;
    let (kind, units, data) = match value {
        Value::Number(number, units) => (b'J', units as u8, number.to_ne_bytes().into()),
        Value::Text(text) => (b'B', TEXT_UNITS, padded(text, if is_constant { text.len() + 1 } else { CHANGING_TEXT })),
    };
    let (start, data_offset) = (image.len(), (ENTRY_HEAD + name.len() + 1).next_multiple_of(8));
    let (length, elements) =
        ((data_offset + data.len()).next_multiple_of(8), if kind == b'B' { data.len() } else { 0 });
    image.extend([length, ENTRY_HEAD, elements].map(|number| (number as u32).to_ne_bytes()).as_flattened());
    image.extend([kind, 0, units, if is_constant { 1 } else { 3 }]);
    image.extend((data_offset as u32).to_ne_bytes());
    image.extend(padded(name, data_offset - ENTRY_HEAD).into_iter().chain(data));
    image.resize(start + length, 0);
    start + data_offset
}
