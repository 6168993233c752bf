//! The VM stack, which grows upwards in 32-bit slots.
//!
//! ```text
//! ... caller's live operands | header | locals (arguments first) | operand stack | ...
//!                                     ^ frame pointer
//! ```
//!
//! The header holds the method, which is the link to the constant pool, and the return address. A call from Rust puts an
//! entry record beneath the first header, with the position that was saved before, so one walk crosses them all.
//!
//! When compiled code takes a frame over, the frame shrinks to its header, and stands for the run of compiled frames
//! that begins there. In place of the method it holds the exit of the run before.

use std::cell::Cell;
use std::iter;
use std::ops::Range;

use tenure_classfile::Kind;
use tenure_gc::{Address, ObjRef, Slot};

use super::Activation;
use super::op::{Number, Op, Pc};
use super::translation::Stop;
use crate::compiled::{CompiledFrame, ExitFrame, Redirects};
use crate::{Handle, Method, Thread, Value};

/// What lies just below each frame pointer.
#[repr(C, packed(4))]
struct Header {
    /// The method's address, with [`CALLERS_CLEAN`] in its low bit.
    method: usize,
    /// The op that made the call, and its frame.
    caller: Position,
}

pub(super) const HEADER_SLOTS: u16 = (size_of::<Header>() / 4) as u16;

/// Says that no frame beneath this one holds a young reference. That stays true while the header stands, since those
/// frames cannot run, and the next call overwrites it at no cost.
const CALLERS_CLEAN: usize = 1;

/// What a call from Rust returns to: it writes the result to slot 0 of the entry record, and leaves the loop.
static ENTRY: [Op; 2] = [Op::bare(leave), Op::bare(leave)];
/// Where a frame is while compiled code has taken it over. It never runs.
static COMPILED: Op = Op::bare(leave);
/// The slots of an entry record: the result, and the earlier position.
const ENTRY_SLOTS: u16 = 2 + (size_of::<Position>() / 4) as u16;

fn leave(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    thread.record().stack.save(Position { pc, frame });
}

/// The address of a frame's first local.
///
/// One exists only for a frame on a live stack, and is used with the slots that the frame's ops name.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct FramePointer(*mut u32);

impl FramePointer {
    #[inline(always)]
    pub fn get<T: Number>(self, slot: u16) -> T {
        // SAFETY: the rule on this type.
        unsafe { self.offset(slot).0.cast::<T>().read_unaligned() }
    }

    #[inline(always)]
    pub fn set<T: Number>(self, slot: u16, value: T) {
        // SAFETY: the rule on this type.
        unsafe { self.offset(slot).0.cast::<T>().write_unaligned(value) }
    }

    /// The reference in `slot`.
    #[inline(always)]
    pub fn object(self, slot: u16) -> Option<ObjRef> {
        // SAFETY: the flow analysis has shown that the slot holds a reference, and I1 keeps that up to date.
        unsafe { ObjRef::from_bits(self.get(slot)) }
    }

    /// `slot` as a root.
    #[inline(always)]
    pub(super) fn root(self, slot: u16) -> Slot {
        // SAFETY: as in `object`.
        unsafe { Slot::at(Address::from_ptr(self.offset(slot).0)) }
    }

    /// What `slot` holds. The handle of a reference is the slot itself, so it needs the slot to be a root.
    #[inline(always)]
    pub fn value(self, slot: u16, kind: Kind) -> Value {
        match kind {
            Kind::Int => Value::Int(self.get(slot)),
            Kind::Long => Value::Long(self.get(slot)),
            Kind::Float => Value::Float(self.get(slot)),
            Kind::Double => Value::Double(self.get(slot)),
            Kind::Reference => Value::Object(Handle::in_slot(self.root(slot))),
        }
    }

    /// Writes `value` at `slot`, and returns the slot after it.
    #[inline(always)]
    pub(super) fn set_value(self, slot: u16, value: Value) -> u16 {
        let slots = value.kind().map_or(0, Kind::slots);
        match slots {
            0 => {}
            1 => self.set(slot, value.to_bits() as u32),
            _ => self.set(slot, value.to_bits()),
        }
        slot + slots
    }

