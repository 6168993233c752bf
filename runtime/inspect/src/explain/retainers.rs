//! Which few objects retain the most, what they retain, and who holds them.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde_json::{Value, json};
use tenure_vm::Class;

use crate::graph::{Dominators, Exceeded, Graph, Path, Table};
use crate::heap::Object;
use crate::text::{Count, Plain, Size};

const MOST_RETAINERS: usize = 5;
/// The tree's order is not the heap's, so a pass asks for the object this many nodes ahead.
const LOOK_AHEAD: usize = 24;
/// Weights are kept in 32 bits, in units of this many bytes.
const UNIT: usize = 8;

/// Each class among what is retained, with the number of its objects and their weight.
type Contents = HashMap<*const Class, (&'static Class, usize, usize)>;

/// An object that alone keeps much alive, or many of one class that do so together.
#[derive(Clone)]
pub(crate) struct Retainer {
    pub bytes: usize,
    pub class: String,
    /// How many objects it stands for. The path is that of the largest.
    pub count: usize,
    pub path: Path,
    /// The classes that weigh the most among what is retained.
    pub contents: Vec<String>,
}

impl Retainer {
    /// What holds the bytes, as the subject of a sentence.
    pub fn subject(&self) -> String {
        match self.count {
            1 => self.path.holder.clone(),
            count => format!("{} objects of {}, the largest through {}", Count(count), self.class, self.path.holder),
        }
    }

    /// The lines of a finding about it.
    pub fn details(&self) -> Vec<String> {
        let head = [
            format!("{} is kept alive by {}", Size(self.bytes), self.subject()),
            format!("It is mostly {}", self.contents.join(", ")),
            "The path to it:".into(),
        ];
        head.into_iter().chain(self.path.steps.iter().map(|step| format!("  {step}"))).collect()
    }

    pub fn to_json(&self) -> Value {
        json!({ "bytes": self.bytes, "holder": self.subject(), "path": self.path.steps, "contents": self.contents })
    }
}

/// The dominator tree, with what each node retains by some measure.
struct Weighed<'a, 'w> {
    graph: &'a Graph<'w>,
    tree: &'a Dominators<Object<'w>>,
    retained: Table,
    /// The child of each node that retains the most.
    heaviest: Table,
}

/// The total weight of the live objects, and the largest retainers of that, largest first.
pub(super) fn find<'w>(
    graph: &Graph<'w>,
    tree: &Dominators<Object<'w>>,
    weight: impl Fn(Object<'w>) -> usize,
) -> Result<(usize, Vec<Retainer>), Exceeded> {
    let (mut retained, mut heaviest) = (Table::zeroed(tree.numbers().end)?, Table::zeroed(tree.numbers().end)?);
    for number in tree.numbers().rev() {
        tree.get(number.wrapping_sub(LOOK_AHEAD)).inspect(|later| later.prefetch());
        graph.budget.check_at(number, 0)?;
        let (parent, own) =
            (tree.parent(number), retained[number].saturating_add(weight(tree.node(number)).div_ceil(UNIT) as u32));
        (retained[number], retained[parent]) = (own, retained[parent].saturating_add(own));
        if heaviest[parent] == 0 || own >= retained[heaviest[parent] as usize] {
            heaviest[parent] = number as u32;
        }
    }
    let weighed = Weighed { graph, tree, retained, heaviest };
    let groups = weighed.groups();
    let targets: Vec<_> = groups.iter().map(|group| weighed.descend(group.largest)).collect();
    let Weighed { retained, heaviest: mut owners, .. } = weighed;

    // Each node learns from its dominator which retainer it belongs to, counted from 1.
    owners.fill(0);
    let is_top = |number| is_top(graph, tree, number);
    let mut contents = vec![Contents::default(); groups.len()];
    for number in tree.numbers() {
        tree.get(number + LOOK_AHEAD).inspect(|later| later.prefetch());
        graph.budget.check_at(number, 0)?;
        let is_member = |(group, &target): (&Group, &usize)| match group.count {
            1 => number == target,
            _ => is_top(number) && tree.node(number).class() == group.class,
        };
        let inherited = owners[tree.parent(number)];
        owners[number] = if inherited != 0 {
            inherited
        } else {
            groups.iter().zip(&targets).position(is_member).map_or(0, |index| index as u32 + 1)
        };
        if let Some(classes) = owners[number].checked_sub(1).map(|index| &mut contents[index as usize]) {
            let (object, bytes) = (tree.node(number), weight(tree.node(number)));
            let (_, instances, total) = classes.entry(object.class()).or_insert((object.class(), 0, 0));
            (*instances, *total) = (*instances + usize::from(bytes > 0), *total + bytes);
        }
    }
    let total = retained[0] as usize * UNIT;
    drop((retained, owners));

    let paths = graph.paths(&targets.iter().map(|&target| tree.node(target)).collect::<Vec<_>>())?;
    let retainer = |((group, path), classes): ((Group, Option<Path>), Contents)| {
        let mut classes: Vec<_> = classes.into_values().collect();
        classes.sort_by_key(|&(class, _, bytes)| (Reverse(bytes), class.name().as_bytes()));
        let bytes = classes.iter().map(|class| class.2).sum();
        let notable =
            classes.iter().enumerate().take(4).filter(|&(rank, class)| {
                rank == 0 || class.2 > 0 && (class.2 >= bytes / 50 || class.0.is_of_program())
            });
        let contents = notable
            .map(|(_, &(class, instances, bytes))| super::share(instances, &class.source_name(), bytes))
            .collect();
        Some(Retainer {
            bytes,
            class: Plain(group.class.source_name()).to_string(),
            count: group.count,
            path: path?,
            contents,
        })
    };
    let mut retainers: Vec<_> = groups.into_iter().zip(paths).zip(contents).filter_map(retainer).collect();
    retainers.sort_by_key(|retainer| Reverse(retainer.bytes));
    Ok((total, retainers))
}

/// Whether nothing dominates a node but the class whose static field holds it.
fn is_top<'w>(graph: &Graph<'w>, tree: &Dominators<Object<'w>>, number: usize) -> bool {
    let is_mirror = |number| tree.node(number).class() == graph.world.mirror(tree.node(number).class()).class();
    match tree.parent(number) {
        0 => !is_mirror(number),
        parent => tree.parent(parent) == 0 && is_mirror(parent),
    }
}

