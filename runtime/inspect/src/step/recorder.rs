//! Reading one step from the running VM.

use std::collections::HashMap;
use std::path::PathBuf;

use tenure_classfile::{Instruction, Kind, decode};
use tenure_vm::stepping::{Call, SteppedFrame};
use tenure_vm::{Frame, Thread, Value};

use super::methods::Methods;
use super::objects::{Objects, Sighting};
use super::sources::Sources;
use crate::text::{Count, Plain, Size};

/// How many frames, local slots and operands a step shows.
const MOST_FRAMES: usize = 16;
const MOST_SLOTS: usize = 256;

/// A thread, just before an instruction.
pub(super) struct Step {
    pub number: usize,
    pub thread: String,
    /// Its place in [`Methods::texts`], and that of the instruction in its code.
    pub method: usize,
    pub instruction: usize,
    pub locals: Vec<Cell>,
    /// From the bottom.
    pub stack: Vec<Cell>,
    /// Innermost first.
    pub frames: Vec<FrameText>,
    pub depth: usize,
    /// What has happened since the step before.
    pub notes: Vec<String>,
    pub sightings: Vec<Sighting>,
}

/// A value in a frame, or a local slot that has none.
#[derive(Clone, PartialEq)]
pub(super) struct Cell {
    pub slot: u16,
    pub slots: u16,
    /// The variable's name, if it has one.
    pub name: String,
    pub value: Option<String>,
}

#[derive(Clone, PartialEq)]
pub(super) struct FrameText {
    pub method: String,
    pub returns_to: String,
}

pub(super) struct Recorder {
    methods: Methods,
    objects: Objects,
    steps: usize,
    /// The method and the bytecode index of the last step at each depth of each thread.
    last: HashMap<(usize, usize), (usize, u16)>,
}

impl Recorder {
    pub fn new(sources: Vec<PathBuf>) -> Self {
        let methods = Methods::new(Sources::new(sources));
        Self { methods, objects: Objects::default(), steps: 0, last: HashMap::new() }
    }

    pub fn methods(&self) -> &Methods {
        &self.methods
    }

    /// How many steps it has read.
    pub fn steps(&self) -> usize {
        self.steps
    }

    pub fn read(&mut self, thread: &Thread, stepped: &SteppedFrame) -> Step {
        self.steps += 1;
        let (frame, depth) = (stepped.frame(), thread.calls().count());
        let (bci, calls) = (frame.bci.unwrap_or(0), thread.calls().take(MOST_FRAMES + 1).collect::<Vec<_>>());
        let mut notes = Vec::new();
        let collections = self.objects.catch_up(thread).into_iter().zip(["young", "full"]);
        notes.extend(collections.filter(|&(count, _)| count > 0 && self.steps > 1).map(|(count, kind)| match count {
            1 => format!("a {kind} collection has run"),
            _ => format!("{} {kind} collections have run", Count(count as usize)),
        }));

        let (method, is_new) = self.methods.place_of(frame.method);
        // A callee's first step shows what the call has resolved. What is direct in a method that is new was so before.
        for (index, call) in calls.iter().enumerate().rev() {
            let resolved = self.methods.resolved(thread, call.frame.method, self.steps, &mut self.objects);
            notes.extend(resolved.into_iter().filter(|_| index > 0 || !is_new));
        }

        let earlier = self.last.insert((thread.number(), depth), (method, bci)).filter(|&(last, _)| last == method);
        let arrival = Arrival::at(frame, earlier.map(|(_, bci)| bci));
        let (locals, stack) = (self.locals(thread, stepped), self.stack(thread, stepped));
        let top = match stepped.operands().next_back() {
            Some(Value::Object(Some(object))) => self.objects.number_of(object),
            _ => None,
        };
        let sightings = std::mem::take(&mut self.objects.sightings);
        let is_made = |sighting: &Sighting| arrival == Arrival::FromAllocation && Some(sighting.number) == top;
        notes.extend(sightings.iter().map(|sighting| describe_sighting(sighting, is_made(sighting))));
        if let Some(exception) = stack.last().and_then(|top| top.value.as_ref()).filter(|_| arrival == Arrival::Thrown)
        {
            notes.push(format!("{exception} was thrown, and the handler at pc {bci} catches it"));
        }

        let callers = calls.iter().skip(1).map(Some).chain([None]);
        Step {
            number: self.steps,
            thread: Plain(thread.name()).to_string(),
            method,
            instruction: self.methods.texts[method].code.partition_point(|line| line.bci < bci),
            locals,
            stack,
            frames: calls.iter().zip(callers).take(MOST_FRAMES).map(describe_call).collect(),
            depth,
            notes,
            sightings,
        }
    }

