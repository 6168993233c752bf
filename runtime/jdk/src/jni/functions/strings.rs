//! Strings. C code always gets a copy, since most strings are not stored as UTF-16.

use tenure_classfile::{Utf8, Utf8Buf};
use tenure_vm::{Exception, Handle, Java, Thread};

use super::buffers::{self, Loan};
use crate::jni::convert::{Buffer, JavaString};
use crate::jni::reference::Ref;

pub fn new(thread: &mut Thread, units: Buffer<u16>, length: i32) -> Java<Handle> {
    let length = usize::try_from(length).map_err(|_| thread.throw(Exception::NegativeArraySize, length))?;
    thread.new_string_utf16(units.slice(length).iter().copied())
}

pub fn new_utf(thread: &mut Thread, text: Option<&'static Utf8>) -> Java<Option<Handle>> {
    text.map(|text| thread.new_string_utf8(text)).transpose()
}

pub fn length(thread: &mut Thread, JavaString(string): JavaString) -> Java<i32> {
    Ok(thread.string_length(string) as i32)
}

pub fn utf_length(thread: &mut Thread, JavaString(string): JavaString) -> Java<i32> {
    Ok(thread.string_utf8(string).len().try_into().unwrap_or(i32::MAX))
}

pub fn long_utf_length(thread: &mut Thread, JavaString(string): JavaString) -> Java<i64> {
    Ok(thread.string_utf8(string).len() as i64)
}

fn terminated<T: Default>(mut text: Vec<T>) -> Vec<T> {
    text.push(T::default());
    text
}

pub fn chars(thread: &mut Thread, JavaString(string): JavaString, is_copy: Buffer<u8>) -> Java<*mut u16> {
    Loan::of(&terminated(thread.string_utf16(string))).hand_over(thread, is_copy)
}

pub fn utf_chars(thread: &mut Thread, JavaString(string): JavaString, is_copy: Buffer<u8>) -> Java<*mut u8> {
    Loan::of(&terminated(thread.string_utf8(string).into_bytes())).hand_over(thread, is_copy)
}

pub fn release(thread: &mut Thread, _string: Ref, loan: Buffer<u8>) -> Java<()> {
    buffers::take_back(thread, loan, true, |_, _| ());
    Ok(())
}

fn units(thread: &mut Thread, string: Handle, start: i32, count: i32) -> Java<Vec<u16>> {
    match crate::regions::within(start, count, thread.string_length(string)) {
        Some(range) => Ok(thread.string_region(string, range)),
        None => Err(thread.throw_bare(Exception::StringIndexOutOfBounds)),
    }
}

pub fn region(
    thread: &mut Thread,
    JavaString(string): JavaString,
    start: i32,
    count: i32,
    to: Buffer<u16>,
) -> Java<()> {
    units(thread, string, start, count).map(|units| to.fill(&units))
}

pub fn utf_region(
    thread: &mut Thread,
    JavaString(string): JavaString,
    start: i32,
    count: i32,
    to: Buffer<u8>,
) -> Java<()> {
    units(thread, string, start, count).map(|units| to.fill(&terminated(Utf8Buf::from_utf16(units).into_bytes())))
}
