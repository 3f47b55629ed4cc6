//! Asking for much memory ahead of its use, since a failed allocation aborts the process.

use std::fmt;

/// So many bytes cannot be had. It is worded to follow the name of what needs them.
#[derive(Clone, Copy, Debug)]
pub struct LackOfMemory(u64);

impl fmt::Display for LackOfMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let megabytes = self.0.div_ceil(1_000_000);
        write!(f, "needs about {megabytes} MB of memory, which the system refuses")
    }
}

/// Whether the system grants `bytes` now. They are given back untouched.
pub fn check_memory(bytes: u64) -> Result<(), LackOfMemory> {
    let mut probe = Vec::<u8>::new();
    let granted = probe.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX));
    // An allocation that nothing uses may be optimised away.
    std::hint::black_box(probe);
    granted.map_err(|_| LackOfMemory(bytes))
}
