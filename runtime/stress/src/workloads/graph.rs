//! A table of vertices that all workers replace, rewire and walk, beside a shadow of ids outside the heap.
//!
//! A vertex changes only under its shadow's lock, which is never held across a safepoint. Walks take no lock. A
//! replaced vertex loses its edges, so the graph stays bounded although edges still lead to such vertices.

use parking_lot::Mutex;
use tenure_gc::{Global, Ref};

use crate::node::{LEFT, NODE_SIZE, RIGHT, check_link, id_of};
use crate::worker::{Step, Worker, present};

const EDGES: [u32; 2] = [LEFT, RIGHT];
const MOST_VERTICES: usize = 20_000;

struct Shadow {
    id: u64,
    edges: [Option<u64>; 2],
}

impl Shadow {
    fn check<'m>(&self, link: Option<Ref<'m>>) -> Step<Ref<'m>> {
        check_link(link, Some(self.id))?;
        let vertex = present(link)?;
        EDGES.into_iter().zip(self.edges).try_for_each(|(field, target)| check_link(vertex.field(field), target))?;
        Ok(vertex)
    }
}

pub(super) struct Graph {
    table: Global,
    shadows: Vec<Mutex<Shadow>>,
}

impl Graph {
    pub(super) fn new(worker: &mut Worker) -> Step<Self> {
        let count = (worker.world.capacity().0 / 100 / NODE_SIZE).min(MOST_VERTICES);
        let table = worker.new_table(count)?;
        let shadows = (0..count).map(|index| {
            let id = worker.fresh_id();
            let vertex = worker.new_node(id)?;
            worker.mutator.get(table).set_element(index, Some(worker.mutator.get(vertex)));
            Ok(Mutex::new(Shadow { id, edges: [None; 2] }))
        });
        Ok(Self { shadows: shadows.collect::<Step<_>>()?, table: worker.share(table) })
    }

    pub(super) fn step(&self, worker: &mut Worker) -> Step {
        (0..100).try_for_each(|_| worker.scope(|worker| self.mutate(worker)))
    }

    fn mutate(&self, worker: &mut Worker) -> Step {
        let [index, target] = [(); 2].map(|()| worker.random.usize(..self.shadows.len()));
        let (id, turns, replace) = (worker.fresh_id(), worker.random.usize(..), worker.once_in(4));
        let fresh = worker.new_node(id)?;
        let table = worker.shared(&self.table)?;
        if let Some(mut shadow) = self.shadows[index].try_lock() {
            let vertex = shadow.check(table.element(index))?;
            if replace {
                EDGES.into_iter().for_each(|field| vertex.set_field(field, None));
                table.set_element(index, Some(worker.mutator.get(fresh)));
                *shadow = Shadow { id, edges: [None; 2] };
            } else {
                let target = present(table.element(target))?;
                vertex.set_field(EDGES[turns % 2], Some(target));
                shadow.edges[turns % 2] = Some(id_of(target)?);
            }
        }
        let mut link = table.element(target);
        for hop in 1..8 {
            let Some(vertex) = link else { break };
            id_of(vertex)?;
            link = vertex.field(EDGES[turns >> hop & 1]);
        }
        Ok(())
    }

    pub(super) fn audit(&self, worker: &Worker) -> Step {
        let table = worker.shared(&self.table)?;
        self.shadows.iter().enumerate().try_for_each(|(at, shadow)| shadow.lock().check(table.element(at)).map(drop))
    }
}