    fn cell(&mut self, thread: &Thread, slot: u16, name: String, value: Option<Value>) -> Cell {
        let slots = value.and_then(Value::kind).map_or(1, Kind::slots);
        Cell { slot, slots, name, value: value.map(|value| self.objects.describe(thread, value)) }
    }

    fn locals(&mut self, thread: &Thread, stepped: &SteppedFrame) -> Vec<Cell> {
        let Frame { method, bci } = stepped.frame();
        let variables = method.code().into_iter().flat_map(|code| code.local_variables(method.class().constants()));
        let in_scope =
            variables.filter(|it| bci.and_then(|bci| bci.checked_sub(it.start)).is_some_and(|at| at < it.length));
        let names: HashMap<_, _> = in_scope.map(|variable| (variable.slot, variable.name)).collect();
        let mut cells: Vec<Cell> = Vec::new();
        for (slot, value) in (0..).zip(stepped.locals().take(MOST_SLOTS)) {
            if cells.last().is_none_or(|last| last.slot + last.slots == slot) {
                let name = names.get(&slot).map(|name| Plain(name).to_string()).unwrap_or_default();
                cells.push(self.cell(thread, slot, name, value));
            }
        }
        cells
    }

    fn stack(&mut self, thread: &Thread, stepped: &SteppedFrame) -> Vec<Cell> {
        let (hidden, mut slot) = (stepped.operands().count().saturating_sub(MOST_SLOTS), 0);
        let placed = stepped.operands().map(|value| {
            let next = slot + value.kind().map_or(1, Kind::slots);
            (std::mem::replace(&mut slot, next), value)
        });
        placed.skip(hidden).map(|(slot, value)| self.cell(thread, slot, String::new(), Some(value))).collect()
    }
}

/// How a frame has come to its instruction.
#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    FromAllocation,
    Thrown,
    Otherwise,
}

impl Arrival {
    fn at(Frame { method, bci }: Frame, earlier: Option<u16>) -> Self {
        use Instruction::{New, NewArray, NewMultiArray, NewReferenceArray};
        let Some(((code, bci), earlier)) = method.code().zip(bci).zip(earlier) else { return Self::Otherwise };
        match decode(code.bytecode, earlier) {
            _ if code.handlers.into_iter().any(|row| row.handler == bci && row.covers(earlier)) => Self::Thrown,
            Ok((New(_) | NewArray(_) | NewReferenceArray(_) | NewMultiArray(..), next)) if next == bci => {
                Self::FromAllocation
            }
            _ => Self::Otherwise,
        }
    }
}

fn describe_sighting(Sighting { label, bytes, space, earlier_space, .. }: &Sighting, is_made: bool) -> String {
    match (earlier_space, space) {
        (_, None) => format!("{label} has been reclaimed"),
        (Some(from), Some(to)) => format!("{label} has moved from {from} to {to}"),
        (None, Some(space)) if is_made => format!("the new {label} ({}) lands in {space}", Size(*bytes)),
        (None, Some(space)) => format!("{label} ({}) is in {space}", Size(*bytes)),
    }
}

fn describe_call((call, caller): (&Call, Option<&Call>)) -> FrameText {
    let name =
        |call: &Call| Plain(format_args!("{}.{}", call.frame.method.class(), call.frame.method.name())).to_string();
    let returns_to = match (call.return_address, caller) {
        (Some(address), Some(caller)) => format!("pc {address} of {}", name(caller)),
        (None, Some(caller)) if caller.frame.method.is_native() => format!("the native method {}", name(caller)),
        _ => "the VM".into(),
    };
    FrameText { method: name(call), returns_to }
}
