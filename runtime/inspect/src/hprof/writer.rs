//! The framing of records, and of the segments that hold the heap's sub-records.

use std::io::{self, Write};

const CAPACITY: usize = 512 << 10;
/// A record's tag, time and length.
const HEAD: usize = 9;
const SEGMENT: u8 = 0x1c;

/// The most bytes that [`Writer::take`] hands out at once.
pub(super) const LARGEST_PIECE: usize = CAPACITY - HEAD;

/// After an error it goes on taking bytes, and drops them.
pub(super) struct Writer<'a> {
    out: &'a mut dyn Write,
    buffer: Box<[u8; CAPACITY]>,
    used: usize,
    /// Where the head of a segment that can still grow is in the buffer.
    segment: Option<usize>,
    outcome: io::Result<()>,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        let buffer = vec![0; CAPACITY].try_into().expect("it has that length");
        Self { out, buffer, used: 0, segment: None, outcome: Ok(()) }
    }

    #[inline(always)]
    pub fn has_failed(&self) -> bool {
        self.outcome.is_err()
    }

    /// The next `length` bytes of the file, to fill.
    #[inline(always)]
    pub fn take(&mut self, length: usize) -> &mut [u8] {
        if self.used + length > CAPACITY {
            self.flush();
        }
        self.used += length;
        &mut self.buffer[self.used - length..self.used]
    }

    pub fn put(&mut self, bytes: &[u8]) {
        bytes.chunks(LARGEST_PIECE).for_each(|piece| self.take(piece.len()).copy_from_slice(piece));
    }

    /// Writes a record outside the heap's segments.
    pub fn record(&mut self, tag: u8, body: &[&[u8]]) {
        self.head(tag, body.iter().map(|part| part.len()).sum());
        body.iter().for_each(|part| self.put(part));
    }

    pub fn sub_record(&mut self, parts: &[&[u8]]) {
        self.begin_sub_record(parts.iter().map(|part| part.len()).sum());
        parts.iter().for_each(|part| self.put(part));
    }

    /// Makes a place in a segment for the next `length` bytes, which fit in 32 bits.
    #[inline(always)]
    pub fn begin_sub_record(&mut self, length: usize) {
        if self.segment.is_none() || self.used + length > CAPACITY {
            self.begin_segment(length);
        }
    }

    /// A sub-record that is larger than the buffer has a segment to itself, whose length is known at once.
    #[cold]
    fn begin_segment(&mut self, first: usize) {
        self.flush();
        self.head(SEGMENT, first);
        self.segment = (first <= LARGEST_PIECE).then_some(0);
    }

    fn head(&mut self, tag: u8, length: usize) {
        self.close_segment();
        let head = self.take(HEAD);
        head[..5].copy_from_slice(&[tag, 0, 0, 0, 0]);
        head[5..].copy_from_slice(&(length as u32).to_be_bytes());
    }

    fn close_segment(&mut self) {
        if let Some(start) = self.segment.take() {
            let length = (self.used - start - HEAD) as u32;
            self.buffer[start + 5..start + HEAD].copy_from_slice(&length.to_be_bytes());
        }
    }

    #[cold]
    fn flush(&mut self) {
        self.close_segment();
        if self.outcome.is_ok() {
            self.outcome = self.out.write_all(&self.buffer[..self.used]);
        }
        self.used = 0;
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush();
        self.outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn segments_hold_whole_sub_records_of_any_size() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut size = || {
            [
                random.usize(4..99),
                random.usize(4..99),
                LARGEST_PIECE - 9 + random.usize(..30),
                random.usize(4..3 * CAPACITY),
            ][random.usize(..4)]
        };
        let sizes: Vec<_> = (0..100).map(|_| size()).collect();
        let mut file = Vec::new();
        let mut writer = Writer::new(&mut file);
        sizes.iter().for_each(|&size| writer.sub_record(&[&(size as u32).to_be_bytes(), &vec![7; size - 4]]));
        writer.finish().unwrap();

        let number = |bytes: &[u8]| u32::from_be_bytes(*bytes.first_chunk().unwrap()) as usize;
        let (mut rest, mut found) = (&file[..], Vec::new());
        while !rest.is_empty() {
            assert_eq!(rest[0], SEGMENT);
            let mut segment;
            (segment, rest) = rest[HEAD..].split_at(number(&rest[5..]));
            while !segment.is_empty() {
                found.push(number(segment));
                segment = &segment[number(segment)..];
            }
        }
        assert_eq!(found, sizes);
    }
}
