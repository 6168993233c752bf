//! The inner loops of `String` and its coders.

use tenure_gc::ObjRef;

use super::arrays::{equal, mismatch};
use super::elements::{chunk_mut, elements, part, part_mut};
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
        "hashCode" "([B)I" => |_: &mut Thread, value: ObjRef| Some(latin1_hash(elements::<u8>(value))),
        "compareTo" "([B[B)I" => |_: &mut Thread, first: ObjRef, second: ObjRef| {
            let (first, second) = (elements::<u8>(first), elements::<u8>(second));
            let difference = mismatch(first, second).map(|at| i32::from(first[at]) - i32::from(second[at]));
            Some(difference.unwrap_or(first.len() as i32 - second.len() as i32))
        },
        "inflate" "([BI[CII)V" => inflate,
    }
    "java/lang/StringUTF16" {
        "getChar" "([BI)C" => |_: &mut Thread, value: ObjRef, index: i32| {
            elements::<u8>(value).as_chunks().0.get(index as usize).map(|&pair| u16::from_ne_bytes(pair))
        },
        "putChar" "([BII)V" => |_: &mut Thread, value: ObjRef, index: i32, unit: u16| {
            chunk_mut(value, index.checked_mul(2)?).map(|pair| *pair = unit.to_ne_bytes())
        },
        "compress" "([CI[BII)I" => |_: &mut Thread, source: ObjRef, from: i32, target: ObjRef, to: i32, count: i32| {
            narrow(part::<u16>(source, from, count)?, part_mut::<u8>(target, to, count)?, 0xff).then_some(count)
        },
    }
    "java/lang/StringCoding" {
        "hasNegatives" "([BII)Z" => |_: &mut Thread, value: ObjRef, from: i32, count: i32| {
            Some(!part::<u8>(value, from, count)?.is_ascii())
        },
        "countPositives" "([BII)I" => |_: &mut Thread, value: ObjRef, from: i32, count: i32| {
            let text = part::<u8>(value, from, count)?;
            Some(if text.is_ascii() { count } else { text.iter().take_while(|byte| byte.is_ascii()).count() as i32 })
        },
        "implEncodeAsciiArray" "([CI[BII)I" => |_: &mut Thread, source: ObjRef, from: i32, target: ObjRef, to: i32, count: i32| {
            narrow(part::<u16>(source, from, count)?, part_mut::<u8>(target, to, count)?, 0x7f).then_some(count)
        },
    }
};

#[inline(always)]
fn content<'a>(string: ObjRef) -> StringBytes<'a> {
    // SAFETY: each descriptor above makes it a `String`, and an intrinsic reaches no safepoint.
    unsafe { StringBytes::of(string) }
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
    let (source, target) = (part::<u8>(source, from, count)?, part_mut::<u16>(target, to, count)?);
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
