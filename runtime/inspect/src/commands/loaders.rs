//! The commands about class loaders and Metaspace.

use foldhash::HashMap;
use tenure_alloc::Bytes;
use tenure_vm::{Thread, vm};

use crate::heap::{self, LoaderShare, Object};
use crate::native_memory::Scale;
use crate::text::{Answer, Plain, put};

/// One loader, with the hidden classes that it has defined.
struct Entry {
    /// The addresses of its object and of its parent's, with zero for the boot loader.
    id: u64,
    parent: u64,
    /// The address of the VM's own record of it.
    record: usize,
    /// Its name and class.
    title: String,
    class: String,
    classes: Vec<String>,
    capacity: Bytes,
    used: Bytes,
}

fn entry<'w>(world: heap::World<'w>, share: &LoaderShare<'w>) -> Entry {
    let field = |name| world.follow_named(share.object?, name);
    let name = field("name").map(|name| format!("\"{}\", ", Plain(world.text(name)))).unwrap_or_default();
    Entry {
        id: share.object.map_or(0, Object::id),
        parent: field("parent").map_or(0, Object::id),
        record: &raw const *share.loader as usize,
        title: share.object.map_or_else(|| "<bootstrap>".into(), |_| name + &share.kind()),
        class: share.kind(),
        classes: share.classes.iter().map(|class| Plain(class).to_string()).collect(),
        capacity: share.capacity,
        used: share.used,
    }
}

/// Every loader that the VM knows, oldest first.
fn survey(thread: &mut Thread) -> Vec<Entry> {
    heap::inspect(thread, "ClassLoaderStatsOperation", None, |world| {
        LoaderShare::all(world).iter().map(|share| entry(world, share)).collect()
    })
}

/// For each kind of loader, largest first: its name, how many there are, their classes and their Metaspace.
pub(crate) fn by_kind(thread: &mut Thread) -> Vec<(String, [usize; 3])> {
    let mut kinds: HashMap<String, [usize; 3]> = HashMap::default();
    for entry in survey(thread) {
        let [loaders, classes, bytes] = kinds.entry(entry.class).or_default();
        (*loaders, *classes, *bytes) = (*loaders + 1, *classes + entry.classes.len(), *bytes + entry.capacity.0);
    }
    let mut kinds: Vec<_> = kinds.into_iter().collect();
    kinds.sort_by_key(|(_, [.., bytes])| std::cmp::Reverse(*bytes));
    kinds
}

/// The text of `VM.classloader_stats`.
pub(super) fn statistics(thread: &mut Thread) -> String {
    let entries = survey(thread);
    let mut text =
        "ClassLoader         Parent              CLD*               Classes   ChunkSz   BlockSz  Type\n".to_owned();
    let figures = |entries: &[Entry]| {
        let sum = |figure: fn(&Entry) -> usize| entries.iter().map(figure).sum::<usize>();
        format!("{:6}  {:8}  {:8}", sum(|it| it.classes.len()), sum(|it| it.capacity.0), sum(|it| it.used.0))
    };
    for entry in &entries {
        let Entry { id, parent, record, class, .. } = entry;
        put!(text, "{id:#018x}  {parent:#018x}  {record:#018x}  {}  {class}", figures(std::slice::from_ref(entry)));
    }
    put!(text, "Total = {:<52}{}", entries.len(), figures(&entries));
    text + "ChunkSz: the bytes of Metaspace that the loader holds\nBlockSz: the bytes of those that are in use\n"
}

/// The text of `VM.classloaders`.
pub(super) fn tree(thread: &mut Thread, show_classes: bool) -> String {
    let (entries, mut text) = (survey(thread), String::new());
    let mut children: HashMap<u64, Vec<&Entry>> = entries.iter().map(|entry| (entry.id, Vec::new())).collect();
    for entry in entries.iter().filter(|entry| entry.id != 0) {
        // The VM hears of a loader only when that defines or finds a class.
        let parent = if children.contains_key(&entry.parent) { entry.parent } else { 0 };
        children.entry(parent).or_default().push(entry);
    }
    let mut pending: Vec<_> = entries.iter().filter(|entry| entry.id == 0).map(|entry| (entry, 0, 0)).collect();
    while let Some((entry, indent, alike)) = pending.pop() {
        let more = if alike == 0 { String::new() } else { format!(" (+ {alike} more)") };
        put!(text, "{:indent$}+-- {}{more}", "", entry.title);
        entry.classes.iter().filter(|_| show_classes).for_each(|class| put!(text, "{:indent$}|       {class}", ""));
        let mut own = children[&entry.id].clone();
        own.sort_by(|left, right| right.title.cmp(&left.title));
        let is_leaf = |entry: &Entry| !show_classes && children[&entry.id].is_empty();
        let runs = own.chunk_by(|left, right| left.title == right.title && is_leaf(left) && is_leaf(right));
        pending.extend(runs.map(|run| (run[0], (indent + 6).min(600), run.len() - 1)));
    }
    text
}

/// The text of `VM.metaspace`.
pub(super) fn metaspace(thread: &mut Thread, show_loaders: bool, scale: Option<&str>) -> Answer {
    let (scale, usage, options): (Scale, _, _) =
        (scale.unwrap_or("KB").parse()?, vm().metaspace_usage(), vm().options());
    let (entries, mut text) = (survey(thread), String::new());
    for entry in entries.iter().filter(|_| show_loaders) {
        let [used, capacity] = [entry.used, entry.capacity].map(|size| scale.show(size.0));
        put!(text, "{}: {} classes, {used} used of {capacity}", entry.title, entry.classes.len());
    }
    let classes: usize = entries.iter().map(|entry| entry.classes.len()).sum();
    let [used, committed, reserved] = [usage.used, usage.committed, usage.reserved].map(|size| scale.show(size.0));
    put!(
        text,
        "Total Usage - {} loaders, {classes} classes: {used} used, {committed} committed, {reserved} reserved",
        entries.len()
    );
    put!(text, "MaxMetaspaceSize: {}", options.metaspace_limit.map_or("unlimited".into(), |limit| scale.show(limit.0)));
    put!(text, "Initial GC threshold: {}", scale.show(options.metaspace_threshold.0));
    Ok(text)
}
