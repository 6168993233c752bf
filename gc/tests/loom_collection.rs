//! Models of TLAB refill, the barrier's queue, and the protocols between collector threads. They run the shipped code.
//! Loom's cells stand for heap memory, so two owners of one place are a race.
#![cfg(loom)]

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use loom::cell::Cell;
use loom::sync::atomic::{AtomicU32, AtomicU64};
use tenure_alloc::{Address, BumpSpace, Bytes, Lanes, Tlab};
use tenure_gc::protocols::{Crew, Gate, PendingList, Pool, forwarding, mark_card, set_marks, take_card};

struct Memory([Cell<u32>; 8]);

// SAFETY: loom checks every access.
unsafe impl Sync for Memory {}

impl Memory {
    fn new() -> Self {
        Self(Default::default())
    }

    fn increment(&self, place: usize) {
        self.0[place].set(self.0[place].get() + 1);
    }

    fn contents(&self) -> [u32; 8] {
        self.0.each_ref().map(Cell::get)
    }
}

fn model(scenario: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.check(scenario);
}

/// Runs `body` on `N` threads, given each one's number, and returns what they shared and their results.
fn race<const N: usize, S: 'static, R: 'static>(shared: S, body: fn(&S, usize) -> R) -> (Arc<S>, Vec<R>) {
    let shared = Arc::new(shared);
    let start = |number| {
        let shared = shared.clone();
        loom::thread::spawn(move || body(&shared, number))
    };
    let others: Vec<_> = (1..N).map(start).collect();
    let results = [body(&shared, 0)].into_iter().chain(others.into_iter().map(|other| other.join().unwrap())).collect();
    (shared, results)
}

#[test]
fn refills_and_returns_of_tlabs_give_each_word_one_owner() {
    model(|| {
        let space = BumpSpace::new(Address(8));
        space.set_capacity(Bytes(56));
        let (shared, _) = race::<2, _, _>((space, Memory::new()), |(space, memory), _| {
            let fill =
                |gap: std::ops::Range<Address>| (gap.start.0 / 8..gap.end.0 / 8).for_each(|at| memory.increment(at));
            let mut tlab = Tlab::default();
            for _ in 0..2 {
                if let Some(start) = tlab.allocate(space, Bytes(8), Bytes(16), fill) {
                    memory.increment(start.0 / 8);
                    // The fast path clears memory beyond the object.
                    if tlab.free() != Bytes::ZERO {
                        memory.0[start.0 / 8 + 1].set(0);
                    }
                }
                tlab.retire(space, fill);
            }
        });
        let used = 1..shared.0.top().0 / 8;
        assert_eq!(shared.1.contents(), std::array::from_fn(|word| u32::from(used.contains(&word))));
    });
}

#[test]
fn processors_that_take_from_each_other_s_lanes_give_each_piece_one_owner() {
    const PIECE: Bytes = Bytes(64);
    model(|| {
        let space = BumpSpace::new(Address(0));
        space.set_capacity(PIECE * 4);
        let lanes = Lanes::new(&space);
        (0..2).for_each(|processor| assert!(lanes.for_processor(processor).next().is_none()));
        space.claim(PIECE, PIECE * 4);
        space.reset(Bytes::ZERO);
        lanes.open(&space);
        let (shared, _) = race::<2, _, _>((lanes, Memory::new()), |(lanes, memory), processor| {
            for _ in 0..3 - 2 * processor {
                let piece = lanes.for_processor(processor).find_map(|lane| lane.claim(PIECE, PIECE)).unwrap();
                memory.increment(piece.start.0 / PIECE.0);
            }
        });
        assert_eq!(shared.1.contents(), [1, 1, 1, 1, 0, 0, 0, 0]);
        shared.0.close(&space, |rest| panic!("{rest:?} was left"));
        space.reset(Bytes::ZERO);
        shared.0.open(&space);
        assert_eq!(shared.0.for_processor(0).count(), 2, "both processors were noted");
    });
}

#[test]
fn threads_that_dirty_one_card_queue_it_once() {
    model(|| {
        let (card, queued) = race::<3, _, _>(AtomicU64::new(0), |card, number| mark_card(card, 1 << number));
        assert_eq!((take_card(&*card), queued.iter().filter(|&&queued| queued).count()), (0b111, 1));
    });
}

