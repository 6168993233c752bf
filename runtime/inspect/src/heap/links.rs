//! The references by which an object keeps others alive.

use std::marker::PhantomData;

use super::{Object, World};

/// Where the objects of one shape have their strong references. Each has a number, so a walk can stop and go on.
pub(crate) struct Links<'w> {
    shape: usize,
    /// Link 0: the mirror of a class that could be unloaded.
    class: Option<Object<'w>>,
    /// Link 1: the referent of a `FinalReference` that has been queued. These are the offsets of `next` and `referent`.
    revived: Option<(usize, usize)>,
    slots: Slots,
}

enum Slots {
    Fields(Vec<usize>),
    /// With the offset of the first.
    Elements(usize),
}

impl<'w> Links<'w> {
    /// The number of the first field or element.
    pub const FIRST_SLOT: usize = 2;

    pub fn of(world: World<'w>, sample: Object<'w>) -> Self {
        let class = sample.class();
        let offset = |name| sample.field(name).map(|field| field.offset() as usize);
        let referent = offset("referent").filter(|_| class.extends_boot_class("java/lang/ref/Reference"));
        let slots = match class.array_layout().zip(class.component()) {
            Some(((base, _), component)) if component.primitive().is_none() => Slots::Elements(base as usize),
            _ => {
                let mut offsets = Vec::new();
                world
                    .stopped
                    .heap()
                    .for_each_slot(sample.0, |slot| offsets.push((slot.address() - sample.0.address()).0));
                offsets.retain(|&offset| Some(offset) != referent);
                Slots::Fields(offsets)
            }
        };
        Self {
            shape: sample.shape(),
            class: (!class.group().is_permanent()).then(|| world.mirror(class)),
            revived: offset("next").zip(referent).filter(|_| class.extends_boot_class("java/lang/ref/FinalReference")),
            slots,
        }
    }

    /// What the link of this number refers to, or `None` if `object`, which has this shape, has no more links.
    #[inline(always)]
    pub fn get(&self, object: Object<'w>, number: usize) -> Option<Option<Object<'w>>> {
        assert_eq!(object.shape(), self.shape);
        // SAFETY: each offset is that of a reference in an object of this shape, or of an element within bounds.
        let load = |offset| unsafe { object.0.slot(offset) }.load().map(|target| Object(target, PhantomData));
        Some(match (number.checked_sub(Self::FIRST_SLOT), &self.slots) {
            (None, _) if number == 0 => self.class,
            (None, _) => self.revived.and_then(|(next, referent)| load(next).and(load(referent))),
            (Some(index), Slots::Fields(offsets)) => load(*offsets.get(index)?),
            (Some(index), Slots::Elements(base)) => {
                load((index < object.0.array_length() as usize).then_some(base + 4 * index)?)
            }
        })
    }

    /// The lowest number of a link that may be set.
    #[inline(always)]
    pub fn first(&self) -> usize {
        if self.class.is_some() || self.revived.is_some() { 0 } else { Self::FIRST_SLOT }
    }
}
