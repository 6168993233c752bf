//! What a crash report and `VM.info` say of the process as a whole.

use std::time::SystemTime;

use tenure_vm::vm;

use crate::native_memory::{self, Scale};
use crate::text::{local, put};
use crate::{code_cache, heap, history, identity, log};

type Section = fn() -> String;

pub(crate) const SECTIONS: [(&str, Section); 8] = [
    ("Command line", identity::command_line),
    ("Flags", || identity::changed_flags() + "\n"),
    ("Time", || {
        format!(
            "{}, after {:.3} seconds\n",
            local(SystemTime::now()).strftime("%F %T %Z"),
            tenure_jdk::uptime().as_secs_f64()
        )
    }),
    ("Last collections", last_collections),
    ("Heap", heap::summary),
    ("Code cache", code_cache::summary),
    ("Memory", || {
        native_memory::Request { scale: Scale::KB, detail: false, compare: false }
            .report()
            .unwrap_or_else(|cause| cause)
    }),
    ("Dynamic libraries", native_memory::mappings),
];

pub(crate) fn text() -> String {
    SECTIONS.iter().map(|(title, section)| format!("{title}:\n{}\n", section())).collect()
}

fn last_collections() -> String {
    let mut text = String::new();
    for record in history::latest() {
        put!(text, "[{:.3}s] GC({}) {}", history::start_of(&record).as_secs_f64(), record.id, log::headline(&record));
    }
    vm().heap().stats().in_progress.inspect(|cause| put!(text, "A collection is in progress ({cause})"));
    if text.is_empty() { "None\n".into() } else { text }
}