    /// The frame whose first local is this one's `slot`.
    #[inline(always)]
    pub fn offset(self, slot: u16) -> Self {
        Self(self.0.wrapping_add(slot.into()))
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    fn header<'a>(self) -> &'a mut Header {
        // SAFETY: the rule on this type. Each borrow ends within the method that takes it.
        unsafe { &mut *self.0.cast::<Header>().sub(1) }
    }

    /// Makes this a frame of `method`, called from `caller`.
    #[inline(always)]
    pub(super) fn begin(self, method: &'static Method, caller: Position) {
        self.header().caller = caller;
        self.switch_to(method);
    }

    /// Makes this a frame of `method` instead, with the same arguments.
    #[inline(always)]
    pub(super) fn switch_to(self, method: &'static Method) {
        self.header().method = &raw const *method as usize;
    }

    #[inline(always)]
    pub fn method(self) -> &'static Method {
        // SAFETY: `switch_to` stored it, and a frame keeps its class loaded.
        unsafe { &*((self.header().method & !CALLERS_CLEAN) as *const Method) }
    }

    #[inline(always)]
    pub fn caller(self) -> Position {
        self.header().caller
    }

    /// Makes this a frame of `method` in which every slot is zero, and returns its position at `step`.
    pub fn rebuild(self, method: &'static Method, step: u32, caller: Position) -> Position {
        let translation = method.translation.get().expect("only a translated method is compiled");
        self.begin(method, caller);
        (0..translation.slots).for_each(|slot| self.set(slot, 0u32));
        Position { pc: translation.pc(step), frame: self }
    }

    pub(super) fn callers_are_clean(self) -> bool {
        self.header().method & CALLERS_CLEAN != 0
    }

    pub(super) fn mark_callers_clean(self) {
        self.header().method |= CALLERS_CLEAN;
    }

    /// Where an entry record keeps the earlier position.
    fn earlier_position(self) -> *mut Position {
        self.offset(2).0.cast()
    }
}

/// A frame and the op that it is at.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Position {
    pub pc: Pc,
    pub frame: FramePointer,
}

impl Position {
    /// What is known at this op, unless the frame is at a stub, where it holds only its arguments.
    pub fn stop(self) -> Option<Stop> {
        self.frame.method().translation.get()?.stop_at(self.pc)
    }

    /// Whether the frame is an entry record.
    pub(super) fn is_entry(self) -> bool {
        ENTRY.as_ptr_range().contains(&&raw const *self.pc)
    }

    /// Whether the frame stands for a run of compiled frames.
    #[inline(always)]
    pub fn is_compiled(self) -> bool {
        std::ptr::eq(&*self.pc, &COMPILED)
    }

    /// The position after this op.
    pub fn after(self) -> Self {
        Self { pc: self.pc.skip(1), ..self }
    }

    /// Writes the result of this op, and gives the position after it.
    #[inline(always)]
    pub(super) fn with_result(self, result: Value) -> Self {
        self.frame.set_value(self.pc.a, result);
        self.after()
    }
}

/// One interpreted frame, or one run of compiled frames.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    pub position: Position,
    /// The exit of the innermost run of compiled frames from here on.
    exit: ExitFrame,
}

/// A thread's saved position: its program counter and innermost frame.
#[derive(Default)]
pub(crate) struct VmStack {
    top: Cell<Option<Position>>,
    /// Where the innermost run of compiled frames has last called out.
    exit: Cell<ExitFrame>,
    pub redirects: Redirects,
}

// SAFETY: its own thread uses it while running, and others only in a pause. Safepoints order the two.
unsafe impl Send for VmStack {}
// SAFETY: as above.
unsafe impl Sync for VmStack {}

impl VmStack {
    #[inline(always)]
    pub fn save(&self, position: Position) {
        self.top.set(Some(position));
    }

    #[inline(always)]
    pub fn top(&self) -> Position {
        self.top.get().expect("a call from Rust is in progress")
    }

    #[inline(always)]
    pub fn set_exit(&self, exit: ExitFrame) {
        self.exit.set(exit);
    }

    /// Hands `frame` to compiled code, and returns the exit to set again afterwards.
    #[inline(always)]
    pub fn push_compiled(&self, frame: FramePointer) -> ExitFrame {
        frame.header().method = self.exit.get().0;
        // SAFETY: the op never runs.
        self.save(Position { pc: unsafe { Pc::at(&COMPILED) }, frame });
        self.exit.get()
    }

