//! The one table of commands. Parsing and `help` both come from it.

use tenure_gc::Cause;
use tenure_vm::vm;

use super::arguments::{Kind, Parameter};
use super::{Command, actions, help, loaders};
use crate::text::Plain;
use crate::{code_cache, counters, heap, identity, native_memory, process_state, threads};

const LOW: &str = "Low";
const PAUSE: &str = "Medium: stops every thread briefly.";
const WALK: &str = "High: stops every thread for a time that grows with the heap.";

macro_rules! commands {
    ($($name:literal $impact:ident $about:literal [$($kind:ident $parameter:literal $meaning:literal)*] => $run:expr;)*) => {
        pub(super) static COMMANDS: &[Command] = &[$(Command {
            name: $name,
            about: $about,
            impact: $impact,
            parameters: &[$(Parameter { name: $parameter, kind: Kind::$kind, about: $meaning }),*],
            run: $run,
        }),*];
    };
}

commands! {
    "Compiler.codecache" LOW "Show how full the code cache is." [] => |_, _| Ok(code_cache::summary());
    "Compiler.codelist" LOW "List the compiled code." [] => |_, _| Ok(code_cache::list());
    "GC.class_histogram" WALK "Count the objects of each class." [
        Switch "-all" "Count dead objects too, with no collection first."
        Named "-parallel" "Ignored."
    ] => |thread, given| Ok(actions::histogram(thread, !given.is_on("-all")));
    "GC.finalizer_info" LOW "Count the objects that wait to be finalized." [] => |thread, _| actions::finalizer_queue(thread);
    "GC.heap_dump" WALK "Write the heap to a new file in the HPROF format." [
        Switch "-all" "Dump dead objects too, with no collection first."
        Named "-gz" "Compress with gzip at this level, from 1 to 9."
        Switch "-overwrite" "Ignored: a dump never replaces a file."
        Mandatory "filename" "The file, in which %p is the process id."
    ] => |thread, given| {
        let path = identity::expand(given.raw("filename").unwrap_or_default(), false);
        actions::dump_heap(thread, path.into(), !given.is_on("-all"), given.text("-gz").as_deref())
    };
    "GC.heap_info" LOW "Show how full each space is." [] => |_, _| Ok(heap::summary());
    "GC.run" WALK "Run a full collection." [] => |thread, _| {
        thread.collect(Cause::Requested("Diagnostic Command"));
        Ok(String::new())
    };
    "GC.run_finalization" LOW "Call System.runFinalization()." [] => |thread, _| actions::run_finalization(thread);
    "PerfCounter.print" LOW "Show the counters that jstat reads." [] => |_, _| Ok(counters::listing());
    "System.trim_native_heap" LOW "Give the C heap's free memory back to the OS." [] => |thread, _| thread.blocking(native_memory::trim);
    "Thread.dump_to_file" PAUSE "From JDK 21 on, have the class library write each thread's stack to a file." [
        Switch "-overwrite" "Replace the file if it exists."
        Named "-format" "plain, which is the default, or json."
        Mandatory "filepath" "The file, in which %p is the process id."
    ] => |thread, given| {
        let path = identity::expand(given.raw("filepath").unwrap_or_default(), false);
        actions::dump_threads(thread, path.to_string_lossy().into(), given.text("-format").as_deref(), given.is_on("-overwrite"))
    };
    "Thread.print" PAUSE "Show each thread's stack and locks, and any deadlock." [
        Switch "-l" "Also list the locks of java.util.concurrent that each owns, which takes a walk of the heap."
        Switch "-e" "Also show the bytes that each has allocated."
    ] => |thread, given| Ok(threads::dump(thread, threads::Style { synchronizers: given.is_on("-l"), extended: given.is_on("-e") }));
    "VM.classloader_stats" PAUSE "Show each class loader's classes and Metaspace." [] => |thread, _| Ok(loaders::statistics(thread));
    "VM.classloaders" PAUSE "Show the tree of class loaders." [
        Switch "show-classes" "List each loader's classes."
    ] => |thread, given| Ok(loaders::tree(thread, given.is_on("show-classes")));
    "VM.command_line" LOW "Show how the VM was started." [] => |_, _| Ok(identity::command_line());
    "VM.dynlibs" LOW "Show the process's mappings." [] => |_, _| Ok(native_memory::mappings());
    "VM.explain" WALK "Say what is wrong, as `tenure explain` does." [
        Switch "-json" "Print JSON."
    ] => |thread, given| {
        let explanation = crate::explain::Explanation::of(thread, None);
        Ok(if given.is_on("-json") { format!("{:#}\n", explanation.to_json()) } else { explanation.to_string() })
    };
    "VM.flags" LOW "Show the settings that do not have their defaults." [
        Switch "-all" "Show every setting."
    ] => |_, given| Ok(if given.is_on("-all") { actions::all_flags() } else { identity::changed_flags() + "\n" });
    "VM.info" LOW "Show what a crash report says of the process." [] => |thread, _| Ok(thread.blocking(process_state::text));
    "VM.log" LOW "List or change the logs, as -Xlog does." [
        Named "output" "stdout, stderr, a file, or # and the number of an output."
        Named "output_options" "The filecount and filesize of a new file."
        Named "what" "The selections."
        Named "decorators" "The decorators."
        Switch "disable" "Turn off every log."
        Switch "list" "List the outputs."
        Switch "rotate" "Rotate every file."
    ] => |thread, given| thread.blocking(|| actions::change_logs(given));
    "VM.metaspace" PAUSE "Show how much Metaspace is in use." [
        Switch "basic" "Only the totals, which is the default."
        Switch "show-loaders" "Also each loader's share."
        Named "scale" "KB, MB, GB or 1."
    ] => |thread, given| loaders::metaspace(thread, given.is_on("show-loaders"), given.text("scale").as_deref());
    "VM.native_memory" LOW "Account for all of the process's memory." [
        Switch "summary" "By area, which is the default."
        Switch "detail" "Also each mapping."
        Switch "baseline" "Remember the figures."
        Switch "summary.diff" "Compare with the remembered figures."
        Switch "detail.diff" "The same, and each mapping."
        Named "scale" "KB, MB, GB or 1."
    ] => |thread, given| {
        let request = native_memory::Request {
            scale: given.text("scale").as_deref().unwrap_or("KB").parse()?,
            detail: given.is_on("detail") || given.is_on("detail.diff"),
            compare: given.is_on("summary.diff") || given.is_on("detail.diff"),
        };
        thread.blocking(|| if given.is_on("baseline") { native_memory::remember() } else { request.report() })
    };
    "VM.set_flag" LOW "Change HeapDumpOnOutOfMemoryError or HeapDumpPath." [
        Mandatory "flag" "The setting's name."
        Mandatory "value" "Its new value."
    ] => |_, given| actions::set_flag(&given.text("flag").unwrap_or_default(), &given.text("value").unwrap_or_default());
    "VM.stringtable" LOW "Count the interned strings." [] => |_, _| {
        Ok(format!("StringTable statistics:\nNumber of entries       : {:9}\n", vm().interned_strings()))
    };
    "VM.system_properties" LOW "Show the system properties." [] => |thread, _| actions::system_properties(thread);
    "VM.uptime" LOW "Show how long the VM has run." [
        Switch "-date" "Put the date first."
    ] => |_, given| {
        let date = given.is_on("-date").then(|| crate::text::local(std::time::SystemTime::now()).strftime("%FT%T%.3f%z: ").to_string());
        Ok(format!("{}{:.3} s\n", date.unwrap_or_default(), tenure_jdk::uptime().as_secs_f64()))
    };
    "VM.version" LOW "Show the versions of the VM and of the JDK." [] => |_, _| {
        let [name, version] = ["java.vm.name", "java.vm.version"].map(identity::property);
        Ok(format!("{name} version {version}\nJDK {}\n", Plain(identity::jdk_version())))
    };
    "help" LOW "List the commands, or describe one." [
        Switch "-all" "Say what each command does."
        Optional "command" "The command to describe."
    ] => help;
}
