//! Internal to `makespan`: links, topologies, routes and flows.
