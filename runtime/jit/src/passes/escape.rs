//! Partial escape analysis, with scalar replacement and lock elision.
//!
//! An allocation is put off, and its fields are tracked as values. It is made, with its fields already in it, only on the
//! paths where something needs the object itself. So even an object that escapes has each field written once, with no
//! barrier. A state describes an unmade object by a recipe.
//!
//! An object that turns out to be needed while it is locked, or inside a loop that it has entered unmade, is marked, and
//! the pass starts again.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::HashSet;
use tenure_classfile::Kind;
use tenure_vm::Class;
use tenure_vm::compiled::{Recipe, Storage};

use super::copier::{self, Arrival, Rules};
use crate::assembler::Context;
use crate::ir::{Access, BlockId, Effect, Graph, Id, Known, Loop, Op, Place, State, Test, Value};

/// The longest array that is tracked.
const MAX_LENGTH: i64 = tenure_vm::compiled::layout::MAX_FILLED_LENGTH as i64;
/// After this many attempts, no object stays unmade in a loop or under a lock.
const MAX_ATTEMPTS: usize = 4;

/// The offset and storage of a field or an element.
type Part = (u32, Storage);
/// What each path has in a part of an object, or with no part for the made object itself.
type Column = (Option<Part>, Vec<Value>);

#[derive(Clone)]
struct Unmade {
    class: &'static Class,
    length: u32,
    locks: u32,
    /// By offset. A part that is missing is zero.
    parts: BTreeMap<u32, (Storage, Value)>,
}

#[derive(Clone)]
enum Object {
    Unmade(Rc<Unmade>),
    Made(Value),
}

/// By the allocation's index in the original.
type Objects = BTreeMap<u32, Object>;

#[derive(Default)]
struct Escape {
    is_last_attempt: bool,
    /// The objects whose locks are real.
    locked_for_real: HashSet<u32>,
    /// The objects that are made before these loops.
    made_before: HashSet<(u32, BlockId)>,
    must_restart: bool,
}

/// The objects that have entered a loop unmade, each with its locks and the parts that the loop writes.
#[derive(Default)]
struct Round {
    header: Option<BlockId>,
    objects: Vec<(u32, u32, Vec<Part>)>,
}

type Copier<'a, 'o> = copier::Copier<'a, 'o, Escape>;

pub fn can_gain(graph: &Graph) -> bool {
    graph.placed().any(|it| {
        matches!(it.op, Op::New(..)) || matches!(it.op, Op::NewArray(..)) && graph.constant(it.arguments[0]).is_some()
    })
}

pub fn replace_scalars(context: &mut Context<'_>, graph: &Graph) -> Graph {
    let mut escape = Escape::default();
    for attempt in 1.. {
        escape.is_last_attempt = attempt == MAX_ATTEMPTS;
        let copy = copier::copy(context, graph, &mut escape);
        if !std::mem::take(&mut escape.must_restart) {
            return copy;
        }
    }
    unreachable!("the last attempt marks nothing")
}

impl Copier<'_, '_> {
    fn number(&self, value: Value) -> Option<u32> {
        if let Op::Unmade(number) = self.assembler.graph[value].op { Some(number) } else { None }
    }

    /// `value`, or the object itself if it stands for one that has been made.
    fn current(&self, value: Value) -> Value {
        match self.number(value).map(|number| &self.knowledge[&number]) {
            Some(Object::Made(object)) => *object,
            _ => value,
        }
    }

    fn unmade(&mut self, value: Value) -> Option<&mut Unmade> {
        match self.knowledge.get_mut(&self.number(value)?)? {
            Object::Unmade(object) => Some(Rc::make_mut(object)),
            Object::Made(_) => None,
        }
    }

    /// `value` as a real one, which takes making the object that it stands for, and those that that refers to.
    fn real(&mut self, value: Value) -> Value {
        let mut cyclic = Vec::new();
        let real = self.make(value, &mut Vec::new(), &mut cyclic);
        for (holder, offset, target) in cyclic {
            let access =
                Access { place: Place::Anywhere, storage: Storage::Reference, offset, order: crate::ir::Order::Plain };
            let arguments = [self.current(holder), self.assembler.constant(Kind::Long, 0), self.current(target)];
            self.assembler.perform(Op::Store(access), &arguments);
        }
        real
    }

