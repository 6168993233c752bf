//! Stack traces as programs see them: `Throwable`, `StackTraceElement` and the message of a `NullPointerException`.

use tenure_classfile::{Utf8, Utf8Buf};
use tenure_vm::{Exception, Frame, Handle, Java, KnownClass, KnownField, NativeTable, Thread, natives};

use super::{ObjectField, blank, class};

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/Throwable" {
        "fillInStackTrace" "(I)Ljava/lang/Throwable;" => fill_in,
    }
    "java/lang/NullPointerException" {
        "getExtendedNPEMessage" "()Ljava/lang/String;" => null_pointer_message,
    }
};

const ELEMENT: &str = "java/lang/StackTraceElement";

fn fill_in(thread: &mut Thread, exception: Handle) -> Java<Handle> {
    if thread.class_of(exception).is_boot_class("java/lang/OutOfMemoryError") {
        crate::observer::observer().constructing_out_of_memory(thread);
    }
    thread.fill_in_stack_trace(exception).map(|()| exception)
}

/// Fills a `StackTraceElement`.
pub(crate) fn describe(thread: &mut Thread, element: Handle, frame: Frame) -> Java<()> {
    static CLASS: ObjectField = KnownField::new(ELEMENT, "declaringClassObject");
    static CLASS_NAME: ObjectField = KnownField::new(ELEMENT, "declaringClass");
    static LOADER_NAME: ObjectField = KnownField::new(ELEMENT, "classLoaderName");
    static MODULE_NAME: ObjectField = KnownField::new(ELEMENT, "moduleName");
    static MODULE_VERSION: ObjectField = KnownField::new(ELEMENT, "moduleVersion");
    static METHOD_NAME: ObjectField = KnownField::new(ELEMENT, "methodName");
    static FILE_NAME: ObjectField = KnownField::new(ELEMENT, "fileName");
    static LINE: KnownField<i32> = KnownField::new(ELEMENT, "lineNumber");
    static NAME_OF_LOADER: ObjectField = KnownField::new("java/lang/ClassLoader", "name");
    const UNKNOWN_LINE: i32 = -1;
    const NATIVE_LINE: i32 = -2;

    let holder = frame.method.class();
    let [module, version] = [holder.module().name(), holder.module().version()].map(|text| text.map(Utf8Buf::from));
    let texts: [(_, Option<&Utf8>); 4] = [
        (&MODULE_NAME, module.as_deref()),
        (&MODULE_VERSION, version.as_deref()),
        (&METHOD_NAME, Some(frame.method.name())),
        (&FILE_NAME, holder.attributes().source_file(holder.constants())),
    ];
    for (field, text) in texts {
        let text = text.map(|text| thread.intern_utf8(text)).transpose()?;
        thread.set(element, field, text);
    }
    let name = class::name(thread, holder)?;
    thread.set(element, &CLASS_NAME, Some(name));
    thread.set(element, &CLASS, Some(thread.mirror(holder)));
    thread.set(element, &LOADER_NAME, holder.loader().object(thread).and_then(|it| thread.get(it, &NAME_OF_LOADER)));
    let line = if frame.method.is_native() { NATIVE_LINE } else { frame.line().map_or(UNKNOWN_LINE, i32::from) };
    thread.set(element, &LINE, line);
    Ok(())
}

/// Fills an array of blank `StackTraceElement`s.
pub(crate) fn describe_all(thread: &mut Thread, elements: Handle, frames: Vec<Frame>) -> Java<()> {
    if frames.len() != thread.array_length(elements) {
        return Err(thread.throw_bare(Exception::IndexOutOfBounds));
    }
    frames.into_iter().enumerate().try_for_each(|(index, frame)| {
        thread.scope(|thread| {
            let element = thread.element(elements, index).ok_or_else(|| thread.throw_bare(Exception::NullPointer))?;
            describe(thread, element, frame)
        })
    })
}

/// Makes the `StackTraceElement[]` of `frames`, whose classes the caller keeps loaded.
pub(crate) fn elements(thread: &mut Thread, frames: &[Frame]) -> Java<Handle> {
    static CLASS: KnownClass = KnownClass::new(ELEMENT);
    thread.collect_array(&CLASS, frames, |thread, &frame| {
        let element = blank(thread, &CLASS)?;
        describe(thread, element, frame).map(|()| Some(element))
    })
}

/// The frames of each of these `java.lang.Thread`s that is alive. The caller's handles keep their classes loaded.
pub(crate) fn frames_of(thread: &mut Thread, targets: &[Option<Handle>]) -> Vec<Option<Vec<Frame>>> {
    let targets: Vec<_> = targets.iter().map(|&target| thread.record_of(target?)).collect();
    thread.stop_the_world(|thread, world| {
        let keep_loaded = |frame: &Frame| _ = thread.mirror(frame.method.class());
        targets.iter().map(|target| Some(target.as_ref()?.frames(world).inspect(keep_loaded).collect())).collect()
    })
}

/// `Thread.dumpThreads`. A thread that is not alive has null for its trace.
pub(super) fn of_threads(thread: &mut Thread, targets: Handle) -> Java<Handle> {
    static TRACE: KnownClass = KnownClass::new("[Ljava/lang/StackTraceElement;");
    let targets: Vec<_> = (0..thread.array_length(targets)).map(|index| thread.element(targets, index)).collect();
    let traces = frames_of(thread, &targets);
    thread.collect_array(&TRACE, traces, |thread, trace| trace.map(|frames| elements(thread, &frames)).transpose())
}

fn null_pointer_message(thread: &mut Thread, exception: Handle) -> Java<Option<Handle>> {
    let trace = thread.backtrace(exception);
    let message =
        trace.frames.first().filter(|_| crate::settings().describe_nulls && !trace.hidden_top).and_then(|frame| {
            tenure_classfile::null_pointer_message(
                frame.method.class().constants(),
                frame.method.member(),
                &frame.method.code()?,
                frame.bci?,
            )
        });
    message.map(|message| thread.new_string(&message)).transpose()
}
