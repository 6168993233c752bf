//! The inner loops of `String` and its coders.

use tenure_gc::ObjRef;

use super::arrays::equal;
use super::{Intrinsic, Table, intrinsics};
use crate::object::{RawObject, StringBytes};
use crate::{KnownField, Thread};

pub(super) static INTRINSICS: Table<Intrinsic> = intrinsics! {
    "java/lang/String" {
        "length" "()I" => |_: &mut Thread, this: ObjRef| {
            let text = content(this);
            Some(text.bytes.len() as i32 >> i32::from(text.is_utf16))
        },
        "charAt" "(I)C" => |_: &mut Thread, this: ObjRef, index: i32| match content(this) {
            StringBytes { bytes, is_utf16: false } => bytes.get(index as usize).map(|&byte| u16::from(byte)),
            StringBytes { bytes, is_utf16: true } => bytes.as_chunks().0.get(index as usize).map(|&pair| u16::from_ne_bytes(pair)),
        },
        "equals" "(Ljava/lang/Object;)Z" => |_: &mut Thread, this: ObjRef, other: Option<ObjRef>| {
            Some(other.is_some_and(|other| this == other || other.shape() == this.shape() && content(this) == content(other)))
        },
        "hashCode" "()I" => hash_code,
    }
    "java/lang/StringLatin1" {
        "equals" "([B[B)Z" => equal::<u8>,
        "hashCode" "([B)I" => |_: &mut Thread, value: ObjRef| Some(latin1_hash(bytes(value))),
        "compareTo" "([B[B)I" => |_: &mut Thread, first: ObjRef, second: ObjRef| {
            let (first, second) = (bytes(first), bytes(second));
            let difference = first.iter().zip(&*second).map(|(&a, &b)| i32::from(a) - i32::from(b)).find(|&d| d != 0);
            Some(difference.unwrap_or(first.len() as i32 - second.len() as i32))
        },
        "indexOf" "([BII)I" => |_: &mut Thread, value: ObjRef, wanted: i32, from: i32| {
            let found = memchr::memchr(wanted.try_into().ok()?, bytes(value).get(from as usize..)?);
            Some(found.map_or(-1, |index| index as i32 + from))
        },
        "indexOf" "([BIII)I" => |_: &mut Thread, value: ObjRef, wanted: i32, from: i32, to: i32| {
            let found = memchr::memchr(wanted.try_into().ok()?, bytes(value).get(from as usize..to as usize)?);
            Some(found.map_or(-1, |index| index as i32 + from))
        },
        "lastIndexOf" "([BII)I" => |_: &mut Thread, value: ObjRef, wanted: i32, from: i32| {
            let found = memchr::memrchr(wanted.try_into().ok()?, bytes(value).get(..=usize::try_from(from).ok()?)?);
            Some(found.map_or(-1, |index| index as i32))
        },
        "indexOf" "([BI[BII)I" => |_: &mut Thread, value: ObjRef, length: i32, wanted: ObjRef, count: i32, from: i32| {
            let found = memchr::memmem::find(bytes(value).get(from as usize..length as usize)?, bytes(wanted).get(..count as usize)?);
            Some(found.map_or(-1, |index| index as i32 + from))
        },
        "inflate" "([BI[CII)V" => inflate,
    }
    "java/lang/StringUTF16" {
        "getChar" "([BI)C" => |_: &mut Thread, value: ObjRef, index: i32| {
            bytes(value).as_chunks().0.get(index as usize).map(|&pair| u16::from_ne_bytes(pair))
        },
        "putChar" "([BII)V" => |_: &mut Thread, value: ObjRef, index: i32, unit: u16| {
            bytes(value).as_chunks_mut().0.get_mut(index as usize).map(|pair| *pair = unit.to_ne_bytes())
        },
        "compress" "([CI[BII)I" => |_: &mut Thread, source: ObjRef, from: i32, target: ObjRef, to: i32, count: i32| {
            narrow(part(chars(source), from, count)?, part(bytes(target), to, count)?, 0xff).then_some(count)
        },
    }
    "java/lang/StringCoding" {
        "hasNegatives" "([BII)Z" => |_: &mut Thread, value: ObjRef, from: i32, count: i32| {
            Some(!part(bytes(value), from, count)?.is_ascii())
        },
        "countPositives" "([BII)I" => |_: &mut Thread, value: ObjRef, from: i32, count: i32| {
            let text = part(bytes(value), from, count)?;
            Some(if text.is_ascii() { count } else { text.iter().take_while(|byte| byte.is_ascii()).count() as i32 })
        },
        "implEncodeAsciiArray" "([CI[BII)I" => |_: &mut Thread, source: ObjRef, from: i32, target: ObjRef, to: i32, count: i32| {
            narrow(part(chars(source), from, count)?, part(bytes(target), to, count)?, 0x7f).then_some(count)
        },
    }
};

// SAFETY, for the three functions below: each descriptor above gives the type of each argument, and an intrinsic reaches
// no safepoint.

#[inline(always)]
fn content<'a>(string: ObjRef) -> StringBytes<'a> {
    // SAFETY: see above.
    unsafe { StringBytes::of(string) }
}

#[inline(always)]
fn bytes<'a>(array: ObjRef) -> &'a mut [u8] {
    // SAFETY: see above.
    unsafe { array.elements() }
}

#[inline(always)]
fn chars<'a>(array: ObjRef) -> &'a mut [u16] {
    // SAFETY: see above.
    unsafe { array.elements() }
}

fn part<T>(elements: &mut [T], from: i32, count: i32) -> Option<&mut [T]> {
    elements.get_mut(from as usize..)?.get_mut(..count as usize)
}

fn latin1_hash(text: &[u8]) -> i32 {
    let step = |hash: i32, byte: &u8| hash.wrapping_mul(31).wrapping_add((*byte).into());
    // Four characters at a time shorten the chain of multiplications.
    let (quads, rest) = text.as_chunks::<4>();
    let hash =
        quads.iter().fold(0i32, |hash, quad| hash.wrapping_mul(31i32.pow(4)).wrapping_add(quad.iter().fold(0, step)));
    rest.iter().fold(hash, step)
}

fn hash_code(_: &mut Thread, this: ObjRef) -> Option<i32> {
    static HASH: KnownField<i32> = KnownField::new("java/lang/String", "hash");
    // SAFETY: the receiver is a `String`.
    let cache = unsafe { this.place(HASH.field().offset()) };
    match (cache.load(), content(this)) {
        (0, StringBytes { is_utf16: true, .. }) => None,
        (0, text) => Some(latin1_hash(&text.bytes)).inspect(|&hash| cache.store(hash)),
        (hash, _) => Some(hash),
    }
}

fn inflate(_: &mut Thread, source: ObjRef, from: i32, target: ObjRef, to: i32, count: i32) -> Option<()> {
    let (source, target) = (part(bytes(source), from, count)?, part(chars(target), to, count)?);
    target.iter_mut().zip(source).for_each(|(unit, byte)| *unit = (*byte).into());
    Some(())
}

/// Copies `source` to `target` if every unit is within the mask `most`.
fn narrow(source: &[u16], target: &mut [u8], most: u16) -> bool {
    let fits = source.iter().fold(0, |bits, unit| bits | unit) <= most;
    if fits {
        target.iter_mut().zip(source).for_each(|(byte, &unit)| *byte = unit as u8);
    }
    fits
}