    /// A reference to one of the objects `under_way` is left for later, in `cyclic`.
    fn make(&mut self, value: Value, under_way: &mut Vec<Value>, cyclic: &mut Vec<(Value, u32, Value)>) -> Value {
        let (Some(number), Some(object)) = (self.number(value), self.unmade(value).cloned()) else {
            return self.current(value);
        };
        if object.locks > 0 {
            self.rules.must_restart |= self.rules.locked_for_real.insert(number);
        }
        under_way.push(value);
        let is_array = object.class.component().is_some();
        let (mut layout, mut arguments) =
            (Vec::new(), Vec::from_iter(is_array.then(|| self.assembler.int(object.length as i32))));
        for (&offset, &(storage, part)) in &object.parts {
            if under_way.contains(&part) {
                cyclic.push((value, offset, part));
            } else {
                layout.push((offset, storage));
                arguments.push(self.make(part, under_way, cyclic));
            }
        }
        under_way.pop();
        let op = if is_array { Op::NewArray } else { Op::New };
        let made = self.assembler.pure(op(Id(object.class), layout.into()), Kind::Reference, &arguments);
        self.knowledge.insert(number, Object::Made(made));
        made
    }

    /// `state` with a recipe for each unmade object.
    fn describe(&mut self, mut state: State) -> State {
        let (mut numbers, mut recipes, mut index) = (Vec::new(), Vec::new(), 0);
        while let Some(value) = state.values.get(index).map(|&value| self.current(value)) {
            state.values[index] = match self.number(value).map(|number| (number, &self.knowledge[&number])) {
                Some((number, Object::Unmade(object))) => {
                    let position = numbers.iter().position(|&other| other == number).unwrap_or_else(|| {
                        let parts = object.parts.iter().map(|(&offset, part)| (offset, part.0)).collect();
                        recipes.push(Recipe { class: object.class, length: object.length, locks: object.locks, parts });
                        state.values.extend(object.parts.values().map(|part| part.1));
                        numbers.push(number);
                        numbers.len() - 1
                    });
                    self.assembler.floating(Op::Recipe(position as u32), Kind::Reference, Known::default())
                }
                _ => value,
            };
            index += 1;
        }
        state.frames.objects = recipes.into();
        state
    }

    /// The offset that `access` reaches in an unmade object, if it is known and the object has such a part.
    fn offset(&mut self, access: Access, arguments: &[Value]) -> Option<u32> {
        let index = arguments.get(1).and_then(|&index| self.assembler.graph.constant(index));
        let object = self.unmade(arguments[0])?;
        match access.place {
            Place::Field(field, _) => {
                (!field.is_static() && object.class.is_subclass_of(field.class())).then_some(access.offset)
            }
            Place::Element if Storage::of_primitive(object.class.component()?.primitive()) == access.storage => {
                u32::try_from(index?)
                    .ok()
                    .filter(|&index| index < object.length)
                    .map(|index| access.offset + index * access.storage.size())
            }
            _ => None,
        }
    }

