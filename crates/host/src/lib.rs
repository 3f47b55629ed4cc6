//! Internal to `makespan`: hosts, VMs, power, prices and failures.
