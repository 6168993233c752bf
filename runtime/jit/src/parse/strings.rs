//! The methods of `String` that are, or mostly are, a few instructions.

use tenure_classfile::{BinaryOp, Kind};
use tenure_vm::Method;
use tenure_vm::compiled::Storage;
use tenure_vm::compiled::layout::array_base;

use super::handles::boot_field;
use super::{Parser, Returns};
use crate::ir::{Access, Op, Order, Place, Predicate, Test, Value};

impl Parser<'_, '_> {
    pub(super) fn string_parts(&mut self, string: Value) -> Option<(Value, Value)> {
        let (value, coder) = (boot_field("java/lang/String", "value")?, boot_field("java/lang/String", "coder")?);
        Some((self.get_field(string, value), self.get_field(string, coder)))
    }

    /// Reads or writes the UTF-16 unit at `index` of a `byte[]`.
    pub(super) fn wide_char(&mut self, bytes: Value, index: Value, written: Option<Value>) -> Option<Value> {
        let length = self.length(bytes);
        let units = self.assembler.binary_with(BinaryOp::Shr, length, 1);
        self.require_index(index, units);
        let index = self.assembler.pure(Op::Convert, Kind::Long, &[index]);
        let offset = self.assembler.binary_with(BinaryOp::Shl, index, 1);
        let access = Access { place: Place::Bytes, storage: Storage::Char, offset: array_base(1), order: Order::Plain };
        let Some(unit) = written else {
            return Some(self.assembler.pure(Op::Load(access), Kind::Int, &[bytes, offset]));
        };
        self.assembler.perform(Op::Store(access), &[bytes, offset, unit]);
        None
    }

    /// Returns at once in the common cases of a method of `String`, and goes on in the rest.
    pub(super) fn string_shortcut(
        &mut self,
        method: &Method,
        arguments: &[Value],
        returns: &mut Returns,
    ) -> Option<()> {
        let zero = self.assembler.int(0);
        let (test, likely, result) = match (method.name().as_bytes(), arguments) {
            (b"hashCode", &[string]) => {
                let hash = self.get_field(string, boot_field("java/lang/String", "hash")?);
                (!Test::new(Predicate::Equal, hash, zero), 0.8, hash)
            }
            (b"equals", &[string, other]) => {
                let one = self.assembler.int(1);
                self.come_back_if(Test::new(Predicate::Equal, string, other), 0.3, one, returns);
                self.come_back_if(!Test::exactly(other, method.class()), 0.05, zero, returns);
                let [own, others] =
                    [self.string_parts(string)?.0, self.string_parts(other)?.0].map(|it| self.length(it));
                (!Test::new(Predicate::Equal, own, others), 0.5, zero)
            }
            (b"charAt", &[string, index]) => {
                let (bytes, coder) = self.string_parts(string)?;
                let length = self.length(bytes);
                let [latin1, utf16] = self.assembler.branch(Test::new(Predicate::Equal, coder, zero), 0.98);
                self.assembler.resume(latin1);
                self.require_index(index, length);
                let byte = self.assembler.pure(Op::Load(Access::element(Storage::Byte)), Kind::Int, &[bytes, index]);
                let unit = self.assembler.binary_with(BinaryOp::And, byte, 0xff);
                self.come_back(Some(unit), returns);
                self.assembler.resume(utf16);
                let unit = self.wide_char(bytes, index, None);
                self.come_back(unit, returns);
                return None;
            }
            _ => return None,
        };
        self.come_back_if(test, likely, result, returns);
        None
    }
}
