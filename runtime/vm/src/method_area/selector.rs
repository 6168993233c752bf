//! Interface dispatch.
//!
//! No interface tables are built at link time. A call site holds a [`Selector`], and each receiver class remembers, in
//! an open-addressed table, what each selector has selected. So a call costs the same however many receiver classes its
//! site sees. A table only holds selectors of its class's own interfaces, which outlive the class.

use std::{iter, ptr};

use super::{Class, Method, OnceRef};
use crate::{Java, Thread};

/// An interface and a method resolved in it. There is one for each such pair.
pub(crate) struct Selector {
    pub interface: &'static Class,
    pub method: &'static Method,
    next: Option<&'static Selector>,
}

impl Selector {
    /// The selector of `method` as called through `interface`.
    pub fn of(thread: &mut Thread, interface: &'static Class, method: &'static Method) -> Java<&'static Selector> {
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

#[derive(Default)]
struct Entry {
    selector: OnceRef<Selector>,
    target: OnceRef<Method>,
}

/// A power of two of entries, at most half of them in use.
struct Table(&'static [Entry]);

impl Table {
    /// The entry of `selector`, or else the empty one where it belongs.
    #[inline(always)]
    fn probe(&self, selector: &Selector) -> (&'static Entry, bool) {
        let mut index = selector.method.hash as usize;
        loop {
            // SAFETY: the length is a power of two, so the mask keeps the index below it.
            let entry = unsafe { self.0.get_unchecked(index & (self.0.len() - 1)) };
            match entry.selector.get() {
                Some(other) if ptr::eq(other, selector) => return (entry, true),
                Some(_) => index += 1,
                None => return (entry, false),
            }
        }
    }

    fn insert(&self, selector: &'static Selector, target: &'static Method) {
        let (entry, _) = self.probe(selector);
        // The target comes first: a reader that finds the selector then finds its target.
        entry.target.replace(target);
        entry.selector.replace(selector);
    }

    fn pairs(&self) -> impl Iterator<Item = (&'static Selector, &'static Method)> + use<> {
        self.0.iter().filter_map(|entry| entry.selector.get().zip(entry.target.get()))
    }
}

/// What each selector has selected in one receiver class. Readers take no lock.
#[derive(Default)]
pub(crate) struct SelectorCache(OnceRef<Table>);

impl SelectorCache {
    #[inline(always)]
    pub fn get(&self, selector: &Selector) -> Option<&'static Method> {
        let (entry, found) = self.0.get()?.probe(selector);
        if found { entry.target.get() } else { None }
    }

    /// Remembers that `selector` selects `target` in `class`.
    pub fn remember(
        thread: &mut Thread,
        class: &'static Class,
        selector: &'static Selector,
        target: &'static Method,
    ) -> Java<()> {
        let cache = &class.selections.0;
        loop {
            let capacity = {
                let _guard = class.group.lock();
                match cache.get() {
                    Some(table) if table.pairs().count() < table.0.len() / 2 => {
                        table.insert(selector, target);
                        return Ok(());
                    }
                    table => table.map_or(4, |table| table.0.len() * 4),
                }
            };
            let entries = thread.store_slice(class.group, (0..capacity).map(|_| Entry::default()))?;
            let larger = &*thread.store(class.group, Table(entries))?;
            let _guard = class.group.lock();
            if cache.get().is_none_or(|table| table.0.len() < capacity) {
                cache.get().into_iter().flat_map(Table::pairs).for_each(|(key, value)| larger.insert(key, value));
                cache.replace(larger);
            }
        }
    }
}
