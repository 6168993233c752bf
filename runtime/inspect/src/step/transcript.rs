//! The steps as text: one line for each instruction, after whatever else has changed.

use std::io::{self, Write};

use super::methods::Methods;
use super::recorder::{Cell, FrameText, Step};
use crate::text::put;

const HEADING: &str = "  step  operand stack before it                    pc  instruction\n";
/// How many frames are listed at each call and return.
const FRAMES_SHOWN: usize = 4;

/// What has been printed last.
#[derive(Default)]
pub(super) struct Transcript {
    /// The thread, the method and the depth.
    frame: Option<(String, usize, usize)>,
    line: Option<u16>,
    locals: Vec<Cell>,
}

impl Transcript {
    pub fn print(&mut self, step: &Step, methods: &Methods) -> io::Result<()> {
        let method = &methods.texts[step.method];
        let code = &method.code[step.instruction];
        let mut text = if step.number == 1 { HEADING.to_owned() } else { String::new() };
        step.notes.iter().for_each(|note| put!(text, "        * {note}"));

        let frame = Some((step.thread.clone(), step.method, step.depth));
        let is_elsewhere = frame != self.frame || code.bci == 0;
        if is_elsewhere {
            put!(text, "\n{} in thread \"{}\"", method.signature, step.thread);
            for (FrameText { method, returns_to }, depth) in
                step.frames.iter().zip((1..=step.depth).rev()).take(FRAMES_SHOWN)
            {
                put!(text, "        frame {depth}: {method} returns to {returns_to}");
            }
        }
        if (is_elsewhere || step.locals != self.locals) && !step.locals.is_empty() {
            put!(text, "        locals: {}", step.locals.iter().map(local).collect::<Vec<_>>().join("  "));
        }
        if let Some(line) = code.line.filter(|_| is_elsewhere || code.line != self.line) {
            let source = method.source.get(&line).map(|source| format!("  {}", source.trim())).unwrap_or_default();
            put!(text, "  {}:{line}{source}", method.file);
        }
        let stack: Vec<_> = step.stack.iter().filter_map(|cell| cell.value.as_deref()).collect();
        let symbol = code.constant.map(|place| format!(" // {}", methods.constants[place].symbol)).unwrap_or_default();
        let stack = format!("[{}]", stack.join(", "));
        put!(text, "{:6}  {stack:40} {:4}: {}{symbol}", step.number, code.bci, code.instruction);
        *self = Self { frame, line: code.line, locals: step.locals.clone() };

        let mut output = io::stdout().lock();
        output.write_all(text.as_bytes()).and_then(|()| output.flush())
    }
}

/// Such as `[1-2] total = 5L`.
fn local(Cell { slot, slots, name, value }: &Cell) -> String {
    let slots = if *slots == 2 { format!("{slot}-{}", slot + 1) } else { slot.to_string() };
    let name = if name.is_empty() { String::new() } else { format!("{name} = ") };
    format!("[{slots}] {name}{}", value.as_deref().unwrap_or("unset"))
}
