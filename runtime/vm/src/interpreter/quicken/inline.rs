//! Methods so small that one op can take the place of a call.
//!
//! A call op has its first two arguments in slots `b` and `c` and its result in `a`, just as the ops here expect. What
//! the replacement throws is what the call would: `NullPointerException` for its receiver.

use tenure_classfile::{Access, Instruction, InvokeKind, Kind, Utf8, decode};

use crate::interpreter::handlers::{arithmetic, fields, moves, objects};
use crate::interpreter::op::Handler;
use crate::schedule::scheduler;
use crate::{Field, Method};

/// The handler and `wide` that do all that a direct call of `method` does, if there are any.
pub(super) fn replacement(method: &'static Method) -> Option<(Handler, u64)> {
    use Instruction::{GetField, Load, PutField, Return};
    if method.class().is_boot_class("java/lang/Math") && method.descriptor() == "(II)I" {
        match method.name().as_bytes() {
            b"min" => return Some((arithmetic::extreme::<false>, 0)),
            b"max" => return Some((arithmetic::extreme::<true>, 0)),
            _ => {}
        }
    }
    if method.is_constructor() {
        return only_constructs(method).then_some((objects::constructed, 0));
    }
    match (body(method)?.as_slice(), method.is_static()) {
        ([Return(None)], true) => Some((moves::nothing, 0)),
        ([Return(None)], false) => Some((objects::require_non_null, 0)),
        // The access has a point, which would go with the call.
        _ if scheduler().is_some() => None,
        (&[Load(Kind::Reference, 0), GetField(index), Return(_)], false) => {
            let field = own_field(method, index).filter(|field| {
                Some(field.field_type()) == method.signature().result() || field.field_type().kind() == Kind::Reference
            })?;
            fields::access(field, false)
        }
        (&[Load(Kind::Reference, 0), Load(kind, 1), PutField(index), Return(None)], false) if kind.slots() == 1 => {
            fields::access(own_field(method, index).filter(|field| !field.access().contains(Access::FINAL))?, true)
        }
        _ => None,
    }
}

/// The instructions of a method that is short enough to be trivial, and has no monitor or handler.
fn body(method: &Method) -> Option<Vec<Instruction<'static>>> {
    let code = method.code().filter(|code| code.bytecode.len() <= 6 && code.handlers.into_iter().next().is_none())?;
    let (mut instructions, mut bci) = (Vec::new(), 0);
    while usize::from(bci) < code.bytecode.len() {
        let (instruction, next) = decode(code.bytecode, bci).ok()?;
        instructions.push(instruction);
        bci = next;
    }
    (!method.access().contains(Access::SYNCHRONIZED)).then_some(instructions)
}

/// The instance field at `index`, if the method's own class declares it, so that resolving it can neither load nor fail.
fn own_field(method: &Method, index: u16) -> Option<&'static Field> {
    let class = method.class();
    let member = class.constants().try_member(index).filter(|member| member.class_index == class.this_index())?;
    class.declared_field(member.name, member.descriptor).filter(|field| !field.is_static())
}

/// Whether `constructor` is `Object`'s, or does nothing but call its way up to that one.
fn only_constructs(constructor: &'static Method) -> bool {
    use Instruction::{Invoke, Load, Return};
    let mut constructor = constructor;
    while let Some(superclass) = constructor.class().superclass() {
        let class = constructor.class();
        let Some(&[Load(Kind::Reference, 0), Invoke(InvokeKind::Special, index), Return(None)]) =
            body(constructor).as_deref()
        else {
            return false;
        };
        let member = class.constants().try_member(index).filter(|member| member.class_name == superclass.name());
        let called = member
            .filter(|member| member.name == "<init>")
            .and_then(|member| superclass.declared_method(member.name, member.descriptor));
        let accessible = |called: &&Method| {
            called.access().intersects(Access::PUBLIC | Access::PROTECTED)
                || !called.is_private() && superclass.package() == class.package()
        };
        match called.filter(|called| called.descriptor() == Utf8::new(b"()V")).filter(accessible) {
            Some(called) => constructor = called,
            None => return false,
        }
    }
    true
}
