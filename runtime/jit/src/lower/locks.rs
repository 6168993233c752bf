//! Entering a free monitor, and leaving one that nobody waits for: one compare-and-swap and one record of the lock stack.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use tenure_classfile::Kind;
use tenure_gc::header::{LOCK_MASK, THIN, UNLOCKED};
use tenure_threads::jit::{CAPACITY, DEPTH, OUTERMOST, RECORDS};
use tenure_vm::compiled::Routine;
use tenure_vm::compiled::layout::LOCK_STACK;

use super::{Lowering, TRUSTED};
use crate::ir::{Op, Value};

impl Lowering<'_, '_> {
    pub(super) fn lock(&mut self, instruction: Value) {
        let (enters, object) = (self.graph[instruction].op == Op::Lock, self.graph[instruction].arguments[0]);
        let (bits, address, slow) = (self.bits(object), self.address(object), self.new_block(true));
        let stack = self.load_own(Kind::Long, LOCK_STACK);
        let (depth, record) = (self.load(Kind::Long, stack, DEPTH), self.ins().bor_imm_u(bits, OUTERMOST as i64));
        let limit = if enters { self.load(Kind::Long, stack, CAPACITY) } else { self.word(0) };
        let is_at_limit = self.ins().icmp(IntCC::Equal, depth, limit);
        self.divert_if(is_at_limit, slow);
        let (records, offset) = (self.load(Kind::Long, stack, RECORDS), self.ins().ishl_imm_u(depth, 3));
        let above = self.ins().iadd(records, offset);
        if !enters {
            let newest = self.ins().load(cranelift_codegen::ir::types::I64, TRUSTED, above, -8);
            let is_other = self.ins().icmp(IntCC::NotEqual, newest, record);
            self.divert_if(is_other, slow);
        }

        let header = self.load(Kind::Long, address, 0);
        let rest = self.ins().band_imm_s(header, !LOCK_MASK as i64);
        let [free, thin] = [UNLOCKED, THIN].map(|lock| self.ins().bor_imm_u(rest, lock as i64));
        let (expected, new) = if enters { (free, thin) } else { (thin, free) };
        let found = self.ins().atomic_cas(TRUSTED, address, expected, new);
        let has_failed = self.ins().icmp(IntCC::NotEqual, found, expected);
        self.divert_if(has_failed, slow);

        if enters {
            self.store(Kind::Long, record, above, 0);
        }
        let depth = self.ins().iadd_imm_s(depth, if enters { 1 } else { -1 });
        self.store(Kind::Long, depth, stack, DEPTH);
        self.rejoin(instruction, slow, (if enters { Routine::Lock } else { Routine::Unlock }, &[bits]), None);
    }
}
