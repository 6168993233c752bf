//! Each optimisation alone: the graph of a method with it, and with none.

use crate::run;

const ALL: [&str; 5] = ["inline", "escape", "hoist", "ranges", "unroll"];

/// Each instruction of a graph, with the loop depth and the frequency of its block.
struct Graph(Vec<(String, u32, f32)>);

impl Graph {
    /// That of `Passes.method` when it is called, with no optimisation but the `enabled` one.
    fn of(method: &str, enabled: Option<&str>) -> Self {
        let disabled: Vec<_> = ALL.into_iter().filter(|&name| Some(name) != enabled).collect();
        let text = run(&format!("-XX:DisableOptimizations={} -XX:PrintIR=Passes::{method} Passes", disabled.join(",")));
        let graph = text.split("graph of ").find_map(|graph| graph.strip_prefix(&format!("Passes::{method}\n")));
        let (mut instructions, mut block) = (Vec::new(), (0, 0.0));
        for line in graph.expect("it is compiled").lines() {
            match line.split_once(" loop depth ").and_then(|(_, rest)| rest.split_once(", frequency ")) {
                Some((depth, frequency)) => block = (depth.parse().unwrap(), frequency.parse().unwrap()),
                None => instructions.push((line.split("  @").next().unwrap().to_owned(), block.0, block.1)),
            }
        }
        Self(instructions)
    }

    fn without_and_with(optimization: &str, method: &str) -> [Self; 2] {
        [None, Some(optimization)].map(|enabled| Self::of(method, enabled))
    }

    /// How many instructions have `text` in them: outside loops, and inside.
    fn count(&self, text: &str) -> [usize; 2] {
        [0, 1].map(|depth| self.0.iter().filter(|it| it.0.contains(text) && it.1 == depth).count())
    }
}

#[track_caller]
fn assert_counts(graphs: &[Graph; 2], text: &str, expected: [[usize; 2]; 2]) {
    assert_eq!(graphs.each_ref().map(|graph| graph.count(text)), expected, "{text}: {:#?}", graphs[1].0);
}

#[test]
fn inlining_removes_calls() {
    assert_counts(&Graph::without_and_with("inline", "inlined"), "Call", [[2, 0], [0, 0]]);
}

#[test]
fn a_recursive_method_is_inlined_once_and_then_its_base_case() {
    let graphs = Graph::without_and_with("inline", "recursive");
    assert_counts(&graphs, "Call", [[1, 0], [1, 0]]);
    assert_counts(&graphs, "Branch", [[1, 0], [3, 0]]);
}

#[test]
fn an_object_that_does_not_escape_is_neither_made_nor_locked() {
    let graphs = Graph::without_and_with("escape", "unescaped");
    for text in ["NewArray", "Lock", "Unlock"] {
        assert_counts(&graphs, text, [[1, 0], [0, 0]]);
    }
}

#[test]
fn an_object_is_made_only_on_the_path_where_it_escapes() {
    let graphs = Graph::without_and_with("escape", "partlyEscaped");
    let [without, with] = graphs.map(|graph| graph.0.iter().find(|it| it.0.contains("NewArray")).unwrap().2);
    assert!(without == 1.0 && with < 0.2, "{without} {with}");
}

#[test]
fn a_load_and_its_null_check_leave_their_loop() {
    let graphs = Graph::without_and_with("hoist", "hoisted");
    assert_counts(&graphs, "Point.x", [[0, 1], [1, 0]]);
    assert_counts(&graphs, "Guard(Equal", [[0, 1], [1, 0]]);
}

#[test]
fn indices_are_checked_before_their_loop() {
    let graphs = Graph::without_and_with("ranges", "ranged");
    assert_counts(&graphs, "Guard(Below", [[0, 1], [0, 0]]);
    assert!(graphs[1].count("Hoisted")[0] > 0);
}

#[test]
fn a_busy_loop_is_unrolled_and_keeps_one_poll() {
    let graphs = Graph::without_and_with("unroll", "unrolled");
    let [without, with] = graphs.each_ref().map(|graph| graph.count("Mul")[1]);
    assert!(without == 1 && with > 1, "{without} {with}");
    assert_counts(&graphs, "Poll(false)", [[0, 1], [0, 1]]);
}

#[test]
fn a_short_loop_is_peeled_away() {
    assert_counts(&Graph::without_and_with("unroll", "peeled"), "Mul", [[0, 1], [4, 0]]);
}

#[test]
fn constants_fold_through_static_finals() {
    let graph = Graph::of("folded", None);
    assert_eq!([graph.count("Return 36 "), graph.count("Load")], [[1, 0], [0, 0]]);
}

#[test]
fn no_load_or_check_is_repeated() {
    let graph = Graph::of("reloaded", None);
    assert_eq!(["= Load", "Guard(Below", "Guard(Equal"].map(|text| graph.count(text)[0]), [2, 1, 2]);
}
