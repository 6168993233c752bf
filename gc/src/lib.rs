//! A generational heap with safepoints and stop-the-world collectors.
