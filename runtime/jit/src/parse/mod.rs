//! From steps to a graph, inlining on the way.
//!
//! Each method's [flow] is walked once, in order, with the value of every slot. What the profile has not seen, and what
//! the interpreter has not resolved, becomes an exit. So compiling loads no class and runs no Java.

mod base_case;
mod branches;
mod calls;
mod copies;
mod exceptions;
mod flow;
mod handles;
mod inlining;
mod intrinsics;
mod mirrors;
mod objects;
mod steps;
mod strings;
mod unsafe_access;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use tenure_classfile::{BinaryOp, Instruction, Kind};
use tenure_vm::Method;
use tenure_vm::compiled::layout::MAX_ARGUMENTS;
use tenure_vm::compiled::{Action, Binding, FrameState, Listing, MAX_STATE_SLOTS, Scope, Step};

use self::exceptions::Thrown;
use self::flow::Flow;
use crate::Refusal;
use crate::assembler::{Assembler, Context, Path};
use crate::ir::{BlockId, Graph, Id, Known, Op, Predicate, State, Test, Value};

/// The most steps in a method that is compiled.
const MAX_STEPS: usize = 12_000;
/// The most instructions in a graph, and the most values in all its states.
const MAX_INSTRUCTIONS: usize = 30_000;
const MAX_STATE_VALUES: usize = 1_000_000;
/// The most steps that are parsed one inside another, on the compiler's own stack, for being better alone.
const MAX_ALONE: usize = 32;

type Parsed<T = ()> = Result<T, Refusal>;
type Slots = Vec<Option<Value>>;
/// The ways in which a call returns, each with its result.
type Returns = Vec<(Path, Option<Value>)>;

/// The first slot and the kind of each argument of `method`.
fn argument_slots(method: &Method) -> impl Iterator<Item = (u16, Kind)> + use<> {
    method.argument_kinds().scan(0, |next, kind| {
        *next += kind.slots();
        Some((*next - kind.slots(), kind))
    })
}

/// Builds the graph of `method`, which is entered by a call, or else at `loop_step`.
pub fn parse(context: &mut Context<'_>, method: &'static Method, loop_step: Option<usize>) -> Parsed<Graph> {
    let listing = Listing::of(method).ok_or(Refusal::NoBytecode)?;
    if listing.steps().len() > MAX_STEPS
        || listing.slots() > MAX_STATE_SLOTS / 2
        || method.argument_kinds().count() > MAX_ARGUMENTS
    {
        return Err(Refusal::TooLarge);
    }
    // The first step only counts calls.
    let flow = Rc::new(Flow::new(listing, loop_step.unwrap_or(1)).ok_or(Refusal::Irreducible)?);
    let mut parser = Parser {
        assembler: Assembler::new(context),
        flows: HashMap::default(),
        state_values: 0,
        alone: 0,
        thrown: Vec::new(),
    };
    let mut frame = Frame::new(flow.clone(), None, 1.0);
    let mut define = |slot: u16, op, kind, known| {
        frame.slots[usize::from(slot)] = Some(parser.assembler.append(op, Some(kind), &[], known));
    };
    let declared = method.signature().parameters().map(|parameter| Known::declared(method.class(), Some(parameter)));
    let receiver = (!method.is_static()).then(|| Known::verified(Some(method.class())).and(Known::NON_NULL));
    match loop_step {
        Some(step) => {
            let live =
                flow.listing.kinds_at(step).into_iter().filter(|(slot, _)| flow.live(step).contains((*slot).into()));
            live.for_each(|(slot, kind)| define(slot, Op::Slot(slot), kind, Known::default()));
        }
        None => {
            for (position, ((slot, kind), known)) in
                (0..).zip(argument_slots(method).zip(receiver.into_iter().chain(declared)))
            {
                define(slot, Op::Parameter(position), kind, known);
            }
        }
    }
    parser.checkpoint(&frame, flow.nodes[0].step)?;
    parser.assembler.perform(Op::Poll(loop_step.is_none()), &[]);
    for (path, result) in parser.run(&mut frame)? {
        parser.assembler.resume(Some(path));
        parser.assembler.finish_with(result);
    }
    Ok(parser.assembler.finish())
}

