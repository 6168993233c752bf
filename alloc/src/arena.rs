//! Bump allocation of plain data that is all freed at once.
//!
//! An arena's first chunk is small, since it may serve one tiny class. Each further chunk is twice as large, up to a
//! cap that bounds the unused tail. Dropping the arena gives every chunk back to the pool; no value is dropped.

use std::alloc::Layout;
use std::ops::Range;
use std::ptr::NonNull;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::chunk_pool::SMALLEST_CHUNK;
use crate::{Address, ArenaFull, Bytes, ChunkPool};

/// Where the doubling of chunks stops.
const GROWTH_CAP: Bytes = Bytes::kib(64);

/// A bump allocator that threads can share. What it hands out never moves, and lives as long as the arena.
#[derive(Debug)]
pub struct Arena {
    pool: Arc<ChunkPool>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    chunks: Vec<Range<Address>>,
    /// The unused tail of one of the chunks.
    room: Range<Address>,
    used: Bytes,
    capacity: Bytes,
}

#[expect(clippy::mut_from_ref, reason = "every allocation is distinct memory")]
impl Arena {
    /// An arena that takes no memory until its first allocation.
    pub fn new(pool: Arc<ChunkPool>) -> Self {
        Self { pool, state: Mutex::default() }
    }

    /// The bytes allocated so far.
    pub fn used(&self) -> Bytes {
        self.state.lock().used
    }

    /// The size of the arena's chunks together.
    pub fn capacity(&self) -> Bytes {
        self.state.lock().capacity
    }

    /// Zeroed memory that fits `layout`.
    pub fn alloc_layout(&self, layout: Layout) -> Result<NonNull<u8>, ArenaFull> {
        let (size, alignment) = (Bytes(layout.size()), Bytes(layout.align()));
        if size == Bytes::ZERO {
            return Ok(layout.dangling_ptr());
        }
        let state = &mut *self.state.lock();
        let mut start = state.room.start.align_up(alignment);
        if start + size <= state.room.end {
            state.room.start = start + size;
        } else {
            let needed = size + alignment.saturating_sub(SMALLEST_CHUNK);
            let doubled = state.capacity.min(GROWTH_CAP).max(needed);
            // Near the pool's limit, a smaller chunk may still be had.
            let chunk = self.pool.take(doubled).or_else(|_| self.pool.take(needed))?;
            start = chunk.start.align_up(alignment);
            if chunk.end - (start + size) > state.room.end - state.room.start {
                state.room = start + size..chunk.end;
            }
            state.capacity += chunk.end - chunk.start;
            state.chunks.push(chunk);
        }
        state.used += size;
        self.pool.used.fetch_add(size.0, Relaxed);
        Ok(NonNull::new(start.as_ptr()).expect("mapped memory is not at address zero"))
    }

    /// Moves `value` into the arena. It is never dropped.
    pub fn alloc<T>(&self, value: T) -> Result<&mut T, ArenaFull> {
        let mut place = self.alloc_layout(Layout::new::<T>())?.cast::<T>();
        // SAFETY: the memory is fresh, fits a `T`, and lives as long as the arena.
        unsafe {
            place.write(value);
            Ok(place.as_mut())
        }
    }

    /// A copy of `values` in the arena.
    pub fn alloc_slice_copy<T: Copy>(&self, values: &[T]) -> Result<&mut [T], ArenaFull> {
        self.alloc_slice_fill_with(values.len(), |index| values[index])
    }

