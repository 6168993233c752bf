//! Damaged class files, each a function of one seed, and everything that a VM would do with one.

use std::hint::black_box;
use std::ops::Range;

use fastrand::Rng;
use tenure_classfile::{Checks, ClassFile, Flow, Utf8, VerifyFailure, null_pointer_message};

use super::loader::Loader;
use super::{FULL_CHECKS, IMAGE, with_version};

/// The class files to start from: those of the image that are small enough to get through quickly.
pub fn corpus() -> Vec<&'static [u8]> {
    IMAGE.classes().map(|class| class.unwrap().bytes).filter(|bytes| bytes.len() < 16_000).collect()
}

/// One of the corpus, with a few changes. Most fall in code, where random changes would seldom get past the format checks.
pub fn damaged(corpus: &[&[u8]], seed: u64) -> Vec<u8> {
    let mut rng = Rng::with_seed(seed);
    let original = corpus[rng.usize(..corpus.len())];
    let class = ClassFile::parse(original, Checks::Trusted).unwrap();
    let within = |part: &[u8]| {
        let start = part.as_ptr().addr() - original.as_ptr().addr();
        start..start + part.len()
    };
    let mut targets: Vec<Range<usize>> = std::iter::repeat_n(0..original.len(), 3).collect();
    if let Some(body) = rng.choice(&class.methods).and_then(|method| method.attributes.find(class.pool(), "Code")) {
        targets.push(within(body));
    }
    if let Some(code) = rng.choice(&class.methods).and_then(|method| method.code(class.pool())) {
        targets.extend(std::iter::repeat_n(within(code.bytecode), 6));
        targets.extend(code.attributes.find(class.pool(), "StackMapTable").map(within));
    }

    // Old versions have their types inferred, and may use subroutines.
    let mut bytes = if rng.u8(..3) == 0 { with_version(original, rng.u16(48..=50)) } else { original.to_vec() };
    let target = rng.choice(targets).unwrap();
    for _ in 0..rng.choice([1, 1, 1, 2, 3, 8]).unwrap() {
        let (at, other) = (rng.usize(target.clone()), rng.usize(target.clone()));
        let patch = match rng.u8(..8) {
            0 => vec![bytes[at] ^ 1 << rng.u8(..8)],
            1 => vec![bytes[at].wrapping_add_signed(rng.i8(-4..=4))],
            2 => bytes[other..target.end.min(other + rng.usize(1..8))].to_vec(),
            3 => vec![rng.choice([0, 0x7f, 0x80, 0xff]).unwrap(); rng.usize(1..=4)],
            // A branch or `jsr` to somewhere in the same part.
            4 => [&[rng.u8(0xa6..=0xa8)][..], &(other.wrapping_sub(at) as u16).to_be_bytes()].concat(),
            // A `jsr` to a subroutine that returns at once, and a `goto` past it.
            5 => vec![0xa8, 0, 6, 0xa7, 0, 6, 0x4c, 0xa9, 1],
            _ => vec![rng.u8(..=0xca)],
        };
        bytes[at..target.end].iter_mut().zip(patch).for_each(|(byte, new)| *byte = new);
    }
    if rng.u8(..50) == 0 {
        bytes.resize(rng.usize(..bytes.len() + 8), 0);
    }
    bytes
}

/// How far a class file got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Malformed,
    Unverifiable,
    NeedsMissingClass,
    Accepted,
}

/// Parses, reads, verifies and analyses a class file. Panics if the verifier accepts code that the VM cannot analyse.
pub fn exercise(bytes: &[u8], loader: &mut Loader<impl FnMut(&Utf8) -> Option<&'static [u8]>>) -> Verdict {
    let class = match ClassFile::parse(bytes, *FULL_CHECKS) {
        Ok(class) => class,
        Err(error) => {
            black_box((error.to_string(), ClassFile::parse(bytes, Checks::Trusted).is_ok()));
            return Verdict::Malformed;
        }
    };
    let (pool, attributes) = (class.pool(), class.attributes);
    black_box((attributes.inner_classes(pool).count(), attributes.record_components(pool).map(Iterator::count)));
    black_box((attributes.annotation_types(pool).count(), attributes.enclosing_method(pool)));
    let verdict = match loader.verify(&class) {
        Ok(()) => Verdict::Accepted,
        Err(VerifyFailure::Invalid(_)) => Verdict::Unverifiable,
        Err(VerifyFailure::Hierarchy(_)) => Verdict::NeedsMissingClass,
    };
    for (method, code) in class.methods.iter().filter_map(|method| Some((method, method.code(pool)?))) {
        black_box((method.attributes.annotation_types(pool).count(), code.line_of(pool, 0)));
        match Flow::analyze(pool, method, &code) {
            Ok(flow) => {
                let last = flow.blocks().last().unwrap();
                black_box((last.start..last.end).rev().find_map(|bci| null_pointer_message(pool, method, &code, bci)));
            }
            Err(error) => {
                assert!(verdict != Verdict::Accepted, "{}", error.in_method(class.name, method, code.bytecode))
            }
        }
    }
    verdict
}
