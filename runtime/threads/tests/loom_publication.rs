//! Models of data that is filled in once and read with no lock. Loom reports a value that is read before it was
//! published as a race on its cell, and a lost wake-up as a deadlock.
#![cfg(loom)]

use std::ptr;

use loom::cell::Cell;
use loom::thread::spawn;
use tenure_threads::publish::*;

/// Plain memory, which only the protocol under test protects.
struct Plain(Cell<usize>);

// SAFETY: loom checks every access.
unsafe impl Sync for Plain {}

impl Plain {
    fn new(value: usize) -> &'static Self {
        let plain = leak(Self(Cell::new(0)));
        plain.0.set(value);
        plain
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn model(scenario: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(2);
    builder.check(scenario);
}

#[test]
fn racing_publishers_agree_on_one_complete_value() {
    model(|| {
        let link = leak(OnceRef::<Plain>::new());
        let publish = move |value| link.get().unwrap_or_else(|| link.publish(Plain::new(value))).0.get();
        let other = spawn(move || publish(1));
        assert_eq!(publish(2), other.join().unwrap());
    });
}

fn race_to_set_up(succeeds: bool) {
    let (lock, setup, result) = (leak(SetupLock::default()), leak(Setup::default()), Plain::new(0));
    let need = move |thread: usize| {
        setup.make_ready();
        while !setup.is_usable_by(|| thread) {
            match lock.claim(setup, thread) {
                Ok(()) => {
                    assert!(setup.is_usable_by(|| thread));
                    result.0.set(result.0.get() + 1);
                    lock.finish(setup, succeeds);
                }
                Err(Stage::Running) => lock.wait(setup),
                Err(_) => break,
            }
        }
        assert_eq!((result.0.get(), setup.stage()), (1, if succeeds { Stage::Done } else { Stage::Failed }));
    };
    let others = [2, 3].map(|thread| spawn(move || need(thread)));
    need(1);
    others.into_iter().for_each(|other| other.join().unwrap());
}

#[test]
fn a_setup_runs_once_and_all_see_its_writes() {
    model(|| race_to_set_up(true));
}

#[test]
fn a_failed_setup_wakes_all_and_is_not_repeated() {
    model(|| race_to_set_up(false));
}

/// All keys collide.
struct Key(usize);

impl MapKey for Key {
    fn hash(&self) -> usize {
        3
    }
}

fn insert(map: &GrowingMap<Key, Plain>, key: &'static Key) {
    let (value, mut spare) = (Plain::new(key.0), None);
    while let Err(entries) = map.insert(key, value, spare) {
        spare = Some(leak(MapTable::new(Vec::from_iter((0..entries).map(|_| MapEntry::default())).leak())));
    }
}

#[test]
fn a_growing_map_loses_no_key_and_shows_only_complete_values() {
    model(|| {
        let (map, keys) = (leak(GrowingMap::default()), leak([1, 2, 3].map(Key)));
        let read = move |index: usize| map.get(&keys[index]).map(|value: &Plain| value.0.get());
        insert(map, &keys[0]);
        let writer = spawn(move || insert(map, &keys[1]));
        // Loom finds more interleavings for a thread that only reads.
        let reader = spawn(move || assert!(matches!([read(0), read(1)], [Some(1), None | Some(2)])));
        insert(map, &keys[2]);
        [writer, reader].into_iter().for_each(|other| other.join().unwrap());
        assert_eq!([0, 1, 2].map(read), [1, 2, 3].map(Some));
    });
}

type Table = Vec<&'static Plain>;

#[derive(Default)]
struct Storage(OnceRef<Table>);

impl ListStorage for Storage {
    type Table = &'static Table;
    type Item = usize;

    fn installed(&self) -> Option<Self::Table> {
        self.0.get()
    }

    fn install(&self, table: Self::Table) {
        self.0.replace(table);
    }

    fn capacity(&self, table: Self::Table) -> usize {
        table.len()
    }

    fn get(&self, table: Self::Table, index: usize) -> usize {
        table[index].0.get()
    }

    fn set(&self, table: Self::Table, index: usize, item: usize) {
        table[index].0.set(item);
    }
}

#[test]
fn an_index_of_a_growing_list_stays_good() {
    model(|| {
        let (list, storage) = (leak(GrowingList::default()), leak(Storage::default()));
        let read = move |index: u32| storage.get(storage.installed().unwrap(), index as usize);
        let push = move |item| {
            let mut spare = None;
            loop {
                match list.push(storage, item, spare) {
                    Ok(index) => break index,
                    Err(capacity) => spare = Some(leak((0..capacity).map(|_| Plain::new(0)).collect())),
                }
            }
        };
        let earlier = [1, 2, 3, 4].map(push);
        let first_table = storage.installed().unwrap();
        let writer = spawn(move || assert_eq!(read(push(5)), 5));
        let reader = spawn(move || assert_eq!(read(earlier[3]), 4));
        assert_eq!(read(push(6)), 6);
        [writer, reader].into_iter().for_each(|other| other.join().unwrap());
        assert_eq!(read(4) + read(5), 11);
        assert!(!ptr::eq(first_table, storage.installed().unwrap()));
    });
}

#[test]
fn nothing_rests_on_a_premise_once_any_thread_has_refuted_it() {
    /// As a compiler keeps them: whether it has been told, and whether its code is installed.
    #[derive(Default)]
    struct Work {
        is_told: bool,
        is_installed: bool,
    }
    model(|| {
        let (premise, work) = (leak(Premise::default()), leak(tenure_alloc::sync::Mutex::new(Work::default())));
        let refute = move || {
            premise.refute(|| *work.lock() = Work { is_told: true, is_installed: false });
            assert!(!work.lock().is_installed);
        };
        let others = [spawn(refute), spawn(refute)];
        if premise.rely() {
            let mut work = work.lock();
            work.is_installed = !work.is_told;
        }
        others.into_iter().for_each(|other| other.join().unwrap());
        assert!(!work.lock().is_installed && !premise.rely());
    });
}
