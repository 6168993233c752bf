//! The class loaders, with their classes and their shares of Metaspace.

use foldhash::HashMap;
use tenure_alloc::Bytes;
use tenure_vm::{Class, Loader, vm};

use super::{Object, World};
use crate::text::Plain;

/// One loader, with the hidden classes that it has defined.
pub(crate) struct LoaderShare<'w> {
    pub loader: &'static Loader,
    /// The boot loader has none.
    pub object: Option<Object<'w>>,
    pub classes: Vec<&'static Class>,
    /// The Metaspace that it holds, and how much of that is in use.
    pub capacity: Bytes,
    pub used: Bytes,
}

impl<'w> LoaderShare<'w> {
    /// Every loader that has defined or found a class, oldest first.
    pub fn all(world: World<'w>) -> Vec<Self> {
        let (mut shares, mut indices) = (Vec::<Self>::new(), HashMap::default());
        vm().for_each_class_group(|group| {
            let classes = group.classes();
            let own = group.loader().and_then(|loader| loader.group().loader());
            let Some(loader) = own.or(classes.first().map(|class| class.loader())) else { return };
            let index = *indices.entry(&raw const *loader).or_insert_with(|| {
                let object =
                    loader.object(world.viewer).map(|handle| (world.object(handle), world.viewer.release(handle)).0);
                shares.push(Self { loader, object, classes: Vec::new(), capacity: Bytes::ZERO, used: Bytes::ZERO });
                shares.len() - 1
            });
            let share = &mut shares[index];
            share.classes.extend(classes);
            share.capacity += group.arena().capacity();
            share.used += group.arena().used();
        });
        shares
    }

    /// The name of its class.
    pub fn kind(&self) -> String {
        self.object.map_or_else(|| "<boot class loader>".into(), |object| Plain(object.class()).to_string())
    }
}
