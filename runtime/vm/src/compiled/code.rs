//! A piece of compiled code, and the way back from each of its calls to the interpreter's frames.

use std::ops::Range;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, OnceLock};
use std::{iter, ptr};

use tenure_alloc::{Bytes, MapError, Region};
use tenure_classfile::{FieldType, Kind};
use tenure_gc::Global;

use crate::{Class, Method, Primitive};

/// How a field or an array element is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are Java's types")]
pub enum Storage {
    /// A `byte` or a `boolean`.
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Storage {
    /// That of a field of this type.
    pub fn of(field_type: FieldType<'_>) -> Self {
        Self::of_primitive(Primitive::of(field_type))
    }

    /// That of a primitive type, or else of a reference.
    pub fn of_primitive(primitive: Option<Primitive>) -> Self {
        match primitive {
            Some(Primitive::Boolean | Primitive::Byte) => Self::Byte,
            Some(Primitive::Char) => Self::Char,
            Some(Primitive::Short) => Self::Short,
            Some(Primitive::Int) => Self::Int,
            Some(Primitive::Long) => Self::Long,
            Some(Primitive::Float) => Self::Float,
            Some(Primitive::Double) => Self::Double,
            Some(Primitive::Void) | None => Self::Reference,
        }
    }

    /// Its size in bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::Byte => 1,
            Self::Char | Self::Short => 2,
            Self::Int | Self::Float | Self::Reference => 4,
            Self::Long | Self::Double => 8,
        }
    }

    /// The kind of its values in a frame.
    pub fn kind(self) -> Kind {
        match self {
            Self::Byte | Self::Char | Self::Short | Self::Int => Kind::Int,
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            Self::Reference => Kind::Reference,
        }
    }
}

/// One interpreted frame that a compiled frame stands for.
pub struct Scope {
    /// Its method.
    pub method: &'static Method,
    /// The index of the step that it is at.
    pub step: u32,
    /// The slots that are live, each with whether one of the step's exception handlers reads it.
    pub slots: Box<[(u16, bool)]>,
    /// Whether an exception could be caught here, or would leave a monitor.
    pub catches: bool,
    /// The frame into which this one was inlined.
    pub caller: Option<Arc<Scope>>,
    /// How many slots its callers have live in all, which is the index of its own first value.
    pub first_value: u32,
}

impl Scope {
    /// It and its callers.
    pub fn chain(&self) -> impl Iterator<Item = &Scope> {
        iter::successors(Some(self), |scope| scope.caller.as_deref())
    }

    /// How many slots it and its callers have live.
    pub fn value_count(&self) -> usize {
        self.first_value as usize + self.slots.len()
    }
}

/// An object that compiled code has done without, and that the interpreter needs.
#[derive(Clone)]
pub struct Recipe {
    /// Its class.
    pub class: &'static Class,
    /// Its length, if it is an array.
    pub length: u32,
    /// How often its monitor has been entered.
    pub locks: u32,
    /// The offset and storage of each part that is not zero.
    pub parts: Box<[(u32, Storage)]>,
}

/// What the values of a [`Site`] mean: first the live slots from the outermost frame in, and then each object's parts.
#[derive(Clone)]
pub struct FrameState {
    /// The innermost frame.
    pub scope: Arc<Scope>,
    /// The objects to make.
    pub objects: Box<[Recipe]>,
}

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// In the compiled frame, this many bytes into its slots.
    Frame(Kind, u16),
    /// It is this `int`, `float` or null.
    Narrow(u32),
    /// It is this `long` or `double`, whose halves keep the type small.
    Wide([u32; 2]),
    /// It is the code's constant with this index.
    Constant(u32),
    /// It is the state's object with this index.
    Object(u32),
}

/// How the interpreter goes on from the innermost frame of a [`Site`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resumption {
    /// It does the step again. Nothing that compiled code has done since can be seen.
    Again,
    /// The call has done the step, and its result is of this kind.
    After(Option<Kind>),
}

/// A call in compiled code during which the frame may be walked.
pub struct Site {
    /// The return address, from the code's start.
    pub offset: u32,
    /// How to go on.
    pub resumption: Resumption,
    /// The interpreter's frames.
    pub state: FrameState,
    /// Their values.
    pub values: Box<[Source]>,
    /// How many bytes into the frame's slots each reference is.
    pub references: Box<[u16]>,
}

/// The machine code of one method, or of one loop's way in.
pub struct Code {
    /// The method.
    pub method: &'static Method,
    /// The step at which it takes over an interpreted frame, unless it is entered by a call.
    pub loop_step: Option<usize>,
    /// Where the code is.
    pub range: Range<usize>,
    /// How many bytes below the frame pointer the frame's slots begin.
    pub slots_below: u32,
    /// Its sites, by offset.
    pub sites: Box<[Site]>,
    /// The roots of the objects that it has taken for constants.
    pub constants: Box<[Global]>,
}

impl Code {
    /// The site whose return address is `address`.
    #[inline]
    pub(super) fn site(&self, address: usize) -> &Site {
        let index = self.sites.binary_search_by_key(&((address - self.range.start) as u32), |site| site.offset);
        &self.sites[index.expect("a compiled frame is at a site (K1)")]
    }
}

static INDEX: OnceLock<CodeIndex> = OnceLock::new();

/// From an address in the code cache to its [`Code`], with no lock.
pub struct CodeIndex {
    cache: Range<usize>,
    granules: Region,
}

impl CodeIndex {
    /// Each piece of code starts on a multiple of this many bytes.
    pub const GRANULE: usize = 64;

    /// Makes the process's index, for a cache at these addresses.
    pub fn create(cache: Range<usize>) -> Result<&'static Self, MapError> {
        let granules = Region::zeroed(Bytes(cache.len().div_ceil(Self::GRANULE) * size_of::<usize>()))?;
        let granules = granules.used_for(tenure_alloc::Purpose::Code);
        Ok(INDEX.get_or_init(|| Self { cache, granules }))
    }

    fn granule(&self, address: usize) -> Option<&AtomicPtr<Code>> {
        let index = self.cache.contains(&address).then(|| (address - self.cache.start) / Self::GRANULE)?;
        // SAFETY: the region has a zeroed word for each granule of the cache.
        Some(unsafe { &*self.granules.start().as_ptr::<AtomicPtr<Code>>().add(index) })
    }

    /// Makes the addresses of `code` lead to it.
    ///
    /// # Safety
    /// `code` stays where it is for as long as any thread has a frame of it, or can enter it.
    pub unsafe fn insert(&self, code: &Code) {
        for granule in code.range.clone().step_by(Self::GRANULE).filter_map(|address| self.granule(address)) {
            // Release: pairs with `find`.
            granule.store(ptr::from_ref(code).cast_mut(), Release);
        }
    }

    /// Whether `address` is in the code cache.
    pub(crate) fn covers(address: usize) -> bool {
        INDEX.get().is_some_and(|index| index.cache.contains(&address))
    }

    /// The code that `address`, the return address of a live frame, is in.
    #[inline]
    pub(super) fn find(address: usize) -> Option<&'static Code> {
        // SAFETY: the promise made to `insert`.
        unsafe { INDEX.get()?.granule(address - 1)?.load(Acquire).as_ref() }
    }
}
