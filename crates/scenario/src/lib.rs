//! Internal to `makespan`: scenario files, read and checked.
