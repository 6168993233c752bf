//! The accesses of `jdk.internal.misc.Unsafe`, on which var handles, atomics and buffers stand.

use tenure_classfile::{FieldType, Kind};
use tenure_vm::Method;
use tenure_vm::compiled::Storage;

use super::Parser;
use crate::ir::{Access, AtomicOp, Known, Op, Order, Place, Predicate, Test, Value};

impl Parser<'_, '_> {
    /// The result of a method of `Unsafe`, if straight code gives it. The `arguments` are those after the receiver.
    pub(super) fn unsafe_access(&mut self, method: &Method, arguments: &[Value]) -> Option<Option<Value>> {
        let name = method.name().to_string();
        match (&*name, arguments) {
            ("loadFence" | "storeFence" | "fullFence", []) => {
                self.assembler.perform(Op::Fence(name == "fullFence"), &[]);
                return Some(None);
            }
            ("allocateInstance", &[mirror]) => return self.allocate_instance(mirror).map(Some),
            _ => {}
        }
        // The VM has an intrinsic for each access that is not made of others.
        method.intrinsic_address().filter(|_| !name.contains("Memory"))?;
        let &[object, offset, ref operands @ ..] = arguments else { return None };
        let declared = method.signature().parameters().nth(2).or(method.signature().result())?;
        let order =
            match (name.ends_with("Volatile"), ["Acquire", "Release", "Opaque"].iter().any(|it| name.ends_with(it))) {
                (true, _) if name.starts_with("put") => Order::Volatile,
                (false, false) => Order::Plain,
                _ => Order::Ordered,
            };
        let (access, mut place, known) = self.locate(object, offset, Storage::of(declared), order);
        place.extend(operands);
        let assembler = &mut self.assembler;
        let atomic = match operands {
            [] => {
                let (value, zero) =
                    (assembler.emit(Op::Load(access), Some(declared.kind()), &place, known), assembler.int(0));
                let is_set = !Test::new(Predicate::Equal, value, zero);
                return Some(Some(if declared == FieldType::Boolean { assembler.truth(is_set) } else { value }));
            }
            [_] if name.starts_with("put") => {
                assembler.perform(Op::Store(access), &place);
                return Some(None);
            }
            [_] if name.starts_with("getAndAdd") => AtomicOp::Add,
            [_] => AtomicOp::Swap,
            _ => AtomicOp::CompareAndExchange,
        };
        let found = assembler.emit(Op::Atomic(access, atomic), Some(declared.kind()), &place, known);
        let tells_success = atomic == AtomicOp::CompareAndExchange && !name.contains("Exchange");
        Some(Some(if tells_success { assembler.truth(Test::new(Predicate::Equal, found, operands[0])) } else { found }))
    }

    /// The access of `storage` at `offset` from `object`, as that of a field where one is known to be there.
    fn locate(&mut self, object: Value, offset: Value, storage: Storage, order: Order) -> (Access, Vec<Value>, Known) {
        let known = self.assembler.known(object);
        let fields = known
            .class
            .filter(|_| known.non_null)
            .into_iter()
            .flat_map(|class| class.ancestry())
            .flat_map(|class| class.fields());
        let mut fields = fields.filter(|field| !field.is_static() && Storage::of(field.field_type()) == storage);
        let constant = self.assembler.graph.constant(offset);
        match fields.find(|field| Some(field.offset().into()) == constant) {
            Some(field) => {
                let own = self.assembler.context.field_access(field, false);
                let order = if order == Order::Plain && field.name() == "referent" { own.order } else { order };
                (Access { order, ..own }, vec![object], Known::declared(field.class(), Some(field.field_type())))
            }
            None => {
                debug_assert_eq!(self.assembler.graph.kind(offset), Kind::Long);
                let is_bytes =
                    self.assembler.graph.constant(object).is_some() || self.primitive_array_class(object).is_some();
                let place = if is_bytes && order == Order::Plain { Place::Bytes } else { Place::Anywhere };
                (Access { place, storage, offset: 0, order }, vec![object, offset], Known::default())
            }
        }
    }
}
