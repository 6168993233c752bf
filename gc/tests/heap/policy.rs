//! Sizes, ages and when to give up: the rules of `docs/heap.md`.

use tenure_gc::{Bytes, Exhausted, HeapConfig, Mutator, PauseKind, Ref, Strength};

use crate::fixture::{Fixture, NODE_SIZE, TEST, any_config, checked_length, seeds, verified};

const MIB: Bytes = Bytes::mib(1);

/// A heap of 64 MiB with the classic rules and a young generation of `young` MiB.
fn classic(young: usize) -> HeapConfig {
    HeapConfig { initial_heap: Some(Bytes::mib(64)), young_size: Some(Bytes::mib(young)), ..verified(64) }
}

/// The number of the young collection that promotes an array of `size`.
fn promoted_at(config: &HeapConfig, size: Bytes) -> Option<usize> {
    let fixture = Fixture::new(config);
    let mutator = &mut fixture.heap.attach();
    let array = fixture.array(mutator, size).unwrap();
    (1..=20).find(|_| {
        mutator.collect_young(TEST);
        !mutator.get(array).is_young()
    })
}

#[test]
fn ratios_divide_the_heap() {
    let capacities = |config: &HeapConfig| {
        let usage = Fixture::new(config).heap.usage();
        [usage.eden, usage.survivor, usage.old].map(|space| space.capacity)
    };
    assert_eq!(capacities(&classic(20)), [16, 2, 44].map(Bytes::mib));
    let (initial_heap, new_ratio, survivor_ratio) = (Some(Bytes::mib(80)), Some(3), Some(3));
    let by_ratio = HeapConfig { initial_heap, new_ratio, survivor_ratio, ..verified(80) };
    assert_eq!(capacities(&by_ratio), [12, 4, 60].map(Bytes::mib));
    assert_eq!(verified(64).resolve().unwrap().max_usable(), Bytes(64_880_640));
}

#[test]
fn the_default_heap_follows_the_machines_memory() {
    let largest = |mib, max_ram_percentage| {
        let config = HeapConfig { machine_memory: Some(Bytes::mib(mib)), max_ram_percentage, ..HeapConfig::default() };
        config.resolve().unwrap().max_heap.0 / MIB.0
    };
    assert_eq!([100, 400, 4096].map(|mib| largest(mib, None)), [50, 126, 1024]);
    assert_eq!(largest(4096, Some(75.0)), 3072);
    assert!(largest(1 << 20, None) < 32 << 10);
}

#[test]
fn bad_flags_are_named() {
    let some = |mib| Some(Bytes::mib(mib));
    for (config, message) in [
        (HeapConfig { initial_heap: some(16), ..verified(8) }, "-Xms16m is larger than -Xmx8m"),
        (HeapConfig { young_size: some(8), ..verified(8) }, "-Xmn8m leaves no old generation in -Xmx8m"),
        (HeapConfig { new_size: some(4), max_new_size: some(2), ..verified(8) }, "-XX:NewSize=4m is larger than"),
        (HeapConfig { min_heap_free_ratio: Some(80), ..verified(8) }, "is larger than -XX:MaxHeapFreeRatio=70"),
        (HeapConfig { survivor_ratio: Some(0), ..verified(8) }, "-XX:SurvivorRatio=0 is out of range"),
        (verified(1), "-Xmx1m is out of range"),
        (verified(33 << 10), "32-bit references"),
    ] {
        let error = config.resolve().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn any_flags_give_an_error_or_a_heap_that_works() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let mut size = || random.bool().then(|| Bytes(random.usize(..1 << 26) >> random.u32(..8)));
        let config = HeapConfig {
            initial_heap: size(),
            max_heap: size(),
            young_size: size().and(size()).and(size()),
            new_size: size().and(size()).and(size()),
            max_new_size: size().and(size()).and(size()),
            new_ratio: random.choice([None, None, None, Some(1), Some(1 << 20)]).flatten(),
            survivor_ratio: random.choice([None, None, None, Some(1), Some(1 << 20)]).flatten(),
            min_heap_free_ratio: random.choice([0, 40, 99]),
            max_heap_free_ratio: random.choice([0, 99, 100]),
            ..verified(0)
        };
        let Ok(settings) = config.resolve() else { continue };
        let fixture = Fixture::new(&config);
        let mutator = &mut fixture.heap.attach();
        let list = fixture.list(mutator, 2000);
        for collect in [Mutator::collect_young, Mutator::collect_full, Mutator::collect_young] {
            _ = mutator.scope(|mutator| fixture.array(mutator, Bytes(random.usize(16..settings.max_heap.0))));
            collect(mutator, TEST);
            assert!(fixture.heap.usage().committed() <= settings.max_usable(), "{config:?}");
        }
        assert_eq!(checked_length(mutator, list), 2000);
    }
}