    /// Does the instruction on what is known of unmade objects, if that is possible.
    fn simulate(&mut self, original: Value) -> Option<Value> {
        let instruction = &self.original[original];
        let arguments: Vec<_> = instruction.arguments.iter().map(|&it| self.value(it)).collect();
        let arguments: Vec<_> = arguments.into_iter().map(|it| self.current(it)).collect();
        let nothing = self.assembler.int(0);
        match instruction.op {
            Op::New(class, _) | Op::NewArray(class, _) => {
                let length = arguments.first().map_or(Some(0), |&length| self.assembler.graph.constant(length))?;
                // The collector must see a reference object to clear it.
                ((0..=MAX_LENGTH).contains(&length) && !class.0.extends_boot_class("java/lang/ref/Reference"))
                    .then_some(())?;
                let object = Unmade { class: class.0, length: length as u32, locks: 0, parts: BTreeMap::new() };
                self.knowledge.insert(original.0, Object::Unmade(object.into()));
                Some(self.assembler.floating(Op::Unmade(original.0), Kind::Reference, Known::exactly(class.0)))
            }
            Op::Load(access) => {
                let offset = self.offset(access, &arguments)?;
                let part = self.unmade(arguments[0])?.parts.get(&offset).map(|part| part.1);
                let part = part.unwrap_or_else(|| self.assembler.constant(access.storage.kind(), 0));
                Some(self.assembler.as_stored(access.storage, part))
            }
            Op::Store(access) => {
                let offset = self.offset(access, &arguments)?;
                self.unmade(arguments[0])?.parts.insert(offset, (access.storage, arguments[access.arity()]));
                Some(nothing)
            }
            Op::Length => {
                self.unmade(arguments[0]).map(|array| array.length as i32).map(|length| self.assembler.int(length))
            }
            Op::ClassOf => self
                .unmade(arguments[0])
                .map(|it| Id(it.class).address())
                .map(|it| self.assembler.constant(Kind::Long, it)),
            Op::Lock | Op::Unlock => {
                let number = self.number(arguments[0])?;
                (!self.rules.is_last_attempt && !self.rules.locked_for_real.contains(&number)).then_some(())?;
                let locks = &mut self.unmade(arguments[0])?.locks;
                *locks = locks.checked_add_signed(if instruction.op == Op::Lock { 1 } else { -1 })?;
                Some(nothing)
            }
            Op::KeepAlive => {
                // What it refers to stays reachable too.
                let state = self.unmade(arguments[0])?.parts.values().copied().collect::<Vec<_>>();
                let references = state.into_iter().filter(|part| part.0 == Storage::Reference);
                references.for_each(|part| {
                    let part = self.real(part.1);
                    self.assembler.perform(Op::KeepAlive, &[part]);
                });
                Some(nothing)
            }
            Op::Guard(..) | Op::Select(..) => {
                let test = Test { x: arguments[0], y: arguments[1], ..instruction.test()? };
                let test = Escape::test(self, test);
                let rest: Vec<_> = arguments[2..].iter().map(|&it| self.real(it)).collect();
                Some(self.assembler.emit(
                    instruction.op.clone(),
                    instruction.kind,
                    &[&[test.x, test.y], &rest[..]].concat(),
                    Known::default(),
                ))
            }
            _ => None,
        }
    }

