//! Signature-polymorphic methods (JVMS 2.9.3), and what a `MemberName` stands for.
//!
//! `MethodHandle.invokeBasic` and the four `linkTo` methods are the VM's own. Each is made once for each erased
//! signature, so that its frame can be scanned like any other. The rest are linked by the JDK, site by site.

use foldhash::HashMap;
use parking_lot::RwLock;
use tenure_classfile::{Access, FieldType, Kind, Member, MethodDescriptor, Utf8};
use tenure_gc::ObjRef;

use crate::object::RawObject;
use crate::{Class, Field, Handle, Java, KnownField, Method, Thread, interpreter, vm};

/// The address of the method or field of a resolved `MemberName`, with bit 0 set for a field. The `MemberName`'s own
/// `clazz` keeps that loaded.
static TARGET: KnownField<i64> = KnownField::new("java/lang/invoke/MemberName", "vmTarget");

/// What a resolved `java.lang.invoke.MemberName` stands for.
#[derive(Clone, Copy)]
pub enum MemberTarget {
    /// A method or constructor.
    Method(&'static Method),
    /// A field.
    Field(&'static Field),
}

/// The method of a `MemberName` that has been resolved to one.
#[inline(always)]
pub(crate) fn member_name_method(member: ObjRef) -> &'static Method {
    // SAFETY: `java.lang.invoke` only invokes a `MemberName` that `set_member_target` has given a method.
    unsafe { &*(member.load::<i64>(TARGET.field().offset()) as *const Method) }
}

/// Whether the descriptor of a call of `method` is the call's own.
pub fn is_signature_polymorphic(method: &Method) -> bool {
    method.access().contains(Access::NATIVE | Access::VARARGS) && has_polymorphic_methods(method.class())
}

fn has_polymorphic_methods(class: &Class) -> bool {
    class.is_boot_class("java/lang/invoke/MethodHandle") || class.is_boot_class("java/lang/invoke/VarHandle")
}

/// The methods that the VM has made, by the address of the stub that runs them and their erased descriptor.
#[derive(Default)]
pub(crate) struct PolymorphicMethods(RwLock<HashMap<(usize, Vec<u8>), &'static Method>>);

fn erase(descriptor: &Utf8) -> Vec<u8> {
    let letter = |field_type: FieldType<'_>| -> &'static [u8] {
        match field_type.kind() {
            Kind::Int => b"I",
            Kind::Long => b"J",
            Kind::Float => b"F",
            Kind::Double => b"D",
            Kind::Reference => b"Ljava/lang/Object;",
        }
    };
    let signature = MethodDescriptor::new(descriptor);
    let parameters: Vec<_> = signature.parameters().map(letter).collect();
    [&b"("[..], &*parameters.concat(), b")", signature.result().map_or(&b"V"[..], letter)].concat()
}

impl Thread {
    /// Makes a `MemberName` stand for `target`.
    pub fn set_member_target(&mut self, member: Handle, target: MemberTarget) {
        let word = match target {
            MemberTarget::Method(method) => &raw const *method as i64,
            MemberTarget::Field(field) => &raw const *field as i64 | 1,
        };
        self.set(member, &TARGET, word);
    }

    /// What a `MemberName` stands for, if it has been resolved.
    pub fn member_target(&mut self, member: Handle) -> Option<MemberTarget> {
        let word = self.get(member, &TARGET);
        // SAFETY: the word is zero or was written by `set_member_target`.
        unsafe {
            match word & 1 {
                0 => (word as *const Method).as_ref().map(MemberTarget::Method),
                _ => Some(MemberTarget::Field(&*((word - 1) as *const Field))),
            }
        }
    }

    /// The signature-polymorphic method of this name in `class`, if there is one.
    pub(super) fn polymorphic_method(
        &mut self,
        class: &'static Class,
        name: &Utf8,
        descriptor: &Utf8,
    ) -> Java<Option<&'static Method>> {
        let holder = class.ancestry().find(|class| has_polymorphic_methods(class));
        let mut methods = holder.into_iter().flat_map(Class::methods);
        let Some(declared) = methods.find(|method| method.name() == name && is_signature_polymorphic(method)) else {
            return Ok(None);
        };
        let Some(stub) = interpreter::polymorphic_stub(name) else { return Ok(Some(declared)) };
        let (table, key) = (&vm().polymorphic_methods.0, ((&raw const *stub).addr(), erase(descriptor)));
        if let Some(&method) = table.read().get(&key) {
            return Ok(Some(method));
        }
        let group = declared.class().group();
        let descriptor = Utf8::new(self.store_slice(group, key.1.iter().copied())?);
        let access = declared.access().difference(Access::VARARGS) | Access::SYNTHETIC;
        let method = &*self.store(group, Method::new(Member { descriptor, access, ..declared.member }))?;
        method.holder.replace(declared.class());
        method.entry.replace(stub);
        Ok(Some(*table.write().entry(key).or_insert(method)))
    }
}