#[test]
fn a_slot_marked_while_its_card_is_taken_is_either_seen_or_queued_again() {
    model(|| {
        let (shared, results) = race::<2, _, _>((AtomicU64::new(0b01), Memory::new()), |(card, slots), number| {
            if number == 0 {
                take_card(card) & 0b10 != 0 && slots.0[1].get() == 1
            } else {
                slots.increment(1);
                mark_card(card, 0b10)
            }
        });
        let (seen, queued) = (results[0], results[1]);
        assert_ne!(seen, queued);
        assert_eq!(shared.0.load(Relaxed) != 0, queued);
    });
}

#[test]
fn threads_that_race_for_an_object_agree_on_where_it_ends_up() {
    const ORIGINAL: u32 = 9;
    model(|| {
        let header = AtomicU64::new(tenure_gc::header::INFLATED);
        let (_, results) = race::<3, _, _>(header, |header, number| {
            let seen = header.load(Relaxed);
            if let Some(settled) = forwarding::destination(seen, ORIGINAL) {
                return (settled, false);
            }
            // The first thread finds no room for a copy.
            let mine = if number == 0 { forwarding::staying(seen) } else { forwarding::moved_to(number as u32) };
            let outcome = forwarding::settle::<true>(header, seen, mine);
            (forwarding::destination(outcome.err().unwrap_or(mine), ORIGINAL).unwrap(), outcome.is_ok())
        });
        assert!(results.iter().all(|result| result.0 == results[0].0));
        assert_eq!(results.iter().filter(|result| result.1).count(), 1);
    });
}

#[test]
fn one_thread_is_first_to_mark_an_object_and_no_neighbours_mark_is_lost() {
    model(|| {
        const OBJECTS: [u64; 3] = [0b0011, 0b0011, 0b1100];
        let (block, first) = race::<3, _, _>(AtomicU64::new(0), |block, at| set_marks::<true>(block, OBJECTS[at]));
        assert_eq!((block.load(Relaxed), first[0] ^ first[1], first[2]), (0b1111, true, true));
    });
}

#[test]
fn nobody_leaves_a_trace_while_work_is_left() {
    /// Task `n` makes task `n + 1`, and gives it away.
    const TASKS: usize = 3;
    model(|| {
        let shared = (Pool::new(2), Memory::new(), std::sync::atomic::AtomicUsize::new(0));
        let (shared, _) = race::<2, _, _>(shared, |(pool, memory, done), number| {
            let mut next = if number == 0 { Some(0) } else { pool.take() };
            while let Some(task) = next {
                memory.increment(task);
                if task + 1 < TASKS {
                    pool.offer(task + 1);
                }
                done.fetch_add(1, Relaxed);
                pool.finish();
                next = pool.take();
            }
            assert_eq!(done.load(Relaxed), TASKS);
        });
        assert_eq!(shared.1.contents()[..TASKS], [1; TASKS]);
    });
}

#[test]
fn a_job_ends_only_when_its_helpers_have_left() {
    model(|| {
        race::<2, _, _>((Crew::default(), Memory::new()), |(crew, memory), number| {
            if number != 0 {
                return crew.serve();
            }
            for _ in 0..2 {
                let joined = AtomicU32::new(0);
                memory.0[0].set(0);
                let help = || {
                    memory.increment(0);
                    joined.fetch_add(1, Relaxed);
                };
                crew.run(&help, || memory.increment(1));
                assert!(memory.0[0].get() <= 1 && memory.0[0].get() == joined.load(Relaxed));
            }
            crew.dismiss();
        });
    });
}

#[test]
fn a_thread_that_waits_for_pending_references_is_woken() {
    model(|| {
        race::<2, _, _>(PendingList::default(), |list, number| {
            if number == 0 {
                return list.wait();
            }
            list.head().atomic().store(1, Relaxed);
            list.announce();
        });
    });
}

#[test]
fn a_chunk_is_read_before_a_later_one_lands_on_it() {
    model(|| {
        let memory = Memory::new();
        (0..3).for_each(|chunk| memory.0[chunk + 1].set(chunk as u32 + 10));
        let (shared, _) = race::<2, _, _>((Gate::new(3), memory), |(gate, memory), _| {
            while let Some(chunk) = gate.claim() {
                gate.pass(chunk, chunk.saturating_sub(1)..chunk, || memory.0[chunk].set(memory.0[chunk + 1].get()));
            }
        });
        assert_eq!(shared.1.contents()[..3], [10, 11, 12]);
    });
}