    /// The objects that `values`, and what is live at `block`, lead to by any of `knowledges`.
    fn reachable<'k>(
        &mut self,
        block: BlockId,
        values: &[Value],
        knowledges: impl Iterator<Item = &'k Objects> + Clone,
    ) -> BTreeSet<u32> {
        let live: Vec<_> = self.liveness.live_in(block).collect();
        let mut stack: Vec<_> = live.into_iter().map(|it| self.value(it)).chain(values.iter().copied()).collect();
        let mut found = BTreeSet::new();
        while let Some(value) = stack.pop() {
            if let Some(number) = self.number(value).filter(|&number| found.insert(number)) {
                for object in knowledges.clone().filter_map(|knowledge| knowledge.get(&number)) {
                    if let Object::Unmade(object) = object {
                        stack.extend(object.parts.values().map(|part| part.1));
                    }
                }
            }
        }
        found
    }

    /// Runs `work` at the end of the path of `arrival`.
    fn on_path<T>(&mut self, arrival: &mut Arrival<Objects>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.assembler.resume(arrival.path.take());
        std::mem::swap(&mut self.knowledge, &mut arrival.knowledge);
        let result = work(self);
        std::mem::swap(&mut self.knowledge, &mut arrival.knowledge);
        arrival.path = self.assembler.suspend();
        result
    }

    fn stand_in(&mut self, number: u32) -> Value {
        self.value(Value(number))
    }

    /// Makes what each path has in `column` real, unless they all have the same. Returns whether that made an object.
    fn agree(&mut self, arrivals: &mut [Arrival<Objects>], column: &mut [Value]) -> bool {
        let (differ, mut has_made) = (column.iter().any(|&value| value != column[0]), false);
        for (arrival, value) in arrivals.iter_mut().zip(column).filter(|_| differ) {
            has_made |= self.on_path(arrival, |this| {
                let was_unmade = this.unmade(*value).is_some();
                *value = this.real(*value);
                was_unmade
            });
        }
        has_made
    }

    /// The columns of the object `number`, unless it is made on some paths and not on others.
    fn columns(&mut self, arrivals: &[Arrival<Objects>], number: u32) -> Option<Vec<Column>> {
        let objects = || arrivals.iter().map(|arrival| &arrival.knowledge[&number]);
        let made = objects().map(|it| if let Object::Made(value) = it { Some(*value) } else { None });
        if let Some(column) = made.collect() {
            return Some(vec![(None, column)]);
        }
        let unmade: Vec<_> =
            objects().map(|it| if let Object::Unmade(it) = it { Some(it) } else { None }).collect::<Option<_>>()?;
        unmade.iter().all(|object| object.locks == unmade[0].locks).then_some(())?;
        let parts: BTreeMap<_, _> =
            unmade.iter().flat_map(|it| &it.parts).map(|(&offset, part)| (offset, part.0)).collect();
        let column = |(offset, storage): Part| {
            let zero = self.assembler.constant(storage.kind(), 0);
            (
                Some((offset, storage)),
                unmade.iter().map(|it| it.parts.get(&offset).map_or(zero, |part| part.1)).collect(),
            )
        };
        Some(parts.into_iter().map(column).collect())
    }

    /// Tries to bring the paths to where their values and objects merge one for one, and lists the columns to merge after
    /// the values. `None` means that it has had to make an object, which may call for making more.
    fn reconcile(&mut self, block: BlockId, arrivals: &mut [Arrival<Objects>]) -> Option<Vec<(u32, Column)>> {
        let mut has_made = false;
        for index in 0..arrivals[0].values.len() {
            let mut column: Vec<_> = arrivals.iter().map(|arrival| arrival.values[index]).collect();
            has_made |= self.agree(arrivals, &mut column);
            arrivals.iter_mut().zip(column).for_each(|(arrival, value)| arrival.values[index] = value);
        }
        let reachable = self.reachable(block, &arrivals[0].values, arrivals.iter().map(|arrival| &arrival.knowledge));
        let mut merged = Vec::new();
        // An object that some path lacks is only in parts that differ, and is made for those.
        for number in reachable
            .into_iter()
            .filter(|number| arrivals.iter().all(|it| it.knowledge.contains_key(number)))
            .collect::<Vec<_>>()
        {
            let Some(columns) = self.columns(arrivals, number) else {
                let object = self.stand_in(number);
                arrivals.iter_mut().for_each(|arrival| _ = self.on_path(arrival, |this| this.real(object)));
                return None;
            };
            for (part, mut column) in columns {
                has_made |= self.agree(arrivals, &mut column);
                merged.push((number, (part, column)));
            }
        }
        (!has_made).then_some(merged)
    }

    fn set_part(&mut self, number: u32, (offset, storage): Part, value: Value) {
        let object = self.stand_in(number);
        self.unmade(object).expect("it is unmade").parts.insert(offset, (storage, value));
    }

    /// What the unmade object `number` has in a part, as a real value.
    fn real_part(&mut self, number: u32, (offset, storage): Part) -> Value {
        let object = self.stand_in(number);
        let part = self.unmade(object).and_then(|object| object.parts.get(&offset).map(|part| part.1));
        let part = part.unwrap_or_else(|| self.assembler.constant(storage.kind(), 0));
        self.real(part)
    }
}

impl Rules for Escape {
    type Knowledge = Objects;
    type Round = Round;

    fn instruction(copier: &mut Copier<'_, '_>, original: Value) -> Value {
        copier.simulate(original).unwrap_or_else(|| copier.copy_with(original, Copier::real, Copier::describe))
    }

    fn operand(copier: &mut Copier<'_, '_>, value: Value) -> Value {
        copier.real(value)
    }