/// Top nodes of one class.
#[derive(Clone, Copy)]
struct Group {
    class: &'static Class,
    count: usize,
    weight: usize,
    largest: usize,
}

impl Weighed<'_, '_> {
    /// The heaviest top nodes. Those of one class go together where none of them stands out.
    fn groups(&self) -> Vec<Group> {
        let (mut classes, mut singles) = (HashMap::<*const Class, Group>::default(), Vec::<Group>::new());
        for number in
            self.tree.numbers().filter(|&number| self.retained[number] > 0 && is_top(self.graph, self.tree, number))
        {
            let single = Group {
                class: self.tree.node(number).class(),
                count: 1,
                weight: self.retained[number] as usize,
                largest: number,
            };
            let group = classes.entry(single.class).or_insert(Group { count: 0, weight: 0, ..single });
            (group.count, group.weight) = (group.count + 1, group.weight + single.weight);
            if self.retained[number] > self.retained[group.largest] {
                group.largest = number;
            }
            if singles.get(MOST_RETAINERS - 1).is_none_or(|least| single.weight > least.weight) {
                singles.insert(singles.partition_point(|other| other.weight >= single.weight), single);
                singles.truncate(MOST_RETAINERS);
            }
        }
        classes.retain(|_, group| self.retained[group.largest] as usize * 3 < group.weight);
        singles.retain(|single| !classes.contains_key(&(single.class as *const Class)));
        singles.extend(classes.into_values());
        singles.sort_by_key(|group| (Reverse(group.weight), group.largest));
        singles.truncate(MOST_RETAINERS);
        singles
    }

    /// Goes down from `number` to where the weight spreads out, such as a collection's array or the head of a linked list.
    fn descend(&self, mut number: usize) -> usize {
        let mut passed = Vec::new();
        loop {
            let (object, child) = (self.tree.node(number), self.heaviest[number] as usize);
            let is_mirror = self.graph.world.class_behind(object).is_some();
            if child == 0 || !is_mirror && u64::from(self.retained[child]) * 10 < u64::from(self.retained[number]) * 7 {
                return number;
            }
            let next = self.tree.node(child).class();
            if next == object.class() || passed.iter().filter(|&&class| class == next).count() > 2 {
                return number;
            }
            passed.push(object.class());
            number = child;
        }
    }
}
