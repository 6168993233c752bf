//! The steps as JSON, and the page that shows that.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::methods::{CodeLine, Constant, MethodText, Methods};
use super::recorder::{Cell, Step};
use crate::page::{asset, document};

#[derive(Default)]
pub(super) struct Steps {
    steps: Vec<Value>,
    sightings: Vec<Value>,
    /// Each distinct cell and frame, which steps name by its place here.
    parts: Vec<Value>,
    places: HashMap<Value, usize>,
}

impl Steps {
    fn place_of(&mut self, part: Value) -> usize {
        *self.places.entry(part).or_insert_with_key(|part| {
            self.parts.push(part.clone());
            self.parts.len() - 1
        })
    }

    pub fn push(&mut self, step: Step) {
        let [locals, stack] = [step.locals, step.stack].map(|cells| {
            let part = |Cell { slot, slots, name, value }| json!({ "slot": slot, "slots": slots, "name": name, "value": value });
            cells.into_iter().map(|cell| self.place_of(part(cell))).collect::<Vec<_>>()
        });
        let frames = step.frames.iter().map(|frame| json!({ "method": frame.method, "returns_to": frame.returns_to }));
        let frames: Vec<_> = frames.map(|frame| self.place_of(frame)).collect();
        self.sightings.extend(step.sightings.iter().map(|it| {
            json!({ "step": step.number, "number": it.number, "label": it.label, "bytes": it.bytes, "space": it.space })
        }));
        self.steps.push(json!({
            "thread": step.thread, "method": step.method, "instruction": step.instruction, "depth": step.depth,
            "locals": locals, "stack": stack, "frames": frames, "notes": step.notes,
        }));
    }

    pub fn into_json(self, methods: &Methods, ending: &str) -> Value {
        let line =
            |it: &CodeLine| json!({ "pc": it.bci, "line": it.line, "text": it.instruction, "constant": it.constant });
        let method = |it: &MethodText| {
            let code: Value = it.code.iter().map(line).collect();
            json!({ "signature": it.signature, "file": it.file, "code": code, "source": it.source })
        };
        let constant = |it: &Constant| {
            let direct = it.direct.as_ref().map(|(step, target)| json!({ "step": step, "target": target }));
            json!({ "index": it.index, "symbol": it.symbol, "is_number": it.is_number, "direct": direct })
        };
        Value::from_iter([
            ("ending", Value::from(ending)),
            ("methods", methods.texts.iter().map(method).collect()),
            ("constants", methods.constants.iter().map(constant).collect()),
            ("parts", self.parts.into()),
            ("sightings", self.sightings.into()),
            ("steps", self.steps.into()),
        ])
    }
}

pub(super) fn page(recording: &Value) -> String {
    // With no `<` in it, nothing can end the element.
    let data = recording.to_string().replace('<', "\\u003c");
    let body = format!("{}<script id=\"recording\" type=\"application/json\">{data}</script>\n", asset!("step.html"));
    document("step", &body, asset!("step.js"))
}
