//! The stack traces of exceptions, in the compact form that they have until a program asks for them.
//!
//! `Throwable.backtrace` is a `long[]` with one word for each frame. If some of the frames' classes could be unloaded,
//! it is an `Object[]` instead, which holds that array and then their mirrors.

use std::ops::ControlFlow;

use crate::known::OBJECT;
use crate::{Class, Frame, Handle, Java, KnownField, Method, Primitive, Thread, vm};

/// The most frames that a trace records.
pub const MAX_TRACE_DEPTH: usize = 1024;
/// Room for this many is made at once.
const USUAL_DEPTH: usize = 48;

const THROWABLE: &str = "java/lang/Throwable";
static BACKTRACE: KnownField<Option<Handle>> = KnownField::new(THROWABLE, "backtrace");
static DEPTH: KnownField<i32> = KnownField::new(THROWABLE, "depth");
static STACK_TRACE: KnownField<Option<Handle>> = KnownField::new(THROWABLE, "stackTrace");

/// Stands for the missing bytecode index of a native frame. No method is long enough to have it.
const NO_BCI: u16 = u16::MAX;
/// Set in the first word if a hidden frame was left out above it.
const HIDDEN_TOP: i64 = 1 << 16;

/// A method's address is a multiple of 8 below 2^47, which leaves bit 16 free once it is shifted.
fn encode(frame: &Frame) -> i64 {
    (&raw const *frame.method as i64) << 16 | i64::from(frame.bci.unwrap_or(NO_BCI))
}

/// The stack trace that an exception has recorded.
pub struct Backtrace {
    /// The frames, innermost first. They are good while the exception is reachable.
    pub frames: Vec<Frame>,
    /// Whether the frame that threw is hidden, and so not among them.
    pub hidden_top: bool,
}

impl Thread {
    /// The frames that belong in the trace of an exception of `class` that is made now.
    fn trace_for(&self, class: &'static Class, limit: usize) -> Backtrace {
        let mut trace = Backtrace { frames: Vec::with_capacity(limit.min(USUAL_DEPTH)), hidden_top: false };
        // The frames that make the exception come first, in this order.
        let mut making: &[&str] = &["fillInStackTrace", "<init>"];
        // The walk is several times quicker when it drives the loop itself.
        let _ = self.frames().try_for_each(|frame| {
            while let [name, rest @ ..] = making {
                if frame.method.name() == *name && class.is_subclass_of(frame.method.class()) {
                    return ControlFlow::Continue(());
                }
                (making, trace.hidden_top) = (rest, frame.method.is_hidden());
            }
            if trace.frames.len() == limit {
                return ControlFlow::Break(());
            }
            if !frame.method.is_hidden() {
                trace.frames.push(frame);
            }
            ControlFlow::Continue(())
        });
        trace
    }

    fn new_words(&mut self, count: usize) -> Java<Handle> {
        let class = self.array_class(vm().primitive(Primitive::Long))?;
        self.new_array(class, count as i32)
    }

    fn write_trace(&mut self, exception: Handle, words: Handle, trace: &Backtrace) {
        for (index, (word, frame)) in self.elements_mut(words).iter_mut().zip(&trace.frames).enumerate() {
            *word = encode(frame) | if index == 0 && trace.hidden_top { HIDDEN_TOP } else { 0 };
        }
        self.set(exception, &DEPTH, trace.frames.len() as i32);
        self.set(exception, &STACK_TRACE, None);
    }

    /// `Throwable.fillInStackTrace`.
    pub fn fill_in_stack_trace(&mut self, exception: Handle) -> Java<()> {
        let trace = self.trace_for(self.class_of(exception), MAX_TRACE_DEPTH);
        let mut unloadable: Vec<_> = unloadable_classes(&trace).collect();
        unloadable.dedup();
        let words = self.new_words(trace.frames.len())?;
        let mut backtrace = words;
        if !unloadable.is_empty() {
            let mirrors = unloadable.into_iter().map(|class| self.mirror(class));
            let parts: Vec<_> = [words].into_iter().chain(mirrors).map(Some).collect();
            backtrace = self.new_array_of(&OBJECT, &parts)?;
        }
        self.set(exception, &BACKTRACE, Some(backtrace));
        self.write_trace(exception, words, &trace);
        Ok(())
    }

    /// Gives `exception` room for a trace of `frames` frames.
    pub(super) fn reserve_stack_trace(&mut self, exception: Handle, frames: usize) -> Java<()> {
        let mut parts = vec![None; frames + 1];
        parts[0] = Some(self.new_words(frames)?);
        let backtrace = self.new_array_of(&OBJECT, &parts)?;
        self.set(exception, &BACKTRACE, Some(backtrace));
        Ok(())
    }

    /// Fills the room that [`reserve_stack_trace`](Self::reserve_stack_trace) made, without touching the heap's allocator.
    pub(super) fn fill_reserved_stack_trace(&mut self, exception: Handle) {
        let parts = self.get(exception, &BACKTRACE).expect("room was reserved");
        let words = self.element(parts, 0).expect("room was reserved");
        let trace = self.trace_for(self.class_of(exception), self.array_length(words));
        for (index, class) in unloadable_classes(&trace).enumerate() {
            self.set_element(parts, index + 1, Some(self.mirror(class)));
        }
        self.write_trace(exception, words, &trace);
    }

    /// The trace that `exception` has recorded.
    pub fn backtrace(&self, exception: Handle) -> Backtrace {
        self.decode_backtrace(self.get(exception, &BACKTRACE), self.get(exception, &DEPTH))
    }

    /// The trace that an exception's fields `backtrace` and `depth` stand for.
    pub fn decode_backtrace(&self, backtrace: Option<Handle>, depth: i32) -> Backtrace {
        let words = backtrace.and_then(|backtrace| {
            let holds_mirrors = self.class_of(backtrace).component().and_then(Class::primitive).is_none();
            if holds_mirrors { self.element(backtrace, 0) } else { Some(backtrace) }
        });
        let words = words.map_or(&[][..], |words| self.elements::<i64>(words));
        let decode = |&word: &i64| Frame {
            // SAFETY: `encode` made the word, and the backtrace keeps the method's class loaded.
            method: unsafe { &*(((word & !HIDDEN_TOP) >> 16) as *const Method) },
            bci: Some(word as u16).filter(|&bci| bci != NO_BCI),
        };
        Backtrace {
            frames: words.iter().take(depth as usize).map(decode).collect(),
            hidden_top: words.first().is_some_and(|word| word & HIDDEN_TOP != 0),
        }
    }
}

fn unloadable_classes(trace: &Backtrace) -> impl Iterator<Item = &'static Class> {
    trace.frames.iter().map(|frame| frame.method.class()).filter(|class| !class.group().is_permanent())
}
