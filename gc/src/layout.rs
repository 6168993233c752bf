//! The table of shapes, in the form that the collectors read.
//!
//! The table is one mapping with a place for every index, so a lookup is an addition and entries never move.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicUsize};

use tenure_alloc::sync::Mutex;
use tenure_alloc::{Address, Bytes, MapError, Purpose, Region};

use crate::filler::{ARRAY_FILLER, ARRAY_FILLER_BASE, WORD_FILLER, is_filler};
use crate::header::{self, ALIGNMENT, LENGTH_OFFSET};
use crate::{Element, ObjRef, ReferenceKind, Shape, ShapeError, ShapeId, Slot, array_size};

const FIRST_FIELD: u32 = header::SIZE as u32;
const SLOT: u32 = Slot::SIZE.0 as u32;
const TOP_BIT: u32 = 1 << (u32::BITS - 1);

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(crate) enum Kind {
    #[default]
    Undefined = 0,
    /// A fixed size, with every slot in the mask.
    Simple,
    /// A fixed size, with more to it in [`Extra`].
    Complex,
    PlainArray,
    ReferenceArray,
}

/// The fields that make an object a reference.
#[derive(Clone, Copy)]
pub(crate) struct ReferenceFields {
    pub(crate) kind: ReferenceKind,
    pub(crate) referent: u32,
    pub(crate) discovered: u32,
}

pub(crate) struct Extra {
    /// The offsets, in order, of the strong slots that lie beyond the mask.
    pub(crate) far_slots: Box<[u32]>,
    pub(crate) reference: Option<ReferenceFields>,
}

/// One entry of the table. All zeroes is an undefined one.
#[derive(Default)]
#[repr(C, align(32))]
pub(crate) struct Layout {
    pub(crate) kind: Kind,
    element_shift: u8,
    /// The size of an object, or the offset of an array's first element.
    size: u32,
    /// The `i`th bit from the top is set if the `i`th place after the header is a strong slot.
    mask: u32,
    /// The number of the last full collection that met an object of this shape.
    pub(crate) met_in: AtomicU32,
    pub(crate) extra: Option<Box<Extra>>,
    /// The address of the owner's global slot, or zero.
    owner: AtomicUsize,
}

impl Layout {
    fn new(shape: Shape<'_>) -> Result<Self, ShapeError> {
        match shape {
            Shape::Object { size, references } => Self::object(size, references, None),
            Shape::Reference { size, references, kind, referent, discovered } => {
                Self::object(size, references, Some(ReferenceFields { kind, referent, discovered }))
            }
            Shape::Array { element, base } => {
                let (kind, element_size) = match element {
                    Element::Reference => (Kind::ReferenceArray, SLOT),
                    Element::Plain(size @ (1 | 2 | 4 | 8)) => (Kind::PlainArray, size.into()),
                    Element::Plain(size) => return Err(ShapeError::ElementSize(size)),
                };
                if (base as usize) < LENGTH_OFFSET + size_of::<u32>() || !base.is_multiple_of(element_size) {
                    return Err(ShapeError::Offset(base));
                }
                Ok(Self { kind, element_shift: element_size.ilog2() as u8, size: base, ..Self::default() })
            }
        }
    }

    fn object(size: u32, references: &[u32], reference: Option<ReferenceFields>) -> Result<Self, ShapeError> {
        if size == 0 || !(size as usize).is_multiple_of(ALIGNMENT) {
            return Err(ShapeError::Size(size));
        }
        let mut slots = references.to_vec();
        if let Some(ReferenceFields { kind, referent, discovered }) = reference {
            let next = if let ReferenceKind::Final { next } = kind { Some(next) } else { None };
            if let Some(shared) = [referent, discovered].into_iter().find(|&offset| Some(offset) == next) {
                return Err(ShapeError::Offset(shared));
            } else if referent == discovered {
                return Err(ShapeError::Offset(referent));
            }
            slots.extend([referent, discovered].into_iter().chain(next));
        }
        slots.sort_unstable();
        slots.dedup();
        if let Some(&misfit) = slots.iter().find(|&&offset| !field_fits(offset, SLOT, size)) {
            return Err(ShapeError::Offset(misfit));
        }
        slots.retain(|&offset| reference.is_none_or(|fields| fields.referent != offset));
        let far_slots = slots.split_off(slots.partition_point(|&offset| offset < FIRST_FIELD + SLOT * u32::BITS));
        let mask = slots.iter().fold(0, |mask, offset| mask | TOP_BIT >> ((offset - FIRST_FIELD) / SLOT));
        let extra =
            (reference.is_some() || !far_slots.is_empty()).then(|| Extra { far_slots: far_slots.into(), reference });
        let kind = if extra.is_some() { Kind::Complex } else { Kind::Simple };
        let layout = Self { kind, size, mask, extra: extra.map(Box::new), ..Self::default() };
        match reference.map(|fields| fields.kind) {
            Some(ReferenceKind::Soft { timestamp }) if !layout.has_plain_at(timestamp, 8) => {
                Err(ShapeError::Offset(timestamp))
            }
            _ => Ok(layout),
        }
    }

