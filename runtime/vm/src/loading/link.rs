//! Linking a class: verification, and the loader constraints of overriding (JVMS 5.4.1, 5.4.2).
//!
//! Threads that race each do all of it, which does no harm. A class that fails stays unlinked, and fails again.

use tenure_classfile::{Access, ClassView, Hierarchy, MemberKind, MemberRef, Utf8, VerifyFailure, verify_class};

use super::can_override;
use crate::{Class, ClassState, Exception, Java, Thread, Throw};

impl Thread {
    /// Links `class` and its supertypes, unless that is done.
    pub fn link(&mut self, class: &'static Class) -> Java<()> {
        if class.state() >= ClassState::Linked {
            return Ok(());
        }
        self.check_native_stack()?;
        class.superclass().iter().chain(class.interfaces).try_for_each(|supertype| self.link(supertype))?;
        if class.needs_verification {
            self.verify(class)?;
        }
        if !class.loader().is_boot() {
            self.constrain_overrides(class)?;
        }
        class.setup.make_ready();
        Ok(())
    }

    fn verify(&mut self, class: &'static Class) -> Java<()> {
        let interfaces: Vec<_> = class.interfaces.iter().map(|interface| interface.name).collect();
        let fields: Vec<_> = class.fields.iter().map(|field| field.member).collect();
        let methods: Vec<_> = class.methods.iter().map(|method| method.member).collect();
        let view = ClassView {
            pool: class.constants(),
            name: class.constants().class_name(class.this_index),
            hidden_constant: class.is_hidden().then_some(class.this_index),
            super_name: class.superclass().map(Class::name),
            interfaces: &interfaces,
            fields: &fields,
            methods: &methods,
        };
        verify_class(&view, &mut Surroundings { thread: self, class }).map_err(|failure| match failure {
            VerifyFailure::Hierarchy(throw) => throw,
            VerifyFailure::Invalid(error) => {
                self.throw(if error.is_format_error() { Exception::ClassFormat } else { Exception::Verify }, error)
            }
        })
    }

    /// Makes each method that stands in for a supertype's agree with that one on the classes in its signature.
    fn constrain_overrides(&mut self, class: &'static Class) -> Java<()> {
        for &supertype in class.superclasses.iter().chain(class.all_interfaces) {
            // A class can also implement an interface with what it inherits.
            let reach = if supertype.is_interface() { usize::MAX } else { 1 };
            let holders = || class.ancestry().take(reach);
            if holders().all(|holder| holder.loader() == supertype.loader()) {
                continue;
            }
            for inherited in supertype.methods.iter().filter(|method| can_override(method, class.package())) {
                let (name, descriptor) = (inherited.name(), inherited.descriptor());
                let own = holders().find_map(|holder| holder.declared_method_hashed(inherited.hash, name, descriptor));
                if let Some(own) = own.filter(|own| !own.is_static() && !own.is_private() && !own.is_constructor()) {
                    self.impose_constraints(own.class(), supertype, name, descriptor)?;
                }
            }
        }
        Ok(())
    }
}

/// Other classes, as the loader of the class that is being verified sees them.
struct Surroundings<'t> {
    thread: &'t mut Thread,
    class: &'static Class,
}

impl Hierarchy for Surroundings<'_> {
    type Class = &'static Class;
    type Error = Throw;

    fn current(&self) -> Self::Class {
        self.class
    }

    fn load(&mut self, name: &Utf8) -> Java<Self::Class> {
        self.thread.load_class(self.class.loader(), name)
    }

    fn name(&self, class: Self::Class) -> &Utf8 {
        class.name()
    }

    fn superclass(&self, class: Self::Class) -> Option<Self::Class> {
        class.superclass()
    }

    fn is_interface(&self, class: Self::Class) -> bool {
        class.is_interface()
    }

    fn is_foreign_protected(&self, class: Self::Class, member: &MemberRef<'_>) -> bool {
        let found = match member.kind {
            MemberKind::Field => class.find_field(member.name, member.descriptor).map(|f| (f.class(), f.access())),
            _ => class.find_method(member.name, member.descriptor).map(|method| (method.class(), method.access())),
        };
        found.is_some_and(|(holder, access)| {
            access.contains(Access::PROTECTED) && holder.package() != self.class.package()
        })
    }
}
