//! Turning a compiled frame into the interpreted frames that it stands for.
//!
//! 1. Make the objects that the code has done without. This can reach a safepoint, so the frame is still in place.
//! 2. Fill them, and build the frames on the VM stack. 3. The stub pops the compiled frame.
//!
//! If the interpreter called the compiled frame, the new frames take the place of the one that it set up for the call.
//! So a loop that goes back and forth between the two engines makes neither stack grow.

use smallvec::SmallVec;
use tenure_classfile::Kind;
use tenure_gc::ObjRef;

use super::runtime::Resume;
use super::{CompiledFrame, Recipe, Resumption, Scope, Source, Storage};
use crate::interpreter::Position;
use crate::object::RawObject;
use crate::{Handle, Thread};

/// Has the interpreter take over `frame`, whose callee has returned `result` or left an exception pending.
#[cold]
pub(super) fn deoptimize(thread: &mut Thread, frame: CompiledFrame, result: u64) -> Resume {
    thread.record().stack.set_exit(frame.callee);
    thread.scope(|thread| {
        let returns_object = frame.site.resumption == Resumption::After(Some(Kind::Reference));
        // SAFETY: the callee has returned a reference, and there has been no safepoint since.
        let returned = returns_object.then(|| unsafe { ObjRef::from_bits(result as u32) }).flatten();
        let returned = returned.map(|object| thread.handle(object));
        let objects = frame.site.state.objects.iter().map(|recipe| make(thread, recipe)).collect();
        let values = Values { frame, objects };
        values.fill_objects(thread);

        let stack = &thread.record().stack;
        let called_by_interpreter = CompiledFrame::above(frame.as_callee(), &stack.redirects).is_none();
        let (entry, caller, base) = stack.replace_compiled(called_by_interpreter);
        let mut scopes: SmallVec<[&Scope; 8]> = frame.scopes().collect();
        scopes.reverse();
        let mut positions = SmallVec::<[Position; 8]>::new();
        for scope in &scopes {
            let (caller, base) = positions.last().map_or((caller, base), |call| (*call, call.frame.offset(call.pc.d)));
            let position = base.rebuild(scope.method, scope.step, caller);
            values.fill_frame(position, scope);
            positions.push(position);
        }

        let kept = scopes.iter().position(|scope| values.handler_lacks_object(scope)).unwrap_or(scopes.len());
        let innermost = positions[..kept].last().copied().unwrap_or(caller);
        stack.redirects.forget_through(frame.callee);
        stack.save(match frame.site.resumption {
            Resumption::After(kind) if thread.pending().is_none() => {
                innermost.with_bits(kind, returned.map_or(result, |object| object.raw().bits().into()))
            }
            _ => innermost,
        });
        positions[kept..].iter().for_each(|&position| thread.leave_monitors_of(position));
        Resume::in_interpreter(frame.as_callee(), entry)
    })
}

/// The object, or `None` with `OutOfMemoryError` pending.
fn make(thread: &mut Thread, recipe: &Recipe) -> Option<Handle> {
    let object = match recipe.class.component() {
        Some(_) => thread.new_array(recipe.class, recipe.length as i32),
        None => thread.allocate(recipe.class),
    };
    object.ok().inspect(|&object| (0..recipe.locks).for_each(|_| thread.lock(object)))
}

/// The values of a frame's site.
struct Values {
    frame: CompiledFrame,
    objects: Vec<Option<Handle>>,
}

impl Values {
    /// The bits of a value, and whether it takes two slots.
    fn read(&self, source: Source) -> (u64, bool) {
        match source {
            // SAFETY: by K1 the value is there.
            Source::Frame(kind, offset) => unsafe {
                let address = self.frame.address_of(offset);
                if kind.slots() == 2 { (address.read(), true) } else { (address.read::<u32>().into(), false) }
            },
            Source::Narrow(bits) => (bits.into(), false),
            Source::Wide([low, high]) => (u64::from(high) << 32 | u64::from(low), true),
            Source::Constant(_) => (ObjRef::encode(self.frame.object(source)).into(), false),
            Source::Object(index) => (ObjRef::encode(self.objects[index as usize].map(Handle::raw)).into(), false),
        }
    }

    fn fill_objects(&self, thread: &Thread) {
        let (state, values) = (&self.frame.site.state, &self.frame.site.values);
        let parts = state.objects.iter().zip(&self.objects).flat_map(|(recipe, &object)| {
            recipe.parts.iter().map(move |&(offset, storage)| Some((object?.raw(), offset, storage)))
        });
        for (part, &source) in parts.zip(&values[state.scope.value_count()..]) {
            let Some((object, offset, storage)) = part else { continue };
            // SAFETY: the recipe lists parts that the object has.
            let (place, bits) = (unsafe { object.place(offset) }, self.read(source).0);
            match storage {
                Storage::Byte => place.store(bits as u8),
                Storage::Char | Storage::Short => place.store(bits as u16),
                Storage::Int | Storage::Float => place.store(bits as u32),
                Storage::Long | Storage::Double => place.store(bits),
                // SAFETY: the bits are those of a reference.
                Storage::Reference => thread.mutator().write(place.slot(), unsafe { ObjRef::from_bits(bits as u32) }),
            }
        }
    }

    fn of<'a>(&self, scope: &'a Scope) -> impl Iterator<Item = (&'a (u16, bool), Source)> {
        scope.slots.iter().zip(self.frame.site.values[scope.first_value as usize..].iter().copied())
    }

    fn fill_frame(&self, position: Position, scope: &Scope) {
        for (&(slot, _), source) in self.of(scope) {
            match self.read(source) {
                (bits, true) => position.frame.set(slot, bits),
                (bits, false) => position.frame.set(slot, bits as u32),
            }
        }
    }

    /// Whether the heap had no room for an object that the frame's handlers may read. Then they cannot run.
    fn handler_lacks_object(&self, scope: &Scope) -> bool {
        self.objects.iter().any(Option::is_none)
            && self.of(scope).any(|(&(_, handled), source)| handled && matches!(source, Source::Object(_)))
    }
}

impl Thread {
    fn leave_monitors_of(&mut self, position: Position) {
        for object in crate::interpreter::Activation::Interpreted(position).monitors() {
            let object = self.handle(object);
            if self.holds_lock(object) {
                let _ = self.unlock(object);
            }
        }
    }
}
