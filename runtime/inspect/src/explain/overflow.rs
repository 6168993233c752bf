//! Why a stack has overflowed.

use tenure_vm::{Handle, Thread};

use super::{Finding, flag_size};
use crate::text::{Count, Size};
use crate::threads::describe_frame;

const MOST_LINES: usize = 12;

/// `None` if the program made the error itself.
pub(super) fn explain(thread: &Thread, error: Handle) -> Option<Finding> {
    let (depth, size, frames) =
        (thread.overflow_depth()?.max(1), thread.stack_size().0, thread.backtrace(error).frames);
    let calls: Vec<_> = frames.iter().map(|frame| (&raw const *frame.method, frame.bci)).collect();
    let (head, shown): (_, Vec<_>) = match period(&calls) {
        Some(1) => ("This call repeats:".into(), frames[frames.len() / 2..][..1].into()),
        Some(length) => (
            format!("These {length} calls repeat, each made by the one before:"),
            frames[frames.len() / 4..][..length].iter().rev().copied().collect(),
        ),
        None => {
            let counts = super::tally::tally(calls.iter().zip(frames.iter().copied()));
            (
                "The calls follow no fixed cycle. These are the most frequent:".to_owned(),
                counts.into_iter().take(3).map(|(_, frame)| frame).collect(),
            )
        }
    };
    let lines = shown.iter().take(MOST_LINES).map(|&frame| format!("  {}", describe_frame(frame)));
    Some(Finding {
        kind: "stack-overflow",
        title: format!(
            "The stack of {} (-Xss) is full: {} frames of about {} bytes each",
            Size(size),
            Count(depth),
            size / depth
        ),
        details: [head].into_iter().chain(lines).chain((shown.len() > MOST_LINES).then(|| "  ...".into())).collect(),
        advice: format!(
            "check the condition that should end the recursion. If it must go this deep, use -Xss{}.",
            flag_size(size * 4)
        ),
    })
}

/// The length of the shortest cycle that fills the middle half of `calls`. The ends lead into it and out of it.
fn period<T: PartialEq>(calls: &[T]) -> Option<usize> {
    let middle = &calls[calls.len() / 4..calls.len() * 3 / 4];
    (1..=middle.len() / 2).find(|&length| middle[length..] == middle[..middle.len() - length])
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_shortest_cycle_is_found_between_other_calls() {
        assert_eq!(super::period(format!("xyz{}main", "aab".repeat(20)).as_bytes()), Some(3));
        assert_eq!(super::period(b"no cycle is in this"), None);
        assert_eq!(super::period(b""), None);
    }
}
