//! The method area: classes, their members and constant pools, loaders and modules.
//!
//! Invariant M1: class metadata is plain data in the arena of its [`ClassGroup`], and is never dropped.
//!
//! Invariant M2: a `&'static` to metadata is valid while its class is reachable: through a handle to its mirror, its
//! loader or an instance, through a running frame, or through another reachable class that resolved it.
//!
//! Invariant M3: metadata holds no movable reference, only the addresses of root slots, so a young collection never
//! visits a class.

mod class;
mod field;
mod group;
mod inner_classes;
mod loader;
mod metaspace;
mod method;
mod module;
mod pool;
mod primitive;
mod selector;
mod shape_table;

pub use class::{Class, ClassKind, ClassState};
pub use field::Field;
pub use group::ClassGroup;
pub use loader::Loader;
pub(crate) use metaspace::Metaspace;
pub use method::Method;
pub(crate) use method::signature_hash;
pub use module::{Audience, Module, Package};
pub(crate) use pool::{Resolution, RuntimePool};
pub use primitive::Primitive;
pub use selector::Selector;
pub(crate) use selector::SelectorCache;
pub(crate) use shape_table::{bind_shape, class_of_shape, shape_table_address};
pub(crate) use tenure_threads::publish::OnceRef;