    /// Where the frames go that stand for a compiled one of the innermost run: in the run's place if that is its
    /// `last` frame, and otherwise above a new entry record. Returns that record, their caller and the first frame.
    pub fn replace_compiled(&self, last: bool) -> (Option<FramePointer>, Position, FramePointer) {
        let run = self.top().frame;
        if last {
            return (None, run.caller(), run);
        }
        (Some(run), self.write_entry(run), run.offset(ENTRY_SLOTS + HEADER_SLOTS))
    }

    /// Makes an entry record at `entry`, and returns the position that its callee returns to.
    #[inline]
    fn write_entry(&self, entry: FramePointer) -> Position {
        // SAFETY: `ENTRY` is laid out as a call and the op after it.
        let caller = Position { pc: unsafe { Pc::at(ENTRY.as_ptr()) }, frame: entry };
        entry.set(0, 0u64);
        // SAFETY: the record is on the stack, or in the slack after it.
        unsafe { entry.earlier_position().write_unaligned(self.top.get().unwrap_or(caller)) };
        caller
    }

    /// Pushes an entry record and a frame of `method`, if there is room in `bounds`, and returns the two.
    #[inline]
    pub(super) fn push_call(
        &self,
        bounds: &Range<Address>,
        method: &'static Method,
    ) -> Option<(FramePointer, FramePointer)> {
        let entry = self.top.get().map_or(FramePointer(bounds.start.as_ptr()), |top| match top {
            _ if top.is_compiled() => top.frame,
            _ if top.is_entry() => top.frame.offset(ENTRY_SLOTS),
            _ => top.frame.offset(top.frame.method().frame_slots(top.pc)),
        });
        let frame = entry.offset(ENTRY_SLOTS + HEADER_SLOTS);
        if frame.address() >= bounds.end.0 {
            return None;
        }
        frame.begin(method, self.write_entry(entry));
        self.save(Position { pc: Pc::entry_of(method), frame });
        Some((entry, frame))
    }

    #[inline]
    pub(super) fn pop_entry(&self, entry: FramePointer) {
        self.top.set(before_entry(entry));
    }

    /// Every layer, innermost first.
    ///
    /// # Safety
    /// The thread runs no Java while the result is in use.
    #[inline]
    pub(super) unsafe fn layers(&self) -> impl Iterator<Item = Layer> + use<> {
        let layer_at = |mut position: Option<Position>, exit| {
            while let Some(entry) = position.filter(|position| position.is_entry()) {
                position = before_entry(entry.frame);
            }
            position.map(|position| Layer { position, exit })
        };
        iter::successors(layer_at(self.top.get(), self.exit.get()), move |&Layer { position, exit }| {
            let outer = || ExitFrame(position.frame.header().method & !CALLERS_CLEAN);
            layer_at(Some(position.frame.caller()), if position.is_compiled() { outer() } else { exit })
        })
    }

    /// The compiled frames of `layer`, innermost first.
    #[inline]
    pub(super) fn run_of(&self, layer: Layer) -> impl Iterator<Item = CompiledFrame> {
        layer.position.is_compiled().then(|| CompiledFrame::run_from(layer.exit, &self.redirects)).into_iter().flatten()
    }

    /// Every compiled frame, innermost first.
    ///
    /// # Safety
    /// As for [`layers`](Self::layers).
    pub unsafe fn compiled_frames(&self) -> impl Iterator<Item = CompiledFrame> {
        // SAFETY: the caller's promise.
        unsafe { self.layers() }.flat_map(|layer| self.run_of(layer))
    }

    /// Every activation, innermost first.
    ///
    /// # Safety
    /// As for [`layers`](Self::layers).
    pub unsafe fn activations(&self) -> impl Iterator<Item = Activation> {
        // SAFETY: the caller's promise.
        unsafe { self.layers() }.flat_map(|layer| {
            let scopes = |frame: CompiledFrame| frame.scopes().map(move |scope| Activation::Compiled(frame, scope));
            let interpreted = (!layer.position.is_compiled()).then_some(Activation::Interpreted(layer.position));
            interpreted.into_iter().chain(self.run_of(layer).flat_map(scopes))
        })
    }
}

/// The position that was saved before the call that pushed `entry`. The outermost record points to itself.
fn before_entry(entry: FramePointer) -> Option<Position> {
    // SAFETY: `push_entry` wrote it.
    Some(unsafe { entry.earlier_position().read_unaligned() })
        .filter(|earlier| earlier.frame != entry || !earlier.is_entry())
}
