//! `MethodHandleNatives`: what `java.lang.invoke` asks of the VM.

pub(crate) mod member_name;
pub(crate) mod resolve;

use tenure_vm::known::OBJECT;
use tenure_vm::{
    Class, Exception, Field, Handle, Java, KnownField, MemberTarget, NativeTable, Primitive, Thread, natives,
};

use super::reflect::members;
use super::{ObjectField, nothing};

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/invoke/MethodHandleNatives" {
        "registerNatives" "()V" => nothing,
        "init" "(Ljava/lang/invoke/MemberName;Ljava/lang/Object;)V" => init,
        "expand" "(Ljava/lang/invoke/MemberName;)V" => member_name::expand,
        "resolve" "(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;" => resolve::resolve,
        "objectFieldOffset" "(Ljava/lang/invoke/MemberName;)J" => field_offset,
        "staticFieldOffset" "(Ljava/lang/invoke/MemberName;)J" => field_offset,
        "staticFieldBase" "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;" => static_base,
        "getMemberVMInfo" "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;" => vm_info,
        "getNamedCon" "(I[Ljava/lang/Object;)I" => named_constant,
        "setCallSiteTargetNormal" "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V" => set_target,
        "setCallSiteTargetVolatile" "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V" => set_target,
    }
};

/// Fills a `MemberName` from a `Field`, `Method` or `Constructor`.
fn init(thread: &mut Thread, member: Handle, reflected: Handle) -> Java<()> {
    if thread.class_of(reflected).is_boot_class("java/lang/reflect/Field") {
        let field = members::field_behind(thread, reflected);
        member_name::fill_field(thread, member, field, false);
    } else {
        let method = members::method_behind(thread, reflected);
        // Left unfilled, such a member is linked by the class library.
        if !tenure_vm::is_signature_polymorphic(method) {
            member_name::fill_method(thread, member, method, method.class());
        }
    }
    Ok(())
}

fn field_of(thread: &mut Thread, member: Handle) -> Java<&'static Field> {
    match thread.member_target(member) {
        Some(MemberTarget::Field(field)) => Ok(field),
        _ => Err(thread.throw(Exception::Internal, "mname not resolved")),
    }
}

fn field_offset(thread: &mut Thread, member: Handle) -> Java<i64> {
    field_of(thread, member).map(|field| thread.expose_field(field).offset().into())
}

fn static_base(thread: &mut Thread, member: Handle) -> Java<&'static Class> {
    field_of(thread, member).map(Field::class)
}

/// What the class library's assertions check: an index that is negative only for a direct call, and the target.
fn vm_info(thread: &mut Thread, member: Handle) -> Java<Handle> {
    let (index, target) = match thread.member_target(member) {
        Some(MemberTarget::Field(field)) => (field.offset().into(), thread.mirror(field.class())),
        Some(MemberTarget::Method(method)) if member_name::is_dispatched(thread, member) => {
            (method.index().unwrap_or_default() as i64, member)
        }
        _ => (-1, member),
    };
    let index = thread.box_value(Primitive::Long, index.into())?;
    thread.new_array_of(&OBJECT, &[Some(index), Some(target)])
}

/// The VM offers no constants for the class library to check its own against, which it says by leaving the name null.
fn named_constant(_: &mut Thread) -> Java<i32> {
    Ok(0)
}

fn set_target(thread: &mut Thread, site: Handle, target: Option<Handle>) -> Java<()> {
    use std::sync::atomic::{Ordering, fence};
    static TARGET: ObjectField = KnownField::new("java/lang/invoke/CallSite", "target");
    // The fences make this a volatile write, although the field is not declared so.
    fence(Ordering::Release);
    thread.set(site, &TARGET, target);
    fence(Ordering::SeqCst);
    thread.call_site_changed(site);
    Ok(())
}
