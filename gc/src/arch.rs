//! What depends on the processor.

use std::ops::Range;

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

/// Prefetches the object at `address` and those that were made with it, which it probably refers to.
#[inline(always)]
pub(crate) fn prefetch_neighbours(address: Address) {
    for offset in [0, 64, -64, 128, -128] {
        prefetch(Address(address.0.wrapping_add_signed(offset)));
    }
}

/// Prefetches well before and after `address`. A trace tends to sweep memory in the order in which it was allocated, or
/// in the reverse, but in hops that the processor's own prefetcher does not follow.
#[inline(always)]
pub(crate) fn prefetch_around(address: Address) {
    prefetch(address + const { Bytes::kib(4) });
    prefetch(address - const { Bytes::kib(2) });
}

/// Clears `range` without bringing it into the cache, which saves reading it from main memory first.
///
/// # Safety
/// The memory is the caller's.
pub(crate) unsafe fn zero_uncached(range: Range<Address>) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the caller's promise. The fence orders these stores before all later ones.
    unsafe {
        use std::arch::x86_64::{__m128i, _mm_setzero_si128, _mm_sfence, _mm_stream_si128};
        let bytes = std::slice::from_raw_parts_mut(range.start.as_ptr::<u8>(), (range.end - range.start).0);
        let (before, vectors, after) = bytes.align_to_mut::<__m128i>();
        before.fill(0);
        vectors.iter_mut().for_each(|vector| _mm_stream_si128(vector, _mm_setzero_si128()));
        after.fill(0);
        _mm_sfence();
    }
    #[cfg(not(target_arch = "x86_64"))]
    // SAFETY: the caller's promise.
    unsafe {
        range.start.zero(range.end - range.start);
    }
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