struct Parser<'a, 'o> {
    assembler: Assembler<'a, 'o>,
    /// Those of the methods that have been looked at for inlining.
    flows: HashMap<Id<Method>, Option<Rc<Flow>>>,
    state_values: usize,
    /// How many steps are being parsed [alone](Self::is_better_alone).
    alone: usize,
    thrown: Vec<Thrown>,
}

/// The frames beneath an inlined one.
#[derive(Clone)]
struct Callers {
    scope: Arc<Scope>,
    values: Vec<Value>,
    /// How many slots they take on the VM stack.
    slots: u16,
    /// The flow of each, outermost first, and the node of its call.
    sites: Vec<(Rc<Flow>, usize)>,
}

/// One activation that is being parsed.
struct Frame {
    flow: Rc<Flow>,
    callers: Option<Callers>,
    /// Turns a count of the profile into a frequency.
    scale: f32,
    /// The current node, and what the slots hold there.
    node: usize,
    slots: Slots,
    /// Whether the checkpoint is from before a branch or a call, and so keeps values alive that are no longer needed.
    is_stale: bool,
    /// By node, the paths that have reached it.
    waiting: BTreeMap<usize, Vec<(Path, Slots, bool)>>,
    /// By node, the header of each loop that has been entered, and the slots of its phis.
    loops: HashMap<usize, (BlockId, Vec<usize>)>,
    returns: Returns,
    /// If only its [base case](base_case) is parsed, the node of the other case, and the paths that have reached it.
    rest: Option<(usize, Vec<Path>)>,
}

impl Frame {
    fn new(flow: Rc<Flow>, callers: Option<Callers>, frequency: f32) -> Self {
        Self {
            scale: frequency / flow.listing.profile(0).taken().max(1) as f32,
            node: 0,
            slots: vec![None; flow.live(0).len()],
            is_stale: true,
            waiting: BTreeMap::new(),
            loops: HashMap::default(),
            returns: Vec::new(),
            rest: None,
            callers,
            flow,
        }
    }

    fn method(&self) -> &'static Method {
        self.flow.listing.method()
    }

    /// The methods that it is inlined into, innermost first.
    fn outer_methods(&self) -> impl Iterator<Item = &'static Method> {
        self.callers.iter().flat_map(|callers| callers.scope.chain()).map(|scope| scope.method)
    }

    /// The flow and the current node of its callers, and then of itself.
    fn sites(&self) -> Vec<(Rc<Flow>, usize)> {
        self.callers
            .iter()
            .flat_map(|callers| &callers.sites)
            .cloned()
            .chain([(self.flow.clone(), self.node)])
            .collect()
    }

    fn index(&self) -> usize {
        self.flow.nodes[self.node].step
    }

    fn step(&self) -> Step {
        self.flow.listing.steps()[self.index()]
    }

    fn profile(&self) -> &'static tenure_vm::compiled::Profile {
        self.flow.listing.profile(self.index())
    }

    fn get(&self, slot: u16) -> Parsed<Value> {
        self.slots[usize::from(slot)].ok_or(Refusal::UndefinedSlot)
    }

    fn set(&mut self, slot: u16, value: Value) {
        self.slots[usize::from(slot)] = Some(value);
    }

    fn values(slots: &Slots, which: impl IntoIterator<Item = usize>) -> Parsed<Vec<Value>> {
        which.into_iter().map(|slot| slots[slot].ok_or(Refusal::UndefinedSlot)).collect()
    }
}

