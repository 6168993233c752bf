//! Objects that are constants, and the fields of theirs that can be trusted not to change.

use foldhash::HashMap;
use tenure_classfile::{Access as Flags, Kind};
use tenure_vm::compiled::{Assumption, Observed, Observer, Storage};
use tenure_vm::{Class, ClassState, Field};

use super::Assembler;
use crate::ir::{Access, Id, Known, Op, Order, Place, Value};
use crate::plan::Plan;

/// What all the passes of one compilation share.
pub struct Context<'o> {
    pub observer: Observer<'o>,
    pub plan: Plan,
    /// What the code rests on.
    pub assumptions: Vec<Assumption>,
    /// The arrays whose elements never change once they are set, each with how many dimensions that holds for.
    stable_arrays: HashMap<u32, usize>,
}

impl<'o> Context<'o> {
    pub fn new(observer: Observer<'o>, plan: Plan) -> Self {
        Self { observer, plan, assumptions: Vec::new(), stable_arrays: HashMap::default() }
    }

    /// Whether `assumption` holds. If so, the code now rests on it.
    pub fn rely(&mut self, assumption: Assumption) -> bool {
        self.assumptions.contains(&assumption)
            || assumption.rely() && {
                self.assumptions.push(assumption);
                true
            }
    }

    /// Whether `field` does not change once it is set. If that is only so far, the code now rests on it.
    fn trusts(&mut self, field: &Field) -> bool {
        is_trusted(field) || field.is_captured() && self.rely(Assumption::KeepsCaptured(field.class()))
    }

    /// How `field` is read or written.
    pub fn field_access(&mut self, field: &'static Field, write: bool) -> Access {
        // A collection clears a referent, and a native method sets a target, at any safepoint.
        let changes_unseen = field.name() == "referent" && field.class().is_boot_class("java/lang/ref/Reference")
            || is_call_site_target(field);
        let order = match field.access().contains(Flags::VOLATILE) {
            true if write => Order::Volatile,
            true => Order::Ordered,
            false if changes_unseen && !write => Order::Ordered,
            false => Order::Plain,
        };
        let place = Place::Field(Id(field), self.trusts(field) && !field.is_static());
        Access { place, storage: Storage::of(field.field_type()), offset: field.offset(), order }
    }
}

fn is_call_site_target(field: &Field) -> bool {
    field.name() == "target" && field.class().is_boot_class("java/lang/invoke/CallSite")
}

/// Whether `field` is final, and neither reflection nor the VM changes it.
fn is_trusted(field: &Field) -> bool {
    let class = field.class();
    let in_package = |name: &str| class.loader().is_boot() && class.package().name() == name.as_bytes();
    field.access().contains(Flags::FINAL)
        && match field.is_static() {
            // `System.setOut` and its relatives write final fields.
            true => {
                class.state() == ClassState::Initialized
                    && !(class.is_boot_class("java/lang/System") && field.descriptor().starts_with("Ljava/io/"))
            }
            false => {
                class.is_hidden()
                    || class.superclass().is_some_and(|superclass| superclass.is_boot_class("java/lang/Record"))
                    || in_package("java/lang/invoke") && !is_call_site_target(field)
                    || in_package("java/lang")
                    || in_package("java/util/concurrent/atomic") && class.name().as_bytes().ends_with(b"UpdaterImpl")
            }
        }
}

fn is_stable(field: &Field) -> bool {
    let class = field.class();
    class.is_privileged() && field.attributes().has_annotation(class.constants(), "Ljdk/internal/vm/annotation/Stable;")
}

impl Assembler<'_, '_> {
    pub fn observed(&mut self, observed: Observed, kind: Kind) -> Value {
        match observed {
            Observed::Bits(bits) => self.constant(kind, bits as i64),
            Observed::Object(number) => {
                self.floating(Op::Object(number), kind, Known::exactly(self.context.observer.class_of(number)))
            }
        }
    }

    pub fn mirror(&mut self, class: &'static Class) -> Value {
        let mirror = self.context.observer.mirror(class);
        self.observed(mirror, Kind::Reference)
    }

    /// The observer's number of `value`, if that is a constant object.
    pub fn object(&self, value: Value) -> Option<u32> {
        if let Op::Object(number) = self.graph[value].op { Some(number) } else { None }
    }

    /// The class that `value` stands for, if that is a constant mirror.
    pub fn class_behind(&mut self, value: Value) -> Option<&'static Class> {
        self.object(value).and_then(|object| self.context.observer.class_behind(object))
    }

    /// What a load will always give, if that is known.
    pub(super) fn read_constant(&mut self, access: Access, place: &[Value]) -> Option<Value> {
        let object = self.object(place[0])?;
        let class = self.context.observer.class_of(object);
        let (offset, stable_dimensions, is_fixed) = match access.place {
            Place::Field(field, _) => {
                let has_field = match field.is_static() {
                    true => self.context.observer.class_behind(object) == Some(field.class()),
                    false => class.is_subclass_of(field.class()),
                };
                let is_fixed = has_field && (self.context.trusts(&field) || self.trusts_call_site(&field, object));
                let dimensions = field.descriptor().as_bytes().iter().take_while(|&&byte| byte == b'[').count();
                (access.offset, (has_field && is_stable(&field)).then_some(dimensions), is_fixed)
            }
            Place::Element => {
                let dimensions = *self.context.stable_arrays.get(&object)?;
                let index = u32::try_from(self.graph.constant(place[1])?).ok()?;
                let storage = Storage::of_primitive(class.component()?.primitive());
                (index < self.context.observer.length(object)? && storage == access.storage).then_some(())?;
                (access.offset + index * storage.size(), Some(dimensions - 1), false)
            }
            Place::Anywhere | Place::Bytes | Place::Metadata => return None,
        };
        (is_fixed || stable_dimensions.is_some()).then_some(())?;
        let content = self.context.observer.read(object, offset, access.storage);
        match (content, stable_dimensions) {
            (Observed::Bits(0), Some(_)) => return None,
            (Observed::Object(array), Some(dimensions @ 1..)) => {
                _ = self.context.stable_arrays.insert(array, dimensions)
            }
            _ => {}
        }
        Some(self.observed(content, access.storage.kind()))
    }

    /// Whether `field` is the target of the call site `object`. If so, the code now rests on that staying as it is.
    fn trusts_call_site(&mut self, field: &Field, object: u32) -> bool {
        is_call_site_target(field) && self.context.plan.speculates && {
            let hash = self.context.observer.identity_hash(object);
            self.context.rely(Assumption::CallSite(hash))
        }
    }
}
