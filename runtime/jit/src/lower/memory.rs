//! Loads, stores, atomic updates and the write barrier. The processor orders all but a store and a later load.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, StackSlotData, StackSlotKind};
use tenure_classfile::Kind;
use tenure_gc::ObjRef;
use tenure_gc::header::LENGTH_OFFSET;
use tenure_gc::jit::CARD_SHIFT;
use tenure_vm::compiled::layout::{CARDS, OWN_OBJECT, SELECTIONS};
use tenure_vm::compiled::{Routine, Selector, Storage};

use super::{Lowering, TRUSTED};
use crate::ir::{Access, AtomicOp, Id, Op, Order, Place, Value};

impl Lowering<'_, '_> {
    /// How many bytes `count` elements of this `size` take. The count is not negative.
    pub(super) fn size_of_elements(&mut self, count: Value, size: u32) -> clif::Value {
        let count = self.bits(count);
        let count = self.ins().uextend(I64, count);
        self.ins().ishl_imm_u(count, i64::from(size.ilog2()))
    }

    /// The address of what `access` reaches, but for its offset.
    fn base(&mut self, access: Access, arguments: &[Value]) -> clif::Value {
        let object = if access.place == Place::Metadata { self.bits(arguments[0]) } else { self.address(arguments[0]) };
        let distance = match access.place {
            Place::Field(..) | Place::Metadata => return object,
            Place::Anywhere | Place::Bytes => self.bits(arguments[1]),
            Place::Element => self.size_of_elements(arguments[1], access.storage.size()),
        };
        self.ins().iadd(object, distance)
    }

    pub(super) fn store_as(&mut self, storage: Storage, bits: clif::Value, base: clif::Value, offset: u32) {
        match storage {
            Storage::Byte => _ = self.ins().istore8(TRUSTED, bits, base, offset as i32),
            Storage::Char | Storage::Short => _ = self.ins().istore16(TRUSTED, bits, base, offset as i32),
            _ => self.store(storage.kind(), bits, base, offset as usize),
        }
    }

    pub(super) fn read(&mut self, value: Value) -> clif::Value {
        let instruction = &self.graph[value];
        let arguments = &instruction.arguments[..];
        match instruction.op {
            Op::Length => {
                let array = self.address(arguments[0]);
                self.load(Kind::Int, array, LENGTH_OFFSET)
            }
            Op::ClassOf => {
                let object = self.address(arguments[0]);
                self.class_at(object)
            }
            Op::OwnThread => {
                let root = self.load_own(Kind::Long, OWN_OBJECT);
                self.load(Kind::Reference, root, 0)
            }
            Op::IsUsable(class) => {
                let arguments = [self.thread(), self.word(class.address())];
                let answer = self.ask_routine(Routine::IsUsable, &arguments);
                self.ins().uextend(I32, answer)
            }
            Op::Lookup(selector) => self.look_up(selector, arguments[0]),
            Op::Atomic(access, op) => self.update(access, op, arguments),
            Op::Load(access) => {
                if access.order != Order::Plain {
                    self.fence(false);
                }
                let (base, offset) = (self.base(access, arguments), access.offset as i32);
                let bits = match access.storage {
                    Storage::Byte => self.ins().sload8(I32, TRUSTED, base, offset),
                    Storage::Char => self.ins().uload16(I32, TRUSTED, base, offset),
                    Storage::Short => self.ins().sload16(I32, TRUSTED, base, offset),
                    storage => self.load(storage.kind(), base, offset as usize),
                };
                if access.order != Order::Plain {
                    self.fence(false);
                }
                bits
            }
            _ => unreachable!("it reads"),
        }
    }

    pub(super) fn write(&mut self, access: Access, arguments: &[Value]) {
        let value = arguments[access.arity()];
        let (base, bits) = (self.base(access, arguments), self.bits(value));
        if access.order != Order::Plain {
            self.fence(false);
        }
        self.store_as(access.storage, bits, base, access.offset);
        if access.order != Order::Plain {
            self.fence(access.order == Order::Volatile);
        }
        self.barrier(access, arguments[0], base, value);
    }

    pub(super) fn copy(&mut self, storage: Storage, arguments: &[Value]) {
        let access = Access::element(storage);
        let [from, to] = [0, 2].map(|at| {
            let base = self.base(access, &arguments[at..]);
            self.ins().iadd_imm_u(base, i64::from(access.offset))
        });
        let bytes = self.size_of_elements(arguments[4], storage.size());
        self.call_routine(Routine::Move, &[to, from, bytes]);
    }

