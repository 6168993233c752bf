//! Finding a character or a string in a string. A Latin-1 string has a byte for each character, and any other has two.

use memchr::arch::x86_64::sse2::memchr::One;
use memchr::memmem;
use smallvec::SmallVec;
use tenure_gc::ObjRef;

use super::elements::{between, elements, part};
use super::{Intrinsic, Table, intrinsics};
use crate::Thread;

pub(super) static INTRINSICS: Table<Intrinsic> = intrinsics! {
    "java/lang/StringLatin1" {
        "indexOf" "([BII)I" => |thread: &mut Thread, value: ObjRef, wanted: i32, from: i32| {
            find_byte(thread, value, wanted, from, value.array_length() as i32)
        },
        "indexOf" "([BIII)I" => find_byte,
        "lastIndexOf" "([BII)I" => |_: &mut Thread, value: ObjRef, wanted: i32, from: i32| {
            let text = elements(value);
            let end = usize::try_from(from).map_or(0, |from| text.len().min(from + 1));
            Some(index(wanted.try_into().ok().and_then(|wanted| last_of(wanted, &text[..end])), 0))
        },
        "indexOf" "([BI[BII)I" => |_: &mut Thread, value: ObjRef, length: i32, wanted: ObjRef, count: i32, from: i32| {
            Some(index(find(between(value, from, length)?, part(wanted, 0, count)?), from))
        },
    }
    "java/lang/StringUTF16" {
        "indexOfChar" "([BIII)I" => |_: &mut Thread, value: ObjRef, wanted: u16, from: i32, to: i32| {
            Some(index(find_unit(units(value, from, to)?.as_chunks().0, wanted.to_ne_bytes()), from))
        },
        "indexOfUnsafe" "([BI[BII)I" => |_: &mut Thread, value: ObjRef, length: i32, wanted: ObjRef, count: i32, from: i32| {
            Some(index(find_units(units(value, from, length)?, units(wanted, 0, count)?), from))
        },
        "indexOfLatin1Unsafe" "([BI[BII)I" => |_: &mut Thread, value: ObjRef, length: i32, wanted: ObjRef, count: i32, from: i32| {
            let wanted: SmallVec<[_; 32]> = part::<u8>(wanted, 0, count)?.iter().map(|&it| u16::from(it).to_ne_bytes()).collect();
            Some(index(find_units(units(value, from, length)?, wanted.as_flattened()), from))
        },
    }
};

/// In a text shorter than this, preparing a search takes longer than trying each place that has the first byte.
const SHORT_TEXT: usize = 128;

/// What Java gives for the outcome of a search that began at `from`.
fn index(found: Option<usize>, from: i32) -> i32 {
    found.map_or(-1, |index| index as i32 + from)
}

/// The bytes of the UTF-16 units from `from` up to `to`.
fn units<'a>(value: ObjRef, from: i32, to: i32) -> Option<&'a [u8]> {
    between(value, from.checked_mul(2)?, to.checked_mul(2)?)
}

fn find_byte(_: &mut Thread, value: ObjRef, wanted: i32, from: i32, to: i32) -> Option<i32> {
    let (from, to) = (from.max(0), to.min(value.array_length() as i32));
    let text = between(value, from, to.max(0)).unwrap_or_default();
    Some(index(wanted.try_into().ok().and_then(|wanted| first_of(wanted, text)), from))
}

/// A search for `byte` that is compiled in place, if `text` is too short to repay a call of the widest one.
#[inline(always)]
fn short_search(byte: u8, text: &[u8]) -> Option<One> {
    One::new(byte).filter(|_| text.len() < SHORT_TEXT)
}

#[inline(always)]
fn first_of(byte: u8, text: &[u8]) -> Option<usize> {
    short_search(byte, text).map_or_else(|| memchr::memchr(byte, text), |search| search.find(text))
}

#[inline(always)]
fn last_of(byte: u8, text: &[u8]) -> Option<usize> {
    short_search(byte, text).map_or_else(|| memchr::memrchr(byte, text), |search| search.rfind(text))
}

#[inline(always)]
fn find(text: &[u8], wanted: &[u8]) -> Option<usize> {
    let is_at =
        |&at: &usize| text.get(at..at + wanted.len()).is_some_and(|here| memchr::arch::all::is_equal(here, wanted));
    match wanted.first().and_then(|&first| short_search(first, text)) {
        Some(search) => search.iter(text).find(is_at),
        None => memmem::find(text, wanted),
    }
}

fn find_unit(text: &[[u8; 2]], wanted: [u8; 2]) -> Option<usize> {
    // A test of a whole chunk with no early way out becomes a few vector instructions.
    let lacks = |chunk: &&[_; 32]| !chunk.iter().fold(false, |found, &unit| found | (unit == wanted));
    let skipped = text.as_chunks().0.iter().take_while(lacks).count() * 32;
    text[skipped..].iter().position(|&unit| unit == wanted).map(|index| skipped + index)
}

/// A match of the bytes counts only if it begins with a unit.
fn find_units(text: &[u8], wanted: &[u8]) -> Option<usize> {
    let mut start = 0;
    loop {
        start += find(text.get(start..)?, wanted)?;
        if start % 2 == 0 {
            return Some(start / 2);
        }
        start += 1;
    }
}
