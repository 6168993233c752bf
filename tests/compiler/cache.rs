//! The code cache, and what stays out of it.

use std::fs;
use std::ops::Range;

use crate::{has_assembler, run};

/// The lines of `-XX:+PrintCompilation` for a workload of `Generated`, which must compute what the interpreter does.
fn compilations(flags: &str, workload: &str) -> Vec<String> {
    let text = run(&format!("-XX:+PrintCompilation {flags} Generated {workload}"));
    assert!(text.contains(&run(&format!("-Xint Generated {workload}"))), "{text}");
    text.lines().map(str::to_owned).collect()
}

fn hex(text: &str) -> usize {
    usize::from_str_radix(text, 16).unwrap()
}

#[test]
fn huge_and_irreducible_methods_are_refused_once_and_go_on_running() {
    if !has_assembler() {
        return;
    }
    let lines = compilations("", "refused");
    for (class, reason) in [("Huge", "it is too large"), ("Irreducible", "it has a loop with two ways in")] {
        let own: Vec<_> = lines.iter().filter(|it| it.contains(&format!("     {class}::applyAsInt"))).collect();
        assert!(own.len() == 1 && own[0].ends_with(&format!("COMPILE SKIPPED: {reason}")), "{class}: {own:?}");
    }
}

#[test]
fn a_long_row_of_decided_branches_fits_the_compilers_stack() {
    if !has_assembler() {
        return;
    }
    let lines = compilations("", "decided");
    assert!(lines.iter().any(|it| it.contains(" Decided::applyAsInt") && it.contains("bytes of code")), "{lines:?}");
}

#[test]
fn a_full_cache_evicts_and_what_is_hot_again_comes_back() {
    if !has_assembler() {
        return;
    }
    let lines = compilations("-XX:ReservedCodeCacheSize=64k", "many");
    let installed = |name: &str| lines.iter().filter(|it| it.contains(name) && it.contains("bytes of code")).count();
    assert_eq!([installed(" Many0::applyAsInt"), installed(" Many59::applyAsInt")], [2, 2]);
}

#[test]
fn code_is_named_for_perf_and_is_never_writable_where_it_runs() {
    if !has_assembler() {
        return;
    }
    let text = run("-XX:+DumpPerfMapAtExit Generated maps");
    let process = text.lines().find_map(|line| line.strip_prefix("process ")).unwrap();
    let path = format!("/tmp/perf-{process}.map");
    let names = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();

    let mapping = |line| -> Option<(Range<usize>, &str)> {
        let (start, rest) = str::split_once(line, '-')?;
        let (end, rest) = rest.split_once(' ')?;
        Some((hex(start)..hex(end), rest.get(..3)?))
    };
    let mappings: Vec<_> = text.lines().filter(|line| !line.starts_with("sum")).filter_map(mapping).collect();
    assert!(mappings.iter().all(|(_, access)| !access.ends_with("wx")), "{text}");
    let entry = names.lines().find_map(|line| line.strip_suffix(" Mapped::applyAsInt")).unwrap();
    let (start, size) = entry.split_once(' ').map(|(start, size)| (hex(start), hex(size))).unwrap();
    let (range, access) = mappings.iter().find(|(range, _)| range.contains(&start)).unwrap();
    assert!(*access == "r-x" && size > 0 && start + size <= range.end, "{entry} in {range:x?} {access}");
}
