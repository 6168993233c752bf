//! Where each value is at the point that is being lowered, and moving it to where it is needed.
//!
//! The TLAB's bump pointer is treated as one more value, whose slot is in the thread. So it stays in a register through
//! a loop, and is written back only before a call or a safepoint.

use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use tenure_classfile::Kind;
use tenure_gc::ObjRef;
use tenure_vm::compiled::layout::TOP;

use super::{Lowering, TRUSTED, type_of};
use crate::ir::{Op, Value};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Place {
    /// A number, or the 32 bits of a reference.
    pub bits: Option<clif::Value>,
    /// The address of a reference, which is zero for null.
    pub address: Option<clif::Value>,
    /// Whether its slot holds it.
    pub is_stored: bool,
}

impl Place {
    pub const STORED: Self = Self { bits: None, address: None, is_stored: true };

    pub fn held(bits: clif::Value) -> Self {
        Self { bits: Some(bits), ..Self::default() }
    }

    pub fn is_held(self) -> bool {
        self.bits.or(self.address).is_some()
    }
}

impl Lowering<'_, '_> {
    /// The stand-in for the bump pointer.
    pub(super) fn top(&self) -> Value {
        Value(self.graph.instructions.len() as u32)
    }

    pub(super) fn kind(&self, value: Value) -> Kind {
        if value == self.top() { Kind::Long } else { self.graph.kind(value) }
    }

    pub(super) fn is_floating(&self, value: Value) -> bool {
        value != self.top() && self.graph[value].op.is_floating()
    }

    /// Whether a safepoint can change it.
    pub(super) fn can_move(&self, value: Value) -> bool {
        value == self.top() || self.kind(value) == Kind::Reference
    }

    pub(super) fn word(&mut self, bits: impl TryInto<i64>) -> clif::Value {
        self.ins().iconst(I64, bits.try_into().ok().expect("it fits"))
    }

    /// The thread's address. It is asked for at each use, since a value that lived across a call would be spilled.
    pub(super) fn thread(&mut self) -> clif::Value {
        self.ins().get_pinned_reg(I64)
    }

    /// Reads the thread's own word at `offset`.
    pub(super) fn load_own(&mut self, kind: Kind, offset: usize) -> clif::Value {
        let thread = self.thread();
        self.load(kind, thread, offset)
    }

    pub(super) fn load(&mut self, kind: Kind, base: clif::Value, offset: usize) -> clif::Value {
        match kind {
            Kind::Reference => self.ins().uload32(TRUSTED, base, offset as i32),
            _ => self.ins().load(type_of(kind), TRUSTED, base, offset as i32),
        }
    }

    pub(super) fn store(&mut self, kind: Kind, bits: clif::Value, base: clif::Value, offset: usize) {
        match kind {
            Kind::Reference => self.ins().istore32(TRUSTED, bits, base, offset as i32),
            _ => self.ins().store(TRUSTED, bits, base, offset as i32),
        };
    }

    fn slot(&mut self, value: Value) -> (clif::Value, usize) {
        if value == self.top() {
            return (self.thread(), TOP);
        }
        let frame = self.frame;
        (self.ins().stack_addr(I64, frame, 0), self.slots.offset(value).into())
    }

    /// The bits of `value` from `place`, which stays as it is.
    pub(super) fn bits_from(&mut self, value: Value, place: Place) -> clif::Value {
        let kind = self.kind(value);
        match (place, self.is_floating(value).then(|| &self.graph[value].op)) {
            (_, Some(&Op::Object(number))) => {
                let root = self.context.observer.root_address(number);
                let root = self.word(root);
                self.load(kind, root, 0)
            }
            (_, Some(&Op::Constant(bits))) => match kind {
                Kind::Int => self.ins().iconst(I32, i64::from(bits as u32)),
                Kind::Long | Kind::Reference => self.word(bits),
                Kind::Float => self.ins().f32const(Ieee32::with_bits(bits as u32)),
                Kind::Double => self.ins().f64const(Ieee64::with_bits(bits as u64)),
            },
            (Place { bits: Some(bits), .. }, _) => bits,
            (Place { address: Some(address), .. }, _) => self.ins().ushr_imm_u(address, i64::from(ObjRef::SHIFT)),
            _ => {
                assert!(place.is_stored, "{value:?} is nowhere");
                let (base, offset) = self.slot(value);
                self.load(kind, base, offset)
            }
        }
    }

    pub(super) fn address_from(&mut self, value: Value, place: Place) -> clif::Value {
        place.address.unwrap_or_else(|| {
            let bits = self.bits_from(value, place);
            self.ins().ishl_imm_u(bits, i64::from(ObjRef::SHIFT))
        })
    }

    /// The bits of `value`, which are in a register from here on.
    pub(super) fn bits(&mut self, value: Value) -> clif::Value {
        let place = self.places[value.index()];
        let bits = self.bits_from(value, place);
        // Keeping one form of a reference takes one register.
        if !self.is_floating(value) && place.address.is_none() {
            self.places[value.index()].bits = Some(bits);
        }
        bits
    }

    pub(super) fn address(&mut self, value: Value) -> clif::Value {
        if !self.places[value.index()].is_held() && !self.is_floating(value) {
            self.bits(value);
        }
        self.address_from(value, self.places[value.index()])
    }

    /// Stores `value` from `place` unless its slot has it. Its own place stays as it is.
    pub(super) fn spill_from(&mut self, value: Value, place: Place) {
        if !place.is_stored && !self.is_floating(value) {
            let (bits, (base, offset)) = (self.bits_from(value, place), self.slot(value));
            self.store(self.kind(value), bits, base, offset);
        }
    }

    /// Leaves `value` in its slot alone.
    pub(super) fn evict(&mut self, value: Value) {
        self.spill_from(value, self.places[value.index()]);
        self.places[value.index()] = Place::STORED;
    }

    /// Whether a block's parameter for `value` is its address.
    pub(super) fn travels_as_address(&self, value: Value) -> bool {
        value != self.top() && self.kind(value) == Kind::Reference && self.is_dereferenced[value.index()]
    }

    /// Gives `block` a parameter for `value`, and returns the place that that is.
    pub(super) fn add_parameter(
        &mut self,
        block: clif::Block,
        value: Value,
        as_address: bool,
        is_stored: bool,
    ) -> Place {
        let kind = self.kind(value);
        let parameter = Some(self.cursor.func.dfg.append_block_param(block, type_of(kind)));
        let (bits, address) = if as_address { (None, parameter) } else { (parameter, None) };
        Place { bits, address, is_stored }
    }

    /// `value` from `place`, in the form in which `target` holds it.
    pub(super) fn argument(&mut self, value: Value, place: Place, target: Place) -> clif::BlockArg {
        if target.address.is_some() { self.address_from(value, place) } else { self.bits_from(value, place) }.into()
    }
}
