//! Virtual method tables. They hold the methods that classes declare; those of interfaces go through selectors.

use tenure_classfile::{Access, Member};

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

fn is_virtual(member: &Member<'_>) -> bool {
    !member.access.intersects(Access::STATIC | Access::PRIVATE) && !member.name.starts_with("<")
}

/// Whether `member` of a class in `package` overrides `occupant`, which is at `slot` of the superclass's table.
fn overrides(member: &Member<'_>, package: &Package, occupant: &Method, slot: usize) -> bool {
    // Overriding any earlier occupant of the slot is overriding too.
    let mut occupants = occupant.class().ancestry().map_while(|class| class.vtable.get(slot));
    member.name == occupant.name()
        && member.descriptor == occupant.descriptor()
        && is_virtual(member)
        && occupants.any(|earlier| can_override(earlier, package))
}

/// A final method of `superclass` that one of these `methods` of a class in `package` would override.
pub(super) fn overridden_final(
    superclass: &Class,
    package: &Package,
    methods: &[Member<'_>],
) -> Option<&'static Method> {
    let slots = superclass.vtable.iter().copied().enumerate();
    let mut finals = slots.filter(|(_, occupant)| occupant.access().contains(Access::FINAL));
    let found =
        finals.find(|&(slot, occupant)| methods.iter().any(|member| overrides(member, package, occupant, slot)));
    found.map(|(_, occupant)| occupant)
}

/// Gives each of the new class's `methods` its vtable index, and returns the table. `index` is as in [`Class`].
pub(super) fn build(
    superclass: Option<&'static Class>,
    package: &Package,
    methods: &mut [Method],
    index: &[(u32, u16)],
) -> Vec<Slot> {
    let inherited = superclass.map_or(&[][..], |superclass| superclass.vtable);
    let mut table: Vec<_> = inherited.iter().map(|&method| Slot::Inherited(method)).collect();
    for (slot, &occupant) in inherited.iter().enumerate() {
        let first = index.partition_point(|&(hash, _)| hash < occupant.hash);
        let candidates = index[first..].iter().take_while(|&&(hash, _)| hash == occupant.hash);
        let mut candidates = candidates.map(|&(_, own)| usize::from(own));
        if let Some(own) = candidates.find(|&own| overrides(&methods[own].member, package, occupant, slot)) {
            table[slot] = Slot::Own(own);
            methods[own].vtable_index.get_or_insert(slot as u32);
        }
    }
    for (own, method) in methods.iter_mut().enumerate() {
        if is_virtual(&method.member) && method.vtable_index.is_none() {
            method.vtable_index = Some(table.len() as u32);
            table.push(Slot::Own(own));
        }
    }
    table
}
