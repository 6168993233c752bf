//! AES in its common modes, and the hash of GCM.
//!
//! The round keys are worked out again at each call, from the key that the JDK's cipher keeps. That takes about as long
//! as a few blocks do.

use std::ptr;

use aes::cipher::consts::U16;
use aes::cipher::{
    BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, InnerIvInit, KeyInit, StreamCipherCore,
};
use aes::{Aes128Dec, Aes128Enc, Aes192Dec, Aes192Enc, Aes256Dec, Aes256Enc, Block};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use tenure_gc::ObjRef;

use crate::intrinsics::elements::{ObjectField, chunk, chunk_mut, elements, follow, part, part_mut};
use crate::intrinsics::{Intrinsic, Table, intrinsics};
use crate::object::RawObject;
use crate::{KnownField, Thread};

const AES: &str = "com/sun/crypto/provider/AESCrypt";
const COUNTER_MODE: &str = "com/sun/crypto/provider/CounterMode";
const BLOCK: usize = 16;

pub(in crate::intrinsics) static INTRINSICS: Table<Intrinsic> = intrinsics! {
    "com/sun/crypto/provider/AESCrypt" {
        "implEncryptBlock" "([BI[BI)V" => single::<true>,
        "implDecryptBlock" "([BI[BI)V" => single::<false>,
    }
    "com/sun/crypto/provider/ElectronicCodeBook" {
        "implECBEncrypt" "([BII[BI)I" => code_book::<true>,
        "implECBDecrypt" "([BII[BI)I" => code_book::<false>,
    }
    "com/sun/crypto/provider/CipherBlockChaining" {
        "implEncrypt" "([BII[BI)I" => chain::<true>,
        "implDecrypt" "([BII[BI)I" => chain::<false>,
    }
    "com/sun/crypto/provider/CounterMode" { "implCrypt" "([BII[BI)I" => count, }
    "com/sun/crypto/provider/GHASH" { "processBlocks" "([BII[J[J)V" => hash, }
};

/// The key of the JDK's `cipher`, if that is AES and the processor has instructions for it.
fn key_of<'a>(cipher: ObjRef) -> Option<&'a [u8]> {
    static KEY: ObjectField = ObjectField::new(AES, "lastKey");
    (cipher.class().is_boot_class(AES) && aes::hardware_accelerated()).then_some(())?;
    Some(elements(follow(cipher, &KEY)?)).filter(|key| matches!(key.len(), 16 | 24 | 32))
}

/// The key of the cipher that `mode` works with.
fn key_within<'a>(mode: ObjRef) -> Option<&'a [u8]> {
    static CIPHER: ObjectField = ObjectField::new("com/sun/crypto/provider/FeedbackCipher", "embeddedCipher");
    key_of(follow(mode, &CIPHER)?)
}

/// Evaluates `$work` with `$cipher` as that of the three types which suits `$key`.
macro_rules! with_cipher {
    ($key:expr, [$($variant:ty),*], |$cipher:ident| $work:expr) => {
        $(if let Ok($cipher) = <$variant>::new_from_slice($key) { $work } else)* { unreachable!("`key_of` has checked") }
    };
}

/// Copies `length` bytes to the target, where they are then worked on. The two arrays may be one.
fn moved<'a>(source: ObjRef, from: i32, length: i32, target: ObjRef, to: i32) -> Option<&'a mut [u8]> {
    let (first, place) = (part::<u8>(source, from, length)?.as_ptr(), part_mut::<u8>(target, to, length)?.as_mut_ptr());
    // SAFETY: both ranges are within their arrays.
    unsafe { ptr::copy(first, place, length as usize) };
    part_mut(target, to, length)
}

fn moved_blocks<'a>(source: ObjRef, from: i32, length: i32, target: ObjRef, to: i32) -> Option<&'a mut [Block]> {
    (length > 0 && (length as usize).is_multiple_of(BLOCK)).then_some(())?;
    Some(Block::slice_as_chunks_mut(moved(source, from, length, target, to)?).0)
}

fn each_alone<const ENCRYPTS: bool>(key: &[u8], blocks: &mut [Block]) {
    match ENCRYPTS {
        true => with_cipher!(key, [Aes128Enc, Aes192Enc, Aes256Enc], |cipher| cipher.encrypt_blocks(blocks)),
        false => with_cipher!(key, [Aes128Dec, Aes192Dec, Aes256Dec], |cipher| cipher.decrypt_blocks(blocks)),
    }
}

fn single<const ENCRYPTS: bool>(
    _: &mut Thread,
    this: ObjRef,
    source: ObjRef,
    from: i32,
    target: ObjRef,
    to: i32,
) -> Option<()> {
    each_alone::<ENCRYPTS>(key_of(this)?, moved_blocks(source, from, BLOCK as i32, target, to)?);
    Some(())
}