    /// A slice of `length` values made by `fill` from their indices. `fill` may itself allocate from the arena.
    pub fn alloc_slice_fill_with<T>(
        &self,
        length: usize,
        mut fill: impl FnMut(usize) -> T,
    ) -> Result<&mut [T], ArenaFull> {
        let layout = Layout::array::<T>(length).map_err(|_| ArenaFull::Limit(Bytes(isize::MAX as usize)))?;
        let first = self.alloc_layout(layout)?.cast::<T>();
        for index in 0..length {
            // SAFETY: the memory is fresh and fits `length` values.
            unsafe { first.add(index).write(fill(index)) };
        }
        // SAFETY: every element is written, and the memory lives as long as the arena.
        Ok(unsafe { slice::from_raw_parts_mut(first.as_ptr(), length) })
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        let state = self.state.get_mut();
        self.pool.used.fetch_sub(state.used.0, Relaxed);
        for chunk in state.chunks.drain(..) {
            // SAFETY: the chunk is this pool's, and every reference into it borrowed the arena.
            unsafe { self.pool.give_back(chunk) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn zeroed(arena: &Arena, size: usize, alignment: usize) -> Result<NonNull<[u8]>, ArenaFull> {
        let start = arena.alloc_layout(Layout::from_size_align(size, alignment).unwrap())?;
        assert_eq!(start.addr().get() % alignment, 0);
        Ok(NonNull::slice_from_raw_parts(start, size))
    }

    #[test]
    fn random_allocations_are_zeroed_disjoint_and_counted() {
        let pool = Arc::new(ChunkPool::new(None));
        let mut random = fastrand::Rng::with_seed(1);
        let mut arenas: Vec<_> = (0..20).map(|_| (Arena::new(pool.clone()), Vec::<NonNull<[u8]>>::new())).collect();
        for _ in 0..20_000 {
            let index = random.usize(..arenas.len());
            let (arena, blocks) = &mut arenas[index];
            let mark = index as u8 + 1;
            if random.u8(..50) == 0 {
                // SAFETY: the blocks' arena is alive.
                assert!(blocks.drain(..).all(|block| unsafe { block.as_ref() }.iter().all(|&byte| byte == mark)));
                *arena = Arena::new(pool.clone());
            }
            let largest = if random.u8(..200) == 0 { 600_000 } else { 700 };
            let mut block = zeroed(arena, random.usize(..largest), 1 << random.u8(..14).saturating_sub(1)).unwrap();
            // SAFETY: the block is fresh.
            let bytes = unsafe { block.as_mut() };
            assert!(bytes.iter().all(|&byte| byte == 0));
            bytes.fill(mark);
            blocks.push(block);
            let usage = pool.usage();
            assert_eq!(usage.used, arenas.iter().map(|(arena, _)| arena.used()).sum());
            assert!(usage.used <= usage.committed && usage.committed <= usage.reserved);
        }
        drop(arenas);
        let usage = pool.usage();
        assert_eq!((usage.used, usage.committed, usage.reserved), (Bytes::ZERO, Bytes::ZERO, Bytes::mib(4)));
    }

    #[test]
    fn what_small_arenas_free_under_a_limit_serves_a_large_one() {
        let pool = Arc::new(ChunkPool::new(Some(Bytes::mib(1))));
        let small = || Some(Arena::new(pool.clone())).filter(|arena| arena.alloc([1_u8; 900]).is_ok());
        let arenas: Vec<_> = std::iter::from_fn(small).collect();
        assert_eq!(arenas.len(), 1024);
        let large = Arena::new(pool.clone());
        assert!(matches!(zeroed(&large, 1 << 17, 8), Err(ArenaFull::Limit(_))));
        drop(arenas);
        assert_eq!(std::iter::from_fn(|| zeroed(&large, 1 << 17, 8).ok()).count(), 8);
    }

    #[test]
    fn memory_is_flat_through_many_arenas() {
        let pool = Arc::new(ChunkPool::new(Some(Bytes::mib(1))));
        let mut live = std::collections::VecDeque::new();
        for round in 0..100_000 {
            let arena = Arena::new(pool.clone());
            assert_eq!(arena.alloc_slice_copy(&[round; 20]).unwrap(), [round; 20]);
            arena.alloc_slice_fill_with(round % 400, |index| index).unwrap();
            live.push_back(arena);
            live.drain(..live.len().saturating_sub(100));
        }
        assert_eq!(pool.usage().reserved, Bytes::mib(4));
    }

    #[test]
    fn threads_share_an_arena() {
        let arena = Arena::new(Arc::new(ChunkPool::new(None)));
        std::thread::scope(|scope| {
            for id in 0..4_u64 {
                let arena = &arena;
                scope.spawn(move || {
                    let values: Vec<_> = (0..5000).map(|_| arena.alloc(id).unwrap()).collect();
                    assert!(values.iter().all(|value| **value == id));
                });
            }
        });
        assert_eq!(arena.used(), Bytes(4 * 5000 * 8));
    }

    #[test]
    fn an_impossible_size_is_an_error() {
        let arena = Arena::new(Arc::new(ChunkPool::new(None)));
        assert!(matches!(zeroed(&arena, 1 << 60, 8), Err(ArenaFull::Map(_))));
        assert!(arena.alloc_slice_fill_with(usize::MAX, |_| 0_u64).is_err());
    }
}
