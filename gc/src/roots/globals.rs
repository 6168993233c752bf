//! Roots that belong to no thread.
//!
//! Cells are cut from aligned pages that never move, and each page names its table. There are several tables for
//! each strength, so that threads seldom share a lock.
//!
//! Invariant G1: a cell that holds a young reference is on its table's young list, so a young collection reads no
//! other cell. Invariant G2: a free cell holds null.

use std::pin::Pin;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use tenure_alloc::sync::{Mutex, bounded};
use tenure_alloc::{Address, Bytes};

use crate::object::Boundary;
use crate::{Mutator, MutatorId, ObjRef, Slot};

const SHARDS: usize = bounded(8, 1);
const PAGE: Bytes = Bytes(align_of::<Page>());

/// Which collections keep a global's object alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strength {
    /// All of them.
    Strong,
    /// None. The global is cleared with phantom references, after finalizable objects are revived.
    Weak,
    /// Young collections. A full collection treats the global as weak.
    WeakInFull,
}

impl Strength {
    pub(crate) const ALL: [Self; 3] = [Self::Strong, Self::Weak, Self::WeakInFull];
}

#[derive(Default)]
#[repr(C, align(8))]
struct Cell {
    value: AtomicU32,
    /// Whether the cell is on the young list. It changes under the table's lock.
    listed: AtomicBool,
}

#[repr(C, align(4096))]
struct Page {
    table: Address,
    cells: [Cell; 511],
}

/// A cell of some table that is known to be alive.
#[derive(Clone, Copy)]
struct CellRef(NonNull<Cell>);

// SAFETY: a cell is all atomics.
unsafe impl Send for CellRef {}
// SAFETY: as above.
unsafe impl Sync for CellRef {}

impl std::ops::Deref for CellRef {
    type Target = Cell;
    #[inline(always)]
    fn deref(&self) -> &Cell {
        // SAFETY: a `CellRef` is held only by its table or by a `Global` that keeps the table alive.
        unsafe { self.0.as_ref() }
    }
}

#[derive(Default)]
struct Lists {
    pages: Vec<Pin<Box<Page>>>,
    free: Vec<CellRef>,
    young: Vec<CellRef>,
}

struct Table {
    strength: Strength,
    boundary: Boundary,
    /// Whether the young list has entries. Only running mutators and pauses write it, so safepoints order it.
    has_young: AtomicBool,
    lists: Mutex<Lists>,
}

impl Table {
    fn list_if_young(&self, lists: &mut Lists, cell: CellRef) {
        if self.boundary.young(Slot::of(&cell.value).load()).is_some() && !cell.listed.load(Relaxed) {
            cell.listed.store(true, Relaxed);
            lists.young.push(cell);
            self.has_young.store(true, Relaxed);
        }
    }
}

/// A root with a fixed address. Dropping it, which any thread may do at any time, releases it.
pub struct Global {
    cell: CellRef,
    table: Arc<Table>,
}

impl Global {
    /// The object, or `None` if there is none or a collection cleared it.
    ///
    /// # Safety
    /// The calling thread is a running mutator of this global's heap, and keeps [the raw rule](crate).
    #[inline(always)]
    pub unsafe fn load(&self) -> Option<ObjRef> {
        self.cell().load()
    }

    /// Replaces the object. `mutator` shows that the calling thread is running.
    pub fn store(&self, mutator: &Mutator, value: Option<ObjRef>) {
        assert!(mutator.heap().globals.holds(self), "the global is a root of another heap");
        self.cell().store(value);
        if self.table.boundary.young(value).is_some() && !self.cell.listed.load(Relaxed) {
            self.table.list_if_young(&mut self.table.lists.lock(), self.cell);
        }
    }

    /// Whether the global holds no object. Any thread may ask.
    #[inline]
    pub fn is_cleared(&self) -> bool {
        self.cell.value.load(Relaxed) == 0
    }

    /// Which collections keep the object alive.
    pub fn strength(&self) -> Strength {
        self.table.strength
    }

    /// The 8-aligned address of the global's slot, from which a running mutator may load. Stores go through
    /// [`store`](Self::store).
    #[inline(always)]
    pub fn address(&self) -> Address {
        self.cell().address()
    }

    /// Gives up ownership without releasing the global, and returns its [`address`](Self::address).
    pub fn into_raw(self) -> Address {
        std::mem::ManuallyDrop::new(self).address()
    }

