//! The `Code` attribute (JVMS 4.7.3) and its debugging tables.

use crate::reader::{Reader, Truncated};
use crate::{Attributes, ConstantPool, Row, Table, Utf8};

/// A method's body.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    /// The operand stack's depth in slots, of which a long or double takes two.
    pub max_stack: u16,
    /// The number of local-variable slots, parameters included.
    pub max_locals: u16,
    /// The instructions.
    pub bytecode: &'a [u8],
    /// The exception table, in the order in which it is searched.
    pub handlers: Table<'a, ExceptionHandler>,
    /// Stack maps and debugging tables.
    pub attributes: Attributes<'a>,
}

/// A row of the exception table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExceptionHandler {
    /// The first bytecode index that it covers.
    pub start: u16,
    /// The index after the last that it covers.
    pub end: u16,
    /// Where the handler begins.
    pub handler: u16,
    /// The constant of the class that it catches, or 0 for any.
    pub catch_type: u16,
}

impl ExceptionHandler {
    /// Whether the instruction at `bci` is in its range.
    pub fn covers(&self, bci: u16) -> bool {
        (self.start..self.end).contains(&bci)
    }
}

impl Row for ExceptionHandler {
    const SIZE: usize = 8;

    fn decode(bytes: &[u8]) -> Self {
        let [start, end, handler, catch_type] = Row::decode(bytes);
        Self { start, end, handler, catch_type }
    }
}

/// A row of `LineNumberTable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineNumber {
    /// Where the line's code begins.
    pub start: u16,
    /// The line in the source.
    pub line: u16,
}

/// A row of `LocalVariableTable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalVariable<'a> {
    /// The first bytecode index at which it has a value.
    pub start: u16,
    /// For how many bytes of code it has one.
    pub length: u16,
    /// Its name in the source.
    pub name: &'a Utf8,
    /// Its field descriptor.
    pub descriptor: &'a Utf8,
    /// Its first slot.
    pub slot: u16,
}

impl<'a> Code<'a> {
    pub(crate) fn read(reader: &mut Reader<'a>) -> Result<Self, Truncated> {
        Ok(Self {
            max_stack: reader.u16()?,
            max_locals: reader.u16()?,
            bytecode: reader.sized()?,
            handlers: reader.table()?,
            attributes: Attributes::read(reader)?,
        })
    }

    /// The source line of the instruction at `bci`.
    pub fn line_of(&self, pool: ConstantPool<'a>, bci: u16) -> Option<u16> {
        let mut nearest: Option<LineNumber> = None;
        for row in self.line_numbers(pool) {
            if row.start == bci {
                return Some(row.line);
            }
            if row.start < bci && nearest.is_none_or(|nearest| row.start >= nearest.start) {
                nearest = Some(row);
            }
        }
        nearest.map(|row| row.line)
    }

    /// Where each source line's code begins, in no particular order.
    pub fn line_numbers(&self, pool: ConstantPool<'a>) -> impl Iterator<Item = LineNumber> + use<'a> {
        self.rows(pool, "LineNumberTable").map(|[start, line]| LineNumber { start, line })
    }

    /// The local variables, if their names were compiled in.
    pub fn local_variables(&self, pool: ConstantPool<'a>) -> impl Iterator<Item = LocalVariable<'a>> + use<'a> {
        self.rows(pool, "LocalVariableTable").filter_map(move |[start, length, name, descriptor, slot]| {
            let (name, descriptor) = (pool.try_utf8(name)?, pool.try_utf8(descriptor)?);
            Some(LocalVariable { start, length, name, descriptor, slot })
        })
    }

    /// The rows of a table that may be split over several attributes.
    fn rows<const N: usize>(
        &self,
        pool: ConstantPool<'a>,
        name: &'static str,
    ) -> impl Iterator<Item = [u16; N]> + use<'a, N> {
        self.attributes.find_all(pool, name).flat_map(|body| Reader::new(body).table().unwrap_or_default())
    }
}
