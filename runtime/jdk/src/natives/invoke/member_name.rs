//! Reading and filling a `java.lang.invoke.MemberName`.
//!
//! Its `flags` hold the member's modifiers, then what sort of member it is, and in bits 24 to 27 the reference kind.

use tenure_classfile::{HandleKind, Utf8, Utf8Buf};
use tenure_vm::{Class, Exception, Field, Handle, Java, KnownField, MemberTarget, Method, Thread};

use crate::natives::ObjectField;
use crate::natives::reflect::members::is_trusted_final;

const MEMBER_NAME: &str = "java/lang/invoke/MemberName";
pub(super) static HOLDER: ObjectField = KnownField::new(MEMBER_NAME, "clazz");
pub(super) static NAME: ObjectField = KnownField::new(MEMBER_NAME, "name");
static TYPE: ObjectField = KnownField::new(MEMBER_NAME, "type");
static FLAGS: KnownField<i32> = KnownField::new(MEMBER_NAME, "flags");

pub(super) const IS_METHOD: i32 = 1 << 16;
pub(super) const IS_CONSTRUCTOR: i32 = 1 << 17;
pub(super) const IS_FIELD: i32 = 1 << 18;
const CALLER_SENSITIVE: i32 = 1 << 20;
const TRUSTED_FINAL: i32 = 1 << 21;
const KIND_SHIFT: u32 = 24;

pub(super) fn reference_kind(thread: &Thread, member: Handle) -> Option<HandleKind> {
    HandleKind::from_number((thread.get(member, &FLAGS) >> KIND_SHIFT) as u8 & 0xf)
}

/// Whether the receiver selects the method that is called.
pub(super) fn is_dispatched(thread: &Thread, member: Handle) -> bool {
    matches!(reference_kind(thread, member), Some(HandleKind::InvokeVirtual | HandleKind::InvokeInterface))
}

/// The descriptor of the member's type, which it holds as a `MethodType`, a `Class` or a `String`.
pub(super) fn descriptor(thread: &Thread, member: Handle) -> Option<Utf8Buf> {
    static RESULT: ObjectField = KnownField::new("java/lang/invoke/MethodType", "rtype");
    static PARAMETERS: ObjectField = KnownField::new("java/lang/invoke/MethodType", "ptypes");
    let of_mirror = |mirror| thread.class_behind(mirror).descriptor();
    let member_type = thread.get(member, &TYPE)?;
    match thread.class_of(member_type).name().as_bytes() {
        b"java/lang/Class" => Some(of_mirror(member_type).into()),
        b"java/lang/String" => Some(thread.string_utf8(member_type)),
        b"java/lang/invoke/MethodType" => {
            let (parameters, mut bytes) = (thread.get(member_type, &PARAMETERS)?, vec![b'(']);
            for index in 0..thread.array_length(parameters) {
                bytes.extend(of_mirror(thread.element(parameters, index)?));
            }
            bytes.push(b')');
            bytes.extend(of_mirror(thread.get(member_type, &RESULT)?));
            Some(bytes.into())
        }
        _ => None,
    }
}

fn fill(thread: &mut Thread, member: Handle, target: MemberTarget, holder: &Class, flags: i32, kind: HandleKind) {
    thread.set_member_target(member, target);
    thread.set(member, &HOLDER, Some(thread.mirror(holder)));
    thread.set(member, &FLAGS, flags | (kind as i32) << KIND_SHIFT);
}

pub(super) fn fill_field(thread: &mut Thread, member: Handle, field: &'static Field, is_setter: bool) {
    let kind = match (field.is_static(), is_setter) {
        (false, false) => HandleKind::GetField,
        (true, false) => HandleKind::GetStatic,
        (false, true) => HandleKind::PutField,
        (true, true) => HandleKind::PutStatic,
    };
    let flags = i32::from(field.access().bits()) | IS_FIELD | if is_trusted_final(field) { TRUSTED_FINAL } else { 0 };
    fill(thread, member, MemberTarget::Field(field), field.class(), flags, kind);
}

/// The modifiers of `method`, and whether it is caller-sensitive.
pub(crate) fn method_flags(method: &Method) -> i32 {
    i32::from(method.access().bits()) | if method.is_caller_sensitive() { CALLER_SENSITIVE } else { 0 }
}

fn fill_call(thread: &mut Thread, member: Handle, method: &'static Method, holder: &Class, kind: HandleKind) {
    let sort = if method.is_constructor() { IS_CONSTRUCTOR } else { IS_METHOD };
    fill(thread, member, MemberTarget::Method(method), holder, method_flags(method) | sort, kind);
}

/// Makes `member` stand for a call of exactly `method`.
pub fn fill_direct(thread: &mut Thread, member: Handle, method: &'static Method) {
    let kind = if method.is_static() { HandleKind::InvokeStatic } else { HandleKind::InvokeSpecial };
    fill_call(thread, member, method, method.class(), kind);
}

/// Makes `member` stand for an ordinary call of `method`, which was found in `named`.
pub(super) fn fill_method(thread: &mut Thread, member: Handle, method: &'static Method, named: &'static Class) {
    match (method.class().is_interface(), named.is_interface()) {
        _ if method.is_statically_bound() => fill_direct(thread, member, method),
        (true, true) => fill_call(thread, member, method, method.class(), HandleKind::InvokeInterface),
        // The class library expects a virtual call to name a class.
        (true, false) => fill_call(thread, member, method, named, HandleKind::InvokeVirtual),
        (false, _) => fill_call(thread, member, method, method.class(), HandleKind::InvokeVirtual),
    }
}

/// Supplies whichever of the class, name and type a resolved member lacks.
pub(super) fn expand(thread: &mut Thread, member: Handle) -> Java<()> {
    let (holder, name, descriptor) = match thread.member_target(member) {
        Some(MemberTarget::Method(method)) => (method.class(), method.name(), method.descriptor()),
        Some(MemberTarget::Field(field)) => (field.class(), field.name(), field.descriptor()),
        None => return Err(thread.throw(Exception::Internal, "nothing to expand")),
    };
    if thread.get(member, &HOLDER).is_none() {
        thread.set(member, &HOLDER, Some(thread.mirror(holder)));
    }
    supply_texts(thread, member, [(&NAME, name), (&TYPE, descriptor)])
}

/// Gives each of these fields of `object` that is null its text.
pub(crate) fn supply_texts(thread: &mut Thread, object: Handle, texts: [(&ObjectField, &Utf8); 2]) -> Java<()> {
    for (field, text) in texts {
        if thread.get(object, field).is_none() {
            let text = thread.intern_utf8(text)?;
            thread.set(object, field, Some(text));
        }
    }
    Ok(())
}
