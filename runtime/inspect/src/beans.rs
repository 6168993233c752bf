//! The methods of the management beans that dump the heap and switch logs.

use tenure_vm::{Exception, Handle, Java, NativeTable, Thread, natives};

use crate::hprof;
use crate::log::{self, TagSet};

pub(crate) const NATIVES: NativeTable = natives! {
    "com/sun/management/internal/HotSpotDiagnostic" {
        "dumpHeap0" "(Ljava/lang/String;Z)V" => dump_heap,
    }
    "sun/management/VMManagementImpl" {
        "getVerboseClass" "()Z" => |_: &mut Thread| Ok(log::is_verbose(TagSet::ClassLoad)),
        "getVerboseGC" "()Z" => |_: &mut Thread| Ok(log::is_verbose(TagSet::Gc)),
    }
    "sun/management/ClassLoadingImpl" {
        "setVerboseClass" "(Z)V" => set_verbose_class,
    }
    "sun/management/MemoryImpl" {
        "setVerboseGC" "(Z)V" => set_verbose_gc,
    }
};

fn dump_heap(thread: &mut Thread, _: Handle, path: Handle, live: bool) -> Java<()> {
    let request = hprof::Request { path: thread.string_text(path).into(), live, compression: None };
    request.run(thread).map(drop).map_err(|failure| thread.throw(Exception::Io, failure.reason))
}

fn set_verbose_class(_: &mut Thread, verbose: bool) -> Java<()> {
    log::set_verbose(&[TagSet::ClassLoad, TagSet::ClassUnload], verbose);
    Ok(())
}

fn set_verbose_gc(_: &mut Thread, _: Handle, verbose: bool) -> Java<()> {
    log::set_verbose(&[TagSet::Gc], verbose);
    Ok(())
}
