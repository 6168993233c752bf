//! The shadow model: an object graph in ordinary Rust values, and what a collection may and must do to it.

use std::collections::{HashMap, HashSet};

use tenure_gc::{Bytes, ShapeId};

pub type Id = u64;

/// Every object of a fixed size above 16 bytes holds its own id here.
pub const ID: u32 = 16;
pub const ARRAY_BASE: u32 = 12;
/// The fields of a reference.
pub const REFERENT: u32 = 8;
pub const DISCOVERED: u32 = 12;
pub const NEXT: u32 = 24;
pub const PAYLOAD: u32 = 28;
pub const TIMESTAMP: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// A soft reference that was used a moment ago, or else long ago.
    Soft {
        fresh: bool,
    },
    Weak,
    Final,
    /// A final reference that has gone pending.
    Inactive,
    Phantom,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub shape: ShapeId,
    pub size: Bytes,
    pub length: Option<u32>,
    /// The strong slots, each with its offset.
    pub slots: Vec<(u32, Option<Id>)>,
    pub referent: Option<(Hold, Option<Id>)>,
    /// The owner of the object's shape.
    pub owner: Option<Id>,
    pub hash: u32,
    pub lock: u64,
}

#[derive(Default)]
pub struct Graph(pub HashMap<Id, Object>);

impl Graph {
    /// Adds to `live` all that `from` keeps alive, and returns the references among the additions.
    pub fn trace(&self, live: &mut HashSet<Id>, mut from: Vec<Id>, follow_fresh: bool) -> Vec<Id> {
        let mut references = Vec::new();
        while let Some(id) = from.pop() {
            if live.insert(id) {
                let object = &self.0[&id];
                from.extend(object.slots.iter().filter_map(|slot| slot.1).chain(object.owner));
                match object.referent {
                    Some((Hold::Inactive, referent)) => from.extend(referent),
                    Some((Hold::Soft { fresh: true }, referent)) if follow_fresh => from.extend(referent),
                    Some((_, Some(_))) => references.push(id),
                    _ => {}
                }
            }
        }
        references
    }

    /// The objects that a full collection leaves, and the references that it makes pending.
    pub fn collect(&self, roots: Vec<Id>, clear_soft: bool) -> (HashSet<Id>, HashSet<Id>) {
        let (mut live, mut pending, mut phantoms) = (HashSet::new(), HashSet::new(), Vec::new());
        let mut from = roots;
        while !from.is_empty() {
            for id in self.trace(&mut live, std::mem::take(&mut from), !clear_soft) {
                let Some((hold, Some(referent))) = self.0[&id].referent else { unreachable!() };
                if hold == Hold::Phantom {
                    phantoms.push((id, referent));
                } else if !live.contains(&referent) {
                    pending.insert(id);
                    from.extend((hold == Hold::Final).then_some(referent));
                }
            }
        }
        pending.extend(phantoms.into_iter().filter(|(_, referent)| !live.contains(referent)).map(|(id, _)| id));
        (live, pending)
    }
}