impl Parser<'_, '_> {
    /// The frames at the step `index` of `frame`, in which the slots `live` are.
    fn state(&mut self, frame: &Frame, index: usize, live: &FixedBitSet) -> Parsed<State> {
        let mut handled = FixedBitSet::with_capacity(live.len());
        frame.flow.add_handled(index, &mut handled);
        let (listing, lock) = (&frame.flow.listing, frame.flow.listing.lock_slot(index));
        let mut values = frame.callers.as_ref().map_or(Vec::new(), |callers| callers.values.clone());
        let scope = Scope {
            method: frame.method(),
            step: index as u32,
            slots: live.ones().map(|slot| (slot as u16, handled.contains(slot) && lock != Some(slot as u16))).collect(),
            catches: lock.is_some() || listing.handlers(index).next().is_some(),
            caller: frame.callers.as_ref().map(|callers| callers.scope.clone()),
            first_value: values.len() as u32,
        };
        values.extend(Frame::values(&frame.slots, live.ones())?);
        self.state_values += values.len();
        Ok(State { frames: FrameState { scope: Arc::new(scope), objects: Box::new([]) }, values })
    }

    /// The frames while the current step is under way.
    fn state_during(&mut self, frame: &Frame) -> Parsed<State> {
        self.state(frame, frame.index(), &frame.flow.live_during(frame.index()))
    }

    /// What the current step is bound to. While the initialiser of its class runs, other threads leave here.
    fn binding(&mut self, frame: &Frame) -> Option<Binding> {
        let binding = frame.flow.listing.binding(frame.index())?;
        if let Some(class) = frame.flow.listing.awaited_class(frame.index(), binding) {
            let (is_usable, no) = (self.assembler.pure(Op::IsUsable(Id(class)), Kind::Int, &[]), self.assembler.int(0));
            self.assembler.guard(!Test::new(Predicate::Equal, is_usable, no));
        }
        Some(binding)
    }

    fn checkpoint(&mut self, frame: &Frame, index: usize) -> Parsed {
        let state = self.state(frame, index, frame.flow.live(index))?;
        self.assembler.emit_with(Op::Checkpoint, None, &[], Known::default(), state);
        Ok(())
    }

    /// Parses the method of `frame` from the current block on.
    fn run(&mut self, frame: &mut Frame) -> Parsed<Returns> {
        self.go_to(frame, 0)?;
        while let Some((node, paths)) = frame.waiting.pop_first() {
            if self.assembler.graph.instructions.len() > MAX_INSTRUCTIONS || self.state_values > MAX_STATE_VALUES {
                return Err(Refusal::TooLarge);
            }
            frame.node = node;
            self.gather(frame, paths)?;
            self.enter_loop(frame)?;
            let step = frame.step();
            let cannot_leave = match step.action {
                Action::Binary(_, op, _) => !matches!(op, BinaryOp::Div | BinaryOp::Rem),
                action => matches!(
                    action,
                    Action::Copy(_) | Action::CopyTwo | Action::Constant(_) | Action::Goto(_) | Action::Convert(..)
                ),
            };
            // An allocation collects, and so its state must hold nothing that is dead. A call may become one.
            let allocates = matches!(
                step.action,
                Action::Call(_)
                    | Action::NewMultiArray(..)
                    | Action::Symbolic(
                        Instruction::New(_) | Instruction::NewArray(_) | Instruction::NewReferenceArray(_)
                    )
            );
            if allocates || frame.is_stale && !cannot_leave {
                self.checkpoint(frame, frame.index())?;
                frame.is_stale = false;
            }
            let before = (!frame.flow.nodes[node].handlers.is_empty()).then(|| frame.slots.clone());
            self.step(frame, step)?;
            before.map_or(Ok(()), |slots| self.catch(frame, &slots))?;
        }
        Ok(std::mem::take(&mut frame.returns))
    }

