//! Message digests and checksums.

use std::slice;

use tenure_gc::ObjRef;

use crate::Thread;
use crate::intrinsics::elements::{ObjectField, between, chunk, chunk_mut, follow, part};
use crate::intrinsics::{Intrinsic, Table, intrinsics};

pub(in crate::intrinsics) static INTRINSICS: Table<Intrinsic> = intrinsics! {
    "sun/security/provider/SHA" {
        "implCompress0" "([BI)V" => |_: &mut Thread, this: ObjRef, data: ObjRef, from: i32| {
            compress(sha1::block_api::compress, follow(this, &SHA1_STATE)?, data, from)
        },
    }
    "sun/security/provider/SHA2" {
        "implCompress0" "([BI)V" => |_: &mut Thread, this: ObjRef, data: ObjRef, from: i32| {
            compress(sha2::block_api::compress256, follow(this, &SHA256_STATE)?, data, from)
        },
    }
    "sun/security/provider/SHA5" {
        "implCompress0" "([BI)V" => |_: &mut Thread, this: ObjRef, data: ObjRef, from: i32| {
            compress(sha2::block_api::compress512, follow(this, &SHA512_STATE)?, data, from)
        },
    }
    "java/util/zip/CRC32" {
        "update" "(II)I" => |_: &mut Thread, sum: i32, byte: i8| Some(crc32(sum, &[byte as u8])),
        "updateBytes0" "(I[BII)I" => |_: &mut Thread, sum: i32, data: ObjRef, from: i32, count: i32| {
            Some(crc32(sum, part(data, from, count)?))
        },
    }
    "java/util/zip/CRC32C" {
        // The JDK keeps the complement of the sum.
        "updateBytes" "(I[BII)I" => |_: &mut Thread, complement: i32, data: ObjRef, from: i32, to: i32| {
            Some(!crc32c::crc32c_append(!complement as u32, between(data, from, to)?) as i32)
        },
    }
    "java/util/zip/Adler32" {
        "updateBytes" "(I[BII)I" => |_: &mut Thread, sum: i32, data: ObjRef, from: i32, count: i32| {
            let mut adler = simd_adler32::Adler32::from_checksum(sum as u32);
            adler.write(part(data, from, count)?);
            Some(adler.finish() as i32)
        },
    }
};

static SHA1_STATE: ObjectField = ObjectField::new("sun/security/provider/SHA", "state");
static SHA256_STATE: ObjectField = ObjectField::new("sun/security/provider/SHA2", "state");
static SHA512_STATE: ObjectField = ObjectField::new("sun/security/provider/SHA5", "state");

/// Adds one block to a digest. So a long message delays no pause.
fn compress<Word, const WORDS: usize, const BLOCK: usize>(
    function: fn(&mut [Word; WORDS], &[[u8; BLOCK]]),
    state: ObjRef,
    data: ObjRef,
    from: i32,
) -> Option<()> {
    function(chunk_mut(state, 0)?, slice::from_ref(chunk(data, from)?));
    Some(())
}

fn crc32(sum: i32, data: &[u8]) -> i32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(sum as u32);
    hasher.update(data);
    hasher.finalize() as i32
}
