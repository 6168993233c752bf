//! `Spawn.java`: short threads, 50 at a time, each of which attaches to the heap and makes a string there.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tenure_gc::{Element, HeapConfig, Shape};
use tenure_threads::{LocalThread, Monitors, ThreadGroup, ThreadHandle, ThreadOptions};

use crate::common::heap;

const WAVE: usize = 50;

pub fn main(threads: usize) -> (i64, Duration) {
    let heap = heap(HeapConfig::default());
    let bytes = heap.define_shape(Shape::Array { element: Element::Plain(1), base: 12 }).expect("the shape is valid");
    let (group, monitors) = (ThreadGroup::new(), Arc::new(Monitors::new(heap.settings().processors)));
    let spawn = |id: usize| {
        let (heap, monitors) = (heap.clone(), monitors.clone());
        let body = move |_| {
            let (mut mutator, digits) = (heap.attach(), id.to_string());
            let _thread = LocalThread::attach(&mutator, monitors, ThreadHandle::new());
            let string = mutator.new_array(bytes, digits.len()).expect("a few bytes fit");
            digits.bytes().enumerate().for_each(|(index, digit)| mutator.get(string).write_element(index, digit));
            mutator.get(string).length() as i64
        };
        group.spawn(ThreadOptions::default(), body).expect("there is room for the thread")
    };
    let (start, mut checksum) = (Instant::now(), 0);
    for first in (0..threads).step_by(WAVE) {
        let wave: Vec<_> = (first..threads.min(first + WAVE)).map(spawn).collect();
        checksum += wave.into_iter().map(|thread| thread.join()).sum::<i64>();
    }
    (checksum, start.elapsed())
}