#[test]
fn a_classic_collection_comes_each_time_eden_is_full() {
    for use_tlab in [true, false] {
        let fixture = Fixture::new(&HeapConfig { use_tlab: Some(use_tlab), ..classic(5) });
        fixture.churn(&mut fixture.heap.attach(), Bytes::mib(41));
        let stats = fixture.heap.stats();
        assert_eq!((stats.young.count, stats.full.count, stats.promoted), (10, 0, Bytes::ZERO));
        assert_eq!(stats.tlab_refills != 0, use_tlab);
        assert_eq!(stats.allocated, NODE_SIZE * (Bytes::mib(41).0 / NODE_SIZE.0));
    }
}

#[test]
fn an_object_is_promoted_at_the_collection_after_it_reaches_the_threshold() {
    for (threshold, collection) in [(None, 16), (Some(3), 4), (Some(0), 1)] {
        let config = HeapConfig { max_tenuring_threshold: threshold, ..classic(20) };
        assert_eq!(promoted_at(&config, Bytes::kib(100)), Some(collection));
    }
}

#[test]
fn a_crowded_survivor_space_lowers_the_threshold_and_a_full_one_overflows() {
    let config = HeapConfig { target_survivor_ratio: Some(25), ..classic(20) };
    let sizes = [Bytes::kib(512), Bytes::kib(512) + Bytes(8), Bytes::mib(2), Bytes::mib(2) + Bytes(8)];
    assert_eq!(sizes.map(|size| promoted_at(&config, size)), [16, 2, 2, 1].map(Some));
}

#[test]
fn pretenuring_is_exact_even_inside_a_tlab() {
    let fixture = Fixture::new(&HeapConfig { pretenure_size_threshold: Some(Bytes(256)), ..classic(20) });
    let mutator = &mut fixture.heap.attach();
    fixture.churn(mutator, MIB);
    for (size, young) in [(256, true), (264, false)].repeat(100) {
        let array = fixture.array(mutator, Bytes(size)).unwrap();
        assert_eq!(mutator.get(array).is_young(), young);
    }
    assert_eq!(fixture.take_pauses(), []);
}

#[test]
fn with_no_threshold_only_what_eden_cannot_hold_is_born_old() {
    let fixture = Fixture::new(&classic(10));
    let mutator = &mut fixture.heap.attach();
    let mut is_young =
        |size| mutator.scope(|mutator| fixture.array(mutator, size).map(|it| mutator.get(it).is_young()));
    assert_eq!([8, 9, 54, 55].map(|mib| is_young(Bytes::mib(mib))), [Ok(true), Ok(false), Ok(false), Err(Exhausted)]);
}

/// How much of the `size` bytes at `start` is in memory.
fn resident(start: tenure_gc::Address, size: Bytes) -> Bytes {
    let page = tenure_alloc::page_size();
    let mut pages = vec![0; size.0 / page.0];
    // SAFETY: the range is mapped, and there is a byte for each of its pages.
    assert_eq!(unsafe { libc::mincore(start.as_ptr(), size.0, pages.as_mut_ptr()) }, 0);
    page * pages.iter().filter(|&&page| page & 1 != 0).count()
}

