//! Entering a free monitor, and leaving one that nobody waits for: one atomic update and one record of the lock stack.
//! Entering the newest monitor again takes only the record.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder};
use tenure_classfile::Kind;
use tenure_gc::header::{INFLATED, LOCK_MASK, THIN, UNLOCKED};
use tenure_threads::jit::{CAPACITY, DEPTH, OUTERMOST, RECORDS};
use tenure_vm::compiled::Routine;
use tenure_vm::compiled::layout::LOCK_STACK;

use super::{Lowering, TRUSTED};
use crate::ir::{Op, Value};

const _: () = assert!(UNLOCKED == 0 && THIN - 1 == UNLOCKED && INFLATED - 1 == THIN);

impl Lowering<'_, '_> {
    /// Lets go of the lock at `address` with a subtraction, as `tenure_threads` does. An inflated lock is thereby thin
    /// and still held, so its mark goes back before the `slow` path.
    fn release(&mut self, address: clif::Value, slow: clif::Block) {
        let (minus_one, inflate) = (self.word(-1), self.new_block(true));
        let found = self.ins().atomic_rmw(I64, TRUSTED, AtomicRmwOp::Add, address, minus_one);
        let was_inflated = self.ins().band_imm_u(found, INFLATED as i64);
        self.divert_if(was_inflated, inflate);
        let released = self.cursor.position();

        self.cursor.goto_bottom(inflate);
        let header = self.load(Kind::Long, address, 0);
        let rest = self.ins().band_imm_s(header, !LOCK_MASK as i64);
        let inflated = self.ins().bor_imm_u(rest, INFLATED as i64);
        let found = self.ins().atomic_cas(TRUSTED, address, header, inflated);
        let has_failed = self.ins().icmp(IntCC::NotEqual, found, header);
        self.ins().brif(has_failed, inflate, &[], slow, &[]);
        self.cursor.set_position(released);
    }

    /// Takes the lock at `address` if it is free.
    fn acquire(&mut self, address: clif::Value, slow: clif::Block) {
        let header = self.load(Kind::Long, address, 0);
        let free = self.ins().band_imm_s(header, !LOCK_MASK as i64);
        let thin = self.ins().bor_imm_u(free, THIN as i64);
        let found = self.ins().atomic_cas(TRUSTED, address, free, thin);
        let has_failed = self.ins().icmp(IntCC::NotEqual, found, free);
        self.divert_if(has_failed, slow);
    }

    pub(super) fn lock(&mut self, instruction: Value) {
        let (enters, object) = (self.graph[instruction].op == Op::Lock, self.graph[instruction].arguments[0]);
        let (bits, address) = (self.bits(object), self.address(object));
        let (slow, done) = (self.new_block(true), self.new_block(false));
        // An atomic update holds up the loads that follow it, so the fewer of them the better.
        let stack = self.lock_stack.unwrap_or_else(|| self.load_own(Kind::Long, LOCK_STACK));
        self.lock_stack = Some(stack);
        let depth = self.load(Kind::Long, stack, DEPTH);
        let (records, offset) = (self.load(Kind::Long, stack, RECORDS), self.ins().ishl_imm_u(depth, 3));
        let above = self.ins().iadd(records, offset);
        let (newest, bits32) = (self.ins().load(I32, TRUSTED, above, -8), self.ins().ireduce(I32, bits));

        if enters {
            let capacity = self.load(Kind::Long, stack, CAPACITY);
            let is_full = self.ins().icmp(IntCC::Equal, depth, capacity);
            self.divert_if(is_full, slow);
            // The record does not count until the depth does.
            self.store(Kind::Long, bits, above, 0);
            let is_held = self.ins().icmp(IntCC::Equal, newest, bits32);
            self.divert_if(is_held, done);
            let one = self.ins().iconst(I32, 1);
            self.store(Kind::Int, one, above, OUTERMOST);
            self.acquire(address, slow);
        } else {
            let is_other = self.ins().icmp(IntCC::NotEqual, newest, bits32);
            self.divert_if(is_other, slow);
            let outermost = self.ins().load(I32, TRUSTED, above, OUTERMOST as i32 - 8);
            let is_inner = self.ins().icmp_imm_u(IntCC::Equal, outermost, 0);
            self.divert_if(is_inner, done);
            self.release(address, slow);
        }
        self.ins().jump(done, &[]);

        self.cursor.goto_bottom(done);
        let depth = self.ins().iadd_imm_s(depth, if enters { 1 } else { -1 });
        self.store(Kind::Long, depth, stack, DEPTH);
        self.rejoin(instruction, slow, (if enters { Routine::Lock } else { Routine::Unlock }, &[bits]), None);
    }
}
