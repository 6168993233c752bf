//! The code cache as text.

use tenure_vm::vm;

use crate::text::{Plain, put};

pub(crate) fn summary() -> String {
    let Some(usage) = vm().code_cache_usage() else { return "compilation: disabled (interpreter mode)\n".into() };
    let [size, used, peak, free] =
        [usage.reserved, usage.used, usage.peak, usage.reserved - usage.used].map(|bytes| bytes >> 10);
    format!(
        "CodeCache: size={size}Kb used={used}Kb max_used={peak}Kb free={free}Kb\n total_blobs={0} nmethods={0}\n compilation: enabled\n",
        usage.entries
    )
}

pub(crate) fn list() -> String {
    let mut text = String::new();
    let mut add = |code: &tenure_vm::compiled::Code| {
        let (method, kind) = (code.method, if code.loop_step.is_some() { "loop" } else { "call" });
        let name = Plain(format_args!("{}.{}{}", method.class(), method.name(), method.descriptor())).to_string();
        put!(text, "{kind} {name} [{:#018x} - {:#018x}]", code.range.start, code.range.end);
    };
    vm().compiler().inspect(|compiler| compiler.for_each_code(&mut add));
    text
}
