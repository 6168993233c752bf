//! The block about the heap's spaces that ends a thread dump and a GC log.

use tenure_gc::{Address, SpaceUsage};
use tenure_vm::vm;

use crate::text::put;

/// How large and how full each space is, and where. It needs no pause.
pub(crate) fn summary() -> String {
    let (map, metaspace, mut text) = (vm().heap().space_map(), vm().metaspace_usage(), String::new());
    let [eden, from, to, old] = [0, map.survivor, 3 - map.survivor, 3].map(|index| map.spaces[index]);
    let space = |(start, usage): (Address, SpaceUsage)| {
        let (used, capacity) = (usage.used.0, usage.capacity.0);
        let share = used * 100 / capacity.max(1);
        format!(
            "{}K, {share:3}% used [{:#018x}, {:#018x}, {:#018x})",
            capacity >> 10,
            start.0,
            start.0 + used,
            start.0 + capacity
        )
    };
    let generation = |spaces: &[(Address, SpaceUsage)], (last, usage): (Address, SpaceUsage)| {
        let kib = |figure: fn(&SpaceUsage) -> usize| spaces.iter().map(|(_, usage)| figure(usage)).sum::<usize>() >> 10;
        let (start, committed, end) = (spaces[0].0.0, (last + usage.committed).0, (last + usage.max).0);
        format!(
            "total {}K, used {}K [{start:#018x}, {committed:#018x}, {end:#018x})",
            kib(|it| it.capacity.0),
            kib(|it| it.used.0)
        )
    };
    put!(text, " def new generation   {}", generation(&[eden, from], map.spaces[2]));
    put!(text, "  eden space {}\n  from space {}\n  to   space {}", space(eden), space(from), space(to));
    put!(text, " tenured generation   {}\n   the space {}", generation(&[old], old), space(old));
    let [used, committed, reserved] =
        [metaspace.used, metaspace.committed, metaspace.reserved].map(|size| size.0 >> 10);
    put!(text, " Metaspace       used {used}K, committed {committed}K, reserved {reserved}K");
    text
}
