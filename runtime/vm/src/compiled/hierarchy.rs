//! What compiled code may assume about the classes that are loaded, and about call sites.
//!
//! Each assumption is a flag that only ever goes one way. Whoever breaks it sets the flag and then tells the compiler,
//! which looks at the flag again, under its own lock, as it installs code. So it either sees the flag or hears the news.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::SeqCst;

use crate::{Class, Handle, Method, Thread, vm};

const ASSUMED: u8 = 1;
const BROKEN: u8 = 2;

/// Something that holds until a class is loaded or a call site changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assumption {
    /// No class extends this one.
    NoSubclass(&'static Class),
    /// No method overrides this one.
    NoOverride(&'static Method),
    /// No `CallSite` with this identity hash gets another target. The compiler checks the target itself.
    CallSite(i32),
}

impl Assumption {
    fn flag(self) -> Option<&'static AtomicU8> {
        match self {
            Self::NoSubclass(class) => Some(&class.assumption),
            Self::NoOverride(method) => Some(&method.assumption),
            Self::CallSite(_) => None,
        }
    }

    /// Whether it holds. If so, the compiler will hear when it stops holding.
    pub fn rely(self) -> bool {
        self.flag().is_none_or(|flag| flag.fetch_or(ASSUMED, SeqCst) & BROKEN == 0)
    }
}

impl Thread {
    fn break_assumption(&mut self, assumption: Assumption) {
        // A thread that finds it broken by another must still wait until the code is gone, so the mark stays till then.
        let Some(compiler) = vm().compiler() else { return };
        if assumption.flag().is_none_or(|flag| flag.fetch_or(BROKEN, SeqCst) & ASSUMED != 0) {
            compiler.broken(self, assumption);
            assumption.flag().inspect(|flag| flag.store(BROKEN, SeqCst));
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

    /// Tells compiled code that the target of this `java.lang.invoke.CallSite` has been written.
    pub fn call_site_changed(&mut self, site: Handle) {
        self.break_assumption(Assumption::CallSite(self.identity_hash(site)));
    }
}
