//! Big-endian reading: a cursor, and a view of a table whose rows have one size.

use std::marker::PhantomData;

/// The input ended early.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Truncated;

/// A cursor over bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reader<'a> {
    pub rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn new(rest: &'a [u8]) -> Self {
        Self { rest }
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Truncated> {
        self.rest.split_off(..length).ok_or(Truncated)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Truncated> {
        let (head, rest) = self.rest.split_first_chunk().ok_or(Truncated)?;
        self.rest = rest;
        Ok(*head)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8, Truncated> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16, Truncated> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32, Truncated> {
        self.array().map(u32::from_be_bytes)
    }

    /// Bytes that follow their four-byte length.
    #[inline]
    pub fn sized(&mut self) -> Result<&'a [u8], Truncated> {
        let length = self.u32()?;
        self.take(length as usize)
    }

    /// Rows that follow their two-byte count.
    pub fn table<T: Row>(&mut self) -> Result<Table<'a, T>, Truncated> {
        let count = self.u16()?;
        self.rows(count.into())
    }

    pub fn rows<T: Row>(&mut self, count: usize) -> Result<Table<'a, T>, Truncated> {
        Ok(Table { bytes: self.take(count * T::SIZE)?, row: PhantomData })
    }
}

/// A record of a fixed size in a class file.
pub trait Row: Copy {
    /// The size in bytes.
    const SIZE: usize;

    /// Decodes exactly [`Self::SIZE`] bytes.
    fn decode(bytes: &[u8]) -> Self;
}

impl Row for u16 {
    const SIZE: usize = 2;

    #[inline]
    fn decode(bytes: &[u8]) -> Self {
        Self::from_be_bytes([bytes[0], bytes[1]])
    }
}

impl Row for i32 {
    const SIZE: usize = 4;

    #[inline]
    fn decode(bytes: &[u8]) -> Self {
        Self::from_be_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])
    }
}

impl<T: Row, const N: usize> Row for [T; N] {
    const SIZE: usize = N * T::SIZE;

    #[inline]
    fn decode(bytes: &[u8]) -> Self {
        std::array::from_fn(|index| T::decode(&bytes[index * T::SIZE..][..T::SIZE]))
    }
}

/// Rows that are decoded as they are read. It is an iterator over those that remain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Table<'a, T> {
    bytes: &'a [u8],
    row: PhantomData<T>,
}

impl<T: Row> Table<'_, T> {
    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The row at `index`.
    pub fn get(&self, index: usize) -> Option<T> {
        self.bytes.chunks_exact(T::SIZE).nth(index).map(T::decode)
    }
}

impl<T> Default for Table<'_, T> {
    fn default() -> Self {
        Self { bytes: &[], row: PhantomData }
    }
}

impl<T: Row> Iterator for Table<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.bytes.split_off(..T::SIZE).map(T::decode)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let rows = self.bytes.len() / T::SIZE;
        (rows, Some(rows))
    }
}

impl<T: Row> ExactSizeIterator for Table<'_, T> {}
