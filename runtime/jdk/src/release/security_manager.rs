//! The stack inspection of the security manager, which JDK 24 removed.

use tenure_vm::{Frame, Handle, Java, KnownClass, KnownField, NativeTable, Thread, natives};

use super::class_queries::protection_domain;
use crate::natives::{ObjectField, blank, class_array, nothing};

pub(super) const NATIVES: NativeTable = natives! {
    "java/security/AccessController" {
        "getProtectionDomain" "(Ljava/lang/Class;)Ljava/security/ProtectionDomain;" => protection_domain,
        "ensureMaterializedForStackWalk" "(Ljava/lang/Object;)V" => nothing,
        "getStackAccessControlContext" "()Ljava/security/AccessControlContext;" => stack_context,
        "getInheritedAccessControlContext" "()Ljava/security/AccessControlContext;" => inherited_context,
    }
    "java/lang/SecurityManager" {
        "getClassContext" "()[Ljava/lang/Class;" => class_context,
    }
};

fn class_context(thread: &mut Thread) -> Java<Handle> {
    let frames = thread.frames().filter(|frame| !frame.method.is_native() && !frame.method.is_relay());
    let classes: Vec<_> = frames.map(|frame| frame.method.class()).collect();
    class_array(thread, &classes)
}

/// The protection domains on the stack, as far as the innermost `doPrivileged`. Null stands for full privilege.
fn stack_context(thread: &mut Thread) -> Java<Option<Handle>> {
    const NAME: &str = "java/security/AccessControlContext";
    static CONTEXT: KnownClass = KnownClass::new(NAME);
    static DOMAIN: KnownClass = KnownClass::new("java/security/ProtectionDomain");
    static DOMAINS: ObjectField = KnownField::new(NAME, "context");
    static PRIVILEGED_CONTEXT: ObjectField = KnownField::new(NAME, "privilegedContext");
    static IS_PRIVILEGED: KnownField<bool> = KnownField::new(NAME, "isPrivileged");
    static IS_AUTHORIZED: KnownField<bool> = KnownField::new(NAME, "isAuthorized");

    let grants_privilege = |frame: &Frame| {
        frame.method.name() == "executePrivileged"
            && frame.method.class().is_boot_class("java/security/AccessController")
    };
    let mut classes: Vec<_> =
        thread.frames().take_while(|frame| !grants_privilege(frame)).map(|it| it.method.class()).collect();
    // The parameters of `executePrivileged` are an action, a context and the caller's class. It uses the last two again
    // after the action, so that they are there to be read.
    let privilege = thread.local_references(classes.len(), [1, 2]);
    let [privileged_context, caller] = privilege.unwrap_or_default();
    classes.extend(caller.map(|caller| thread.class_behind(caller)));
    classes.dedup();

    let mut domains = Vec::new();
    for class in classes {
        let domain = protection_domain(thread, class)?;
        if domain.is_some() && !thread.same(domain, domains.last().copied().flatten()) {
            domains.push(domain);
        }
    }
    if domains.is_empty() && privilege.is_some() && privileged_context.is_none() {
        return Ok(None);
    }
    let domains = (!domains.is_empty()).then(|| thread.new_array_of(&DOMAIN, &domains)).transpose()?;
    let context = blank(thread, &CONTEXT)?;
    thread.set(context, &DOMAINS, domains);
    thread.set(context, &PRIVILEGED_CONTEXT, privileged_context);
    thread.set(context, &IS_PRIVILEGED, privilege.is_some());
    thread.set(context, &IS_AUTHORIZED, true);
    Ok(Some(context))
}

fn inherited_context(thread: &mut Thread) -> Java<Option<Handle>> {
    static INHERITED: ObjectField = KnownField::new("java/lang/Thread", "inheritedAccessControlContext");
    Ok(thread.object().and_then(|object| thread.get(object, &INHERITED)))
}
