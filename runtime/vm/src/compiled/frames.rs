//! Walking compiled frames, and dooming those whose code no longer holds.
//!
//! A doomed frame is deoptimised when its callee returns: the return address is replaced by that of a stub.

use std::cell::UnsafeCell;
use std::iter;

use tenure_gc::{Address, ObjRef, RootVisitor, Slot, Stopped};

use super::{Code, CodeIndex, Scope, Site, Source, arch};
use crate::{ThreadRecord, vm};

/// The frame pointer of what compiled code has called. The caller's frame pointer and the return address are there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(crate) struct ExitFrame(pub usize);

impl ExitFrame {
    fn words<'a>(self) -> &'a mut [usize; 2] {
        // SAFETY: one exists only for a live frame, whose thread is this one or is stopped.
        unsafe { &mut *(self.0 as *mut [usize; 2]) }
    }
}

/// The true return address into each doomed frame of a thread, by its callee, innermost last.
#[derive(Default)]
pub(crate) struct Redirects(UnsafeCell<Vec<(ExitFrame, usize)>>);

impl Redirects {
    fn with<R>(&self, work: impl FnOnce(&mut Vec<(ExitFrame, usize)>) -> R) -> R {
        // SAFETY: its own thread uses it while running, and one other in a pause. No `work` comes back here.
        work(unsafe { &mut *self.0.get() })
    }

    fn position(list: &[(ExitFrame, usize)], callee: ExitFrame) -> Result<usize, usize> {
        list.binary_search_by(|(other, _)| callee.cmp(other))
    }

    fn original(&self, callee: ExitFrame) -> usize {
        self.with(|list| list[Self::position(list, callee).expect("a doomed frame has its entry")].1)
    }

    /// Forgets the frames up to the caller of `callee`, which are being popped.
    pub(super) fn forget_through(&self, callee: ExitFrame) {
        self.with(|list| while list.pop_if(|(other, _)| *other <= callee).is_some() {});
    }
}

/// A frame of compiled code, at a site.
#[derive(Clone, Copy)]
pub(crate) struct CompiledFrame {
    pub(super) callee: ExitFrame,
    pub(super) code: &'static Code,
    pub(super) site: &'static Site,
    pub(super) doomed: bool,
}

impl CompiledFrame {
    /// The caller of `callee`, unless that is the interpreter.
    #[inline(always)]
    pub(super) fn above(callee: ExitFrame, redirects: &Redirects) -> Option<Self> {
        let doomed = callee.words()[1] == arch::doomed_return();
        let address = if doomed { redirects.original(callee) } else { callee.words()[1] };
        CodeIndex::find(address).map(|code| Self { callee, code, site: code.site(address), doomed })
    }

    /// The frames from the caller of `exit` outwards, as far as the interpreter.
    #[inline]
    pub fn run_from(exit: ExitFrame, redirects: &Redirects) -> impl Iterator<Item = Self> {
        iter::successors(Self::above(exit, redirects), |frame| Self::above(frame.as_callee(), redirects))
    }

    /// This frame as its own caller sees it.
    #[inline]
    pub(super) fn as_callee(self) -> ExitFrame {
        ExitFrame(self.callee.words()[0])
    }

    /// The interpreted frames that it stands for, innermost first.
    pub fn scopes(self) -> impl Iterator<Item = &'static Scope> {
        self.site.state.scope.chain()
    }

    pub(super) fn address_of(self, offset: u16) -> Address {
        Address(self.as_callee().0 - self.code.slots_below as usize + usize::from(offset))
    }

    fn root(self, offset: u16) -> Slot {
        // SAFETY: by K1 the site has a reference there.
        unsafe { Slot::at(self.address_of(offset)) }
    }

    /// The object that `source` stands for, unless it is null, no reference or not made.
    pub(super) fn object(self, source: Source) -> Option<ObjRef> {
        match source {
            Source::Frame(tenure_classfile::Kind::Reference, offset) => self.root(offset).load(),
            // SAFETY: the caller is running or has stopped the world.
            Source::Constant(index) => unsafe { self.code.constants[index as usize].load() },
            _ => None,
        }
    }

    /// The objects in the slots of one of its scopes. The innermost also has those that are in no scope's slot, as if
    /// in the last slot that there can be.
    pub fn references(self, scope: &'static Scope) -> impl Iterator<Item = (u16, ObjRef)> {
        let Site { state, values, references, .. } = self.site;
        let slots = scope.slots.iter().map(|entry| entry.0).zip(values[scope.first_value as usize..].iter().copied());
        let others = references.iter().map(|&offset| Source::Frame(tenure_classfile::Kind::Reference, offset));
        let is_unnamed = move |source: &Source| {
            std::ptr::eq(scope, &*state.scope) && !values[..scope.value_count()].contains(source)
        };
        let sources = slots.chain(others.filter(is_unnamed).map(|source| (u16::MAX, source)));
        sources.filter_map(move |(slot, source)| Some((slot, self.object(source)?)))
    }

    /// Visits its references, and returns whether one may be young afterwards.
    #[inline]
    pub fn visit(self, visitor: &mut RootVisitor<'_>) -> bool {
        // The class keeps the code's constants, and every class that the code knows of.
        let class = self.code.method.class();
        if visitor.is_full() && !class.group().is_permanent() {
            visitor.keep_alive(class.raw_mirror());
        }
        self.site.references.iter().fold(false, |young, &offset| young | visitor.visit(self.root(offset)))
    }

    fn doom(self, redirects: &Redirects) {
        let address = std::mem::replace(&mut self.callee.words()[1], arch::doomed_return());
        redirects.with(|list| {
            let place = Redirects::position(list, self.callee).expect_err("it was not doomed");
            list.insert(place, (self.callee, address));
        });
    }
}

impl Code {
    /// Asks `is_invalid` about the code of every compiled frame of every thread, and dooms the frame if so.
    pub fn sweep_frames(_: &Stopped<'_>, mut is_invalid: impl FnMut(&Code) -> bool) {
        let sweep = |record: &ThreadRecord| {
            // SAFETY: the world is stopped.
            for frame in unsafe { record.stack.compiled_frames() } {
                if is_invalid(frame.code) && !frame.doomed {
                    frame.doom(&record.stack.redirects);
                }
            }
        };
        vm().threads.for_each_attached(sweep);
    }
}