#[test]
fn the_old_generation_grows_and_shrinks_by_the_free_ratios_and_gives_pages_back() {
    for young_size in [Some(Bytes::mib(4)), None] {
        let (min_heap_free_ratio, max_heap_free_ratio) = (Some(30), Some(50));
        let initial_heap = Some(Bytes::mib(8));
        let config = HeapConfig { initial_heap, young_size, min_heap_free_ratio, max_heap_free_ratio, ..verified(200) };
        let fixture = Fixture::new(&config);
        let mutator = &mut fixture.heap.attach();
        let first = fixture.node(mutator, 0);
        let settle = |mutator: &mut Mutator| {
            mutator.collect_full(TEST);
            let old = fixture.heap.usage().old;
            // SAFETY: only the address is used, and it is the start of the old generation.
            let start = unsafe { mutator.get(first).raw() }.address();
            (100 - old.used.0 * 100 / old.committed.0, resident(start, old.max))
        };
        let fill = |mutator: &mut Mutator, mib| (0..mib).for_each(|_| _ = fixture.list(mutator, MIB.0 / NODE_SIZE.0));
        settle(mutator);
        mutator.scope(|mutator| {
            fill(mutator, 10);
            let (free, resident) = mutator.scope(|mutator| {
                fill(mutator, 40);
                settle(mutator)
            });
            assert!((30..=52).contains(&free) && resident >= Bytes::mib(49), "{free}% free, {resident} resident");
            let (free, resident) = settle(mutator);
            assert!((49..=51).contains(&free) && resident <= Bytes::mib(21), "{free}% free, {resident} resident");
        });
        settle(mutator);
        let committed = fixture.heap.usage().committed();
        assert!(Bytes::mib(7) <= committed && committed <= Bytes::mib(12), "{committed} is far from -Xms");
    }
}

#[test]
fn the_adaptive_eden_starts_small_and_grows_when_much_survives() {
    let fixture = Fixture::new(&HeapConfig { initial_heap: Some(Bytes::mib(256)), ..verified(256) });
    assert_eq!(fixture.heap.usage().eden.capacity, Bytes::mib(4));
    fixture.list(&mut fixture.heap.attach(), 700_000);
    assert!(fixture.heap.usage().eden.capacity >= Bytes::mib(16));
}

#[test]
fn a_heap_that_is_all_but_full_fails_promptly() {
    for config in [verified(8), HeapConfig { young_size: Some(Bytes::mib(2)), ..verified(8) }] {
        let fixture = Fixture::new(&config);
        let mutator = &mut fixture.heap.attach();
        let (list, mut garbage) = (fixture.list(mutator, 1), Ok(()));
        // A slow leak: each live node comes with a few dead ones.
        while garbage.and(fixture.push(mutator, list)).is_ok() {
            garbage = mutator.scope(|mutator| fixture.array(mutator, Bytes(200)).map(drop));
        }
        let (filled, full) = (NODE_SIZE * checked_length(mutator, list), fixture.heap.collections(PauseKind::Full));
        assert!(filled * 100 > fixture.heap.settings().max_usable() * 97, "it gave up at {filled}");
        let free = fixture.heap.settings().max_usable() - filled;
        assert!(free > Bytes::kib(1), "it fought for the last {free}, through {full} full collections");
    }
}

