//! `Bank.java`: transfers under two nested monitors, with a poll after each.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tenure_gc::{Bytes, Element, Global, HeapConfig, Mutator, Shape, Strength};
use tenure_threads::{LocalThread, Monitors, ThreadHandle};

use crate::common::{heap, together};

const BALANCE: u32 = 8;
const ARRAY_BASE: u32 = 16;

fn work(mutator: &mut Mutator, thread: &mut LocalThread, accounts: &Global, id: usize, transfers: usize) {
    // SAFETY: this thread is running, and loads the array again after every safepoint.
    let array = || unsafe { accounts.load().unwrap_unchecked() };
    // SAFETY: each index is below the length, and no element is null.
    let account = |index: u32| unsafe { array().slot((ARRAY_BASE + 4 * index) as usize).load().unwrap_unchecked() };
    let mut state = id as u64 + 1;
    for i in 0..transfers {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let length = array().array_length();
        let (a, b) = ((state >> 48) as u32 % length, (state >> 32 & 0xffff) as u32 % length);
        let (low, high, amount) = (a.min(b), a.max(b), i as i64 & 7);
        thread.enter(mutator, account(low));
        thread.enter(mutator, account(high));
        let (first, second) = (account(low), account(high));
        for (account, change) in [(first, -amount), (second, amount)] {
            let balance = account.address() + Bytes(BALANCE as usize);
            // SAFETY: an account has a balance there, and this thread holds its monitor.
            unsafe { balance.write(balance.read::<i64>() + change) };
        }
        thread.exit(mutator, second).and_then(|()| thread.exit(mutator, first)).expect("both monitors were entered");
        mutator.poll();
    }
}

pub fn main(threads: usize, count: usize, thousands: usize) -> (i64, Duration) {
    let heap = heap(HeapConfig::default());
    let [array, account] =
        [Shape::Array { element: Element::Reference, base: ARRAY_BASE }, Shape::Object { size: 16, references: &[] }]
            .map(|shape| heap.define_shape(shape).expect("the shape is valid"));
    let mut mutator = heap.attach();
    let accounts = mutator.new_array(array, count).expect("the accounts fit");
    for index in 0..count {
        let new = mutator.new_object(account).expect("the accounts fit");
        mutator.get(accounts).set_element(index, Some(mutator.get(new)));
    }
    let shared = mutator.get(accounts).to_global(Strength::Strong);
    let monitors = Arc::new(Monitors::new(heap.settings().processors));
    let start = Instant::now();
    mutator.blocking(|| {
        together(threads, move |id| {
            let mut mutator = heap.attach();
            let mut thread = LocalThread::attach(&mutator, monitors.clone(), ThreadHandle::new());
            work(&mut mutator, &mut thread, &shared, id, thousands * 1000 / threads);
            0
        })
    });
    let time = start.elapsed();
    let balances =
        (0..count).filter_map(|index| mutator.get(accounts).element(index)).map(|it| it.read::<i64>(BALANCE));
    (balances.fold(0, |checksum: i64, balance| checksum.wrapping_mul(31).wrapping_add(balance)), time)
}