    fn test(copier: &mut Copier<'_, '_>, test: Test) -> Test {
        let test = test.map(|value| copier.current(value));
        let needs = |test: Test| copier.number(test.x).is_some() || copier.number(test.y).is_some();
        let is_about_unmade = needs(test);
        match copier.assembler.decide(test) {
            Err(simpler) if is_about_unmade && [simpler.x, simpler.y].iter().any(|&it| copier.number(it).is_some()) => {
                test.map(|value| copier.real(value))
            }
            _ => test,
        }
    }

    fn merge(copier: &mut Copier<'_, '_>, block: BlockId, mut arrivals: Vec<Arrival<Objects>>) -> Vec<Value> {
        let columns =
            std::iter::repeat_with(|| copier.reconcile(block, &mut arrivals)).flatten().next().expect("it is endless");
        let count = arrivals[0].values.len();
        for (_, (_, column)) in &columns {
            arrivals.iter_mut().zip(column).for_each(|(arrival, &value)| arrival.values.push(value));
        }
        let mut values = copier.merge(arrivals);
        for ((number, (part, _)), value) in columns.into_iter().zip(values.split_off(count)) {
            match part {
                Some(part) => copier.set_part(number, part, value),
                None => _ = copier.knowledge.insert(number, Object::Made(value)),
            }
        }
        values
    }

    fn before_loop(copier: &mut Copier<'_, '_>, each: &Loop, values: &mut Vec<Value>) -> Round {
        values.iter_mut().for_each(|value| *value = copier.real(*value));
        let parameters: Vec<_> = copier.original[each.header].parameters.iter().map(|&it| copier.value(it)).collect();
        let knowledge = copier.knowledge.clone();
        let mut objects = Vec::new();
        for number in copier.reachable(each.header, &parameters, [&knowledge].into_iter()) {
            let stand_in = copier.stand_in(number);
            let Some(&mut Unmade { class, locks, .. }) = copier.unmade(stand_in) else { continue };
            let is_written_array =
                class.component().is_some() && each.kills.0.iter().any(|it| matches!(it, Effect::Elements(_)));
            if is_written_array
                || copier.rules.is_last_attempt
                || copier.rules.made_before.contains(&(number, each.header))
            {
                copier.real(stand_in);
                continue;
            }
            let written = each.instructions(copier.original).filter_map(|instruction| match instruction.op {
                Op::Store(Access { place: Place::Field(field, _), storage, offset, .. }) => {
                    (!field.is_static() && class.is_subclass_of(field.class())).then_some((offset, storage))
                }
                _ => None,
            });
            let written: Vec<_> = written.collect::<BTreeMap<_, _>>().into_iter().collect();
            written.iter().for_each(|&part| _ = copier.real_part(number, part));
            objects.push((number, locks, written));
        }
        objects.retain(|(number, ..)| matches!(copier.knowledge[number], Object::Unmade(_)));
        for (number, _, written) in &objects {
            values.extend(written.iter().map(|&part| copier.real_part(*number, part)));
        }
        Round { header: Some(each.header), objects }
    }

    fn inside_loop(copier: &mut Copier<'_, '_>, round: &Round, phis: &[Value]) {
        let parts =
            round.objects.iter().flat_map(|(number, _, written)| written.iter().map(move |&part| (*number, part)));
        parts.zip(phis).for_each(|((number, part), &phi)| copier.set_part(number, part, phi));
    }

    fn after_round(copier: &mut Copier<'_, '_>, round: &Round, values: &mut Vec<Value>) {
        values.iter_mut().for_each(|value| *value = copier.real(*value));
        for (number, _, written) in &round.objects {
            values.extend(written.iter().map(|&part| copier.real_part(*number, part)));
        }
        for (&(number, locks, _), header) in round.objects.iter().zip(round.header.into_iter().cycle()) {
            if !matches!(&copier.knowledge[&number], Object::Unmade(object) if object.locks == locks) {
                copier.rules.must_restart = true;
                copier.rules.made_before.insert((number, header));
            }
        }
    }
}
