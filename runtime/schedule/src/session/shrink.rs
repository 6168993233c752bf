//! Dropping the moves that a failure does not need.

use std::ops::ControlFlow::{self, Continue};

/// Drops ever smaller stretches of `items`, until no one item can go.
///
/// `attempt` returns the items that took effect if the failure is still there, which may be fewer than it was given.
pub(super) fn shrink<T: Clone, B>(
    mut items: Vec<T>,
    mut attempt: impl FnMut(&[T]) -> ControlFlow<B, Option<Vec<T>>>,
) -> ControlFlow<B, Vec<T>> {
    let mut stretch = items.len();
    while stretch > 0 {
        let (before, mut end) = (items.len(), items.len());
        // From the end, since a late move cannot disturb an earlier one.
        while end > 0 {
            let start = end.saturating_sub(stretch);
            if let Some(kept) = attempt(&[&items[..start], &items[end..]].concat())? {
                items = kept;
            }
            end = start.min(items.len());
        }
        stretch = if stretch == 1 && items.len() < before { 1 } else { (stretch / 2).min(items.len()) };
    }
    Continue(items)
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow::{self, Continue};

    #[test]
    fn exactly_the_needed_items_are_left() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..60 {
            let needed = Vec::from_iter((0..length).filter(|_| random.u8(..8) == 0));
            let attempt = |items: &[u32]| Continue(needed.iter().all(|it| items.contains(it)).then(|| items.to_vec()));
            let left: ControlFlow<(), _> = super::shrink((0..length).collect(), attempt);
            assert_eq!(left, Continue(needed));
        }
    }
}
