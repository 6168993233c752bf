//! Finding the member that a `MemberName` names, as the instruction of its reference kind would.

use tenure_classfile::{HandleKind, Utf8, Utf8Buf};
use tenure_vm::known::OBJECT;
use tenure_vm::{Class, Exception, Handle, Java, MemberTarget, Thread, is_signature_polymorphic};

use super::member_name::{self, HOLDER, IS_CONSTRUCTOR, IS_FIELD, IS_METHOD, NAME};

/// The mode of `MethodHandles.publicLookup`, whose lookup class is only nominal.
const UNCONDITIONAL: i32 = 0x20;

struct Request {
    member: Handle,
    kind: HandleKind,
    caller: Option<&'static Class>,
    named: &'static Class,
    name: Utf8Buf,
    descriptor: Utf8Buf,
}

/// Fills `member` and returns it. A speculative request gives null where another would throw.
pub(super) fn resolve(
    thread: &mut Thread,
    member: Handle,
    caller: Option<&'static Class>,
    lookup_mode: i32,
    speculative: bool,
) -> Java<Option<Handle>> {
    if let Some(MemberTarget::Method(_)) = thread.member_target(member) {
        return Ok(Some(member));
    }
    let read = || {
        Some(Request {
            member,
            kind: member_name::reference_kind(thread, member)?,
            caller: caller.filter(|_| lookup_mode != UNCONDITIONAL),
            named: thread.class_behind(thread.get(member, &HOLDER)?),
            name: thread.string_utf8(thread.get(member, &NAME)?),
            descriptor: member_name::descriptor(thread, member)?,
        })
    };
    let mut request = read().ok_or_else(|| thread.throw(Exception::IllegalArgument, "nothing to resolve"))?;
    if request.named.component().is_some() {
        request.named = OBJECT.get(thread)?;
    }
    let outcome = thread.link(request.named).and_then(|()| match request.kind {
        HandleKind::GetField | HandleKind::GetStatic => request.resolve_field(thread, false),
        HandleKind::PutField | HandleKind::PutStatic => request.resolve_field(thread, true),
        // Start-up probes for many ready-made forms that do not exist, and an exception for each would be dear.
        _ if speculative && request.is_absent() => Ok(None),
        _ => request.resolve_method(thread),
    });
    match outcome {
        Err(throw) if speculative => {
            thread.discard(throw);
            Ok(None)
        }
        outcome => outcome,
    }
}

impl Request {
    fn is_absent(&self) -> bool {
        let may_be_polymorphic = self.named.extends_boot_class("java/lang/invoke/MethodHandle");
        !may_be_polymorphic && self.named.find_method(&self.name, &self.descriptor).is_none()
    }

    /// The class library checks access to fields, and whether they are static.
    fn resolve_field(&self, thread: &mut Thread, is_setter: bool) -> Java<Option<Handle>> {
        let field = thread.resolve_field_in(None, self.named, &self.name, &self.descriptor)?;
        if let Some(caller) = self.caller {
            thread.impose_constraints(caller, field.class(), field.name(), field.descriptor())?;
        }
        member_name::fill_field(thread, self.member, field, is_setter);
        Ok(Some(self.member))
    }

    fn resolve_method(&self, thread: &mut Thread) -> Java<Option<Handle>> {
        let Self { member, kind, caller, named, .. } = *self;
        let as_interface = match kind {
            HandleKind::InvokeVirtual => false,
            HandleKind::InvokeInterface => true,
            _ => named.is_interface(),
        };
        let method = thread.resolve_method_in(caller, named, as_interface, &self.name, &self.descriptor)?;
        if is_signature_polymorphic(method) || method.name() == "<clinit>" {
            return Err(thread.throw(Exception::NoSuchMethod, "method resolution failed"));
        }
        if method.is_static() != (kind == HandleKind::InvokeStatic) {
            let expectation = match kind {
                HandleKind::InvokeStatic => "Expected static method",
                HandleKind::InvokeVirtual => "Expecting non-static method",
                _ => "Expected instance not static method",
            };
            return Err(thread.throw(Exception::IncompatibleClassChange, format_args!("{expectation} '{method}'")));
        }
        if kind == HandleKind::InvokeSpecial {
            let selected = thread.select_special(caller, named, method)?;
            if selected.is_abstract() {
                return Err(thread.throw(Exception::AbstractMethod, format_args!("'{selected}'")));
            }
            member_name::fill_direct(thread, member, selected);
        } else {
            member_name::fill_method(thread, member, method, named);
        }
        Ok(Some(member))
    }
}

/// `getMembers`: fills `results` with the matching members after the first `skip`, and counts those.
#[expect(clippy::too_many_arguments, reason = "the class library's signature")]
pub(crate) fn search(
    thread: &mut Thread,
    class: &'static Class,
    name: Option<Handle>,
    descriptor: Option<Handle>,
    flags: i32,
    _caller: Option<Handle>,
    skip: i32,
    results: Handle,
) -> Java<i32> {
    let [name, descriptor] = [name, descriptor].map(|text| text.map(|text| thread.string_utf8(text)));
    let matches = |sort: i32, own_name: &Utf8, own_descriptor: &Utf8| {
        flags & sort != 0
            && name.as_deref().map_or(own_name != "<clinit>", |name| name == own_name)
            && descriptor.as_deref().is_none_or(|descriptor| descriptor == own_descriptor)
    };
    let fields = class.fields().iter().filter(|it| !it.is_injected() && matches(IS_FIELD, it.name(), it.descriptor()));
    let methods = class.methods().iter().filter(|method| {
        matches(if method.is_constructor() { IS_CONSTRUCTOR } else { IS_METHOD }, method.name(), method.descriptor())
    });
    let found: Vec<_> =
        fields.map(MemberTarget::Field).chain(methods.map(MemberTarget::Method)).skip(skip as usize).collect();
    for (index, &target) in found.iter().enumerate().take(thread.array_length(results)) {
        let member = thread.element(results, index).ok_or_else(|| thread.throw_bare(Exception::NullPointer))?;
        match target {
            MemberTarget::Field(field) => member_name::fill_field(thread, member, field, false),
            MemberTarget::Method(method) => member_name::fill_method(thread, member, method, class),
        }
    }
    Ok(found.len() as i32)
}
