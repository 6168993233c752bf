//! From the graph to machine code, through Cranelift.
//!
//! Cranelift never sees a reference live across a safepoint. Each value has a [place](places): in a register as far as
//! Cranelift is concerned, in a [slot](slots) of the frame that is ours, or both. A call leaves everything in slots. The
//! slow path of a poll, an allocation or a lock stores what it must, and loads the references again before it rejoins.

mod allocate;
mod calls;
mod conditions;
mod control;
mod locks;
mod memory;
mod numbers;
mod places;
mod sites;
mod slots;

use std::rc::Rc;
use std::sync::LazyLock;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, StackSlotData, StackSlotKind};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{FinalizedRelocTarget, binemit};
use foldhash::HashMap;
use tenure_classfile::Kind;
use tenure_vm::Method;
use tenure_vm::compiled::{ExitReason, MAX_FRAME_SIZE, Routine, Site};

use self::control::Pending;
use self::places::Place;
use self::slots::Slots;
use crate::Refusal;
use crate::assembler::Context;
use crate::ir::{BlockId, Graph, Liveness, Loops, Math, Op, State, Value};

/// Memory accesses neither trap nor may be moved by Cranelift.
const TRUSTED: MemFlagsData = MemFlagsData::new().with_notrap();

static ISA: LazyLock<OwnedTargetIsa> = LazyLock::new(|| {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", verify),
        ("preserve_frame_pointers", "true"),
        ("enable_pinned_reg", "true"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let isa = cranelift_native::builder().expect("Cranelift supports this processor");
    isa.finish(settings::Flags::new(flags)).expect("the settings suit it")
});

/// Whether the processor does `function` without a library.
pub fn supports(function: Math) -> bool {
    match function {
        Math::Fma => ISA.has_native_fma(),
        Math::Floor | Math::Ceil | Math::Rint => ISA.has_round(),
        _ => true,
    }
}

/// What a 32-bit displacement in the code leads to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Callee {
    Routine(Routine),
    /// The code's own start.
    Itself,
}

/// Machine code that is not in the cache yet.
pub struct MachineCode {
    pub bytes: Vec<u8>,
    /// The offset of each displacement, what it leads to, and what is added to that.
    pub relocations: Vec<(usize, Callee, i64)>,
    pub slots_below: u32,
    pub sites: Box<[Site]>,
}

/// The type of a value in a register. A reference is its 32 bits without sign, or its address.
fn type_of(kind: Kind) -> clif::Type {
    match kind {
        Kind::Int => I32,
        Kind::Long | Kind::Reference => I64,
        Kind::Float => F32,
        Kind::Double => F64,
    }
}

struct Lowering<'a, 'o> {
    graph: &'a Graph,
    context: &'a mut Context<'o>,
    /// The method, if the code is entered by a call.
    itself: Option<&'static Method>,
    liveness: &'a Liveness,
    loops: &'a Loops,
    cursor: FuncCursor<'a>,
    /// Whether the current block seldom runs.
    is_cold: bool,
    frame: clif::StackSlot,
    slots: Slots,
    /// By value, and last for the TLAB's bump pointer.
    places: Vec<Place>,
    /// Whether each value is ever the base of an access.
    is_dereferenced: Vec<bool>,
    /// The values that are live after the current instruction, if that has a state.
    live: Vec<Value>,
    pending: HashMap<BlockId, Pending>,
    /// The exit of the latest guard, while others can share it.
    exit: Option<(Rc<State>, ExitReason, clif::Block)>,
    /// The address of the thread's lock stack, if this block has read it.
    lock_stack: Option<clif::Value>,
    sites: Vec<Site>,
    signatures: HashMap<clif::Signature, clif::SigRef>,
    callees: Vec<(Callee, clif::FuncRef)>,
}

/// Compiles `graph`, which is that of `method`, and is entered by a call unless it `takes_frame`.
pub fn lower(
    cranelift: &mut cranelift_codegen::Context,
    context: &mut Context<'_>,
    graph: &Graph,
    method: &'static Method,
    takes_frame: bool,
) -> Result<MachineCode, Refusal> {
    cranelift.clear();
    let kinds: Vec<_> = method.argument_kinds().filter(|_| !takes_frame).collect();
    cranelift.func.signature = calls::java_signature(&kinds, method.signature().result().map(|result| result.kind()));
    let (liveness, loops) = (Liveness::of(graph), Loops::of(graph));
    let mut lowering = Lowering::new(&mut cranelift.func, context, graph, &liveness, &loops);
    lowering.itself = (!takes_frame).then_some(method);
    graph.order.iter().for_each(|&block| lowering.block(block));
    let Lowering { frame, slots, sites, callees, .. } = lowering;
    if slots.size() > MAX_FRAME_SIZE {
        return Err(Refusal::TooLarge);
    }
    cranelift.func.sized_stack_slots[frame].size = slots.size() as u32;

    if let Err(error) = cranelift.compile(&**ISA, &mut ControlPlane::default()) {
        debug_assert!(false, "{method}: {:?}\n{}", error.inner, error.func);
        return Err(Refusal::Backend(error.inner.to_string()));
    }
    let buffer = &cranelift.compiled_code().expect("it has just been compiled").buffer;
    let layout =
        buffer.frame_layout().filter(|it| it.frame_to_fp_offset as usize <= MAX_FRAME_SIZE).ok_or(Refusal::TooLarge)?;
    let relocation = |it: &cranelift_codegen::FinalizedMachReloc| match (it.kind, &it.target) {
        (binemit::Reloc::X86CallPCRel4, FinalizedRelocTarget::ExternalName(clif::ExternalName::User(name))) => {
            let index = cranelift.func.params.user_named_funcs()[*name].index;
            Ok((it.offset as usize, callees[index as usize].0, it.addend))
        }
        _ => Err(Refusal::Backend(format!("it needs {:?}", it.target))),
    };
    Ok(MachineCode {
        bytes: buffer.data().to_vec(),
        relocations: buffer.relocs().iter().map(relocation).collect::<Result<_, _>>()?,
        slots_below: layout.frame_to_fp_offset - layout.stackslots[frame].offset,
        sites: sites::locate(sites, buffer.debug_tags()),
    })
}

