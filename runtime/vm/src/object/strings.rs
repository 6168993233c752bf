//! Making and reading `java.lang.String`s.

use std::borrow::Cow;
use std::ops::Range;

use tenure_classfile::{Utf8, Utf8Buf};
use tenure_gc::ObjRef;

use super::RawObject;
use crate::known::STRING;
use crate::{Handle, Java, KnownField, Thread};

static VALUE: KnownField<Option<Handle>> = KnownField::new("java/lang/String", "value");
static CODER: KnownField<i8> = KnownField::new("java/lang/String", "coder");

/// The content of a string as the JDK stores it: Latin-1 if every character fits, and otherwise UTF-16.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct StringBytes<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub is_utf16: bool,
}

impl<'a> StringBytes<'a> {
    /// # Safety
    /// `string` is a `String`, and `'a` ends before the next safepoint.
    #[inline(always)]
    pub unsafe fn of(string: ObjRef) -> Self {
        // SAFETY: the caller's promise. A string whose constructor has not run yet has no array.
        unsafe {
            let bytes = string.load::<Option<ObjRef>>(VALUE.field().offset()).map_or(&[][..], |value| value.elements());
            Self { bytes: bytes.into(), is_utf16: string.load::<i8>(CODER.field().offset()) != 0 }
        }
    }

    pub fn from_utf8(text: &'a Utf8) -> Self {
        match text.as_bytes().is_ascii() {
            true => Self { bytes: text.as_bytes().into(), is_utf16: false },
            false => Self::from_utf16(text.to_utf16()),
        }
    }

    fn from_utf16(units: impl Iterator<Item = u16> + Clone) -> Self {
        match units.clone().map(u8::try_from).collect::<Result<Vec<_>, _>>() {
            Ok(latin1) => Self { bytes: latin1.into(), is_utf16: false },
            Err(_) => Self { bytes: units.flat_map(u16::to_ne_bytes).collect(), is_utf16: true },
        }
    }

    fn length(&self) -> usize {
        self.bytes.len() >> u8::from(self.is_utf16)
    }

    fn to_utf16(&self, range: Range<usize>) -> Vec<u16> {
        match self.is_utf16 {
            true => self.bytes.as_chunks().0[range].iter().map(|&pair| u16::from_ne_bytes(pair)).collect(),
            false => self.bytes[range].iter().map(|&byte| byte.into()).collect(),
        }
    }
}

impl Thread {
    pub(super) fn string_from(&mut self, content: &StringBytes<'_>) -> Java<Handle> {
        let (class, value) = (STRING.get(self)?, self.new_primitive_array(&content.bytes)?);
        let string = self.allocate(class)?;
        self.set(string, &VALUE, Some(value));
        self.set(string, &CODER, content.is_utf16.into());
        self.release(value);
        Ok(string)
    }

    /// The content of `string`.
    ///
    /// # Panics
    /// If it is not a `String`.
    pub(super) fn string_bytes(&self, string: Handle) -> StringBytes<'_> {
        assert!(self.class_of(string) == VALUE.field().class(), "a string is needed");
        // SAFETY: it is a string, and the result borrows the thread.
        unsafe { StringBytes::of(string.raw()) }
    }

    /// Makes a string.
    pub fn new_string(&mut self, text: &str) -> Java<Handle> {
        self.new_string_utf16(text.encode_utf16())
    }

    /// Makes a string from modified UTF-8.
    pub fn new_string_utf8(&mut self, text: &Utf8) -> Java<Handle> {
        self.string_from(&StringBytes::from_utf8(text))
    }

    /// Makes a string from UTF-16 code units.
    pub fn new_string_utf16(&mut self, units: impl Iterator<Item = u16> + Clone) -> Java<Handle> {
        self.string_from(&StringBytes::from_utf16(units))
    }

    /// The code units of `string`.
    pub fn string_utf16(&self, string: Handle) -> Vec<u16> {
        self.string_region(string, 0..self.string_length(string))
    }

    /// How many code units `string` has.
    pub fn string_length(&self, string: Handle) -> usize {
        self.string_bytes(string).length()
    }

    /// Some of the code units of `string`.
    pub fn string_region(&self, string: Handle, range: Range<usize>) -> Vec<u16> {
        self.string_bytes(string).to_utf16(range)
    }

    /// `string` in modified UTF-8.
    pub fn string_utf8(&self, string: Handle) -> Utf8Buf {
        Utf8Buf::from_utf16(self.string_utf16(string))
    }

    /// `string` as Rust text. A lone surrogate becomes U+FFFD.
    pub fn string_text(&self, string: Handle) -> String {
        String::from_utf16_lossy(&self.string_utf16(string))
    }
}
