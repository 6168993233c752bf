//! The paths from roots to objects, by the names of fields and local variables.

use std::cmp::Reverse;
use std::ptr;

use foldhash::{HashMap, HashSet};
use tenure_vm::{Field, Frame};

use super::dominators::Digraph;
use super::{Exceeded, Graph, Table};
use crate::heap::{Holder, Object, instance_fields};
use crate::text::{Count, Plain};
use crate::threads::describe_frame;

/// The most steps of a path that are spelt out at each of its ends.
const ENDS: usize = 7;

/// How a root reaches an object.
#[derive(Clone)]
pub(crate) struct Path {
    /// The step that a user can most likely change, such as `the static field Cache.entries`.
    pub holder: String,
    /// Each step, with the class that it leads to.
    pub steps: Vec<String>,
}

/// The objects that a breadth-first search has found, each with the index of the one before it, or else of its root.
struct Search<'w> {
    found: Vec<(Object<'w>, u32)>,
    /// Two bits for each object: whether it has been found, and whether it is wanted.
    marks: Table,
    /// Where each wanted object is in `found`.
    places: HashMap<Object<'w>, usize>,
}

const FROM_ROOT: u32 = 1 << 31;

impl<'w> Graph<'w> {
    /// The path to each of `targets` that can be reached. It is the shortest from a static field or a thread's own fields,
    /// or else from the program's outermost frames, or else from anything.
    pub fn paths(&self, targets: &[Object<'w>]) -> Result<Vec<Option<Path>>, Exceeded> {
        let frames: Vec<Vec<_>> =
            self.roots.threads.iter().map(|record| record.frames(self.world.stopped).collect()).collect();
        let priority = |holder: Holder| match holder {
            Holder::Class | Holder::Thread(_) => (0, Reverse(0)),
            Holder::Frame { thread, depth, .. } => {
                (1 + u8::from(!frames[thread][depth].method.class().is_of_program()), Reverse(depth))
            }
            Holder::Native(_) | Holder::Global => (3, Reverse(0)),
        };
        let mut order: Vec<_> =
            (0..self.roots.held.len()).map(|index| (priority(self.roots.held[index].0), index)).collect();
        order.sort_unstable();

        let mut search =
            Search { found: Vec::new(), marks: Table::zeroed(self.len() / 16 + 1)?, places: HashMap::default() };
        search.found.try_reserve_exact(self.len()).map_err(|_| Exceeded::Memory)?;
        targets.iter().for_each(|&target| search.marks[self.rank(target) / 16] |= 2 << (self.rank(target) % 16 * 2));
        let (wanted, mut next) = (targets.iter().collect::<HashSet<_>>().len(), 0);
        for group in order.chunk_by(|left, right| left.0.0 == right.0.0) {
            group
                .iter()
                .for_each(|&(_, root)| self.find(&mut search, self.roots.held[root].1, root as u32 | FROM_ROOT));
            while next < search.found.len() && search.places.len() < wanted {
                self.budget.check_at(next, search.found.len() * 8)?;
                let (object, mut cursor) = (search.found[next].0, 0);
                while let Some(target) = self.next_successor(object, &mut cursor) {
                    self.find(&mut search, target, next as u32);
                }
                next += 1;
            }
        }
        let statics = self.statics_of_running_code(&frames);
        let path = |target| {
            let (mut objects, mut place) = (Vec::new(), *search.places.get(target)? as u32);
            while place & FROM_ROOT == 0 {
                objects.push(search.found[place as usize].0);
                place = search.found[place as usize].1;
            }
            let (mut root, held) = self.roots.held[(place & !FROM_ROOT) as usize];
            if let (Holder::Frame { .. }, Some(&mirror)) = (root, statics.get(&held)) {
                objects.push(mirror);
                root = Holder::Class;
            }
            objects.reverse();
            Some(self.describe(root, &objects, &frames))
        };
        targets.iter().map(|target| self.budget.check(0).map(|()| path(target))).collect()
    }

    /// What the static fields hold, each with its class's mirror, for the loaders whose code is running. Their classes are
    /// alive, but are no roots if they can be unloaded, so the search may come first to a frame that only borrows the object.
    fn statics_of_running_code(&self, frames: &[Vec<Frame>]) -> HashMap<Object<'w>, Object<'w>> {
        let running = frames.iter().flatten().map(|frame| frame.method.class()).filter(|class| class.is_of_program());
        let loaders: HashSet<_> = running.map(|class| ptr::from_ref(class.loader())).collect();
        let classes = self.world.classes().into_iter().filter(|class| loaders.contains(&ptr::from_ref(class.loader())));
        let held = |field: &Field| {
            let mirror = self.world.mirror(field.class());
            Some((self.world.follow(mirror, field)?, mirror))
        };
        classes.flat_map(|class| class.fields()).filter(|field| field.is_static()).filter_map(held).collect()
    }

    #[inline(always)]
    fn find(&self, search: &mut Search<'w>, object: Object<'w>, from: u32) {
        let rank = self.rank(object);
        let marks = search.marks[rank / 16] >> (rank % 16 * 2);
        if marks & 1 == 0 {
            search.marks[rank / 16] |= 1 << (rank % 16 * 2);
            if marks & 2 != 0 {
                search.places.insert(object, search.found.len());
            }
            search.found.push((object, from));
        }
    }

    fn describe(&self, root: Holder, objects: &[Object<'w>], frames: &[Vec<Frame>]) -> Path {
        let thread = |index: usize| format!("thread \"{}\"", Plain(self.roots.threads[index].name(self.world.viewer)));
        let (mut holder, owner) = match root {
            Holder::Class => (self.name(objects[0]), None),
            Holder::Global => ("a JNI global reference or the VM".into(), None),
            Holder::Thread(index) => (thread(index), Some(index)),
            Holder::Native(index) => (format!("native code or a running method of {}", thread(index)), Some(index)),
            Holder::Frame { thread: index, depth, slot } => {
                let frame = frames[index][depth];
                (
                    format!("{} of {} in {}", describe_slot(frame, slot), describe_frame(frame), thread(index)),
                    Some(index),
                )
            }
        };
        let mut steps = Vec::from_iter(
            (root != Holder::Class || objects.len() == 1).then(|| format!("{holder} -> {}", self.name(objects[0]))),
        );
        let hidden = ENDS..objects.len().saturating_sub(ENDS + 1);
        for (index, pair) in objects.windows(2).enumerate() {
            if hidden.len() > 1 && hidden.contains(&index) {
                steps.extend((index == ENDS).then(|| format!("... {} more steps", Count(hidden.len()))));
                continue;
            }
            let (field, from) = (self.field_to(pair[0], pair[1]), pair[0]);
            let step = match field {
                Some(field) if field.is_injected() => "the VM".into(),
                Some(field) => {
                    format!("the {}field {}", if field.is_static() { "static " } else { "" }, qualified(field))
                }
                None if self.world.mirror(from.class()) == pair[1] => "its class".into(),
                None => "an element".into(),
            };
            // The head of a linked list says more than its links.
            let is_link = from.class() == pair[1].class();
            if field
                .is_some_and(|field| field.class().is_of_program() && !is_link || field.is_static() && steps.is_empty())
            {
                holder.clone_from(&step);
            } else if from.class().is_boot_class("java/lang/ThreadLocal$ThreadLocalMap$Entry") {
                let place = owner.map(|index| format!(" in {}", thread(index))).unwrap_or_default();
                holder = format!("{}{place}", self.describe_thread_local(from));
            }
            steps.push(format!("{step} -> {}", self.name(pair[1])));
        }
        Path { holder, steps }
    }

    fn name(&self, object: Object<'w>) -> String {
        match self.world.class_behind(object) {
            Some(class) => format!("the class {}", Plain(class.source_name())),
            None => Plain(object.class().source_name()).to_string(),
        }
    }

    fn field_to(&self, from: Object<'w>, to: Object<'w>) -> Option<&'static Field> {
        let statics = self.world.class_behind(from).into_iter().flat_map(|class| class.fields());
        statics.chain(instance_fields(from.class())).find(|field| self.world.follow(from, field) == Some(to))
    }

    fn describe_thread_local(&self, entry: Object<'w>) -> String {
        let Some(key) = self.world.follow_named(entry, "referent") else { return "a ThreadLocal that is gone".into() };
        let classes = self.world.classes().into_iter();
        let mut fields = classes.flat_map(|class| class.fields()).filter(|field| field.is_static());
        match fields.find(|field| self.world.follow(self.world.mirror(field.class()), field) == Some(key)) {
            Some(field) => format!("the ThreadLocal {}", qualified(field)),
            None => "a ThreadLocal".into(),
        }
    }
}

fn qualified(field: &Field) -> String {
    Plain(format_args!("{}.{}", field.class(), field.name())).to_string()
}

fn describe_slot(frame: Frame, slot: u16) -> String {
    let (code, bci) = (frame.method.code(), u32::from(frame.bci.unwrap_or(0)));
    let mut variables = code.iter().flat_map(|code| code.local_variables(frame.method.class().constants()));
    match variables
        .find(|it| it.slot == slot && (u32::from(it.start)..u32::from(it.start) + u32::from(it.length)).contains(&bci))
    {
        Some(variable) => format!("the local variable `{}`", Plain(variable.name)),
        None if slot == 0 && !frame.method.is_static() => "`this`".into(),
        None if code.is_some_and(|code| slot >= code.max_locals) => "an operand".into(),
        None => format!("local variable {slot} (javac -g keeps its name)"),
    }
}
