//! The constraints (JVMS 4.9.1) that hold of every instruction, reachable or not, whatever the frame.

use super::Hierarchy;
use super::types::Types;
use crate::descriptor::{MAX_DIMENSIONS, dimensions};
use crate::flow::{BAD_CONSTANT, constant_type};
use crate::pool::tag;
use crate::verify_error::ensure;
use crate::{Code, Instruction, InvokeKind, Kind, MemberKind, MethodDescriptor, VerifyError, VerifyFailure, decode};

pub(super) fn check<H: Hierarchy>(types: &mut Types<'_, H>, code: &Code<'_>) -> Result<(), VerifyFailure<H::Error>> {
    for row in code.handlers.filter(|row| row.catch_type != 0) {
        let (caught, throwable) = (types.constant(row.catch_type), types.throwable());
        types.budget.spend(1)?;
        if !types.is_assignable(caught, throwable)? {
            return Err(VerifyError::new("Catch type is not a subclass of Throwable").at(row.handler).into());
        }
    }
    let mut bci = 0;
    while usize::from(bci) < code.bytecode.len() {
        let (instruction, next) = decode(code.bytecode, bci)?;
        check_operands(types, code, bci, instruction).map_err(|failure| failure.map_invalid(|error| error.at(bci)))?;
        bci = next;
    }
    Ok(())
}

#[inline]
fn check_operands<H: Hierarchy>(
    types: &mut Types<'_, H>,
    code: &Code<'_>,
    bci: u16,
    instruction: Instruction<'_>,
) -> Result<(), VerifyFailure<H::Error>> {
    let pool = types.class.pool;
    let variable = |kind: Kind, slot| {
        ensure!(kind.slots() <= code.max_locals.saturating_sub(slot), "Illegal local variable number");
        Ok::<_, VerifyError>(())
    };
    let class = |index| pool.try_class_name(index).map(dimensions).ok_or_else(|| VerifyError::new(BAD_CONSTANT));
    match instruction {
        Instruction::Load(kind, slot) | Instruction::Store(kind, slot) => variable(kind, slot)?,
        Instruction::Increment(slot, _) | Instruction::Ret(slot) => variable(Kind::Int, slot)?,
        Instruction::Ldc { index, slots } => {
            constant_type(pool, index, slots)?;
            ensure!(pool.tag(index) != tag::CLASS || pool.major_version() >= 49, "Invalid type in ldc");
        }
        Instruction::GetStatic(index)
        | Instruction::PutStatic(index)
        | Instruction::GetField(index)
        | Instruction::PutField(index) => {
            ensure!(pool.tag(index) == tag::FIELD, BAD_CONSTANT);
        }
        Instruction::Invoke(kind, index) => check_call(types, kind, index, &code.bytecode[bci.into()..])?,
        Instruction::InvokeDynamic(index) => {
            ensure!(pool.tag(index) == tag::INVOKE_DYNAMIC, BAD_CONSTANT);
            ensure!(!pool.dynamic(index).name.starts_with("<"), "Illegal call to internal method");
        }
        Instruction::New(index) => ensure!(class(index)? == 0, "Illegal new instruction"),
        Instruction::NewReferenceArray(index) => {
            ensure!(class(index)? < MAX_DIMENSIONS, "Array with too many dimensions")
        }
        Instruction::NewMultiArray(index, lengths) => {
            ensure!((1..=class(index)?).contains(&lengths.into()), "Illegal dimension in multianewarray instruction");
        }
        Instruction::CheckCast(index) | Instruction::InstanceOf(index) => {
            ensure!(pool.tag(index) == tag::CLASS, BAD_CONSTANT)
        }
        _ => {}
    }
    Ok(())
}

fn check_call<H: Hierarchy>(
    types: &mut Types<'_, H>,
    kind: InvokeKind,
    index: u16,
    encoded: &[u8],
) -> Result<(), VerifyFailure<H::Error>> {
    let class = types.class;
    let callee = class.pool.try_member(index).filter(|callee| match (kind, callee.kind) {
        (InvokeKind::Interface, found) => found == MemberKind::InterfaceMethod,
        (InvokeKind::Special | InvokeKind::Static, MemberKind::InterfaceMethod) => class.pool.major_version() >= 52,
        (_, found) => found == MemberKind::Method,
    });
    let callee = callee.ok_or_else(|| VerifyError::new(BAD_CONSTANT))?;
    if callee.name.starts_with("<") {
        ensure!(kind == InvokeKind::Special && callee.name == "<init>", "Illegal call to internal method");
    } else if kind == InvokeKind::Interface {
        types.budget.spend(callee.descriptor.len())?;
        let slots = MethodDescriptor::new(callee.descriptor).parameter_slots();
        ensure!(
            u16::from(encoded[3]).checked_sub(1) == Some(slots),
            "Inconsistent args count operand in invokeinterface"
        );
    } else if kind == InvokeKind::Special {
        types.budget.spend((class.interfaces.len() + 2) * (1 + callee.class_name.len() / 16))?;
        let mut nearest = class.super_name.into_iter().chain(class.interfaces.iter().copied());
        let owner = types.constant(callee.class_index);
        if owner != types.current && !nearest.any(|name| name == callee.class_name) {
            ensure!(
                types.is_assignable(types.current, owner)?,
                "Bad invokespecial instruction: current class isn't assignable to reference class."
            );
            ensure!(
                callee.kind != MemberKind::InterfaceMethod,
                "Bad invokespecial instruction: interface method reference is in an indirect superinterface."
            );
        }
    }
    Ok(())
}