    /// Keeps Cranelift from moving an access across this point, and if it `is_full` the processor too.
    pub(super) fn fence(&mut self, is_full: bool) {
        if !is_full {
            self.ins().sequence_point();
            return;
        }
        // A locked update of the thread's own stack is quicker than the instruction that is meant for this.
        let slot = self.cursor.func.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 4, 2));
        let (address, zero) = (self.ins().stack_addr(I64, slot, 0), self.ins().iconst(I32, 0));
        self.ins().atomic_rmw(I32, TRUSTED, AtomicRmwOp::Add, address, zero);
    }

    fn update(&mut self, access: Access, op: AtomicOp, arguments: &[Value]) -> clif::Value {
        let (base, is_reference) = (self.base(access, arguments), access.storage == Storage::Reference);
        let address = self.ins().iadd_imm_u(base, i64::from(access.offset));
        let operand = |&value: &Value| {
            let bits = self.bits(value);
            if is_reference { self.ins().ireduce(I32, bits) } else { bits }
        };
        let operands: Vec<_> = arguments[access.arity()..].iter().map(operand).collect();
        let word = if access.storage.size() == 8 { I64 } else { I32 };
        let found = match op {
            AtomicOp::Add => self.ins().atomic_rmw(word, TRUSTED, AtomicRmwOp::Add, address, operands[0]),
            AtomicOp::Swap => self.ins().atomic_rmw(word, TRUSTED, AtomicRmwOp::Xchg, address, operands[0]),
            AtomicOp::CompareAndExchange => self.ins().atomic_cas(TRUSTED, address, operands[0], operands[1]),
        };
        // Marking the slot of an update that has failed does no harm.
        self.barrier(access, arguments[0], base, arguments[arguments.len() - 1]);
        if is_reference { self.ins().uextend(I64, found) } else { found }
    }

    /// Whether the reference `value` is young, or with another `code` is not.
    fn is_young(&mut self, code: IntCC, value: Value) -> clif::Value {
        let first = i64::from(tenure_gc::jit::first_young_reference(tenure_vm::vm().heap()));
        match self.places[value.index()] {
            super::Place { bits: None, address: Some(address), .. } => {
                self.ins().icmp_imm_u(code, address, first << ObjRef::SHIFT)
            }
            place => {
                let bits = self.bits_from(value, place);
                let bits = self.ins().ireduce(I32, bits);
                self.ins().icmp_imm_u(code, bits, first)
            }
        }
    }

    /// The bit of the old `slot` on its card.
    fn is_marked(&mut self, slot: clif::Value) -> clif::Value {
        let (cards, card) = (self.load_own(Kind::Long, CARDS), self.ins().ushr_imm_u(slot, i64::from(CARD_SHIFT)));
        let offset = self.ins().ishl_imm_u(card, 3);
        let word = self.ins().iadd(cards, offset);
        let (bits, place) = (self.load(Kind::Long, word, 0), self.ins().ushr_imm_u(slot, 2));
        let shifted = self.ins().ushr(bits, place);
        self.ins().band_imm_u(shifted, 1)
    }

    /// The barrier for a store of `value` into `holder`, at `base` plus the access's offset.
    fn barrier(&mut self, access: Access, holder: Value, base: clif::Value, value: Value) {
        if access.storage != Storage::Reference || self.graph.constant(value).is_some() {
            return;
        }
        // A new object is nearly always young, and marking a slot needlessly does no harm.
        let is_new = matches!(self.graph[value].op, Op::New(..) | Op::NewArray(..));
        let [is_old, unmarked, done] = [false, true, false].map(|is_cold| self.new_block(is_cold));
        let condition = self.is_young(IntCC::UnsignedLessThan, holder);
        self.ins().brif(condition, is_old, &[], done, &[]);
        self.cursor.goto_bottom(is_old);
        if !is_new {
            let (condition, young_value) =
                (self.is_young(IntCC::UnsignedGreaterThanOrEqual, value), self.new_block(true));
            self.ins().brif(condition, young_value, &[], done, &[]);
            self.cursor.goto_bottom(young_value);
        }
        let slot = self.ins().iadd_imm_u(base, i64::from(access.offset));
        let is_marked = self.is_marked(slot);
        self.ins().brif(is_marked, done, &[], unmarked, &[]);
        self.cursor.goto_bottom(unmarked);
        self.call_routine(Routine::Remember, &[slot]);
        self.ins().jump(done, &[]);
        self.cursor.goto_bottom(done);
    }

    /// Searches the table of `class` for what `selector` selects.
    fn look_up(&mut self, selector: Id<Selector>, class: Value) -> clif::Value {
        let (class, wanted, zero) = (self.bits(class), self.word(selector.address()), self.word(0));
        let [start, probe, missed, found, done] =
            [false, false, true, false, false].map(|is_cold| self.new_block(is_cold));
        let [index, result] = [probe, done].map(|block| self.cursor.func.dfg.append_block_param(block, I64));
        let table = self.load(Kind::Long, class, SELECTIONS);
        self.ins().brif(table, start, &[], done, &[zero.into()]);

        self.cursor.goto_bottom(start);
        let (entries, length, hash) =
            (self.load(Kind::Long, table, 0), self.load(Kind::Long, table, 8), self.word(selector.hash()));
        let mask = self.ins().iadd_imm_s(length, -1);
        self.ins().jump(probe, &[hash.into()]);

        self.cursor.goto_bottom(probe);
        let position = self.ins().band(index, mask);
        let offset = self.ins().ishl_imm_u(position, 4);
        let entry = self.ins().iadd(entries, offset);
        let key = self.load(Kind::Long, entry, 0);
        let is_wanted = self.ins().icmp(IntCC::Equal, key, wanted);
        self.ins().brif(is_wanted, found, &[], missed, &[]);

        self.cursor.goto_bottom(missed);
        let next = self.ins().iadd_imm_s(index, 1);
        self.ins().brif(key, probe, &[next.into()], done, &[zero.into()]);

        self.cursor.goto_bottom(found);
        let method = self.load(Kind::Long, entry, 8);
        self.ins().jump(done, &[method.into()]);
        self.cursor.goto_bottom(done);
        result
    }
}
