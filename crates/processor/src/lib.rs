//! Internal to `makespan`: how cores turn work into time.
