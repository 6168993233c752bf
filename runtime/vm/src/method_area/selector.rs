//! Interface dispatch.
//!
//! No interface tables are built at link time. A call site holds a [`Selector`], and each receiver class remembers, in
//! an open-addressed table, what each selector has selected. So a call costs the same however many receiver classes its
//! site sees. A table only holds selectors of its class's own interfaces, which outlive the class.

use std::iter;

use tenure_threads::publish::{GrowingMap, MapEntry, MapKey, MapTable};

use super::{Class, Method};
use crate::{Java, Thread};

/// An interface and a method resolved in it. There is one for each such pair.
pub struct Selector {
    /// The interface.
    pub interface: &'static Class,
    /// The method.
    pub method: &'static Method,
    next: Option<&'static Selector>,
}

impl Selector {
    /// Where the search for it begins in a class's table.
    #[inline(always)]
    pub fn hash(&self) -> u32 {
        self.method.hash
    }

    /// The selector of `method` as called through `interface`.
    pub(crate) fn of(
        thread: &mut Thread,
        interface: &'static Class,
        method: &'static Method,
    ) -> Java<&'static Selector> {
        let own = method.class() == interface;
        if let Some(selector) = method.selector.get().filter(|_| own) {
            return Ok(selector);
        }
        let find = || iter::successors(interface.selectors.get(), |s| s.next).find(|s| s.method == method);
        if let Some(selector) = find() {
            return Ok(selector);
        }
        let fresh = thread.store(interface.group, Selector { interface, method, next: None })?;
        let _guard = interface.group.lock();
        Ok(find().unwrap_or_else(|| {
            fresh.next = interface.selectors.get();
            let fresh = &*fresh;
            interface.selectors.replace(fresh);
            if own {
                method.selector.replace(fresh);
            }
            fresh
        }))
    }
}

impl MapKey for Selector {
    #[inline(always)]
    fn hash(&self) -> usize {
        self.method.hash as usize
    }
}

/// What each selector has selected in one receiver class.
pub(crate) type SelectorCache = GrowingMap<Selector, Method>;

impl Thread {
    /// Remembers that `selector` selects `target` in `class`.
    pub(crate) fn remember_selection(
        &mut self,
        class: &'static Class,
        selector: &'static Selector,
        target: &'static Method,
    ) -> Java<()> {
        let mut spare = None;
        while let Err(capacity) = class.selections.insert(selector, target, spare) {
            let entries = self.store_slice(class.group, (0..capacity).map(|_| MapEntry::default()))?;
            spare = Some(&*self.store(class.group, MapTable::new(entries))?);
        }
        Ok(())
    }
}
