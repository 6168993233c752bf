//! The methods of `java.lang.Class` that are native up to JDK 21. Later they read the mirror's fields.

use tenure_vm::{Class, ClassKind, Handle, Java, KnownField, NativeTable, Thread, natives};

use crate::natives::ObjectField;

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/Class" {
        "isInterface" "()Z" => is_interface,
        "isArray" "()Z" => is_array,
        "isPrimitive" "()Z" => is_primitive,
        "getModifiers" "()I" => modifiers,
        "getSigners" "()[Ljava/lang/Object;" => signers,
        "setSigners" "([Ljava/lang/Object;)V" => set_signers,
        "getProtectionDomain0" "()Ljava/security/ProtectionDomain;" => protection_domain,
    }
};

const CLASS: &str = "java/lang/Class";
static SIGNERS: ObjectField = KnownField::new(CLASS, "signers");

/// The fields to inject for them.
pub(super) const FIELDS: [(&str, &str, &str); 2] =
    [(CLASS, "protectionDomain", "Ljava/lang/Object;"), (CLASS, "signers", "[Ljava/lang/Object;")];

fn modifiers(_: &mut Thread, class: &'static Class) -> Java<i32> {
    Ok(class.modifiers().bits().into())
}

fn is_interface(_: &mut Thread, class: &'static Class) -> Java<bool> {
    Ok(class.is_interface())
}

fn is_array(_: &mut Thread, class: &'static Class) -> Java<bool> {
    Ok(class.component().is_some())
}

fn is_primitive(_: &mut Thread, class: &'static Class) -> Java<bool> {
    Ok(class.primitive().is_some())
}

fn signers(thread: &mut Thread, mirror: Handle) -> Java<Option<Handle>> {
    thread.get(mirror, &SIGNERS).map(|signers| thread.clone_object(signers)).transpose()
}

fn set_signers(thread: &mut Thread, mirror: Handle, signers: Option<Handle>) -> Java<()> {
    if matches!(thread.class_behind(mirror).kind(), ClassKind::Instance | ClassKind::Interface) {
        thread.set(mirror, &SIGNERS, signers);
    }
    Ok(())
}

pub(super) fn protection_domain(thread: &mut Thread, class: &'static Class) -> Java<Option<Handle>> {
    static PROTECTION_DOMAIN: ObjectField = KnownField::new(CLASS, "protectionDomain");
    Ok(thread.get(thread.mirror(class), &PROTECTION_DOMAIN))
}
