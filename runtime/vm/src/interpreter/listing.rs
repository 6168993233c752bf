//! A translated method as the compiler reads it: its steps, and what running them has shown.

use tenure_classfile::{Constant, Instruction, InvokeKind, Kind, MemberKind, decode};

use super::translate::{Draft, draft};
use super::{Action, Profile, Step, Translation};
use crate::known::THROWABLE;
use crate::linking::LinkedCall;
use crate::method_area::{Resolution, Selector};
use crate::{Class, ClassState, Field, Method, is_signature_polymorphic};

/// What the constant of a step has resolved to.
#[derive(Clone, Copy)]
pub enum Binding {
    /// The class that it tests for, makes an instance of, or loads the mirror of.
    Class(&'static Class),
    /// A field.
    Field(&'static Field),
    /// A number, by its bits.
    Number(Kind, u64),
    /// The resolved reference with this index, of the method's class.
    Reference(u32),
    /// A call of this very method.
    Direct(&'static Method),
    /// A call through the vtable, on a receiver of this class.
    Virtual(&'static Class, &'static Method),
    /// A call through an interface.
    Interface(&'static Selector),
    /// A call of a static method, with the resolved reference of this index as one more argument unless that is null.
    Linked(&'static Method, u32),
}

/// The steps of a method that has run.
pub struct Listing {
    method: &'static Method,
    translation: &'static Translation,
    draft: Draft,
}

impl Listing {
    /// The listing of `method`, if it has been translated. Translating again gives the same steps.
    pub fn of(method: &'static Method) -> Option<Self> {
        Some(Self { method, translation: method.translation.get()?, draft: draft(method).ok()? })
    }

    /// The method.
    pub fn method(&self) -> &'static Method {
        self.method
    }

    /// Its steps.
    pub fn steps(&self) -> &[Step] {
        &self.draft.steps
    }

    /// How many slots its frame has.
    pub fn slots(&self) -> u16 {
        self.translation.slots
    }

    /// The slot in which a handler finds its exception.
    pub fn stack_base(&self) -> u16 {
        self.translation.stack_base
    }

    /// The instruction that the step at `index` belongs to.
    pub fn bci(&self, index: usize) -> u16 {
        self.translation.stops[index].bci
    }

    /// What the step at `index` has seen.
    pub fn profile(&self, index: usize) -> &'static Profile {
        &self.translation.ops[index].profile
    }

    /// The first step of each handler that covers the step at `index`.
    pub fn handlers(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        self.translation.catches_at(self.translation.stops[index]).map(|catch| catch.op as usize)
    }

    /// The class that each of those handlers catches, where that has been resolved.
    pub fn caught_classes(&self, index: usize) -> impl Iterator<Item = Option<&'static Class>> + use<> {
        let pool = &self.method.class().pool;
        self.translation.catches_at(self.translation.stops[index]).map(|catch| match catch.class_index {
            0 => THROWABLE.peek(),
            index => {
                if let Resolution::Class(class) = pool.get(index)? {
                    Some(class)
                } else {
                    None
                }
            }
        })
    }

    /// The slot with the object whose monitor the method itself holds at the step at `index`.
    pub fn lock_slot(&self, index: usize) -> Option<u16> {
        self.translation.lock.filter(|lock| index >= lock.from_op).map(|lock| lock.slot)
    }

    /// Each slot that holds a value at the step at `index`, which is a branch's target, with its kind.
    pub fn kinds_at(&self, index: usize) -> Vec<(u16, Kind)> {
        let Draft { flow, block_starts, .. } = &self.draft;
        let block = block_starts.partition_point(|&start| start as usize <= index) - 1;
        let block = tenure_classfile::BlockId(block as u16);
        let locals = (0..).zip(flow.locals(block)).filter_map(|(slot, kind)| Some((slot, (*kind)?)));
        let operands = flow.stack(block).iter().scan(self.stack_base(), |next, &kind| {
            *next += kind.slots();
            Some((*next - kind.slots(), kind))
        });
        locals.chain(operands).chain(self.lock_slot(index).map(|slot| (slot, Kind::Reference))).collect()
    }

    /// What the step at `index` is bound to, if it has run to the point at which that can no longer fail. But see
    /// [`awaited_class`](Self::awaited_class).
    pub fn binding(&self, index: usize) -> Option<Binding> {
        use Instruction::*;
        let (op, class) = (&self.translation.ops[index], self.method.class());
        if !op.profile.is_settled() && !op.profile.is_provisional() {
            return None;
        }
        let instruction = match self.steps()[index].action {
            Action::Symbolic(instruction) => instruction,
            _ => decode(self.method.code()?.bytecode, self.translation.stops[index].bci).ok()?.0,
        };
        // SAFETY: quickening gave each of these ops the address of such a value.
        let (array_class, linked) = (|| unsafe { op.target::<Class>() }, || unsafe { op.target::<LinkedCall>() });
        let linked = || linked().target.map(|target| Binding::Linked(target, linked().appendix));
        match instruction {
            NewArray(_) | NewReferenceArray(_) => Some(Binding::Class(array_class())),
            InvokeDynamic(_) => linked(),
            Invoke(kind, index) => match class.pool.get(index)? {
                Resolution::Method(method) if is_signature_polymorphic(method) => linked(),
                // SAFETY: as above. Such a site is never given another handler.
                Resolution::Method(method) => self.call(kind, index, method, || unsafe { op.target() }),
                _ => None,
            },
            Ldc { index, .. }
            | GetField(index)
            | PutField(index)
            | GetStatic(index)
            | PutStatic(index)
            | New(index)
            | NewMultiArray(index, _)
            | CheckCast(index)
            | InstanceOf(index) => match (class.pool.get(index)?, class.constants().get(index)) {
                (Resolution::Class(class), _) => Some(Binding::Class(class)),
                (Resolution::Field(field), _) => Some(Binding::Field(field)),
                (Resolution::Object(reference), Some(Constant::Dynamic(constant))) => {
                    Some(match tenure_classfile::FieldType::new(constant.descriptor).kind() {
                        Kind::Reference => Binding::Reference(reference),
                        kind => Binding::Number(kind, op.low()),
                    })
                }
                (Resolution::Object(reference), _) => Some(Binding::Reference(reference)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The class that must be [usable](crate::compiled::Routine::IsUsable) for the step at `index` to go by its `binding`, if
    /// there is any doubt of that.
    pub fn awaited_class(&self, index: usize, binding: Binding) -> Option<&'static Class> {
        let class = match binding {
            Binding::Class(class) => class,
            Binding::Field(field) => field.class(),
            Binding::Direct(method) => method.class(),
            _ => return None,
        };
        (self.profile(index).is_provisional() && class.state() != ClassState::Initialized).then_some(class)
    }

    fn call(
        &self,
        kind: InvokeKind,
        index: u16,
        resolved: &'static Method,
        selector: impl FnOnce() -> &'static Selector,
    ) -> Option<Binding> {
        let user = self.method.class();
        let member = user.constants().member(index);
        let Resolution::Class(named) = user.pool.get(member.class_index)? else { return None };
        Some(match kind {
            InvokeKind::Static => Binding::Direct(resolved),
            InvokeKind::Special => Binding::Direct(resolved.special_target(Some(user), named).ok()?),
            _ if member.kind == MemberKind::InterfaceMethod => Binding::Interface(selector()),
            _ if resolved.is_statically_bound() || named.component().is_some() => Binding::Direct(resolved),
            _ if resolved.vtable_index.is_some() => Binding::Virtual(named, resolved),
            _ => Binding::Interface(selector()),
        })
    }
}
