//! Internal to `makespan`: payoff tables, equilibria and their efficiency.
