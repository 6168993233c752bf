//! Virtual method tables. They hold the methods that classes declare; those of interfaces go through selectors.

use tenure_classfile::Access;

use crate::{Class, Method, Package};

/// One slot of a table that is being built.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Inherited(&'static Method),
    /// The method at this index of the new class.
    Own(usize),
}

/// Whether a method in `package` with the same name and descriptor overrides `inherited` directly (JVMS 5.4.5).
pub(crate) fn can_override(inherited: &Method, package: &Package) -> bool {
    !inherited.access().intersects(Access::PRIVATE | Access::STATIC)
        && (inherited.access().intersects(Access::PUBLIC | Access::PROTECTED) || inherited.class().package() == package)
}

/// Gives each of the new class's `methods` its vtable index, and returns the table. `index` is as in [`Class`].
///
/// # Errors
/// A final method that one of them would override.
pub(super) fn build(
    superclass: Option<&'static Class>,
    package: &Package,
    methods: &mut [Method],
    index: &[(u32, u16)],
) -> Result<Vec<Slot>, &'static Method> {
    let is_virtual = |method: &Method| !method.is_static() && !method.is_private() && !method.name().starts_with("<");
    let inherited = superclass.map_or(&[][..], |superclass| superclass.vtable);
    let mut table: Vec<_> = inherited.iter().map(|&method| Slot::Inherited(method)).collect();
    for (slot, &occupant) in inherited.iter().enumerate() {
        let first = index.partition_point(|&(hash, _)| hash < occupant.hash);
        let candidates = index[first..].iter().take_while(|&&(hash, _)| hash == occupant.hash);
        let Some(own) = candidates.map(|&(_, own)| usize::from(own)).find(|&own| {
            let method = &methods[own];
            is_virtual(method) && method.name() == occupant.name() && method.descriptor() == occupant.descriptor()
        }) else {
            continue;
        };
        // Overriding any earlier occupant of the slot is overriding too.
        let mut occupants = occupant.class().ancestry().map_while(|class| class.vtable.get(slot));
        if occupants.any(|earlier| can_override(earlier, package)) {
            if occupant.access().contains(Access::FINAL) {
                return Err(occupant);
            }
            table[slot] = Slot::Own(own);
            methods[own].vtable_index.get_or_insert(slot as u32);
        }
    }
    for (own, method) in methods.iter_mut().enumerate() {
        if is_virtual(method) && method.vtable_index.is_none() {
            method.vtable_index = Some(table.len() as u32);
            table.push(Slot::Own(own));
        }
    }
    Ok(table)
}
