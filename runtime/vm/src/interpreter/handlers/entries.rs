//! The ops at which a call begins when it does not begin in translated bytecode.

use std::sync::atomic::Ordering::{Acquire, Release};

use tenure_classfile::{Access, Kind, Utf8};
use tenure_gc::ObjRef;

use super::calls::check_entry;
use super::{non_null, throw_null};
use crate::compiled;
use crate::interpreter::op::{Op, Pc, address_of, jump, next};
use crate::interpreter::translate::translate;
use crate::interpreter::unwind::{abandon_frame, slow_path};
use crate::interpreter::{FramePointer, Position, catch_pending};
use crate::intrinsics::{self, Intrinsic};
use crate::linking::member_name_method;
use crate::object::RawObject;
use crate::{Arguments, Handle, Java, KnownField, Method, NativeFn, Thread, vm};

/// Where each method's calls begin until it has been called once.
pub fn first_call_stub() -> &'static Op {
    static STUB: Op = Op::bare(first_call);
    &STUB
}

/// Where the calls of a native method with no intrinsic begin from then on.
static NATIVE: Op = Op::bare(call_native);

fn first_call(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, _| {
        let method = frame.method();
        if method.is_abstract() {
            let receiver = frame.object(0).map_or(method.class(), RawObject::class);
            abandon_frame(thread, frame);
            return Err(thread.throw_abstract(receiver, method));
        }
        let entry = match intrinsics::intrinsic(method) {
            _ if !method.is_native() => &translate(thread, method)?.ops[0],
            Some(intrinsic) => {
                &thread.store(method.class().group(), [intrinsic_op(intrinsic), Op::bare(call_native)])?[0]
            }
            None => &NATIVE,
        };
        method.entry.replace_if(first_call_stub(), entry);
        Ok(Position { pc: Pc::entry_of(method), frame })
    });
}

/// The op that tries `intrinsic` on the frame's arguments, and goes on to the method proper if it declines.
pub fn intrinsic_op(intrinsic: &'static Intrinsic) -> Op {
    fn try_intrinsic(pc: Pc, frame: FramePointer, thread: &mut Thread) {
        let caller = frame.caller();
        // SAFETY: the op was given the intrinsic below.
        match unsafe { pc.target::<Intrinsic>() }(thread, frame, caller.frame.offset(caller.pc.a)) {
            true => next(caller.pc, caller.frame, thread),
            false => {
                caller.pc.profile.note_declined();
                next(pc, frame, thread);
            }
        }
    }
    Op::new(try_intrinsic, [0; 4], address_of(intrinsic))
}

/// Tells the compiler of the method whenever the count of its calls has none of the bits in `wide`.
pub fn count_call(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    #[cold]
    #[inline(never)]
    fn report(pc: Pc, frame: FramePointer, thread: &mut Thread) {
        slow_path(pc, frame, thread, |thread, here| {
            let method = frame.method();
            vm().compiler().inspect(|compiler| compiler.called(thread, method));
            Ok(if Pc::entry_of(method) == pc { here.after() } else { Position { pc: Pc::entry_of(method), frame } })
        });
    }
    if pc.profile.count_taken() & pc.low::<u32>() == 0 { report(pc, frame, thread) } else { next(pc, frame, thread) }
}

/// Runs the method's compiled code.
fn call_compiled(_: Pc, frame: FramePointer, thread: &mut Thread) {
    let method = frame.method();
    thread.registers.load_arguments(frame, method);
    // SAFETY: code is unlinked, and a pause goes by, before it is freed.
    match unsafe { compiled::enter(thread, frame, method.compiled.load(Acquire), address_of(method) as usize) } {
        Ok(position) => jump(position.pc, position.frame, thread),
        Err(throw) => catch_pending(thread, throw),
    }
}

impl Method {
    /// Makes calls from both engines go to the code at `entry`.
    ///
    /// # Safety
    /// It is this method's code, and is not freed until it has been unlinked and no frame of it was found in a later pause.
    pub unsafe fn link_code(&self, entry: usize) {
        static COMPILED: Op = Op::bare(call_compiled);
        // Release: pairs with the load of each call, and publishes the code.
        self.compiled.store(entry, Release);
        self.entry.replace(&COMPILED);
    }

    /// Makes calls go to the interpreter again, which tells the compiler of the next one.
    pub fn unlink_code(&self) {
        let first = &self.translation.get().expect("only a translated method is compiled").ops[0];
        first.profile.make_due(first.low::<u32>() + 1);
        self.entry.replace(first);
        self.compiled.store(compiled::interpreter_entry(), Release);
    }

    /// Its function, if it is a native method that has been bound, and has neither an intrinsic nor a monitor.
    #[inline(always)]
    pub(crate) fn plain_native(&self) -> Option<NativeFn> {
        let is_plain = std::ptr::eq(&*Pc::entry_of(self), &NATIVE) && !self.access().contains(Access::SYNCHRONIZED);
        self.native.get().filter(|_| is_plain)
    }

