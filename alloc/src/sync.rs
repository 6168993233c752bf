//! The synchronisation primitives of every protocol: parking_lot's and std's normally, loom's under `cfg(loom)`.
//!
//! The API is parking_lot's. Loom weakens `SeqCst` loads and stores but models `fence(SeqCst)`, so a store-then-load
//! handshake is written with [`atomic::fence`].

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

pub use imp::{Condvar, Mutex, MutexGuard, UnsafeCell, atomic, spin_loop, yield_now};

/// Scales a count of spins, retries or slots down under loom, whose search grows with every step.
pub const fn bounded(normally: usize, under_loom: usize) -> usize {
    if cfg!(loom) { under_loom } else { normally }
}

/// Spins until `done`, for about as long as it takes to sleep and be woken. Returns whether it saw `done`.
pub fn spin_until(mut done: impl FnMut() -> bool) -> bool {
    const PATIENCE: Duration = Duration::from_micros(50);
    if cfg!(loom) {
        return done();
    }
    let mut began = None;
    loop {
        for _ in 0..64 {
            if done() {
                return true;
            }
            spin_loop();
        }
        if began.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return false;
        }
    }
}

/// A 64-bit atomic. Loom's cannot overlay mapped memory, so a protocol on a mapped word is written against this trait:
/// it ships on std's atomic and is modelled on loom's.
pub trait AtomicWord {
    /// As [`std::sync::atomic::AtomicU64::load`].
    fn load(&self, order: Ordering) -> u64;
    /// As [`std::sync::atomic::AtomicU64::store`].
    fn store(&self, value: u64, order: Ordering);
    /// As [`std::sync::atomic::AtomicU64::swap`].
    fn swap(&self, value: u64, order: Ordering) -> u64;
    /// As [`std::sync::atomic::AtomicU64::fetch_or`].
    fn fetch_or(&self, bits: u64, order: Ordering) -> u64;
    /// As [`std::sync::atomic::AtomicU64::fetch_sub`].
    fn fetch_sub(&self, amount: u64, order: Ordering) -> u64;
    /// As [`std::sync::atomic::AtomicU64::compare_exchange`].
    fn compare_exchange(&self, old: u64, new: u64, success: Ordering, failure: Ordering) -> Result<u64, u64>;
}

macro_rules! atomic_word {
    ($atomic:ty) => {
        impl AtomicWord for $atomic {
            #[inline(always)]
            fn load(&self, order: Ordering) -> u64 {
                self.load(order)
            }
            #[inline(always)]
            fn store(&self, value: u64, order: Ordering) {
                self.store(value, order)
            }
            #[inline(always)]
            fn swap(&self, value: u64, order: Ordering) -> u64 {
                self.swap(value, order)
            }
            #[inline(always)]
            fn fetch_or(&self, bits: u64, order: Ordering) -> u64 {
                self.fetch_or(bits, order)
            }
            #[inline(always)]
            fn fetch_sub(&self, amount: u64, order: Ordering) -> u64 {
                self.fetch_sub(amount, order)
            }
            #[inline(always)]
            fn compare_exchange(&self, old: u64, new: u64, success: Ordering, failure: Ordering) -> Result<u64, u64> {
                self.compare_exchange(old, new, success, failure)
            }
        }
    };
}

atomic_word!(std::sync::atomic::AtomicU64);
#[cfg(loom)]
atomic_word!(loom::sync::atomic::AtomicU64);

#[cfg(not(loom))]
mod imp {
    pub use parking_lot::{Condvar, Mutex, MutexGuard};
    pub use std::hint::spin_loop;
    pub use std::sync::atomic;
    pub use std::thread::yield_now;

    /// A cell whose accesses loom checks for races.
    #[derive(Debug, Default)]
    #[repr(transparent)]
    pub struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

    impl<T> UnsafeCell<T> {
        /// A cell that holds `value`.
        pub const fn new(value: T) -> Self {
            Self(std::cell::UnsafeCell::new(value))
        }

        /// Reads through a pointer to the value.
        #[inline(always)]
        pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
            read(self.0.get())
        }

        /// Writes through a pointer to the value.
        #[inline(always)]
        pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
            write(self.0.get())
        }
    }
}

#[cfg(loom)]
mod imp {
    use std::ops::{Deref, DerefMut};
    use std::time::{Duration, Instant};

    pub use loom::cell::UnsafeCell;
    pub use loom::hint::spin_loop;
    pub use loom::sync::atomic;
    pub use loom::thread::yield_now;

    /// Loom's mutex with parking_lot's API.
    #[derive(Debug, Default)]
    pub struct Mutex<T>(loom::sync::Mutex<T>);

    /// Holds a [`Mutex`]. The inner guard is absent only while the lock is lent out.
    pub struct MutexGuard<'a, T>(&'a Mutex<T>, Option<loom::sync::MutexGuard<'a, T>>);

    impl<T> Mutex<T> {
        /// An unlocked mutex.
        pub fn new(value: T) -> Self {
            Self(loom::sync::Mutex::new(value))
        }

        /// Waits for the lock.
        pub fn lock(&self) -> MutexGuard<'_, T> {
            MutexGuard(self, Some(self.0.lock().unwrap()))
        }

        /// Takes the lock if it is free.
        pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
            self.0.try_lock().ok().map(|guard| MutexGuard(self, Some(guard)))
        }
    }

    impl<T> MutexGuard<'_, T> {
        /// Runs `work` with the lock released.
        pub fn unlocked<R>(guard: &mut Self, work: impl FnOnce() -> R) -> R {
            guard.1 = None;
            let result = work();
            *guard = guard.0.lock();
            result
        }
    }

    impl<T> Deref for MutexGuard<'_, T> {
        type Target = T;
        fn deref(&self) -> &T {
            self.1.as_ref().unwrap()
        }
    }

    impl<T> DerefMut for MutexGuard<'_, T> {
        fn deref_mut(&mut self) -> &mut T {
            self.1.as_mut().unwrap()
        }
    }

    /// How a timed wait ended. Loom has no clock: a timed wait lets the other threads run, then times out.
    pub struct TimedOut;

    impl TimedOut {
        /// Whether the time ran out.
        pub fn timed_out(self) -> bool {
            true
        }
    }

    /// Loom's condition variable with parking_lot's API.
    #[derive(Debug, Default)]
    pub struct Condvar(loom::sync::Condvar);

    impl Condvar {
        /// A condition variable with no waiters.
        pub fn new() -> Self {
            Self::default()
        }

        /// Releases the lock until notified.
        pub fn wait<T>(&self, guard: &mut MutexGuard<'_, T>) {
            guard.1 = guard.1.take().map(|held| self.0.wait(held).unwrap());
        }

        /// Releases the lock until notified or the time is up.
        pub fn wait_for<T>(&self, guard: &mut MutexGuard<'_, T>, _: Duration) -> TimedOut {
            MutexGuard::unlocked(guard, yield_now);
            TimedOut
        }

        /// Releases the lock until notified or the deadline passes.
        pub fn wait_until<T>(&self, guard: &mut MutexGuard<'_, T>, _: Instant) -> TimedOut {
            self.wait_for(guard, Duration::ZERO)
        }

        /// Wakes one waiter.
        pub fn notify_one(&self) {
            self.0.notify_one();
        }

        /// Wakes every waiter.
        pub fn notify_all(&self) {
            self.0.notify_all();
        }
    }
}
