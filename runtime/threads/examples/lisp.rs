//! A small language's objects on the heap: four threads push cons cells onto one shared list, under its monitor.

use std::error::Error;
use std::sync::Arc;

use tenure_threads::gc::{Bytes, Global, Heap, HeapConfig, Shape, ShapeId, Strength};
use tenure_threads::{LocalThread, Monitors, ThreadGroup, ThreadHandle, ThreadOptions};

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

/// A cell is the 8-byte header, a number, and a reference to the rest of the list.
const NUMBER: u32 = 8;
const REST: u32 = 12;
const CELL: Shape = Shape::Object { size: 16, references: &[REST] };

/// Makes a million cells, and keeps one in a thousand.
fn work(heap: &Arc<Heap>, monitors: Arc<Monitors>, cell: ShapeId, list: &Global) -> Outcome {
    let mut mutator = heap.attach();
    let mut thread = LocalThread::attach(&mutator, monitors, ThreadHandle::new());
    let list = mutator.get_global(list).ok_or("the list is gone")?.root();
    for number in 1..=1_000_000_u32 {
        mutator.scope(|mutator| -> Outcome {
            let new = mutator.new_object(cell)?; // May collect, which moves objects and updates their handles.
            mutator.get(new).write(NUMBER, number);
            if number % 1000 == 0 {
                thread.enter(mutator, list);
                mutator.get(new).set_field(REST, mutator.get(list).field(REST));
                mutator.get(list).set_field(REST, Some(mutator.get(new)));
                thread.exit(mutator, list)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn main() -> Outcome {
    let heap = Heap::new(&HeapConfig { max_heap: Some(Bytes::mib(16)), ..HeapConfig::default() })?;
    let (cell, monitors) = (heap.define_shape(CELL)?, Arc::new(Monitors::new(heap.settings().processors)));
    let mut mutator = heap.attach();
    let head = mutator.new_object(cell)?;

    let (group, mut workers) = (ThreadGroup::new(), Vec::new());
    for _ in 0..4 {
        let (heap, monitors, list) = (heap.clone(), monitors.clone(), mutator.get(head).to_global(Strength::Strong));
        workers.push(group.spawn(ThreadOptions::default(), move |_| work(&heap, monitors, cell, &list))?);
    }
    // A thread that waits must say so, or every collection would wait for it.
    mutator.blocking(|| workers.into_iter().try_for_each(|worker| worker.join()))?;

    let cells = std::iter::successors(mutator.get(head).field(REST), |cell| cell.field(REST));
    let sum: u64 = cells.map(|cell| u64::from(cell.read::<u32>(NUMBER))).sum();
    assert_eq!(sum, 4 * 500_500_000);
    println!("sum {sum} after {} young collections", heap.stats().young.count);
    Ok(())
}

#[test]
fn the_example_runs() {
    main().unwrap();
}