    /// Takes back ownership of a global.
    ///
    /// # Safety
    /// `address` came from [`into_raw`](Self::into_raw), and at most one of the globals made from it is dropped.
    pub unsafe fn from_raw(address: Address) -> Self {
        // SAFETY: the cell's page starts with the address of its table, of which `into_raw` kept one count.
        unsafe {
            let table = Arc::from_raw(address.align_down(PAGE).read::<Address>().as_ptr());
            Self { cell: CellRef(NonNull::new_unchecked(address.as_ptr())), table }
        }
    }

    #[inline(always)]
    pub(crate) fn cell(&self) -> Slot {
        Slot::of(&self.cell.value)
    }
}

impl Drop for Global {
    fn drop(&mut self) {
        // The lock keeps a collection from writing the object's new address over the null.
        let mut lists = self.table.lists.lock();
        self.cell().store(None);
        lists.free.push(self.cell);
    }
}

impl std::fmt::Debug for Global {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} global at {:?}", self.strength(), self.address())
    }
}

/// All the globals of one heap.
pub(crate) struct Globals {
    tables: [[Arc<Table>; SHARDS]; Strength::ALL.len()],
    cleared: [AtomicU64; Strength::ALL.len()],
}

impl Globals {
    pub(crate) fn new(boundary: Boundary) -> Self {
        let table = |strength| Table { strength, boundary, has_young: AtomicBool::new(false), lists: Mutex::default() };
        let tables = Strength::ALL.map(|strength| std::array::from_fn(|_| Arc::new(table(strength))));
        Self { tables, cleared: Default::default() }
    }

    pub(crate) fn create(&self, creator: MutatorId, value: Option<ObjRef>, strength: Strength) -> Global {
        let shards = &self.tables[strength as usize];
        let table = &shards[creator.0 as usize % shards.len()];
        let mut lists = table.lists.lock();
        let cell = lists.free.pop().unwrap_or_else(|| {
            let cells = std::array::from_fn(|_| Cell::default());
            let page = Box::pin(Page { table: Address::from_ptr(Arc::as_ptr(table)), cells });
            lists.free.extend(page.cells[1..].iter().rev().map(|cell| CellRef(cell.into())));
            let first = CellRef((&page.cells[0]).into());
            lists.pages.push(page);
            first
        });
        Slot::of(&cell.value).store(value);
        table.list_if_young(&mut lists, cell);
        Global { cell, table: Arc::clone(table) }
    }

    pub(crate) fn holds(&self, global: &Global) -> bool {
        self.tables[global.strength() as usize].iter().any(|table| Arc::ptr_eq(table, &global.table))
    }

    pub(crate) fn cleared(&self, strength: Strength) -> u64 {
        self.cleared[strength as usize].load(Relaxed)
    }

    /// In a pause, replaces each young object of `strength` by what `update` gives for it.
    pub(crate) fn update_young(&self, strength: Strength, mut update: impl FnMut(ObjRef) -> Option<ObjRef>) {
        for table in self.tables[strength as usize].iter().filter(|table| table.has_young.load(Relaxed)) {
            let mut lists = table.lists.lock();
            lists.young.retain(|cell| {
                let slot = Slot::of(&cell.value);
                if let Some(object) = table.boundary.young(slot.load()) {
                    self.replace(strength, slot, update(object));
                }
                let young = table.boundary.young(slot.load()).is_some();
                cell.listed.store(young, Relaxed);
                young
            });
            table.has_young.store(!lists.young.is_empty(), Relaxed);
        }
    }

    /// In a pause, replaces each object of `strength` by what `update` gives for it. Nothing old becomes young.
    pub(crate) fn update_all(&self, strength: Strength, mut update: impl FnMut(ObjRef) -> Option<ObjRef>) {
        self.for_each(strength, |slot, object, _| self.replace(strength, slot, update(object)));
    }

    /// In a pause, shows `visit` each global of `strength` that has an object, and whether it is on a young list.
    pub(crate) fn for_each(&self, strength: Strength, mut visit: impl FnMut(Slot, ObjRef, bool)) {
        for table in &self.tables[strength as usize] {
            for cell in table.lists.lock().pages.iter().flat_map(|page| &page.cells) {
                let slot = Slot::of(&cell.value);
                if let Some(object) = slot.load() {
                    visit(slot, object, cell.listed.load(Relaxed) && table.has_young.load(Relaxed));
                }
            }
        }
    }

    fn replace(&self, strength: Strength, slot: Slot, value: Option<ObjRef>) {
        slot.store(value);
        if value.is_none() {
            // Only the thread that stopped the world writes the count.
            self.cleared[strength as usize].store(self.cleared(strength) + 1, Relaxed);
        }
    }
}
