//! Translating a method's bytecode into [steps](Step).
//!
//! The translator walks each block of the [`Flow`] once, with a model of the [operand stack](operands). Pushing a local or
//! a constant emits nothing, so the op that consumes it names it directly, and a store makes the op before it write the
//! local. At the edges of a block, every operand is in its own slot.

mod branches;
mod calls;
mod instructions;
mod layouts;
mod operands;
mod points;

use tenure_classfile::{Access, BlockId, Code, ConstantPool, Flow, Instruction, Kind, decode};

use self::branches::LoopTest;
use self::layouts::Layouts;
use self::operands::{LastOp, Operand, Source};
use super::op::{Op, halves};
use super::stepping::{is_stepped, show_op};
use super::translation::{Catch, MethodLock, Stop, Translation};
use super::{Action, Step, Subject, is_profiled};
use crate::schedule::Event;
use crate::{Exception, Java, Method, Thread, intrinsics, vm};

/// The most slots that a frame may have, which leaves room in 16 bits for the header and arguments of a call.
const MAX_FRAME_SLOTS: usize = 65_000;
/// A frame of up to this many slots fits, with the arguments that it passes, in the slack after the stack's limit.
const SMALL_FRAME_SLOTS: u16 = 1024;
const _: () = assert!((SMALL_FRAME_SLOTS as usize + 512) * 4 <= tenure_alloc::VM_STACK_SLACK.0);

/// A translation that is not in Metaspace yet. See [`Translation`].
pub(super) struct Draft {
    pub flow: Flow,
    pub steps: Vec<Step>,
    /// The first step of each block.
    pub block_starts: Vec<u32>,
    stops: Vec<Stop>,
    maps: Vec<u32>,
    catches: Vec<Option<Catch>>,
    slots: u16,
    stack_base: u16,
    lock: Option<MethodLock>,
    layouts: Option<Layouts>,
}

/// Translates `method`, which has bytecode, or says what to throw.
pub(super) fn draft(method: &'static Method) -> Result<Draft, (Exception, String)> {
    let (class, code) = (method.class(), method.code().expect("a method that is neither native nor abstract has code"));
    let flow = Flow::analyze(class.constants(), method.member(), &code).map_err(|error| {
        (Exception::Verify, error.in_method(class.name(), method.member(), code.bytecode).to_string())
    })?;
    let synchronized = method.access().contains(Access::SYNCHRONIZED) && method.name() != "<clinit>";
    // `swap` needs one slot more than the method declares.
    let slots = usize::from(code.max_locals) + usize::from(synchronized) + usize::from(code.max_stack) + 1;
    if slots > MAX_FRAME_SLOTS {
        let message = format!("'{method}' needs a frame of {slots} slots, and the limit is {MAX_FRAME_SLOTS}");
        return Err((Exception::Internal, message));
    }

    let mut translator = Translator::new(method, code, &flow, slots as u16, code.max_locals + u16::from(synchronized));
    translator.prologue(synchronized);
    flow.iter().for_each(|(block, _)| translator.block(block));
    translator.resolve_jumps();
    let Translator { steps, block_starts, stops, maps, catches, slots, stack_base, lock, layouts, .. } = translator;
    Ok(Draft { flow, steps, block_starts, stops, maps, catches, slots, stack_base, lock, layouts })
}

/// Translates `method`, which has bytecode, and makes that its translation unless another thread was first.
pub(super) fn translate(thread: &mut Thread, method: &'static Method) -> Java<&'static Translation> {
    let draft = draft(method).map_err(|(exception, message)| thread.throw(exception, message))?;
    let (group, profiled) = (method.class().group(), is_profiled());
    let layouts: &'static [_] = match draft.layouts {
        Some(layouts) => thread.store_slice(group, layouts.all)?,
        None => &[],
    };
    let op = |step: &Step| match step.action {
        Action::Show => show_op(&layouts[step.wide as usize..][..step.a.into()], draft.stack_base),
        _ => step.op(method, profiled),
    };
    let translation = Translation {
        ops: thread.store_slice(group, draft.steps.iter().map(op))?,
        stops: thread.store_slice(group, draft.stops)?,
        maps: thread.store_slice(group, draft.maps)?,
        catches: thread.store_slice(group, draft.catches)?,
        slots: draft.slots,
        stack_base: draft.stack_base,
        lock: draft.lock,
    };
    Ok(method.translation.publish(thread.store(group, translation)?))
}

struct Translator<'a> {
    method: &'static Method,
    pool: ConstantPool<'static>,
    code: Code<'static>,
    flow: &'a Flow,
    slots: u16,
    stack_base: u16,
    lock: Option<MethodLock>,
    /// There are none unless the method is stepped.
    layouts: Option<Layouts>,

    steps: Vec<Step>,
    stops: Vec<Stop>,
    maps: Vec<u32>,
    /// Until the jumps are resolved, each names a block in place of an op.
    catches: Vec<Option<Catch>>,
    /// The first op of each block so far.
    block_starts: Vec<u32>,
    /// Each op that branches, with its target.
    jumps: Vec<(usize, BlockId)>,
    /// For each block so far, its test if that is all that it has.
    loop_tests: Vec<Option<LoopTest>>,
    /// For each block, the last one that leads to it.
    last_latches: Vec<BlockId>,

    block: BlockId,
    /// The bytecode index after the instruction that is being translated.
    next_bci: u16,
    /// What the next op is given.
    stop: Stop,
    /// One bit for each local that holds a reference.
    reference_locals: Vec<u32>,
    stack: Vec<Operand>,
    last_op: LastOp,
}

