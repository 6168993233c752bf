//! The `StackMapTable` attribute (JVMS 4.7.4), expanded into whole frames.

use std::ops::Range;

use super::Hierarchy;
use super::rules::{Rules, THIS_IS_UNINITIALIZED};
use super::types::Type;
use crate::flow::{Graph, Slot};
use crate::reader::{Reader, Truncated};
use crate::{Kind, VerifyError};

/// A frame that the class file declares.
#[derive(Clone, Copy)]
pub(super) struct Declared<'s> {
    pub locals: &'s [Slot<Type>],
    pub stack: &'s [Slot<Type>],
    pub flags: u64,
}

struct Entry {
    bci: u16,
    /// Shared with the entry before, if that has the same variables or more.
    locals: Range<usize>,
    stack: Range<usize>,
    flags: u64,
}

/// A method's declared frames, in ascending order of bytecode index.
#[derive(Default)]
pub(super) struct StackMaps {
    entries: Vec<Entry>,
    locals: Vec<Slot<Type>>,
    stacks: Vec<Slot<Type>>,
}

fn cut_short(_: Truncated) -> VerifyError {
    VerifyError::malformed("StackMapTable format error: access beyond the end of attribute")
}

fn well_formed(condition: bool, problem: &'static str) -> Result<(), VerifyError> {
    if condition { Ok(()) } else { Err(VerifyError::malformed(problem)) }
}

impl StackMaps {
    /// Expands the method's table, which starts from the variables on entry.
    pub fn read<H: Hierarchy>(
        rules: &mut Rules<'_, '_, H>,
        graph: &Graph<'_>,
        initial: &[Slot<Type>],
    ) -> Result<Self, VerifyError> {
        let Some(table) = graph.code.attributes.find(rules.types.class.pool, "StackMapTable") else {
            return Ok(Self::default());
        };
        let maps = Self { locals: initial.to_vec(), ..Self::default() };
        let mut parser = Parser { rules, graph, reader: Reader::new(table), maps, locals: 0..initial.len() };
        for _ in 0..parser.u16()? {
            parser.entry()?;
        }
        well_formed(parser.reader.rest.is_empty(), "StackMapTable format error: wrong attribute size")?;
        Ok(parser.maps)
    }

    /// The frame that is declared for `bci`.
    pub fn at(&self, bci: u16) -> Option<Declared<'_>> {
        self.entries.binary_search_by_key(&bci, |entry| entry.bci).ok().map(|place| self.frame(&self.entries[place]))
    }

    /// Each frame with its bytecode index.
    pub fn iter(&self) -> impl Iterator<Item = (u16, Declared<'_>)> {
        self.entries.iter().map(|entry| (entry.bci, self.frame(entry)))
    }

    fn frame(&self, entry: &Entry) -> Declared<'_> {
        Declared {
            locals: &self.locals[entry.locals.clone()],
            stack: &self.stacks[entry.stack.clone()],
            flags: entry.flags,
        }
    }
}

struct Parser<'p, 't, 'a, H: Hierarchy> {
    rules: &'p mut Rules<'t, 'a, H>,
    graph: &'p Graph<'p>,
    reader: Reader<'p>,
    maps: StackMaps,
    /// The variables of the latest frame.
    locals: Range<usize>,
}

impl<H: Hierarchy> Parser<'_, '_, '_, H> {
    fn u16(&mut self) -> Result<u16, VerifyError> {
        self.reader.u16().map_err(cut_short)
    }

    fn entry(&mut self) -> Result<(), VerifyError> {
        let (budget, code) = (self.rules.types.budget, self.graph.code);
        let frame_type = u16::from(self.reader.u8().map_err(cut_short)?);
        well_formed(!(128..247).contains(&frame_type), "StackMapTable format error: reserved frame type")?;
        let delta = if frame_type < 128 { frame_type % 64 } else { self.u16()? };
        let mut stack_size = 0;
        match frame_type {
            64..128 | 247 => stack_size = 1,
            248..=250 => (frame_type..251).try_for_each(|_| self.chop())?,
            252..=254 => self.append(frame_type - 251)?,
            255 => {
                self.locals = 0..0;
                let count = self.u16()?;
                self.append(count)?;
                stack_size = self.u16()?;
            }
            _ => {}
        }
        let first = self.maps.stacks.len();
        for _ in 0..stack_size {
            let slot = self.slot()?;
            self.maps.stacks.push(slot);
        }

        let (locals, stack) = (&self.maps.locals[self.locals.clone()], &self.maps.stacks[first..]);
        budget.spend(locals.len())?;
        let fits = locals.len() <= code.max_locals.into()
            && stack.iter().map(|slot| slot.size()).sum::<usize>() <= code.max_stack.into();
        well_formed(fits, "StackMapTable format error: bad type array size")?;
        let has_this = locals.iter().chain(stack).any(|&slot| slot == Slot::Value(Type::UninitializedThis));
        let bci = self.maps.entries.last().map_or(0, |last| last.bci + 1).saturating_add(delta);
        self.graph.block_at(bci).ok_or_else(|| VerifyError::new("StackMapTable error: bad offset"))?;
        let flags = if has_this { THIS_IS_UNINITIALIZED } else { 0 };
        self.maps.entries.push(Entry { bci, locals: self.locals.clone(), stack: first..first + stack.len(), flags });
        Ok(())
    }

    fn chop(&mut self) -> Result<(), VerifyError> {
        self.locals.end -= match self.maps.locals[self.locals.clone()] {
            [] => return Err(VerifyError::malformed("StackMapTable format error: bad chop")),
            [.., first_half, _] => first_half.size(),
            [_] => 1,
        };
        Ok(())
    }

    fn append(&mut self, count: u16) -> Result<(), VerifyError> {
        let budget = self.rules.types.budget;
        if self.locals.end != self.maps.locals.len() {
            budget.keep(self.locals.len())?;
            let start = self.maps.locals.len();
            self.maps.locals.extend_from_within(self.locals.clone());
            self.locals.start = start;
        }
        budget.keep(count.into())?;
        for _ in 0..count {
            let slot = self.slot()?;
            self.maps.locals.extend_from_slice(&[slot, Slot::Unusable][..slot.size()]);
        }
        self.locals.end = self.maps.locals.len();
        Ok(())
    }

    fn slot(&mut self) -> Result<Slot<Type>, VerifyError> {
        Ok(Slot::Value(match self.reader.u8().map_err(cut_short)? {
            0 => return Ok(Slot::Unusable),
            1 => Type::Primitive(Kind::Int),
            2 => Type::Primitive(Kind::Float),
            3 => Type::Primitive(Kind::Double),
            4 => Type::Primitive(Kind::Long),
            5 => Type::Null,
            6 => Type::UninitializedThis,
            7 => {
                let index = self.u16()?;
                well_formed(
                    self.rules.types.class.pool.try_class_name(index).is_some(),
                    "StackMapTable format error: bad class index",
                )?;
                self.rules.types.budget.spend(1)?;
                self.rules.types.constant(index)
            }
            8 => {
                let bci = self.u16()?;
                let is_new = self.graph.block_at(bci).is_some() && self.rules.allocated_at(bci).is_some();
                well_formed(is_new, "StackMapTable format error: bad offset for Uninitialized")?;
                Type::Uninitialized(bci)
            }
            _ => return Err(VerifyError::malformed("StackMapTable format error: bad verification type")),
        }))
    }
}