fn code_book<const ENCRYPTS: bool>(
    _: &mut Thread,
    this: ObjRef,
    source: ObjRef,
    from: i32,
    length: i32,
    target: ObjRef,
    to: i32,
) -> Option<i32> {
    each_alone::<ENCRYPTS>(key_within(this)?, moved_blocks(source, from, length, target, to)?);
    Some(length)
}

fn chain<const ENCRYPTS: bool>(
    _: &mut Thread,
    this: ObjRef,
    source: ObjRef,
    from: i32,
    length: i32,
    target: ObjRef,
    to: i32,
) -> Option<i32> {
    static PREVIOUS: ObjectField = ObjectField::new("com/sun/crypto/provider/CipherBlockChaining", "r");
    let (key, previous) = (key_within(this)?, chunk_mut::<u8, BLOCK>(follow(this, &PREVIOUS)?, 0)?);
    let blocks = moved_blocks(source, from, length, target, to)?;
    let (start, last) = (Block::from(*previous), blocks.len() - 1);
    if ENCRYPTS {
        with_cipher!(key, [Aes128Enc, Aes192Enc, Aes256Enc], |it| cbc::Encryptor::inner_iv_init(it, &start)
            .encrypt_blocks(blocks));
        *previous = blocks[last].into();
    } else {
        *previous = blocks[last].into();
        with_cipher!(key, [Aes128Dec, Aes192Dec, Aes256Dec], |it| cbc::Decryptor::inner_iv_init(it, &start)
            .decrypt_blocks(blocks));
    }
    Some(length)
}

fn mask(data: &mut [u8], stream: &[u8]) {
    data.iter_mut().zip(stream).for_each(|(byte, stream)| *byte ^= stream);
}

/// Counter mode. The JDK keeps the latest block of the key stream, and how much of that has been used.
fn count(_: &mut Thread, this: ObjRef, source: ObjRef, from: i32, length: i32, target: ObjRef, to: i32) -> Option<i32> {
    static COUNTER: ObjectField = ObjectField::new(COUNTER_MODE, "counter");
    static STREAM: ObjectField = ObjectField::new(COUNTER_MODE, "encryptedCounter");
    static USED: KnownField<i32> = KnownField::new(COUNTER_MODE, "used");

    fn run(cipher: impl BlockCipherEncrypt<BlockSize = U16>, counter: [u8; BLOCK], parts: [&mut [Block]; 2]) {
        let mut core = ctr::CtrCore::<_, ctr::flavors::Ctr128BE>::inner_iv_init(cipher, &counter.into());
        parts.into_iter().for_each(|blocks| core.apply_keystream_blocks(blocks));
    }

    let key = key_within(this)?;
    let (counter, stream) =
        (chunk_mut::<u8, BLOCK>(follow(this, &COUNTER)?, 0)?, chunk_mut::<u8, BLOCK>(follow(this, &STREAM)?, 0)?);
    // SAFETY: the receiver is a `CounterMode`.
    let used = unsafe { this.place(USED.field().offset()) };
    let unused = stream.get(used.load::<i32>() as usize..)?;
    let data = moved(source, from, length, target, to)?;
    mask(data, unused);
    let Some(rest) = data.get_mut(unused.len()..).filter(|rest| !rest.is_empty()) else {
        used.store((BLOCK - unused.len()) as i32 + length);
        return Some(length);
    };
    let (whole, tail) = rest.split_at_mut((rest.len() - 1) / BLOCK * BLOCK);
    let (whole, mut latest) = (Block::slice_as_chunks_mut(whole).0, [Block::default()]);
    with_cipher!(key, [Aes128Enc, Aes192Enc, Aes256Enc], |cipher| run(cipher, *counter, [whole, &mut latest]));
    *counter = u128::from_be_bytes(*counter).wrapping_add(whole.len() as u128 + 1).to_be_bytes();
    *stream = latest[0].into();
    mask(tail, stream);
    used.store(tail.len() as i32);
    Some(length)
}

/// The crate starts from zero, so the state so far goes in with the first block.
fn hash(_: &mut Thread, data: ObjRef, from: i32, count: i32, state: ObjRef, key: ObjRef) -> Option<()> {
    let joined = |[high, low]: [u64; 2]| (u128::from(high) << 64 | u128::from(low)).to_be_bytes();
    let (blocks, state) =
        (Block::slice_as_chunks(part(data, from, count.checked_mul(BLOCK as i32)?)?).0, chunk_mut(state, 0)?);
    let Some((&(mut first), rest)) = blocks.split_first() else { return Some(()) };
    mask(&mut first, &joined(*state));
    let mut hash = GHash::new(&joined(*chunk(key, 0)?).into());
    hash.update(&[first]);
    hash.update(rest);
    let sum = u128::from_be_bytes(hash.finalize().into());
    *state = [(sum >> 64) as u64, sum as u64];
    Some(())
}
