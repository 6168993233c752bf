//! OS threads that run on stacks of our own.
//!
//! A thread cannot free the stack that it stands on. As its last act it trims its stacks and leaves them on a list of
//! ended threads. Every thread that starts or ends moves to the pool the stacks of those that the kernel has let go.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::{io, ptr};

use parking_lot::Mutex;
use tenure_alloc::{Address, Bytes, MapError, NATIVE_RESERVE, StackPool, ThreadStacks};

static POOL: StackPool = StackPool::new();
static ENDED: Mutex<Vec<(libc::pthread_t, ThreadStacks)>> = Mutex::new(Vec::new());

/// The OS had no room for another thread.
#[derive(Debug, thiserror::Error)]
pub enum SpawnError {
    /// There is no address space for the stacks.
    #[error("no room for a thread's stacks: {0}")]
    Stacks(#[from] MapError),
    /// The thread itself was refused, usually by a limit on processes.
    #[error("the OS refused a thread: {0}")]
    Thread(#[from] io::Error),
}

/// Where the running thread's stacks are.
#[derive(Clone, Debug)]
pub struct StackBounds {
    /// The VM stack, which grows up from `start`. [`tenure_alloc::VM_STACK_SLACK`] more bytes follow `end`.
    pub vm: Range<Address>,
    /// The native stack, which grows down from `end`. Below `start` there remains only the reserve for C.
    pub native: Range<Address>,
}

impl StackBounds {
    /// The bounds, given all of the native stack. Its lowest `reserve` bytes are kept for C.
    fn new(stacks: &ThreadStacks, native: Range<Address>, reserve: Bytes) -> Self {
        Self { vm: stacks.vm(), native: native.start + reserve..native.end }
    }
}

struct Start<F> {
    stacks: ThreadStacks,
    body: F,
}

/// Starts a thread that runs `body` on fresh stacks of `stack_size` bytes each. If `body` panics, the process aborts.
pub(crate) fn spawn<F: FnOnce(StackBounds) + Send + 'static>(stack_size: Bytes, body: F) -> Result<(), SpawnError> {
    reap();
    let stacks = POOL.take(stack_size)?;
    let native = stacks.native();
    let start = Box::into_raw(Box::new(Start { stacks, body }));
    let (mut attributes, mut thread) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: the attributes are initialised before use. The stack stays mapped until `reap` has joined the thread,
    // and `run` takes over `start` exactly if the thread is created.
    let status = unsafe {
        libc::pthread_attr_init(attributes.as_mut_ptr());
        let size = (native.end - native.start).0;
        let status = match libc::pthread_attr_setstack(attributes.as_mut_ptr(), native.start.as_ptr(), size) {
            0 => libc::pthread_create(thread.as_mut_ptr(), attributes.as_ptr(), run::<F>, start.cast()),
            refused => refused,
        };
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        status
    };
    if status != 0 {
        // SAFETY: no thread was created, so the box is still ours.
        POOL.give_back(unsafe { Box::from_raw(start) }.stacks);
        return Err(io::Error::from_raw_os_error(status).into());
    }
    Ok(())
}

extern "C" fn run<F: FnOnce(StackBounds)>(start: *mut c_void) -> *mut c_void {
    // SAFETY: `spawn` made this box for this thread.
    let Start { stacks, body } = *unsafe { Box::from_raw(start.cast::<Start<F>>()) };
    let signal = stacks.signal();
    let signal = libc::stack_t { ss_sp: signal.start.as_ptr(), ss_flags: 0, ss_size: (signal.end - signal.start).0 };
    // SAFETY: that memory serves nothing else, and stays mapped until this thread has been joined.
    unsafe { libc::sigaltstack(&signal, ptr::null_mut()) };
    body(StackBounds::new(&stacks, stacks.native(), NATIVE_RESERVE));
    // SAFETY: `body` has returned, and this is the only thread on these stacks.
    unsafe { stacks.trim() };
    reap();
    // SAFETY: `pthread_self` has no preconditions.
    ENDED.lock().push((unsafe { libc::pthread_self() }, stacks));
    ptr::null_mut()
}

/// Takes back the stacks of the ended threads that no longer run on them.
fn reap() {
    // SAFETY: each listed thread is joinable, and leaves the list once it is joined.
    let gone = |(thread, _): &mut (_, _)| unsafe { libc::pthread_tryjoin_np(*thread, ptr::null_mut()) == 0 };
    let reaped: Vec<_> = ENDED.lock().extract_if(.., gone).collect();
    reaped.into_iter().for_each(|(_, stacks)| POOL.give_back(stacks));
}

/// A VM stack lent to a thread that was started elsewhere and keeps its own native stack.
#[derive(Debug)]
pub(crate) struct LentStack(Option<ThreadStacks>);

impl LentStack {
    /// Lends a VM stack of `stack_size` bytes to the calling thread.
    pub(crate) fn new(stack_size: Bytes) -> Result<(Self, StackBounds), SpawnError> {
        let native = own_native_stack()?;
        let stacks = POOL.take(stack_size)?;
        let reserve = NATIVE_RESERVE.min((native.end - native.start) / 2);
        let bounds = StackBounds::new(&stacks, native, reserve);
        Ok((Self(Some(stacks)), bounds))
    }
}

impl Drop for LentStack {
    fn drop(&mut self) {
        if let Some(stacks) = self.0.take() {
            // SAFETY: the loan is over, and nothing ever ran on this region's native stack.
            unsafe { stacks.trim() };
            POOL.give_back(stacks);
        }
    }
}

fn own_native_stack() -> io::Result<Range<Address>> {
    let (mut attributes, mut start, mut size) = (MaybeUninit::uninit(), ptr::null_mut(), 0);
    // SAFETY: `pthread_getattr_np` initialises the attributes when it succeeds, and only then are they used.
    unsafe {
        match libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) {
            0 => libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size),
            status => return Err(io::Error::from_raw_os_error(status)),
        };
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    Ok(Address::from_ptr(start)..Address::from_ptr(start) + Bytes(size))
}