#[test]
fn an_allocation_fails_only_if_the_old_generation_could_not_hold_it_with_all_that_is_alive() {
    for seed in seeds(0..6) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mib = random.usize(2..100);
        let fixture = Fixture::new(&any_config(seed, mib));
        let mutator = &mut fixture.heap.attach();
        let mut held: [_; 12] = std::array::from_fn(|_| None);
        for _ in 0..200 {
            let (place, size) =
                (random.usize(..held.len()), Bytes(16 + (random.usize(..mib << 17) >> random.u32(..8)) * 8));
            held[place] = None;
            let alive: Bytes = held.iter().flatten().map(|&(size, _)| size).sum();
            held[place] = mutator.scope(|mutator| {
                fixture.array(mutator, size).ok().map(|array| (size, mutator.get(array).to_global(Strength::Strong)))
            });
            let usage = fixture.heap.usage();
            assert!(held[place].is_some() || alive + size > usage.old.max, "{size} beside {alive} in {usage:?}");
            assert!(usage.committed() <= fixture.heap.settings().max_usable(), "{usage:?}");
        }
    }
}

#[test]
fn a_large_array_stays_in_eden_for_four_collections_and_allocation_goes_on_around_it() {
    let fixture = Fixture::new(&verified(256));
    let mutator = &mut fixture.heap.attach();
    fixture.churn(mutator, Bytes::mib(1));
    let array = fixture.array(mutator, Bytes::mib(1)).unwrap();
    mutator.get(array).write_element(4096, 77u8);
    let mut eden_used = Vec::new();
    while eden_used.len() < 5 {
        fixture.churn(mutator, Bytes::kib(64));
        eden_used.extend(fixture.take_pauses().iter().map(|pause| pause.after.eden.used.0 >> 20));
        assert_eq!(mutator.get(array).read_element::<u8>(4096), 77);
    }
    assert_eq!(eden_used, [1, 1, 1, 1, 0]);
}

#[test]
fn large_arrays_of_any_size_and_lifetime_start_clear_and_keep_their_contents() {
    for seed in seeds(0..6) {
        let mut random = fastrand::Rng::with_seed(seed);
        let fixture = Fixture::new(&HeapConfig { parallel_gc_threads: Some(2), ..verified(48 << (seed % 3)) });
        let mutator = &mut fixture.heap.attach();
        let list = fixture.list(mutator, 20_000);
        let samples = |array: Ref| (0..array.length()).rev().step_by(4000).chain([0]);
        let holds = |array: Ref, value: u8| samples(array).all(|index| array.read_element::<u8>(index) == value);
        let mut kept = [(); 12].map(|()| (fixture.array(mutator, Bytes::kib(1)).unwrap(), 0));
        for stamp in (1..=u8::MAX).cycle().take(400) {
            let (handle, expected) = &mut kept[random.usize(..12).min(random.usize(..12))];
            assert!(holds(mutator.get(*handle), std::mem::replace(expected, stamp)));
            mutator.scope(|mutator| {
                let array = fixture.array(mutator, Bytes::kib(random.usize(64..=2048))).unwrap();
                let array = mutator.get(array);
                assert!(holds(array, 0));
                samples(array).for_each(|index| array.write_element(index, stamp));
                mutator.set(*handle, array);
            });
            match random.u32(..60) {
                0 => mutator.collect_full(TEST),
                1 => mutator.collect_young(TEST),
                2 => mutator.stop_the_world(|stopped| stopped.verify()).unwrap(),
                _ => fixture.churn(mutator, Bytes::kib(20)),
            }
        }
        assert_eq!(checked_length(mutator, list), 20_000);
    }
}

#[test]
fn a_stop_that_collects_nothing_leaves_the_gaps_of_eden_free() {
    let fixture = Fixture::new(&verified(256));
    let mutator = &mut fixture.heap.attach();
    fixture.churn(mutator, Bytes::mib(2));
    fixture.array(mutator, MIB).unwrap();
    while fixture.take_pauses().is_empty() {
        fixture.churn(mutator, Bytes::kib(64));
    }
    mutator.stop_the_world(|_| ());
    assert!((MIB..MIB + Bytes::kib(100)).contains(&fixture.heap.usage().eden.used));
}
