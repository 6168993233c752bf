//! The threads that Java code has not started: "main", the VM's services, and those that attach.

use std::sync::{OnceLock, mpsc};

use tenure_classfile::Utf8;
use tenure_gc::{Global, Strength};
use tenure_threads::ThreadOptions;
use tenure_vm::{Exception, Handle, Java, KnownMethod, Thread, vm};

use crate::process::failure_text;
use crate::release::release;

const THREAD: &str = "java/lang/Thread";

pub(crate) const GROUP: &str = "java/lang/ThreadGroup";

/// The thread groups "system" and "main".
static GROUPS: OnceLock<[Global; 2]> = OnceLock::new();

/// Makes the two thread groups and the main thread.
pub(crate) fn create_main_thread(thread: &mut Thread) -> Java<()> {
    static NEW_ROOT: KnownMethod = KnownMethod::new(GROUP, "<init>", "()V");
    let (system, name) = (thread.construct(&NEW_ROOT, &[])?, thread.new_string("main")?);
    let main = (release().new_main_group)(thread, system, name)?;
    GROUPS.get_or_init(|| [system, main].map(|group| thread.new_global(group, Strength::Strong)));
    construct_own_object(thread, Some(name), main, false).map(drop)
}

/// The constructor takes the current thread for its parent, so the object is made current before it runs.
fn construct_own_object(thread: &mut Thread, name: Option<Handle>, group: Handle, daemon: bool) -> Java<Handle> {
    static NAMED: KnownMethod = KnownMethod::new(THREAD, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
    static NUMBERED: KnownMethod = KnownMethod::new(THREAD, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V");
    const NORM_PRIORITY: i32 = 5;

    let constructor = if name.is_some() { &NAMED } else { &NUMBERED }.get(thread)?;
    thread.initialize(constructor.class())?;
    let object = thread.allocate(constructor.class())?;
    thread.set_attribute(object, |fields| &fields.priority, NORM_PRIORITY);
    thread.embody(object, |thread| thread.call(constructor, &[object.into(), group.into(), name.into()]).map(drop))?;
    // The constructor clears the flag.
    thread.set_attribute(object, |fields| &fields.daemon, daemon);
    Ok(object)
}

/// Gives a thread that Java code has not started its `java.lang.Thread`, by default numbered and in the group "main".
pub(crate) fn introduce_thread(
    thread: &mut Thread,
    name: Option<&Utf8>,
    group: Option<Handle>,
    daemon: bool,
) -> Java<()> {
    let group = group.or_else(|| thread.upgrade(&GROUPS.get()?[1])).expect("the main thread comes first");
    let name = name.map(|name| thread.new_string_utf8(name)).transpose()?;
    let object = construct_own_object(thread, name, group, daemon)?;
    release().add_to_group.map_or(Ok(()), |add| thread.invoke(add, &[group.into(), object.into()]).map(drop))
}

/// Runs `body` on a new daemon thread of the group "system".
///
/// Returns once the thread is in that group, so that a program sees the same threads in every run.
pub fn start_service(
    thread: &mut Thread,
    name: &'static str,
    body: impl FnOnce(&mut Thread) + Send + 'static,
) -> Java<()> {
    let (introduced, wait) = mpsc::channel();
    let body = move |thread: &mut Thread| {
        let group = GROUPS.get().and_then(|[system, _]| thread.upgrade(system));
        let outcome = introduce_thread(thread, Some(Utf8::new(name.as_bytes())), group, true);
        let is_ready = outcome.is_ok();
        let _ = introduced.send(outcome.map_err(|throw| failure_text(thread, throw)));
        if is_ready {
            body(thread);
        }
    };
    let options = ThreadOptions { stack_size: vm().options().stack_size, daemon: true };
    let outcome = thread.blocking(|| {
        vm().spawn(options, body).map_err(|cause| cause.to_string())?;
        wait.recv().expect("the thread answers before it ends")
    });
    outcome.map_err(|cause| thread.throw(Exception::OutOfMemory, format_args!("cannot start \"{name}\": {cause}")))
}
