//! The two stacks of a thread, carved from one mapped region.
//!
//! ```text
//! low  | guard | reserve for C | <- native stack | VM stack -> | slack | signal stack | guard |  high
//! ```
//!
//! Both stacks start in the middle, so a shallow thread touches a few neighbouring pages and one page table. The
//! regions of ended threads are kept for new ones, which saves a thread's start three system calls and its page faults.

use std::ops::Range;

use parking_lot::Mutex;

use crate::{Address, Bytes, MapError, Purpose, Region, page_size};

/// Room beyond the VM stack's limit, so that a frame can be written before the limit is checked.
pub const VM_STACK_SLACK: Bytes = Bytes::kib(8);

/// Room beyond the native stack's limit, for C and Rust code that never checks it.
pub const NATIVE_RESERVE: Bytes = Bytes::kib(256);

/// What the C library takes from the top of a native stack for the thread's descriptor and thread-local storage.
const THREAD_STORAGE: Bytes = Bytes::kib(32);

/// Room for a signal handler to report that the native stack has overflowed. It takes no memory until then.
const SIGNAL_STACK: Bytes = Bytes::kib(128);

/// How much of each stack stays resident for the next thread.
const WARM_NATIVE: Bytes = Bytes::kib(64);
const WARM_VM: Bytes = Bytes::kib(16);

/// How many regions a pool keeps.
const POOL_CAPACITY: usize = 64;

/// One thread's VM stack and native stack.
#[derive(Debug)]
pub struct ThreadStacks {
    region: Region,
    /// Where both stacks start.
    middle: Address,
    stack_size: Bytes,
}

impl ThreadStacks {
    fn map(stack_size: Bytes) -> Result<Self, MapError> {
        let guard = page_size();
        let with = |extra: Bytes| Bytes(stack_size.0.saturating_add(extra.0)).align_up(guard);
        let (native, vm) = (with(guard + NATIVE_RESERVE + THREAD_STORAGE), with(VM_STACK_SLACK + SIGNAL_STACK + guard));
        let region = Region::reserve(Bytes(native.0.saturating_add(vm.0)))?.used_for(Purpose::Stacks);
        // A huge page would make 2 MiB resident for a thread that touches a few KiB.
        region.avoid_huge_pages();
        region.commit(region.start() + guard..region.end() - guard)?;
        Ok(Self { middle: region.start() + native, region, stack_size })
    }

    /// The VM stack, which grows up from `start`. [`VM_STACK_SLACK`] more bytes are writable after `end`.
    ///
    /// Its contents are whatever an earlier thread left.
    pub fn vm(&self) -> Range<Address> {
        self.middle..self.middle + self.stack_size
    }

    /// The native stack, which grows down from `end`. Its lowest [`NATIVE_RESERVE`] bytes are the reserve.
    pub fn native(&self) -> Range<Address> {
        self.region.start() + page_size()..self.middle
    }

    /// The alternate stack for signal handlers.
    pub fn signal(&self) -> Range<Address> {
        let end = self.region.end() - page_size();
        end - SIGNAL_STACK..end
    }

    /// Gives back to the kernel the pages that only deep calls touch.
    ///
    /// # Safety
    /// The VM stack holds no frame, and no thread but the caller runs on the native stack.
    pub unsafe fn trim(&self) {
        let native = self.native();
        let here = Address::from_ptr(&raw const native);
        let in_use = if native.contains(&here) { here } else { native.end };
        // SAFETY: by the caller's promise only the frames around `here` are in use, and they are in the warm part.
        unsafe {
            self.region.discard(native.start..in_use - WARM_NATIVE);
            self.region.discard(self.middle + WARM_VM..self.region.end());
        }
    }
}

/// A bounded cache of the stacks of ended threads.
#[derive(Debug, Default)]
pub struct StackPool {
    /// The most recently used comes last.
    idle: Mutex<Vec<ThreadStacks>>,
}

impl StackPool {
    /// An empty pool.
    pub const fn new() -> Self {
        Self { idle: Mutex::new(Vec::new()) }
    }

    /// Stacks with `stack_size` usable bytes each: those of an ended thread if there are any of that size.
    pub fn take(&self, stack_size: Bytes) -> Result<ThreadStacks, MapError> {
        let mut idle = self.idle.lock();
        if let Some(index) = idle.iter().rposition(|stacks| stacks.stack_size == stack_size) {
            return Ok(idle.remove(index));
        }
        drop(idle);
        ThreadStacks::map(stack_size).or_else(|_| {
            // Idle stacks of other sizes may be what fills the address space.
            self.idle.lock().clear();
            ThreadStacks::map(stack_size)
        })
    }

    /// Keeps `stacks`, which the caller has [trimmed](ThreadStacks::trim), and unmaps the oldest if the pool is full.
    pub fn give_back(&self, stacks: ThreadStacks) {
        let mut idle = self.idle.lock();
        let evicted = (idle.len() == POOL_CAPACITY).then(|| idle.remove(0));
        idle.push(stacks);
        drop(idle);
        drop(evicted);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permissions(address: Address) -> String {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let covering = maps.lines().find_map(|line| {
            let (range, rest) = line.split_once(' ')?;
            let (low, high) = range.split_once('-')?;
            let [low, high] = [low, high].map(|hex| usize::from_str_radix(hex, 16).unwrap());
            (low..high).contains(&address.0).then(|| rest[..2].to_owned())
        });
        covering.unwrap()
    }

    #[test]
    fn both_stacks_have_their_full_size_and_end_in_a_guard() {
        let size = Bytes::kib(200) + Bytes(8);
        let stacks = StackPool::new().take(size).unwrap();
        let (vm, native) = (stacks.vm(), stacks.native());
        assert_eq!(vm.end - vm.start, size);
        assert!(native.end - native.start >= size + NATIVE_RESERVE);
        assert_eq!(permissions(native.start), "rw");
        assert_eq!(permissions(native.start - Bytes(1)), "--");
        assert_eq!(permissions(vm.end + VM_STACK_SLACK - Bytes(1)), "rw");
        assert!(stacks.signal().start >= vm.end + VM_STACK_SLACK);
        assert_eq!(permissions(stacks.signal().end), "--");
    }

    #[test]
    fn trimming_drops_the_deep_pages_of_both_stacks() {
        let stacks = StackPool::new().take(Bytes::mib(1)).unwrap();
        let places = [stacks.vm().start, stacks.vm().end, stacks.native().end - Bytes(8), stacks.native().start];
        // SAFETY: the places are writable, and no thread uses these stacks.
        let left = unsafe {
            places.iter().for_each(|place| place.write(1_u8));
            stacks.trim();
            places.map(|place| place.read::<u8>())
        };
        assert_eq!(left, [1, 0, 1, 0]);
    }

    #[test]
    fn the_pool_reuses_stacks_of_the_same_size_and_is_bounded() {
        let pool = StackPool::new();
        let taken: Vec<_> = (0..POOL_CAPACITY + 5).map(|_| pool.take(Bytes::kib(256)).unwrap()).collect();
        let last = taken.last().unwrap().vm();
        taken.into_iter().for_each(|stacks| pool.give_back(stacks));
        assert_eq!(pool.idle.lock().len(), POOL_CAPACITY);
        assert_ne!(pool.take(Bytes::kib(512)).unwrap().vm().start, last.start);
        assert_eq!(pool.take(Bytes::kib(256)).unwrap().vm(), last);
    }

    #[test]
    fn an_impossible_size_is_an_error() {
        assert!(StackPool::new().take(Bytes(usize::MAX)).unwrap_err().to_string().contains("cannot reserve"));
    }
}
