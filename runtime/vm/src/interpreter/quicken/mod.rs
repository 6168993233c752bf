//! Resolving an op's constant when it first runs, and rewriting the op so that it need not do so again.
//!
//! An op that needs a class initialised is not rewritten while the initialiser is still running, since another thread
//! would then run it without waiting. It does its work the slow way until then, and compiled code asks which
//! thread it is on.

mod calls;
mod inline;

use tenure_classfile::{Access, Constant, FieldType, Instruction};

pub(super) use self::calls::call_slowly;
use super::handlers::{arrays, fields, moves, objects};
use super::op::{Handler, Pc, address_of};
use super::unwind::slow_path;
use super::{FramePointer, Position};
use crate::{Class, ClassState, Exception, Field, Java, Method, Thread, Value};

/// The first handler of each op, other than a call, that names a constant.
#[cold]
pub(super) fn unresolved(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, here| {
        let user = frame.method().class();
        match here.instruction() {
            Instruction::Ldc { index, .. } => load_constant(thread, here, index),
            Instruction::GetField(index) => access_field(thread, here, index, false, false),
            Instruction::PutField(index) => access_field(thread, here, index, false, true),
            Instruction::GetStatic(index) => access_field(thread, here, index, true, false),
            Instruction::PutStatic(index) => access_field(thread, here, index, true, true),
            Instruction::New(index) => new(thread, here, index),
            Instruction::NewArray(element) => {
                let component = thread.load_type(user.loader(), Some(element))?;
                Ok(rewrite(here, arrays::new_array, address_of(thread.array_class(component)?)))
            }
            Instruction::NewReferenceArray(index) => {
                let component = thread.resolve_class(user, index)?;
                Ok(rewrite(here, arrays::new_array, address_of(thread.array_class(component)?)))
            }
            // A test of null must not resolve the class.
            instruction @ (Instruction::CheckCast(_) | Instruction::InstanceOf(_)) if frame.object(pc.b).is_none() => {
                pc.profile.see(None);
                Ok(if let Instruction::CheckCast(_) = instruction {
                    here.after()
                } else {
                    here.with_result(false.into())
                })
            }
            instruction @ (Instruction::CheckCast(index) | Instruction::InstanceOf(index)) => {
                let target = thread.resolve_class(user, index)?;
                let (instance_of, check_cast) = objects::type_tests(target);
                let is_cast = matches!(instruction, Instruction::CheckCast(_));
                Ok(rewrite(here, if is_cast { check_cast } else { instance_of }, address_of(target)))
            }
            other => unreachable!("{other:?} names no constant"),
        }
    });
}

/// Rewrites the op, which then runs again.
fn rewrite(here: Position, handler: Handler, wide: u64) -> Position {
    here.pc.rewrite(handler, wide);
    here
}

/// Initialises `class`, and tells whether the op `here`, which has passed every other check, can take that as done from now on.
fn initialize_for_good(thread: &mut Thread, class: &'static Class, here: Position) -> Java<bool> {
    thread.initialize(class)?;
    let user = here.frame.method();
    // No thread gets into a static method without having passed this same check for the method's class.
    let is_done = class.state() == ClassState::Initialized || user.is_static() && user.class() == class;
    if !is_done {
        here.pc.profile.note_provisional();
    }
    Ok(is_done)
}

fn load_constant(thread: &mut Thread, here: Position, index: u16) -> Java<Position> {
    let user = here.frame.method().class();
    let constant = user.constants().get(index);
    if let Some(Constant::Class(_)) = constant {
        let mirror = moves::mirror_operand(thread.resolve_class(user, index)?.mirror_slot(), 0);
        return Ok(rewrite(here, moves::mirror, mirror.expect("zero fits")));
    }
    let reference = thread.resolve_object(user, index)?;
    let object = thread.resolved_reference(user, reference);
    if let Some(Constant::Dynamic(constant)) = constant
        && !matches!(FieldType::new(constant.descriptor), FieldType::Reference(_))
        && let Some((_, value)) = object.and_then(|boxed| thread.unbox(boxed))
    {
        let is_wide = matches!(value, Value::Long(_) | Value::Double(_));
        return Ok(rewrite(
            here,
            if is_wide { moves::constant::<u64> } else { moves::constant::<u32> },
            value.to_bits(),
        ));
    }
    Ok(match moves::mirror_operand(user.mirror_slot(), reference) {
        Some(operand) => rewrite(here, moves::resolved, operand),
        None => here.with_result(object.into()),
    })
}

fn new(thread: &mut Thread, here: Position, index: u16) -> Java<Position> {
    let user = here.frame.method();
    let class = thread.resolve_class(user.class(), index)?;
    let Some(operand) = objects::new_operand(class).filter(|_| class.component().is_none()) else {
        return Err(thread.throw(Exception::Instantiation, class));
    };
    Ok(match initialize_for_good(thread, class, here)? {
        true => rewrite(here, objects::new, operand),
        false => here.with_result(thread.allocate(class)?.into()),
    })
}

fn access_field(thread: &mut Thread, here: Position, index: u16, is_static: bool, write: bool) -> Java<Position> {
    let user = here.frame.method();
    let field = thread.resolve_field(user.class(), index)?;
    if field.is_static() != is_static {
        let expected = if is_static { "static" } else { "non-static" };
        let named = user.class().constants().member(index).class_name.dotted();
        let message = format!("Expected {expected} field {named}.{}", field.name());
        return Err(thread.throw(Exception::IncompatibleClassChange, message));
    }
    if write && field.access().contains(Access::FINAL) {
        check_final_update(thread, user, field)?;
    }
    let settled = !is_static || initialize_for_good(thread, field.class(), here)?;
    Ok(match fields::access(field, write).filter(|_| settled) {
        Some((handler, wide)) => rewrite(here, handler, wide),
        None if write => {
            thread.set_field(None, field, here.frame.value(here.pc.c, field.field_type().kind()));
            here.after()
        }
        None => here.with_result(thread.get_field(None, field)),
    })
}

/// Only its own class may write a final field, and from Java 9 on only in the fitting initialiser.
fn check_final_update(thread: &mut Thread, user: &Method, field: &Field) -> Java<()> {
    let (sort, initializer) = if field.is_static() { ("static", "<clinit>") } else { ("non-static", "<init>") };
    let culprit = if user.class() != field.class() {
        format!("class ({}) than the field's declaring class", user.class())
    } else if user.class().version().major >= 53 && user.name() != initializer {
        format!("method ({}) than the initializer method {initializer} ", user.name())
    } else {
        return Ok(());
    };
    let message =
        format!("Update to {sort} final field {}.{} attempted from a different {culprit}", field.class(), field.name());
    Err(thread.throw(Exception::IllegalAccess, message))
}
