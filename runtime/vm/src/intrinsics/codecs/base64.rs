//! The whole groups of `java.util.Base64`. The JDK deals with padding, line breaks and errors.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::Simd;
use base64::engine::general_purpose::NO_PAD;
use tenure_gc::ObjRef;

use crate::Thread;
use crate::intrinsics::elements::{between, part_mut};
use crate::intrinsics::{Intrinsic, Table, intrinsics};

pub(in crate::intrinsics) static INTRINSICS: Table<Intrinsic> = intrinsics! {
    "java/util/Base64$Encoder" { "encodeBlock" "([BII[BIZ)V" => encode, }
    "java/util/Base64$Decoder" { "decodeBlock" "([BII[BIZZ)I" => decode, }
};

const LOOKAHEAD: usize = 1024;
/// By whether it is for URLs.
static ENGINES: LazyLock<[Simd; 2]> = LazyLock::new(|| [Simd::standard(NO_PAD), Simd::url_safe(NO_PAD)]);

#[expect(clippy::too_many_arguments, reason = "they are the Java method's")]
fn encode(
    _: &mut Thread,
    _: ObjRef,
    source: ObjRef,
    from: i32,
    end: i32,
    target: ObjRef,
    to: i32,
    is_url: bool,
) -> Option<()> {
    let data = between(source, from, end).filter(|data| data.len() % 3 == 0 && source != target)?;
    let text = part_mut(target, to, (data.len() / 3 * 4) as i32)?;
    ENGINES[usize::from(is_url)].encode_slice(data, text).ok().map(drop)
}

/// Decodes some groups of four digits, and returns how many bytes that made. Nothing else of the target is written.
#[expect(clippy::too_many_arguments, reason = "they are the Java method's")]
fn decode(
    _: &mut Thread,
    _: ObjRef,
    source: ObjRef,
    from: i32,
    end: i32,
    target: ObjRef,
    to: i32,
    is_url: bool,
) -> Option<i32> {
    let text: &[u8] = between(source, from, end).filter(|_| source != target)?;
    // The JDK calls again after each character that it skips, so each call may look only a little way ahead.
    let text = &text[..text.len().min(LOOKAHEAD)];
    let text = &text[..memchr::memchr3(b'=', b'\r', b'\n', text).unwrap_or(text.len()) / 4 * 4];
    let mut data = [0; LOOKAHEAD / 4 * 3];
    let count = ENGINES[usize::from(is_url)].decode_slice(text, &mut data).ok()?;
    part_mut(target, to, count as i32)?.copy_from_slice(&data[..count]);
    Some(count as i32)
}
