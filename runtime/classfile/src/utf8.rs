//! Modified UTF-8 (JVMS 4.4.7): each UTF-16 unit is encoded alone, and NUL takes two bytes.

use std::borrow::Borrow;
use std::fmt::{self, Display, Write};
use std::ops::Deref;

use ref_cast::{RefCastCustom, ref_cast_custom};

/// A borrowed string in modified UTF-8. It may hold lone surrogates, which a `str` cannot.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, RefCastCustom)]
#[repr(transparent)]
pub struct Utf8([u8]);

impl Utf8 {
    /// Views bytes as a string, unchecked. A malformed byte decodes as the character with its value.
    #[ref_cast_custom]
    pub const fn new(bytes: &[u8]) -> &Self;

    /// The encoded bytes.
    pub const fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The length in bytes.
    pub const fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no characters.
    pub const fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the encoding of `prefix`, which is ASCII, begins this string.
    pub fn starts_with(&self, prefix: &str) -> bool {
        self.0.starts_with(prefix.as_bytes())
    }

    /// The UTF-16 units, as a Java string holds them.
    pub fn to_utf16(&self) -> impl Iterator<Item = u16> + Clone + '_ {
        let mut rest = &self.0;
        std::iter::from_fn(move || {
            let (unit, length) = first_unit(rest).or_else(|| Some((u16::from(*rest.first()?), 1)))?;
            rest = &rest[length..];
            Some(unit)
        })
    }

    /// Shows a class name with dots for slashes.
    pub fn dotted(&self) -> impl Display + '_ {
        fmt::from_fn(|f| self.chars().try_for_each(|c| f.write_char(if c == '/' { '.' } else { c })))
    }

    /// The part of a class name before its last slash: empty for the unnamed package.
    pub fn package(&self) -> &Self {
        Self::new(&self.0[..self.0.iter().rposition(|&byte| byte == b'/').unwrap_or(0)])
    }

    /// Whether the bytes are modified UTF-8. Class files before version 48 may hold overlong forms.
    pub fn is_well_formed(&self, allow_overlong: bool) -> bool {
        let mut rest = &self.0;
        if rest.is_ascii() {
            return !rest.contains(&0);
        }
        while let Some((unit, length)) = first_unit(rest) {
            if length > encoded_length(unit) && !allow_overlong {
                return false;
            }
            rest = &rest[length..];
        }
        rest.is_empty()
    }

    fn chars(&self) -> impl Iterator<Item = char> + '_ {
        char::decode_utf16(self.to_utf16()).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
    }
}

/// The unit that `bytes` begins with, and the length of its encoding.
fn first_unit(bytes: &[u8]) -> Option<(u16, usize)> {
    let low = |byte: u8| u16::from(byte & 0x3f);
    match *bytes {
        [a @ 1..=0x7f, ..] => Some((a.into(), 1)),
        [a @ 0xc0..=0xdf, b @ 0x80..=0xbf, ..] => Some((low(a) << 6 | low(b), 2)),
        [a @ 0xe0..=0xef, b @ 0x80..=0xbf, c @ 0x80..=0xbf, ..] => Some((low(a) << 12 | low(b) << 6 | low(c), 3)),
        _ => None,
    }
}

fn encoded_length(unit: u16) -> usize {
    match unit {
        1..=0x7f => 1,
        0 | 0x80..=0x7ff => 2,
        _ => 3,
    }
}

impl PartialEq<str> for Utf8 {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        // The encodings differ only for NUL and supplementary characters, and there the modified one is longer.
        if self.len() <= other.len() {
            return &self.0 == other.as_bytes();
        }
        other.bytes().any(|byte| byte == 0 || byte >= 0xf0) && self.to_utf16().eq(other.encode_utf16())
    }
}

impl Display for Utf8 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match str::from_utf8(&self.0) {
            Ok(text) => f.pad(text),
            Err(_) => f.pad(&self.chars().collect::<String>()),
        }
    }
}

impl fmt::Debug for Utf8 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
    }
}

impl ToOwned for Utf8 {
    type Owned = Utf8Buf;

    fn to_owned(&self) -> Utf8Buf {
        Utf8Buf(self.0.to_vec())
    }
}

/// An owned [`Utf8`].
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Utf8Buf(Vec<u8>);

impl Utf8Buf {
    /// Encodes the units of a Java string.
    pub fn from_utf16(units: impl IntoIterator<Item = u16>) -> Self {
        let units = units.into_iter();
        let mut bytes = Vec::with_capacity(units.size_hint().0);
        let continuation = |bits: u16| 0x80 | (bits & 0x3f) as u8;
        for unit in units {
            match encoded_length(unit) {
                1 => bytes.push(unit as u8),
                2 => bytes.extend([0xc0 | (unit >> 6) as u8, continuation(unit)]),
                _ => bytes.extend([0xe0 | (unit >> 12) as u8, continuation(unit >> 6), continuation(unit)]),
            }
        }
        Self(bytes)
    }

    /// The encoded bytes.
    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }
}

impl From<&str> for Utf8Buf {
    fn from(text: &str) -> Self {
        Self::from_utf16(text.encode_utf16())
    }
}

impl From<Vec<u8>> for Utf8Buf {
    /// Takes bytes that are already encoded.
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl Deref for Utf8Buf {
    type Target = Utf8;

    fn deref(&self) -> &Utf8 {
        Utf8::new(&self.0)
    }
}

impl Borrow<Utf8> for Utf8Buf {
    fn borrow(&self) -> &Utf8 {
        self
    }
}

impl Display for Utf8Buf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&**self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_survives_a_round_trip() {
        let encoded = Utf8Buf::from_utf16(0..=u16::MAX);
        assert!(encoded.is_well_formed(false));
        assert!(encoded.to_utf16().eq(0..=u16::MAX));
    }

    #[test]
    fn nul_and_supplementary_characters_compare_and_print() {
        let text = "a\0\u{1f600}";
        let encoded = Utf8Buf::from(text);
        assert_eq!(encoded.as_bytes(), b"a\xc0\x80\xed\xa0\xbd\xed\xb8\x80");
        assert!(*encoded == *text && *encoded != *"a\0");
        assert_eq!(encoded.to_string(), text);
    }

    #[test]
    fn malformed_encodings_are_told_apart() {
        for bytes in [&b"\0"[..], b"\x80", b"\xc2", b"\xe0\x80", b"\xf0\x9f\x98\x80"] {
            assert!(!Utf8::new(bytes).is_well_formed(true), "{bytes:?}");
        }
        let overlong = Utf8::new(b"\xc1\x81");
        assert!(overlong.is_well_formed(true) && !overlong.is_well_formed(false));
    }
}
