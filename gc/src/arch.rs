//! What depends on the processor.

use tenure_alloc::{Address, Bytes};

/// Starts to bring the memory at `address` into the cache. Any address will do.
#[inline(always)]
pub(crate) fn prefetch(address: Address) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has the instruction.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.as_ptr(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Prefetches well before and after `address`. A trace tends to sweep memory in the order in which it was allocated, or
/// in the reverse, but in hops that the processor's own prefetcher does not follow.
#[inline(always)]
pub(crate) fn prefetch_around(address: Address) {
    prefetch(address + Bytes::kib(4));
    prefetch(address - Bytes::kib(2));
}

/// Runs `work`, and whatever is inlined into it, compiled for the bit-counting instructions if the processor has them.
#[inline(always)]
pub(crate) fn with_bit_instructions<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;

        #[target_feature(enable = "popcnt,lzcnt,bmi1,bmi2")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        if has!("popcnt") && has!("lzcnt") && has!("bmi1") && has!("bmi2") {
            // SAFETY: the features were just detected.
            return unsafe { enabled(work) };
        }
    }
    work()
}