    #[inline(always)]
    pub(crate) fn is_array(&self) -> bool {
        self.kind >= Kind::PlainArray
    }

    #[inline(always)]
    pub(crate) fn object_size(&self) -> Option<Bytes> {
        (!self.is_array()).then_some(Bytes(self.size as usize))
    }

    #[inline(always)]
    pub(crate) fn array_size(&self, length: u32) -> Option<Bytes> {
        self.is_array().then(|| array_size(self.size, self.element_shift.into(), length))
    }

    #[inline(always)]
    pub(crate) fn size_of(&self, object: ObjRef) -> Bytes {
        self.object_size().unwrap_or_else(|| array_size(self.size, self.element_shift.into(), object.array_length()))
    }

    #[inline(always)]
    pub(crate) fn reference(&self) -> Option<ReferenceFields> {
        self.extra.as_ref()?.reference
    }

    /// The object that a live object of this shape keeps alive.
    pub(crate) fn owner(&self) -> Option<ObjRef> {
        let address = Address(self.owner.load(Relaxed));
        // SAFETY: it is the slot of one of this heap's globals, whose pages last as long as the heap.
        (address != Address::NULL).then(|| unsafe { Slot::at(address) }.load())?
    }

    /// The first element and the length, if `array` is an array of references.
    #[inline(always)]
    pub(crate) fn reference_elements(&self, array: ObjRef) -> Option<(Slot, usize)> {
        // SAFETY: the elements start at this offset.
        (self.kind == Kind::ReferenceArray)
            .then(|| (unsafe { array.slot(self.size as usize) }, array.array_length() as usize))
    }

    /// The offset of the first element, if this is an array of plain elements of `size` bytes.
    #[inline(always)]
    pub(crate) fn plain_elements(&self, size: usize) -> Option<Bytes> {
        (self.kind == Kind::PlainArray && 1 << self.element_shift == size).then_some(Bytes(self.size as usize))
    }

    #[inline]
    pub(crate) fn has_slot_at(&self, offset: u32) -> bool {
        let near = |place| TOP_BIT.checked_shr(place).is_some_and(|bit| self.mask & bit != 0);
        let far = |extra: &Extra| {
            extra.far_slots.binary_search(&offset).is_ok()
                || extra.reference.is_some_and(|fields| fields.referent == offset)
        };
        field_fits(offset, SLOT, self.size)
            && (near((offset - FIRST_FIELD) / SLOT) || self.extra.as_deref().is_some_and(far))
    }

    #[inline]
    pub(crate) fn has_plain_at(&self, offset: u32, size: u32) -> bool {
        let is_slot = |byte: u32| self.has_slot_at(byte - byte % SLOT);
        !self.is_array() && field_fits(offset, size, self.size) && !is_slot(offset) && !is_slot(offset + size - 1)
    }

    /// Visits the slots in the mask, last first. For [`Kind::Simple`] that is all of them, and for an array none.
    #[inline(always)]
    pub(crate) fn for_each_near_slot(&self, object: ObjRef, mut visit: impl FnMut(Slot)) {
        let mut mask = self.mask;
        while mask != 0 {
            let place = u32::BITS - 1 - mask.trailing_zeros();
            mask &= mask - 1;
            // SAFETY: the mask lists the object's slots.
            visit(unsafe { object.slot((FIRST_FIELD + SLOT * place) as usize) });
        }
    }

    /// Visits the strong slots of an object that are not in the mask.
    #[inline]
    pub(crate) fn for_each_far_slot(&self, object: ObjRef, mut visit: impl FnMut(Slot)) {
        for &offset in self.extra.iter().flat_map(|extra| &extra.far_slots) {
            // SAFETY: the list is of the object's slots.
            visit(unsafe { object.slot(offset as usize) });
        }
    }

    /// Visits every slot, a referent included.
    #[inline(always)]
    pub(crate) fn for_each_slot(&self, object: ObjRef, mut visit: impl FnMut(Slot)) {
        self.for_each_near_slot(object, &mut visit);
        if self.kind == Kind::Complex {
            self.for_each_far_slot(object, &mut visit);
            if let Some(fields) = self.reference() {
                visit(fields.referent_of(object));
            }
        } else if let Some((first, length)) = self.reference_elements(object) {
            for index in 0..length {
                visit(first.skip(index));
            }
        }
    }

    /// The offset of an array's first element.
    pub(crate) fn array_base(&self) -> Bytes {
        Bytes(self.size as usize)
    }
}

impl ReferenceFields {
    #[inline]
    pub(crate) fn referent_of(self, reference: ObjRef) -> Slot {
        // SAFETY: the offset was checked when the shape was defined.
        unsafe { reference.slot(self.referent as usize) }
    }
}

#[inline]
fn field_fits(offset: u32, size: u32, object_size: u32) -> bool {
    offset >= FIRST_FIELD && offset.is_multiple_of(size) && offset < object_size
}

/// The table's address, which a collector's loop keeps in a register.
#[derive(Clone, Copy)]
pub(crate) struct Layouts<'t>(Address, std::marker::PhantomData<&'t Layout>);