    /// How often the interpreter has been called on to run it, if there is a compiler.
    pub fn call_count(&self) -> u32 {
        self.translation.get().map_or(0, |translation| translation.ops[0].profile.taken())
    }

    /// The address of its intrinsic, if it has one: a C function that reaches no safepoint. That takes the thread, the slots
    /// of the arguments and those for the result, and returns whether it accepted.
    pub fn intrinsic_address(&self) -> Option<usize> {
        intrinsics::intrinsic(self).map(|&intrinsic| intrinsic as usize)
    }
}

/// Checks that a frame of `a` slots fits, which a call takes for granted of a small one.
pub fn check_large_frame(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, here| check_entry(thread, here, pc.a).map(Position::after));
}

fn call_native(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, _| {
        thread.check_faults()?;
        let method = frame.method();
        let function = match method.native.get() {
            Some(function) => function,
            None => bind(thread, method)?,
        };
        let result = if method.access().contains(Access::SYNCHRONIZED) {
            let receiver = (!method.is_static()).then(|| frame.value(0, Kind::Reference).object()).flatten();
            let monitor = receiver.unwrap_or_else(|| thread.mirror(method.class()));
            thread.synchronized(monitor, |thread| function(thread, Arguments::new(frame)))
        } else {
            function(thread, Arguments::new(frame))
        };
        Ok(frame.caller().with_result(result?))
    });
}

#[cold]
fn bind(thread: &mut Thread, method: &'static Method) -> Java<NativeFn> {
    let function = match intrinsics::native(method) {
        Some(function) => function,
        None => vm().host.bind_native(thread, method)?,
    };
    method.native.set(function);
    Ok(function)
}

/// The entry of the signature-polymorphic method of this name, if it is one that the VM implements. Each hands its frame
/// over to the method that it finds.
pub fn polymorphic_stub(name: &Utf8) -> Option<&'static Op> {
    static STUBS: [(&str, Op); 5] = [
        ("invokeBasic", Op::bare(invoke_basic)),
        ("linkToStatic", Op::bare(link_to_static)),
        ("linkToSpecial", Op::bare(link_to_special)),
        ("linkToVirtual", Op::bare(link_to_selected)),
        ("linkToInterface", Op::bare(link_to_selected)),
    ];
    STUBS.iter().find(|(other, _)| name == *other).map(|(_, stub)| stub)
}

#[inline(always)]
fn hand_over(frame: FramePointer, thread: &mut Thread, method: &'static Method) {
    frame.switch_to(method);
    jump(Pc::entry_of(method), frame, thread);
}

/// Runs the receiver's `form.vmentry`.
fn invoke_basic(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    static FORM: KnownField<Option<Handle>> = KnownField::new("java/lang/invoke/MethodHandle", "form");
    static ENTRY: KnownField<Option<Handle>> = KnownField::new("java/lang/invoke/LambdaForm", "vmentry");
    // SAFETY: the receiver is a `MethodHandle`, and each field is read from an object of its class.
    let follow =
        |object: ObjRef, field: &KnownField<_>| unsafe { object.load::<Option<ObjRef>>(field.field().offset()) };
    match frame.object(0).and_then(|handle| follow(handle, &FORM)).and_then(|form| follow(form, &ENTRY)) {
        Some(member) => hand_over(frame, thread, member_name_method(member)),
        None => throw_null(pc, frame, thread),
    }
}

/// The method of the `MemberName` that is the last argument.
#[inline(always)]
fn named_method(frame: FramePointer) -> Option<&'static Method> {
    frame.object(frame.method().argument_slots - 1).map(member_name_method)
}

fn link_to_static(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    match named_method(frame) {
        Some(method) => hand_over(frame, thread, method),
        None => throw_null(pc, frame, thread),
    }
}

fn link_to_special(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    non_null!(pc, frame, thread, 0);
    link_to_static(pc, frame, thread);
}

fn link_to_selected(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    #[cold]
    #[inline(never)]
    fn select_slowly(pc: Pc, frame: FramePointer, thread: &mut Thread) {
        let Some((receiver, method)) = frame.object(0).zip(named_method(frame)) else {
            return throw_null(pc, frame, thread);
        };
        slow_path(pc, frame, thread, |thread, _| {
            let target = thread.select(receiver.class(), method)?;
            frame.switch_to(target);
            Ok(Position { pc: Pc::entry_of(target), frame })
        });
    }
    let selected = frame.object(0).zip(named_method(frame)).and_then(|(receiver, method)| match method.vtable_index {
        Some(index) => receiver.class().vtable.get(index as usize).copied(),
        None => receiver.class().selections.get(method.selector.get()?),
    });
    match selected {
        Some(method) => hand_over(frame, thread, method),
        None => select_slowly(pc, frame, thread),
    }
}
