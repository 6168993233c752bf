//! Addresses and sizes, as types that allow only the arithmetic that makes sense.

use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Sub, SubAssign};

/// A size in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Bytes(pub usize);

impl Bytes {
    /// No bytes.
    pub const ZERO: Self = Self(0);

    /// `count` times 1,024 bytes.
    pub const fn kib(count: usize) -> Self {
        Self(count << 10)
    }

    /// `count` times 1,024 KiB.
    pub const fn mib(count: usize) -> Self {
        Self(count << 20)
    }

    /// `count` times 1,024 MiB.
    pub const fn gib(count: usize) -> Self {
        Self(count << 30)
    }

    /// Rounds up to a multiple of `alignment`, a power of two.
    #[inline]
    pub const fn align_up(self, alignment: Self) -> Self {
        Self(self.0.saturating_add(alignment.0 - 1)).align_down(alignment)
    }

    /// Rounds down to a multiple of `alignment`, a power of two.
    #[inline]
    pub const fn align_down(self, alignment: Self) -> Self {
        Self(self.0 & !(alignment.0 - 1))
    }

    /// The difference, or zero if `other` is larger.
    #[inline]
    pub const fn saturating_sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

/// Prints the size as a flag would spell it, in the largest unit that loses nothing: `64m`, `1536k`, `100`.
impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(30, "g"), (20, "m"), (10, "k")];
        let unit = units.into_iter().find(|&(shift, _)| self.0 != 0 && self.0.trailing_zeros() >= shift);
        let (shift, suffix) = unit.unwrap_or((0, ""));
        write!(f, "{}{suffix}", self.0 >> shift)
    }
}

/// A place in mapped memory.
///
/// It is an integer because compressed references are: every [`Region`](crate::Region) exposes its provenance, and
/// [`Address::as_ptr`] picks it up again.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Address(pub usize);

impl Address {
    /// The null address.
    pub const NULL: Self = Self(0);

    /// The address of `pointer`, whose provenance is exposed.
    #[inline(always)]
    pub fn from_ptr<T>(pointer: *const T) -> Self {
        Self(pointer.expose_provenance())
    }

    /// A pointer to this address.
    #[inline(always)]
    pub fn as_ptr<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0)
    }

    /// Rounds up to a multiple of `alignment`, a power of two.
    #[inline]
    pub const fn align_up(self, alignment: Bytes) -> Self {
        Self(Bytes(self.0).align_up(alignment).0)
    }

    /// Rounds down to a multiple of `alignment`, a power of two.
    #[inline]
    pub const fn align_down(self, alignment: Bytes) -> Self {
        Self(Bytes(self.0).align_down(alignment).0)
    }

    /// Reads the value at this address.
    ///
    /// # Safety
    /// As [`std::ptr::read`].
    #[inline(always)]
    pub unsafe fn read<T: Copy>(self) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.as_ptr::<T>().read() }
    }

    /// Writes `value` at this address.
    ///
    /// # Safety
    /// As [`std::ptr::write`].
    #[inline(always)]
    pub unsafe fn write<T: Copy>(self, value: T) {
        // SAFETY: the caller's promise.
        unsafe { self.as_ptr::<T>().write(value) }
    }

    /// Clears `size` bytes from this address on.
    ///
    /// # Safety
    /// As [`std::ptr::write_bytes`].
    #[inline(always)]
    pub unsafe fn zero(self, size: Bytes) {
        // SAFETY: the caller's promise.
        unsafe { self.as_ptr::<u8>().write_bytes(0, size.0) }
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

/// Implements `left op right -> output` on the wrapped integers.
macro_rules! operators {
    ($($trait:ident $method:ident: $left:ident $op:tt $right:ident => $output:ident;)*) => {$(
        impl $trait<$right> for $left {
            type Output = $output;
            #[inline(always)]
            fn $method(self, other: $right) -> $output {
                $output(self.0 $op other.0)
            }
        }
    )*};
}

operators! {
    Add add: Bytes + Bytes => Bytes;
    Sub sub: Bytes - Bytes => Bytes;
    Add add: Address + Bytes => Address;
    Sub sub: Address - Bytes => Address;
    Sub sub: Address - Address => Bytes;
}

/// Implements `left op= Bytes`.
macro_rules! assignments {
    ($($trait:ident $method:ident: $left:ident $op:tt;)*) => {$(
        impl $trait<Bytes> for $left {
            #[inline(always)]
            fn $method(&mut self, other: Bytes) {
                self.0 $op other.0;
            }
        }
    )*};
}

assignments! {
    AddAssign add_assign: Bytes +=;
    SubAssign sub_assign: Bytes -=;
    AddAssign add_assign: Address +=;
    SubAssign sub_assign: Address -=;
}

impl Mul<usize> for Bytes {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: usize) -> Self {
        Self(self.0 * factor)
    }
}

impl Div<usize> for Bytes {
    type Output = Self;
    #[inline(always)]
    fn div(self, divisor: usize) -> Self {
        Self(self.0 / divisor)
    }
}

impl std::iter::Sum for Bytes {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::ZERO, Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_print_in_the_largest_exact_unit() {
        let printed = [Bytes::ZERO, Bytes(100), Bytes::kib(1536), Bytes::mib(64), Bytes::gib(2)].map(|s| s.to_string());
        assert_eq!(printed, ["0", "100", "1536k", "64m", "2g"]);
    }

    #[test]
    fn rounding_up_a_huge_size_does_not_wrap() {
        assert_eq!(Bytes(usize::MAX).align_up(Bytes(8)), Bytes(usize::MAX - 7));
        assert_eq!(Address(9).align_up(Bytes(8)), Address(16));
    }
}
