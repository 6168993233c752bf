//! What the longer commands do, and those that tools other than `jcmd` also ask for.

use std::path::PathBuf;
use std::sync::mpsc;

use tenure_vm::{Java, KnownField, KnownMethod, Thread, Value};

use super::arguments::Arguments;
use crate::heap::{self, Histogram};
use crate::text::{Answer, Plain, put};
use crate::{hprof, log};

pub(crate) fn histogram(thread: &mut Thread, live: bool) -> String {
    let histogram =
        heap::inspect(thread, "GC_HeapInspection", live.then_some("Heap Inspection Initiated GC"), |world| {
            Histogram::of(world)
        });
    thread.blocking(|| histogram.to_string())
}

/// A dump that fails is no failure of the command, as on HotSpot.
pub(crate) fn dump_heap(thread: &mut Thread, path: PathBuf, live: bool, level: Option<&str>) -> Answer {
    let parse = |text: &str| {
        let level = text.parse().ok().filter(|level| (1..=9).contains(level));
        level.ok_or_else(|| format!("Compression level out of range (1-9): {text}"))
    };
    let request = hprof::Request { path, live, compression: level.map(parse).transpose()? };
    Ok(request.announcement() + &request.run(thread).unwrap_or_else(|failure| failure.to_string()) + "\n")
}

pub(crate) fn set_flag(name: &str, value: &str) -> Answer {
    tenure_jdk::change_vm_option(name, value, "ATTACH_ON_DEMAND").map(|()| String::new())
}

pub(super) fn all_flags() -> String {
    tenure_jdk::VmOption::table(tenure_jdk::vm_options())
}

pub(super) fn change_logs(given: &Arguments) -> Answer {
    let [what, decorators, options] = ["what", "decorators", "output_options"].map(|name| given.text(name));
    let output = given.raw("output");
    if given.is_on("disable") {
        log::configure("disable".as_ref())?;
    } else if output.is_some() || what.is_some() || decorators.is_some() {
        let [what, decorators, options] = [what, decorators, options].map(Option::unwrap_or_default);
        log::configure_parts(&what, output.unwrap_or_default(), &decorators, &options)?;
    } else if given.is_on("rotate") {
        log::rotate();
    } else {
        return Ok(log::describe());
    }
    Ok(String::new())
}

/// Runs Java code, which needs a thread with a `java.lang.Thread`, and so room in the heap.
fn in_java(thread: &mut Thread, work: impl FnOnce(&mut Thread) -> Java<String> + Send + 'static) -> Answer {
    let describe = |thread: &mut Thread, throw| {
        let exception = thread.catch(throw);
        thread.exception_text(exception)
    };
    if !tenure_jdk::has_booted() {
        return Err("The VM is still starting.".into());
    }
    let (sender, receiver) = mpsc::channel();
    let body = move |thread: &mut Thread| _ = sender.send(work(thread).map_err(|throw| describe(thread, throw)));
    tenure_jdk::start_service(thread, "Attach Listener", body).map_err(|throw| describe(thread, throw))?;
    thread.blocking(|| receiver.recv()).unwrap_or_else(|_| Err("The command's thread has ended.".into()))
}

pub(crate) fn system_properties(thread: &mut Thread) -> Answer {
    static SERIALIZE: KnownMethod =
        KnownMethod::new("jdk/internal/vm/VMSupport", "serializePropertiesToByteArray", "()[B");
    in_java(thread, |thread| text_from(thread, &SERIALIZE, &[]))
}

/// What a method that returns a `byte[]` of UTF-8 says.
fn text_from(thread: &mut Thread, method: &KnownMethod, arguments: &[Value]) -> Java<String> {
    let bytes = thread.invoke(method, arguments)?.object();
    Ok(bytes.map(|bytes| String::from_utf8_lossy(thread.elements(bytes)).into()).unwrap_or_default())
}

pub(super) fn dump_threads(thread: &mut Thread, path: String, format: Option<&str>, overwrite: bool) -> Answer {
    let dumpers = tenure_jdk::settings().jdk.release.thread_dumpers;
    let [plain, json] = dumpers.ok_or("This JDK's class library writes no thread dumps. Use Thread.print.")?;
    let dumper = match format {
        None | Some("plain") => plain,
        Some("json") => json,
        Some(other) => return Err(format!("The format is plain or json, and not {}.", Plain(other))),
    };
    in_java(thread, move |thread| {
        let path = thread.new_string(&path)?;
        text_from(thread, dumper, &[path.into(), overwrite.into()])
    })
}

pub(super) fn run_finalization(thread: &mut Thread) -> Answer {
    static RUN: KnownMethod = KnownMethod::new("java/lang/System", "runFinalization", "()V");
    in_java(thread, |thread| thread.invoke(&RUN, &[]).map(|_| String::new()))
}

pub(super) fn finalizer_queue(thread: &mut Thread) -> Answer {
    const ENTRY: &str = "java/lang/ref/FinalizerHistogram$Entry";
    static ENTRIES: KnownMethod = KnownMethod::new(
        "java/lang/ref/FinalizerHistogram",
        "getFinalizerHistogram",
        "()[Ljava/lang/ref/FinalizerHistogram$Entry;",
    );
    static COUNT: KnownField<i32> = KnownField::new(ENTRY, "instanceCount");
    static CLASS: KnownField<Option<tenure_vm::Handle>> = KnownField::new(ENTRY, "className");
    in_java(thread, |thread| {
        let Some(entries) = thread.invoke(&ENTRIES, &[])?.object().filter(|&entries| thread.array_length(entries) > 0)
        else {
            return Ok("No instances waiting for finalization found\n".into());
        };
        let mut text = format!("Unreachable instances waiting for finalization\n#instances  class name\n{:-<23}\n", "");
        for entry in (0..thread.array_length(entries)).filter_map(|index| thread.element(entries, index)) {
            let class = thread.get(entry, &CLASS).map(|name| thread.string_text(name)).unwrap_or_default();
            put!(text, "{:10}  {}", thread.get(entry, &COUNT), Plain(class));
        }
        Ok(text)
    })
}
