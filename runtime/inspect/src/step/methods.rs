//! What a recording keeps of each method, as text that outlives its class, and the state of the constants that it names.

use std::collections::{BTreeMap, HashMap};

use tenure_classfile::{Instruction, decode};
use tenure_vm::compiled::{Action, Binding, Listing};
use tenure_vm::stepping::Resolved;
use tenure_vm::{Method, Thread, Value, vm};

use super::disassemble::{constant_of, spell, symbol};
use super::objects::Objects;
use super::sources::Sources;
use crate::text::Plain;

/// A method's code and source.
pub(super) struct MethodText {
    pub signature: String,
    pub file: String,
    pub code: Vec<CodeLine>,
    /// The lines from its first to its last, if the source was found.
    pub source: BTreeMap<u16, String>,
}

pub(super) struct CodeLine {
    pub bci: u16,
    pub line: Option<u16>,
    pub instruction: String,
    /// The place in [`Methods::constants`] of the constant that it names.
    pub constant: Option<usize>,
}

/// An entry of a constant pool, or one `invokedynamic` instruction's use of one.
pub(super) struct Constant {
    pub index: u16,
    pub symbol: String,
    /// A number has nothing to resolve.
    pub is_number: bool,
    /// The first step at which it was direct, and what it then led to.
    pub direct: Option<(usize, String)>,
}

/// A method whose class is known to be loaded.
struct Loaded {
    place: usize,
    /// Its constants that were symbolic when last seen. One of `invokedynamic` has the step of `listing` that makes the call.
    symbolic: Vec<(usize, Option<usize>)>,
    listing: Option<Listing>,
}

pub(super) struct Methods {
    pub texts: Vec<MethodText>,
    pub constants: Vec<Constant>,
    sources: Sources,
    /// How many classes had been unloaded when the maps were last emptied. Their keys are addresses, which are then reused.
    unloaded: u64,
    loaded: HashMap<usize, Loaded>,
    /// The place in `constants` of each entry of a class.
    entries: HashMap<(usize, u16), usize>,
}

fn address<T>(metadata: &T) -> usize {
    std::ptr::from_ref(metadata) as usize
}

impl Methods {
    pub fn new(sources: Sources) -> Self {
        let (loaded, entries) = Default::default();
        Self { texts: Vec::new(), constants: Vec::new(), sources, unloaded: 0, loaded, entries }
    }

    /// The place of `method` in `texts`, and whether it is new there.
    pub fn place_of(&mut self, method: &'static Method) -> (usize, bool) {
        if std::mem::replace(&mut self.unloaded, vm().class_counts().1) != self.unloaded {
            (self.loaded, self.entries) = Default::default();
        }
        if let Some(loaded) = self.loaded.get(&address(method)) {
            return (loaded.place, false);
        }
        let loaded = self.read(method);
        self.loaded.insert(address(method), loaded);
        (self.texts.len() - 1, true)
    }

    fn read(&mut self, method: &'static Method) -> Loaded {
        let (class, code) = (method.class(), method.code().expect("a method that is stepped has code"));
        let (pool, listing) = (class.constants(), Listing::of(method));
        let (mut lines, mut symbolic, mut bci) = (Vec::new(), Vec::new(), 0);
        while let Ok((instruction, next)) = decode(code.bytecode, bci) {
            let is_site = matches!(instruction, Instruction::InvokeDynamic(_));
            let constant = constant_of(instruction).map(|index| {
                let symbol = Plain(symbol(pool, index, class.name())).to_string();
                let is_number = ["int ", "long ", "float ", "double "].iter().any(|kind| symbol.starts_with(kind));
                let fresh = self.constants.len();
                let place = if is_site { fresh } else { *self.entries.entry((address(class), index)).or_insert(fresh) };
                if place == fresh {
                    self.constants.push(Constant { index, symbol, is_number, direct: None });
                }
                let call = listing.as_ref().filter(|_| is_site).and_then(|listing| call_at(listing, bci));
                symbolic.extend((!is_number).then_some((place, call)));
                place
            });
            let instruction = spell(instruction, &code.bytecode[bci.into()..next.into()], pool);
            lines.push(CodeLine { bci, line: code.line_of(pool, bci), instruction, constant });
            bci = next;
        }
        let numbers = || lines.iter().filter_map(|line| line.line);
        // The line before the first that has code is usually the declaration.
        let span = numbers().min().unwrap_or(1).saturating_sub(1)..=numbers().max().unwrap_or(0);
        let source = span.filter_map(|line| Some((line, self.sources.line(class, line)?.to_owned()))).collect();
        let file = class.attributes().source_file(pool).map_or("Unknown Source".into(), |it| Plain(it).to_string());
        self.texts.push(MethodText { signature: Plain(method).to_string(), file, code: lines, source });
        Loaded { place: self.texts.len() - 1, symbolic, listing }
    }

    /// Marks the constants of `method` that have become direct by `step`, and says so of each.
    pub fn resolved(&mut self, thread: &Thread, method: &Method, step: usize, objects: &mut Objects) -> Vec<String> {
        let Some(Loaded { symbolic, listing, .. }) = self.loaded.get_mut(&address(method)) else { return Vec::new() };
        let mut notes = Vec::new();
        symbolic.retain(|&(place, call)| {
            let constant = &mut self.constants[place];
            let resolved = match listing.as_ref().zip(call).and_then(|(listing, call)| listing.binding(call)) {
                Some(Binding::Linked(target, _)) => Some(Resolved::Method(target)),
                _ => thread.resolution_of(method.class(), constant.index),
            };
            if let Some(resolved) = resolved.filter(|_| constant.direct.is_none()) {
                let target = describe(thread, resolved, objects);
                notes.push(format!("constant #{} was symbolic, and now leads to {target}", constant.index));
                constant.direct = Some((step, target));
            }
            constant.direct.is_none()
        });
        notes
    }
}

/// The step that makes the call of the instruction at `bci`, unless that can never run.
fn call_at(listing: &Listing, bci: u16) -> Option<usize> {
    let mut steps = listing.steps().iter().enumerate();
    steps.position(|(index, step)| matches!(step.action, Action::Call(_)) && listing.bci(index) == bci)
}

fn describe(thread: &Thread, resolved: Resolved, objects: &mut Objects) -> String {
    let text = match resolved {
        Resolved::Class(class) => format!("the class {} at {:#x}", class.source_name(), address(class)),
        Resolved::Field(field) => {
            let holder = if field.is_static() { "its class's mirror" } else { "an object" };
            format!("the field {}.{} at offset {} of {holder}", field.class(), field.name(), field.offset())
        }
        Resolved::Method(method) => {
            format!("the method {}.{} at {:#x}", method.class(), method.name(), address(method))
        }
        Resolved::Object(object) => objects.describe(thread, Value::Object(object)),
        Resolved::Failed(error) => format!("the error {}", thread.class_of(error)),
    };
    Plain(text).to_string()
}
