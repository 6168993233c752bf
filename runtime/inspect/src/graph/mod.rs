//! The live objects as a graph: who retains what, and by which path.
//!
//! Nothing is copied out of the heap. The graph is an index from addresses to dense numbers, which takes 3% of what the
//! objects take, and each analysis adds a few 32-bit words for each object while it runs.

mod budget;
mod dominators;
mod paths;
mod table;

pub(crate) use self::budget::{Budget, Exceeded};
use self::dominators::Digraph;
pub(crate) use self::dominators::Dominators;
pub(crate) use self::paths::Path;
pub(crate) use self::table::Table;
use crate::heap::{Links, Object, Roots, World, by_shape};

/// The index has two words for each 32 possible addresses: which of them start an object, and how many objects lie before.
const BLOCK: u64 = 32 * tenure_gc::header::ALIGNMENT as u64;

/// The strong references among the objects of the stopped heap.
pub(crate) struct Graph<'w> {
    pub world: World<'w>,
    pub roots: Roots<'w>,
    pub budget: Budget,
    start: u64,
    index: Table,
    count: usize,
    links: Vec<Option<Links<'w>>>,
}

impl<'w> Graph<'w> {
    pub fn of(world: World<'w>, budget: Budget) -> Result<Self, Exceeded> {
        let (heap, mut links, mut count) = (world.stopped.heap(), Vec::new(), 0);
        let spaces = heap.space_map().spaces;
        let start = spaces.iter().map(|(start, _)| start.0).min().unwrap_or_default() as u64;
        let end = spaces.iter().map(|&(start, usage)| (start + usage.used).0).max().unwrap_or_default() as u64;
        budget.check(heap.usage().used().0 / 32)?;
        let mut index = Table::zeroed(((end - start) / BLOCK + 1) as usize * 2)?;
        world.for_each_object(|object| {
            by_shape(&mut links, object, || Links::of(world, object));
            let (block, bit) = locate(object.id() - start);
            if index[block] == 0 {
                index[block + 1] = count as u32;
            }
            index[block] |= bit;
            count += 1;
        });
        let budget = budget.less(heap.usage().used().0 / 32);
        Ok(Self { world, roots: Roots::of(world), budget, start, index, count, links })
    }

    #[inline(always)]
    fn links(&self, object: Object<'w>) -> &Links<'w> {
        self.links[object.shape()].as_ref().expect("every shape was seen")
    }

    pub fn dominators(&self) -> Result<Dominators<Object<'w>>, Exceeded> {
        Dominators::of(self, self.roots.held.iter().map(|&(_, object)| object), self.budget)
    }
}

/// The place in the index, and the bit there, of the object at this offset in the heap.
#[inline(always)]
fn locate(offset: u64) -> (usize, u32) {
    ((offset / BLOCK) as usize * 2, 1 << (offset % BLOCK / (BLOCK / 32)))
}

impl<'w> Digraph for Graph<'w> {
    type Node = Object<'w>;

    fn len(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn rank(&self, object: Object<'w>) -> usize {
        let (block, bit) = locate(object.id() - self.start);
        (self.index[block + 1] + (self.index[block] & (bit - 1)).count_ones()) as usize
    }

    #[inline(always)]
    fn next_successor(&self, object: Object<'w>, cursor: &mut u32) -> Option<Object<'w>> {
        let links = self.links(object);
        let mut number = links.first().max(*cursor as usize);
        loop {
            number += 1;
            if let Some(target) = links.get(object, number - 1)? {
                *cursor = number as u32;
                // A search comes back for the later elements of an array one by one.
                links.get(object, number + 8).flatten().inspect(|later| later.prefetch());
                target.prefetch();
                return Some(target);
            }
        }
    }
}
