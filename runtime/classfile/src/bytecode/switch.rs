//! The two switch instructions, behind one view.

use crate::reader::Reader;
use crate::{Row, VerifyError};

/// The cases of a switch, read from the bytecode when asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch<'a> {
    /// The operands after the padding: the default, the bounds or the count, then the cases.
    words: &'a [[u8; 4]],
    bci: u16,
    is_table: bool,
}

impl<'a> Switch<'a> {
    /// Reads the operands of the switch at `bci`, and checks that keys ascend and targets lie within `code_length`.
    pub(super) fn read(
        reader: &mut Reader<'a>,
        bci: u16,
        is_table: bool,
        code_length: usize,
    ) -> Result<Self, VerifyError> {
        reader.take(usize::from(!bci & 3))?;
        let header = |index: usize| {
            let mut ahead = *reader;
            ahead.take(4 * index).and_then(|_| ahead.array()).map(|word| i64::from(i32::from_be_bytes(word)))
        };
        let (cases, words) = if is_table {
            let cases = header(2)? - header(1)? + 1;
            (cases, 3 + cases)
        } else {
            (header(1)?, 2 + 2 * header(1)?)
        };
        if cases < i64::from(is_table) {
            return Err(VerifyError::new("Invalid number of keys in switch"));
        }
        let switch = Self { words: reader.take(4 * words as usize)?.as_chunks().0, bci, is_table };
        for offset in switch.offsets().map(|(_, offset)| offset).chain([switch.word(0)]) {
            super::opcodes::target(bci, offset, code_length)?;
        }
        if !switch.offsets().is_sorted_by(|a, b| a.0 < b.0) {
            return Err(VerifyError::new("Bad lookupswitch instruction"));
        }
        Ok(switch)
    }

    /// Whether the keys are consecutive by construction, as in `tableswitch`.
    pub fn is_table(self) -> bool {
        self.is_table
    }

    /// Where to go if no key matches.
    pub fn default(self) -> u16 {
        self.bci.wrapping_add(self.word(0) as u16)
    }

    /// Each key with its target, in ascending order of keys.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (i32, u16)> + Clone + use<'a> {
        self.offsets().map(move |(key, offset)| (key, self.bci.wrapping_add(offset as u16)))
    }

    fn offsets(self) -> impl ExactSizeIterator<Item = (i32, i32)> + Clone + use<'a> {
        let count = if self.is_table { self.words.len() - 3 } else { self.words.len() / 2 - 1 };
        (0..count).map(move |case| match self.is_table {
            true => (self.word(1) + case as i32, self.word(3 + case)),
            false => (self.word(2 + 2 * case), self.word(3 + 2 * case)),
        })
    }

    fn word(self, index: usize) -> i32 {
        i32::decode(&self.words[index])
    }
}
