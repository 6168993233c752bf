//! Arguments as text, with no byte lost.
//!
//! The class library decodes arguments by the locale, so they must reach it as they came. Flags are parsed as `str`, in
//! which a byte that is not UTF-8 travels as one of the last 256 private-use characters.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

const FIRST_ESCAPE: u32 = 0x10ff00;

/// `bytes` as text that [`restore`] turns back into them.
pub fn escape(bytes: &[u8]) -> String {
    let escaped = |byte: &u8| char::from_u32(FIRST_ESCAPE + u32::from(*byte)).expect("it is in the last plane");
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match u32::from(character) {
                ..FIRST_ESCAPE => text.push(character),
                _ => text.extend(character.encode_utf8(&mut [0; 4]).as_bytes().iter().map(escaped)),
            }
        }
        text.extend(chunk.invalid().iter().map(escaped));
    }
    text
}

/// The bytes that `text` stands for.
pub fn restore(text: &str) -> OsString {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match u32::from(character).checked_sub(FIRST_ESCAPE) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    OsString::from_vec(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back() {
        let pieces = ["a".as_bytes(), "é".as_bytes(), "\u{10ffe9}".as_bytes(), b"\xe9", b"\xf4\x8f", b"\xbf"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let bytes: Vec<u8> = (0..6).flat_map(|_| random.choice(pieces).unwrap()).copied().collect();
            assert_eq!(restore(&escape(&bytes)).into_vec(), bytes);
        }
    }
}
