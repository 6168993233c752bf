//! How classes belong to each other: inner classes, nests and sealed hierarchies.

use tenure_vm::known::OBJECT;
use tenure_vm::{Class, Exception, Handle, Java, Thread};

use crate::natives::{class_array, optional_string};

/// Throws unless `outer` also knows `inner` as a member class, or else as a local one.
fn check_agreement(thread: &mut Thread, outer: &'static Class, inner: &'static Class, is_member: bool) -> Java<()> {
    for entry in outer.inner_classes().filter(|entry| outer.names(entry.inner_index, inner)) {
        let fits = entry.outer_index.map_or(!is_member, |index| is_member && outer.names(index, outer));
        if fits && thread.resolve_class(outer, entry.inner_index)? == inner {
            return Ok(());
        }
    }
    let message = format!("{outer} and {inner} disagree on InnerClasses attribute");
    Err(thread.throw(Exception::IncompatibleClassChange, message))
}

pub(super) fn declaring_class(thread: &mut Thread, class: &'static Class) -> Java<Option<&'static Class>> {
    let Some(entry) = class.own_entry() else { return Ok(None) };
    let enclosing = || Some(class.attributes().enclosing_method(class.constants())?.class_index);
    let Some(index) = entry.outer_index.or_else(enclosing) else { return Ok(None) };
    let (outer, is_member) = (thread.resolve_class(class, index)?, entry.outer_index.is_some());
    check_agreement(thread, outer, class, is_member)?;
    Ok(is_member.then_some(outer))
}

pub(super) fn declared_classes(thread: &mut Thread, class: &'static Class) -> Java<Handle> {
    let mut members = Vec::new();
    for entry in class.inner_classes().filter(|entry| entry.outer_index.is_some_and(|index| class.names(index, class)))
    {
        let inner = thread.resolve_class(class, entry.inner_index)?;
        check_agreement(thread, class, inner, true)?;
        members.push(inner);
    }
    class_array(thread, &members)
}

pub(super) fn simple_name(thread: &mut Thread, class: &'static Class) -> Java<Option<Handle>> {
    class.own_entry().and_then(|entry| entry.simple_name).map(|name| thread.intern_utf8(name)).transpose()
}

/// The class, and the method's name and descriptor if it is in one.
pub(super) fn enclosing_method(thread: &mut Thread, class: &'static Class) -> Java<Option<Handle>> {
    let Some(enclosing) = class.attributes().enclosing_method(class.constants()) else { return Ok(None) };
    let holder = thread.resolve_class(class, enclosing.class_index)?;
    let (name, descriptor) = enclosing.method.unzip();
    let parts = [Some(thread.mirror(holder)), optional_string(thread, name)?, optional_string(thread, descriptor)?];
    thread.new_array_of(&OBJECT, &parts).map(Some)
}

/// The classes at `indices` of the pool of `class`, less those that cannot be resolved.
fn resolvable(
    thread: &mut Thread,
    class: &'static Class,
    indices: impl Iterator<Item = u16>,
) -> Java<Vec<&'static Class>> {
    indices.filter_map(|index| thread.resolve_class_if_possible(class, index).transpose()).collect()
}

pub(super) fn nest_members(thread: &mut Thread, class: &'static Class) -> Java<Handle> {
    let host = thread.nest_host(class)?;
    let mut members = vec![host];
    for member in resolvable(thread, host, host.attributes().nest_members(host.constants()))? {
        if thread.nest_host(member)? == host {
            members.push(member);
        }
    }
    class_array(thread, &members)
}

pub(super) fn are_nest_mates(thread: &mut Thread, first: &'static Class, second: &'static Class) -> Java<bool> {
    Ok(thread.nest_host(first)? == thread.nest_host(second)?)
}

pub(super) fn permitted_subclasses(thread: &mut Thread, class: &'static Class) -> Java<Option<Handle>> {
    let Some(indices) = class.attributes().permitted_subclasses(class.constants()) else { return Ok(None) };
    let classes = resolvable(thread, class, indices)?;
    class_array(thread, &classes).map(Some)
}
