//! Internal to `makespan`: recording, replaying and comparing traces.