impl<'a, 'o> Lowering<'a, 'o> {
    fn new(
        function: &'a mut clif::Function,
        context: &'a mut Context<'o>,
        graph: &'a Graph,
        liveness: &'a Liveness,
        loops: &'a Loops,
    ) -> Self {
        let (entry, frame) = (
            function.dfg.make_block(),
            function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3)),
        );
        for parameter in function.signature.params.clone() {
            function.dfg.append_block_param(entry, parameter.value_type);
        }
        function.layout.append_block(entry);
        let cursor = FuncCursor::new(function).at_bottom(entry);
        let mut is_dereferenced = vec![false; graph.instructions.len()];
        for instruction in graph.placed() {
            if let Op::Load(_) | Op::Store(_) | Op::Atomic(..) | Op::Length | Op::ClassOf = instruction.op {
                is_dereferenced[instruction.arguments[0].index()] = true;
            }
        }
        let mut places = vec![Place::default(); graph.instructions.len()];
        places.push(Place::STORED);
        Self {
            graph,
            context,
            itself: None,
            liveness,
            loops,
            cursor,
            is_cold: false,
            frame,
            slots: Slots::new(graph, liveness),
            places,
            is_dereferenced,
            live: Vec::new(),
            pending: HashMap::default(),
            exit: None,
            lock_stack: None,
            sites: Vec::new(),
            signatures: HashMap::default(),
            callees: Vec::new(),
        }
    }

    fn ins(&mut self) -> impl InstBuilder<'_> {
        self.cursor.ins()
    }

    /// A new block of Cranelift's, which is cold if the current one is.
    fn new_block(&mut self, is_cold: bool) -> clif::Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        if is_cold || self.is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        block
    }

    fn block(&mut self, block: BlockId) {
        if block != BlockId::ENTRY {
            self.enter(block);
        }
        let (graph, mut lives) = (self.graph, Vec::new());
        self.liveness.walk(graph, block, |value, live| {
            if graph[value].state.is_some() && !matches!(graph[value].op, Op::Guard(..) | Op::Exit(_)) {
                lives.push((value, live.ones().map(|index| Value(index as u32)).collect()));
            }
        });
        (self.exit, self.lock_stack) = (None, None);
        let instructions = &graph[block].instructions;
        for (position, &value) in instructions.iter().enumerate() {
            if let Some((_, live)) = lives.pop_if(|(at, _)| *at == value) {
                (self.live, self.exit) = (live, None);
            }
            self.instruction(value, instructions.get(position + 1).copied());
        }
        self.end(block);
    }

    fn instruction(&mut self, value: Value, next: Option<Value>) {
        let instruction = &self.graph[value];
        let arguments = &instruction.arguments[..];
        let result = match &instruction.op {
            Op::Constant(_) | Op::Object(_) | Op::Recipe(_) | Op::Unmade(_) | Op::Phi | Op::Checkpoint => {
                unreachable!("{:?} is in no block", instruction.op)
            }
            &Op::Parameter(position) => self.parameter(position.into(), self.graph.kind(value)),
            &Op::Slot(slot) => {
                let frame = self.incoming(0);
                self.load(self.graph.kind(value), frame, usize::from(slot) * 4)
            }
            Op::Binary(_) | Op::Negate | Op::Convert | Op::Narrow(_) | Op::Compare(_) | Op::Math(_) => {
                self.number(value)
            }
            Op::Select(..) => self.select(value),
            Op::Length
            | Op::ClassOf
            | Op::OwnThread
            | Op::IsUsable(_)
            | Op::Load(_)
            | Op::Atomic(..)
            | Op::Lookup(_) => self.read(value),
            &Op::Store(access) => return self.write(access, arguments),
            &Op::Copy(storage) => return self.copy(storage, arguments),
            &Op::Fence(is_full) => return self.fence(is_full),
            Op::New(..) | Op::NewArray(..) => return self.allocate(value, next),
            Op::Call | Op::NewMultiArray(_) | Op::Throw => return self.call(value),
            &Op::Intrinsic(address, _) => self.intrinsic(address, arguments),
            Op::Outcome => self.load_own(self.graph.kind(value), tenure_vm::compiled::layout::ARGUMENTS),
            Op::Lock | Op::Unlock => return self.lock(value),
            Op::KeepAlive => return,
            Op::Guard(..) | Op::Exit(_) => return self.guard(value),
            &Op::Poll(checks_stack) => return self.poll(value, checks_stack),
        };
        self.places[value.index()] = Place::held(result);
    }
}
