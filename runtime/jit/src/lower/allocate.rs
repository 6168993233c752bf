//! Allocation: a bump of the TLAB's pointer, and one write of each byte.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use tenure_classfile::Kind;
use tenure_gc::{array_size, header};
use tenure_vm::compiled::layout::END;
use tenure_vm::compiled::{Routine, Storage};

use super::places::Place;
use super::{Lowering, TRUSTED};
use crate::ir::{Op, Value};

/// An array of a constant size up to this is cleared with no loop.
const SMALL_ARRAY: usize = 160;
/// How many bytes each round of the loop that clears an array writes.
const STRIDE: i64 = 32;
const _: () = assert!(STRIDE as usize <= tenure_gc::jit::SPARE);

impl Lowering<'_, '_> {
    /// How many elements the `next` instruction copies to the start of the new `array`.
    fn copied_into(&self, array: Value, next: Option<Value>) -> Option<Value> {
        let next = &self.graph[next?];
        let (Op::Copy(_), &[source, _, target, to, count]) = (&next.op, &next.arguments[..]) else { return None };
        (target == array && source != array && self.graph.constant(to) == Some(0)).then_some(count)
    }

    /// The offset of the element at `index`, which is not negative.
    fn element_offset(&mut self, index: Value, base: i64, size: u32) -> clif::Value {
        let bytes = self.size_of_elements(index, size);
        self.ins().iadd_imm_u(bytes, base)
    }

    pub(super) fn allocate(&mut self, value: Value, following: Option<Value>) {
        let instruction = &self.graph[value];
        let (Op::New(class, parts) | Op::NewArray(class, parts)) = &instruction.op else {
            unreachable!("it allocates")
        };
        let mut parts = parts.to_vec();
        let (mut arguments, mut routine) = (vec![self.word(class.address())], Routine::New);
        let mut size = Ok(class.instance_size() as usize);
        let mut uncleared = self.word(header::SIZE);
        if let Some((base, element_size)) = class.array_layout() {
            let (length, shift) = (instruction.arguments[0], element_size.ilog2());
            parts.insert(0, (header::LENGTH_OFFSET as u32, Storage::Int));
            if let Some(count) = self.copied_into(value, following) {
                uncleared = self.element_offset(count, base.into(), element_size);
            }
            arguments.extend([self.bits(length), uncleared]);
            routine = Routine::NewArray;
            let constant = self.graph.constant(length).map(|length| array_size(base, shift, length as u32).0);
            size = constant.filter(|&size| size <= SMALL_ARRAY).ok_or_else(|| {
                let padded = self.element_offset(length, i64::from(base) + header::ALIGNMENT as i64 - 1, element_size);
                self.ins().band_imm_s(padded, -(header::ALIGNMENT as i64))
            });
        }

        let (start, slow) = (self.bits(self.top()), self.new_block(true));
        let bytes = size.map_or_else(|variable| variable, |constant| self.word(constant));
        let (next, end) = (self.ins().iadd(start, bytes), self.load_own(Kind::Long, END));
        let is_full = self.ins().icmp(IntCC::UnsignedGreaterThan, next, end);
        self.divert_if(is_full, slow);
        if size.is_err() {
            let first = self.ins().iadd(start, uncleared);
            self.clear(first, next);
        }
        let object = self.rejoin(value, slow, (routine, &arguments), Some((next, start))).expect("both paths bring it");

        let header = self.word(header::new(class.shape().expect("it has instances")) as i64);
        self.ins().store(TRUSTED, header, object, 0);
        if let Ok(size) = size {
            self.clear_gaps(object, size, &parts);
        }
        for (&(offset, storage), &part) in parts.iter().zip(&instruction.arguments) {
            let bits = self.bits(part);
            self.store_as(storage, bits, object, offset);
        }
        self.places[value.index()] = Place { address: Some(object), ..Place::default() };
    }

    fn zero_vector(&mut self) -> clif::Value {
        let zeroes = self.cursor.func.dfg.constants.insert(vec![0; 16].into());
        self.ins().vconst(I8X16, zeroes)
    }

    /// Clears from `first` to `end`, and at most a stride beyond.
    fn clear(&mut self, first: clif::Value, end: clif::Value) {
        let (round, done, zeroes) = (self.new_block(false), self.new_block(false), self.zero_vector());
        let at = self.cursor.func.dfg.append_block_param(round, I64);
        self.ins().jump(round, &[first.into()]);
        self.cursor.goto_bottom(round);
        (0..STRIDE as i32).step_by(16).for_each(|offset| _ = self.ins().store(TRUSTED, zeroes, at, offset));
        let next = self.ins().iadd_imm_u(at, STRIDE);
        let is_short = self.ins().icmp(IntCC::UnsignedLessThan, next, end);
        self.ins().brif(is_short, round, &[next.into()], done, &[]);
        self.cursor.goto_bottom(done);
    }

    /// Clears what `parts` leave of an object, in units of four bytes and as wide as can be.
    fn clear_gaps(&mut self, object: clif::Value, size: usize, parts: &[(u32, Storage)]) {
        let mut filled = vec![0; size / 4];
        for &(offset, storage) in parts {
            (offset..offset + storage.size()).for_each(|byte| filled[byte as usize / 4] += 1);
        }
        let mut unit = header::SIZE / 4;
        while unit < filled.len() {
            let offset = unit as i32 * 4;
            unit += match filled[unit..].iter().take(4).take_while(|&&bytes| bytes < 4).count() {
                0 => 1,
                4 => {
                    let zeroes = self.zero_vector();
                    self.ins().store(TRUSTED, zeroes, object, offset);
                    4
                }
                gap => {
                    let (zero, units) = (self.word(0), gap.min(2));
                    self.store(if units == 2 { Kind::Long } else { Kind::Reference }, zero, object, offset as usize);
                    units
                }
            };
        }
    }
}
