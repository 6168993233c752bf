//! Self-checking workloads for the heap and its threads.