    /// Goes on from where the `paths` to the current node meet.
    fn gather(&mut self, frame: &mut Frame, mut paths: Vec<(Path, Slots, bool)>) -> Parsed {
        if paths.len() == 1
            && let Some((path, slots, is_stale)) = paths.pop()
        {
            self.assembler.resume(Some(path));
            (frame.slots, frame.is_stale) = (slots, is_stale);
            return Ok(());
        }
        let flow = frame.flow.clone();
        let live = flow.live(frame.index());
        frame.slots = vec![None; live.len()];
        let ways = paths.into_iter().map(|(path, slots, _)| Ok((path, Frame::values(&slots, live.ones())?)));
        let values = self.assembler.merge(ways.collect::<Parsed<_>>()?);
        live.ones().zip(values).for_each(|(slot, value)| frame.slots[slot] = Some(value));
        frame.is_stale = false;
        self.checkpoint(frame, frame.index())
    }

    fn enter_loop(&mut self, frame: &mut Frame) -> Parsed {
        let flow = frame.flow.clone();
        let Some(cycle) = &flow.nodes[frame.node].heads else { return Ok(()) };
        if frame.is_stale {
            self.checkpoint(frame, frame.index())?;
        }
        let changing: Vec<_> = flow.live(frame.index()).intersection(&cycle.written).collect();
        let entries = (self.assembler.frequency() / frame.scale).max(1.0);
        let values = Frame::values(&frame.slots, changing.iter().copied())?;
        let (header, phis) = self.assembler.open_loop(values, None, 1.0 + cycle.repeats / entries);
        changing.iter().zip(phis).for_each(|(&slot, phi)| frame.slots[slot] = Some(phi));
        frame.loops.insert(frame.node, (header, changing));
        frame.is_stale = false;
        self.checkpoint(frame, frame.index())?;
        self.assembler.perform(Op::Poll(false), &[]);
        Ok(())
    }

    /// Takes the current block and slots to `node`.
    fn go_to(&mut self, frame: &mut Frame, node: usize) -> Parsed {
        if !self.assembler.is_reachable() {
            return Ok(());
        }
        let (from, flow) = (std::mem::replace(&mut frame.node, node), frame.flow.clone());
        if self.assembler.needs_checkpoint() {
            self.checkpoint(frame, frame.index())?;
            frame.is_stale = false;
        }
        if let Some((_, paths)) = frame.rest.as_mut().filter(|(rest, _)| *rest == node) {
            paths.extend(self.assembler.suspend());
        } else if let Some((header, changing)) = frame.loops.get(&node) {
            self.assembler.close_loop(*header, Frame::values(&frame.slots, changing.iter().copied())?);
        } else if flow.nodes[node].heads.is_none() && self.alone < MAX_ALONE && self.is_better_alone(frame)? {
            self.alone += 1;
            self.step(frame, frame.step())?;
            self.alone -= 1;
        } else if let Some(path) = self.assembler.suspend() {
            frame.waiting.entry(node).or_default().push((path, std::mem::take(&mut frame.slots), frame.is_stale));
        }
        frame.node = from;
        Ok(())
    }

    /// Goes on to the current node's successor at `which`.
    fn go_on(&mut self, frame: &mut Frame, which: usize) -> Parsed {
        self.go_to(frame, frame.flow.nodes[frame.node].successors[which])
    }

    /// Whether the current step makes no code on this path, so that it need not wait to be merged with others. That
    /// threads the constant result of an inlined method through the branch on it.
    fn is_better_alone(&mut self, frame: &Frame) -> Parsed<bool> {
        let step = frame.step();
        Ok(match step.action {
            Action::Return(_) | Action::Goto(_) => true,
            Action::Branch(
                tenure_vm::compiled::Comparison::IntAndConstant,
                _,
                tenure_vm::compiled::Direction::Forward,
            ) => {
                let value = frame.get(step.b)?;
                self.assembler.graph.constant(value).is_some() || self.assembler.known(value).non_null
            }
            _ => false,
        })
    }
}
