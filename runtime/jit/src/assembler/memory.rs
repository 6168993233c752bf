//! Load elimination: what this path has last read from or written to each place.

use tenure_classfile::Kind;

use super::Assembler;
use crate::ir::{Access, Known, Op, Order, Place, Value};

/// The most places that a path remembers.
const CAPACITY: usize = 48;

#[derive(Clone, Copy, PartialEq)]
struct Content {
    access: Access,
    object: Value,
    /// The index, or for a field the object again.
    index: Value,
    value: Value,
}

#[derive(Clone, Default)]
pub(super) struct Memory(Vec<Content>);

impl Memory {
    pub fn forget(&mut self, is_changed: impl Fn(Access) -> bool) {
        self.0.retain(|content| !is_changed(content.access));
    }

    pub fn intersect(&mut self, other: &Self) {
        self.0.retain(|content| other.0.contains(content));
    }
}

fn is_tracked(access: Access) -> bool {
    access.order == Order::Plain && matches!(access.place, Place::Field(..) | Place::Element)
}

impl Assembler<'_, '_> {
    /// Notes that the `place` holds `value`.
    pub fn remember(&mut self, access: Access, place: &[Value], value: Value) {
        let Some(Memory(contents)) = self.path.as_mut().map(|path| &mut path.memory) else { return };
        if is_tracked(access) {
            if contents.len() == CAPACITY {
                contents.remove(0);
            }
            contents.push(Content { access, object: place[0], index: place[access.arity() - 1], value });
        }
    }

    pub(super) fn load(&mut self, access: Access, place: &[Value], known: Known) -> Value {
        if let Some(constant) = self.read_constant(access, place) {
            return constant;
        }
        let key = (access, place[0], place[access.arity() - 1]);
        let mut contents = self.path.iter().flat_map(|path| &path.memory.0);
        if let Some(value) = contents.find(|it| (it.access, it.object, it.index) == key).map(|it| it.value) {
            self.refine(value, known);
            return self.as_stored(access.storage, value);
        }
        let value = self.append(Op::Load(access), Some(access.storage.kind()), place, known);
        self.remember(access, place, value);
        value
    }

    pub(super) fn store(&mut self, access: Access, arguments: &[Value]) -> Value {
        // A store to a new object changes no object that was there before.
        let is_older = |content: &Content| content.object < arguments[0] || self.graph[content.object].op.is_floating();
        let is_new =
            access.order == Order::Plain && matches!(self.graph[arguments[0]].op, Op::New(..) | Op::NewArray(..));
        let contents = self.path.iter().filter(|_| is_new && is_tracked(access)).flat_map(|path| &path.memory.0);
        let spared: Vec<_> = contents.filter(|it| it.access.place == access.place && is_older(it)).copied().collect();
        let store = self.append(Op::Store(access), None, arguments, Known::default());
        for content in spared.into_iter().filter(|it| it.access.storage == access.storage) {
            self.remember(content.access, &[content.object, content.index], content.value);
        }
        self.remember(access, arguments, arguments[access.arity()]);
        store
    }

    pub(super) fn allocate(&mut self, op: Op, arguments: &[Value]) -> Value {
        let (Op::New(class, parts) | Op::NewArray(class, parts)) = op.clone() else { unreachable!("it allocates") };
        let object = self.append(op, Some(Kind::Reference), arguments, Known::exactly(class.0));
        let fields = class.0.ancestry().flat_map(|class| class.fields()).filter(|field| !field.is_static());
        for field in fields.filter(|_| !parts.is_empty()) {
            if let Some(index) = parts.iter().position(|part| part.0 == field.offset()) {
                let access = self.context.field_access(field, false);
                self.remember(access, &[object], arguments[index]);
            }
        }
        object
    }
}
