//! What compiled code may assume about the classes that are loaded, and about call sites.
//!
//! One about classes is a [`Premise`]. The compiler notes what it is told during a compilation, and looks at that under
//! its own lock as it installs the code. It is told of every change of a call site.

use tenure_classfile::Access;
use tenure_threads::publish::Premise;

use crate::{Class, Field, Handle, Method, Thread, vm};

/// Something that holds until a class is loaded, a field is exposed or a call site changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assumption {
    /// No class extends this one.
    NoSubclass(&'static Class),
    /// No method overrides this one.
    NoOverride(&'static Method),
    /// Only its constructors write this class's [captured](Field::is_captured) fields.
    KeepsCaptured(&'static Class),
    /// No `CallSite` with this identity hash gets another target. The compiler checks the target itself.
    CallSite(i32),
}

impl Assumption {
    fn premise(self) -> Option<&'static Premise> {
        match self {
            Self::NoSubclass(class) => Some(&class.assumption),
            Self::NoOverride(method) => Some(&method.assumption),
            Self::KeepsCaptured(class) => Some(&class.keeps_captured),
            Self::CallSite(_) => None,
        }
    }

    /// Whether it holds. If so, the compiler will hear when it stops holding.
    pub fn rely(self) -> bool {
        self.premise().is_none_or(Premise::rely)
    }
}

impl Field {
    /// Whether it is like an inner class's outer object or captured variable, which is set before any of its code runs.
    pub fn is_captured(&self) -> bool {
        self.access().contains(Access::FINAL | Access::SYNTHETIC) && !self.is_static()
    }
}

impl Thread {
    fn break_assumption(&mut self, assumption: Assumption) {
        let Some(compiler) = vm().compiler() else { return };
        match assumption.premise() {
            Some(premise) => premise.refute(|| compiler.broken(self, assumption)),
            None => compiler.broken(self, assumption),
        }
    }

    /// Breaks what `class`, which can have no instance yet, contradicts.
    pub(crate) fn join_hierarchy(&mut self, class: &'static Class) {
        let Some(superclass) = class.superclass().filter(|_| !class.is_interface()) else { return };
        self.break_assumption(Assumption::NoSubclass(superclass));
        for (&inherited, &own) in superclass.vtable.iter().zip(class.vtable) {
            if inherited != own {
                self.break_assumption(Assumption::NoOverride(inherited));
            }
        }
    }

    /// Says that the program is about to get the offset or the JNI ID of `field`, with which it can write even a final one.
    pub fn expose_field(&mut self, field: &'static Field) -> &'static Field {
        if field.is_captured() {
            self.break_assumption(Assumption::KeepsCaptured(field.class()));
        }
        field
    }

    /// Tells compiled code that the target of this `java.lang.invoke.CallSite` has been written.
    pub fn call_site_changed(&mut self, site: Handle) {
        self.break_assumption(Assumption::CallSite(self.identity_hash(site)));
    }
}
