//! What holds the objects that nothing in the heap needs to.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use tenure_gc::{Root, Strength};
use tenure_vm::{ThreadRecord, vm};

use super::{Object, World};

/// What holds a root. A thread is named by its index in [`Roots::threads`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Holder {
    /// The VM holds this mirror, since its class is never unloaded.
    Class,
    /// The VM holds this `java.lang.Thread` while it runs.
    Thread(usize),
    /// A local variable or an operand.
    Frame { thread: usize, depth: usize, slot: u16 },
    /// A thread holds it outside its frames: as a JNI local reference, a monitor or the class of a running method.
    Native(usize),
    /// A JNI global reference, or the VM itself.
    Global,
}

pub(crate) struct Roots<'w> {
    /// The live threads, oldest first.
    pub threads: Vec<Arc<ThreadRecord>>,
    /// Every root that keeps its object alive in a full collection.
    pub held: Vec<(Holder, Object<'w>)>,
}

impl<'w> Roots<'w> {
    pub fn of(world: World<'w>) -> Self {
        let (mut threads, mut held) = (Vec::new(), Vec::new());
        for record in vm().threads() {
            let (Some(object), thread) = (record.object(world.viewer), threads.len()) else { continue };
            held.push((Holder::Thread(thread), world.object(object)));
            world.viewer.release(object);
            world.for_each_in_frames(&record, |depth, slot, object| {
                held.push((Holder::Frame { thread, depth, slot }, object))
            });
            threads.push(record);
        }
        let mirrors: HashSet<_> = world.classes().into_iter().map(|class| world.mirror(class)).collect();
        let by_mutator: HashMap<_, _> =
            threads.iter().enumerate().filter_map(|(index, it)| Some((it.mutator()?, index))).collect();
        let mut named: HashSet<_> = held.iter().map(|&(_, object)| object).collect();
        world.for_each_root(|root, object| match root {
            Root::Global(Strength::Weak | Strength::WeakInFull) => {}
            Root::Global(Strength::Strong) if mirrors.contains(&object) => held.push((Holder::Class, object)),
            _ if !named.insert(object) => {}
            Root::Mutator(id) => {
                held.push((by_mutator.get(&id).map_or(Holder::Global, |&it| Holder::Native(it)), object))
            }
            Root::Global(Strength::Strong) | Root::Pending => held.push((Holder::Global, object)),
        });
        Self { threads, held }
    }
}
