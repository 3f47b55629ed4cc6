//! Internal to `makespan`: waiting tasks, the scheduler interface and the policies.