impl<'t> Layouts<'t> {
    #[inline(always)]
    fn place(self, shape: ShapeId) -> *mut Layout {
        (self.0 + Bytes(size_of::<Layout>()) * shape.index() as usize).as_ptr()
    }

    /// The layout of a shape that some object has.
    #[inline(always)]
    pub(crate) fn get(self, shape: ShapeId) -> &'t Layout {
        // SAFETY: every index has a place, and an entry is not written while an object has its shape.
        unsafe { &*self.place(shape) }
    }

    fn kind(self, shape: ShapeId) -> &'t AtomicU8 {
        // SAFETY: the kind is the entry's first byte.
        unsafe { AtomicU8::from_ptr(self.place(shape).cast()) }
    }
}

/// Looks up the layouts of one object after another, and remembers the last.
///
/// A collector's next address comes from the layout, which comes from the header. While the shape repeats, the
/// processor predicts the comparison here and runs ahead without waiting for either.
pub(crate) struct LayoutCache<'t> {
    layouts: Layouts<'t>,
    shape: ShapeId,
    layout: &'t Layout,
}

impl<'t> LayoutCache<'t> {
    #[inline(always)]
    pub(crate) fn new(layouts: Layouts<'t>) -> Self {
        Self { layouts, shape: WORD_FILLER, layout: layouts.get(WORD_FILLER) }
    }

    #[inline(always)]
    pub(crate) fn get(&mut self, shape: ShapeId) -> &'t Layout {
        if shape != self.shape {
            // This keeps the compiler from replacing the branch by arithmetic.
            std::hint::black_box(());
            (self.shape, self.layout) = (shape, self.layouts.get(shape));
        }
        self.layout
    }
}

#[derive(Default)]
struct Indices {
    used: u32,
    released: Vec<ShapeId>,
}

pub(crate) struct ShapeTable {
    entries: Region,
    indices: Mutex<Indices>,
}

impl ShapeTable {
    pub(crate) fn new() -> Result<Self, MapError> {
        let entries =
            Region::zeroed(Bytes(size_of::<Layout>()) * ShapeId::LIMIT as usize)?.used_for(Purpose::Collector);
        let table = Self { entries, indices: Mutex::new(Indices { used: WORD_FILLER.index(), released: Vec::new() }) };
        let word = table.define(Shape::Object { size: FIRST_FIELD, references: &[] });
        let array = table.define(Shape::Array { element: Element::Plain(ALIGNMENT as u8), base: ARRAY_FILLER_BASE });
        assert_eq!((word, array), (Ok(WORD_FILLER), Ok(ARRAY_FILLER)));
        Ok(table)
    }

    #[inline(always)]
    pub(crate) fn view(&self) -> Layouts<'_> {
        Layouts(self.entries.start(), std::marker::PhantomData)
    }

    #[inline(always)]
    pub(crate) fn of(&self, object: ObjRef) -> &Layout {
        self.view().get(object.shape())
    }

    #[inline]
    pub(crate) fn find(&self, shape: ShapeId) -> Option<&Layout> {
        // Acquire: pairs with the Release in `define`, which publishes the rest of the entry.
        (self.view().kind(shape).load(Acquire) != Kind::Undefined as u8).then(|| self.view().get(shape))
    }

    /// The layout of a shape that the embedder names.
    #[inline]
    pub(crate) fn defined(&self, shape: ShapeId) -> &Layout {
        self.find(shape).filter(|_| !is_filler(shape)).expect("the shape is not defined in this heap")
    }

    pub(crate) fn define(&self, shape: Shape<'_>) -> Result<ShapeId, ShapeError> {
        let Layout { kind, element_shift, size, mask, extra, .. } = Layout::new(shape)?;
        let mut indices = self.indices.lock();
        let id = match indices.released.pop() {
            Some(id) => id,
            None if indices.used == ShapeId::LIMIT => return Err(ShapeError::TooMany),
            None => {
                indices.used += 1;
                ShapeId::from_index(indices.used - 1)
            }
        };
        let entry = self.view().place(id);
        // SAFETY: the entry is undefined, so others read only its kind.
        unsafe {
            ((*entry).element_shift, (*entry).size, (*entry).mask, (*entry).extra) = (element_shift, size, mask, extra)
        };
        self.view().kind(id).store(kind as u8, Release);
        Ok(id)
    }

    pub(crate) fn set_owner(&self, shape: ShapeId, owner: Slot) {
        self.defined(shape).owner.store(owner.address().0, Relaxed);
    }

    /// # Safety
    /// Nothing uses `shape` any more.
    pub(crate) unsafe fn release(&self, shape: ShapeId) {
        self.defined(shape);
        // SAFETY: the caller's promise.
        unsafe { *self.view().place(shape) = Layout::default() };
        self.indices.lock().released.push(shape);
    }
}

impl Drop for ShapeTable {
    fn drop(&mut self) {
        for index in 0..self.indices.lock().used {
            // SAFETY: every entry is valid, and the table is not read again.
            unsafe { self.view().place(ShapeId::from_index(index)).drop_in_place() };
        }
    }
}