impl<'a> Translator<'a> {
    fn new(method: &'static Method, code: Code<'static>, flow: &'a Flow, slots: u16, stack_base: u16) -> Self {
        let (estimate, mut last_latches) = (code.bytecode.len() / 2 + 2, vec![BlockId::ENTRY; flow.blocks().len()]);
        for (block, _) in flow.iter() {
            flow.successors(block).iter().for_each(|next| last_latches[next.index()] = block);
        }
        Self {
            method,
            pool: method.class().constants(),
            code,
            flow,
            slots,
            stack_base,
            lock: None,
            layouts: is_stepped(method).then(Layouts::default),
            steps: Vec::with_capacity(estimate),
            stops: Vec::with_capacity(estimate),
            maps: Vec::new(),
            catches: vec![None],
            block_starts: Vec::with_capacity(flow.blocks().len()),
            jumps: Vec::new(),
            loop_tests: Vec::with_capacity(flow.blocks().len()),
            last_latches,
            block: BlockId::ENTRY,
            next_bci: 0,
            stop: Stop::default(),
            reference_locals: vec![0; usize::from(slots).div_ceil(32)],
            stack: Vec::new(),
            last_op: LastOp::Other,
        }
    }

    fn emit(&mut self, action: Action, [a, b, c, d]: [u16; 4], wide: u64) {
        self.steps.push(Step { action, a, b, c, d, wide });
        self.stops.push(self.stop);
        self.last_op = LastOp::Other;
    }

    /// Emits what runs before the bytecode. A thread can stop at a method's first op, whatever that is.
    fn prologue(&mut self, synchronized: bool) {
        let method = self.method;
        method.argument_kinds().fold(0, |slot, kind| {
            self.set_local_kind(slot, kind);
            slot + kind.slots()
        });
        self.note_references();
        if let Some(compiler) = vm().compiler() {
            self.emit(Action::CountCall, [0; 4], (compiler.call_period() - 1).into());
        }
        if intrinsics::intrinsic(method).is_some() && self.layouts.is_none() {
            self.emit(Action::TryIntrinsic, [0; 4], 0);
        }
        if self.slots > SMALL_FRAME_SLOTS {
            self.emit(Action::CheckFrame, [self.slots, 0, 0, 0], 0);
        }
        if method.is_constructor() && method.class().superclass().is_none() {
            self.emit(Action::Constructed, [0; 4], 0);
        }
        self.point_at_entry();
        if synchronized {
            let slot = self.stack_base - 1;
            match method.is_static() {
                true => self.emit(Action::OwnMirror, [slot, 0, 0, 0], 0),
                false => self.copy(Kind::Reference, slot, Source::Slot(0)),
            }
            self.set_local_kind(slot, Kind::Reference);
            self.note_references();
            self.point(Event::Lock, Subject::Object, [slot, 0]);
            self.emit(Action::Lock, [0, slot, 0, 0], 0);
            self.lock = Some(MethodLock { slot, from_op: self.steps.len() });
        }
    }

    fn block(&mut self, id: BlockId) {
        let (flow, block) = (self.flow, self.flow.block(id));
        self.block = id;
        self.block_starts.push(self.steps.len() as u32);
        self.loop_tests.push(None);
        self.enter_block();
        let handlers = flow.handlers(id);
        if handlers.is_empty() {
            self.stop.catches = 0;
        } else if id == BlockId::ENTRY || handlers != flow.handlers(BlockId(id.0 - 1)) {
            self.stop.catches = self.catches.len() as u32;
            let catches = handlers.iter().map(|&(class_index, block)| Some(Catch { class_index, op: block.0.into() }));
            self.catches.extend(catches.chain([None]));
        }

        self.next_bci = block.start;
        self.point_at_loop();
        while let Some(instruction) = self.peek() {
            self.stop.bci = self.next_bci;
            self.show_frame();
            self.advance();
            self.point_before(instruction);
            if self.instruction(instruction).is_break() {
                return;
            }
        }
        self.goto(flow.target(id, block.end));
    }

    fn decode(&self, bci: u16) -> (Instruction<'static>, u16) {
        decode(self.code.bytecode, bci).expect("the flow analysis has decoded it")
    }

    /// The next instruction of this block.
    fn peek(&self) -> Option<Instruction<'static>> {
        (self.next_bci < self.flow.block(self.block).end).then(|| self.decode(self.next_bci).0)
    }

    fn advance(&mut self) {
        self.next_bci = self.decode(self.next_bci).1;
    }

    fn resolve_jumps(&mut self) {
        for &(index, target) in &self.jumps {
            let distance = (self.block_starts[target.index()] as isize - index as isize) * size_of::<Op>() as isize;
            self.steps[index].wide = halves(self.steps[index].low(), distance as i32);
        }
        self.catches.iter_mut().flatten().for_each(|catch| catch.op = self.block_starts[catch.op as usize]);
    }
}
