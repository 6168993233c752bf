//! Instructions, constants and numbers, spelt as `javap -c` spells them.

use std::fmt::{Debug, UpperExp};

use tenure_classfile::{Constant, ConstantPool, Instruction, InvokeKind, MemberKind, MethodDescriptor, Utf8, mnemonic};

const WIDE: u8 = 0xc4;

/// The constant that `instruction` names.
pub(super) fn constant_of(instruction: Instruction<'_>) -> Option<u16> {
    use Instruction::*;
    match instruction {
        Ldc { index, .. } | GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => Some(index),
        Invoke(_, index) | InvokeDynamic(index) | CheckCast(index) | InstanceOf(index) => Some(index),
        New(index) | NewReferenceArray(index) | NewMultiArray(index, _) => Some(index),
        _ => None,
    }
}

/// The mnemonic and operands of `instruction`, which was decoded from `bytes`.
pub(super) fn spell(instruction: Instruction<'_>, bytes: &[u8], pool: ConstantPool<'_>) -> String {
    use Instruction::*;
    let name = match bytes {
        [WIDE, opcode, ..] => format!("{}_w", mnemonic(*opcode).unwrap_or_default()),
        [opcode] => return mnemonic(*opcode).unwrap_or_default().into(),
        _ => mnemonic(bytes[0]).unwrap_or_default().into(),
    };
    let operands = match instruction {
        Int(value) => value.to_string(),
        Load(_, number) | Store(_, number) | Ret(number) | If(.., number) | Goto(number) | Jsr(number) => {
            number.to_string()
        }
        Increment(slot, addend) => format!("{slot}, {addend}"),
        NewArray(element) => element.keyword().unwrap_or_default().into(),
        Switch(switch) => {
            let cases: String = switch.cases().map(|(key, target)| format!("{key}: {target}, ")).collect();
            format!("{{ {cases}default: {} }}", switch.default())
        }
        Invoke(InvokeKind::Interface, index) => {
            format!("#{index}, {}", 1 + MethodDescriptor::new(pool.member(index).descriptor).parameter_slots())
        }
        InvokeDynamic(index) => format!("#{index}, 0"),
        NewMultiArray(index, dimensions) => format!("#{index}, {dimensions}"),
        _ => format!("#{}", constant_of(instruction).unwrap_or_default()),
    };
    format!("{name} {operands}")
}

/// The constant at `index`, in the pool of the class `own`.
pub(super) fn symbol(pool: ConstantPool<'_>, index: u16, own: &Utf8) -> String {
    match pool.get(index) {
        Some(Constant::Integer(value)) => format!("int {value}"),
        Some(Constant::Long(value)) => format!("long {value}l"),
        Some(Constant::Float(value)) => format!("float {}f", decimal(value)),
        Some(Constant::Double(value)) => format!("double {}d", decimal(value)),
        Some(Constant::Class(name)) => format!("class {}", quoted(name)),
        Some(Constant::String(text)) => format!("String {text}"),
        Some(Constant::Member(member)) => {
            let kind = match member.kind {
                MemberKind::Field => "Field",
                MemberKind::Method => "Method",
                MemberKind::InterfaceMethod => "InterfaceMethod",
            };
            let class = if member.class_name == own { String::new() } else { quoted(member.class_name) + "." };
            format!("{kind} {class}{}:{}", quoted(member.name), member.descriptor)
        }
        Some(Constant::MethodHandle(kind, member)) => format!("MethodHandle {kind:?} {}", symbol(pool, member, own)),
        Some(Constant::MethodType(descriptor)) => format!("MethodType {descriptor}"),
        Some(Constant::Dynamic(it)) => format!("Dynamic #{}:{}:{}", it.bootstrap_index, it.name, it.descriptor),
        Some(Constant::InvokeDynamic(it)) => {
            format!("InvokeDynamic #{}:{}:{}", it.bootstrap_index, it.name, it.descriptor)
        }
        Some(Constant::Utf8(_) | Constant::NameAndType(..)) | None => "invalid".into(),
    }
}

fn quoted(name: &Utf8) -> String {
    if name.starts_with("<") || name.starts_with("[") { format!("\"{name}\"") } else { name.to_string() }
}

/// A `float` or a `double` as Java prints it.
pub(super) fn decimal<T: Debug + UpperExp + Into<f64> + Copy>(number: T) -> String {
    let size = number.into().abs();
    if !size.is_finite() || size == 0.0 || (1e-3..1e7).contains(&size) {
        return format!("{number:?}").replace("inf", "Infinity");
    }
    let text = format!("{number:E}");
    if text.contains('.') { text } else { text.replace('E', ".0E") }
}
