//! Asking for much memory ahead of its use, since a failed allocation aborts the process, and one
//! that the system has overcommitted gets it killed.

mod system;

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// So little is not worth the questions to the system.
const NEGLIGIBLE: u64 = 16 << 20;

/// Memory belongs to the process, so its threads have to share this.
static CLAIMS: Mutex<Claims> = Mutex::new(Claims { bytes: 0, room: 0 });

/// So many bytes cannot be had. It is worded to follow the name of what needs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LackOfMemory {
    needed: u64,
    free: Option<u64>,
    is_contended: bool,
}

impl LackOfMemory {
    /// Whether there may be enough once other claims have ended.
    pub fn is_contended(self) -> bool {
        self.is_contended
    }
}

impl fmt::Display for LackOfMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "needs about {} MB of memory, ", self.needed.div_ceil(1_000_000))?;
        match self.free {
            Some(free) => write!(f, "but the system has only {} MB for it", free / 1_000_000),
            None => f.write_str("which the system refuses"),
        }
    }
}

/// Memory that its holder is going to use. Until it is dropped, no other claim counts on that.
#[derive(Debug, Default)]
pub struct MemoryClaim(u64);

impl MemoryClaim {
    /// Makes it at least `bytes` in all, if the system can spare them.
    pub fn raise_to(&mut self, bytes: u64) -> Result<(), LackOfMemory> {
        if bytes <= self.0.max(NEGLIGIBLE) {
            return Ok(());
        }
        let mut claims = claims();
        claims.check(self.0, bytes, system::free_memory())?;
        probe(bytes - self.0).map_err(|lack| LackOfMemory { needed: bytes, ..lack })?;
        claims.bytes += bytes - self.0;
        self.0 = bytes;
        Ok(())
    }
}

impl Drop for MemoryClaim {
    fn drop(&mut self) {
        if self.0 > 0 {
            claims().bytes -= self.0;
        }
    }
}

/// Whether the system can spare `bytes` now.
pub fn check_memory(bytes: u64) -> Result<(), LackOfMemory> {
    MemoryClaim::default().raise_to(bytes).and_then(|()| probe(bytes.min(NEGLIGIBLE)))
}

/// Whether an allocation succeeds, which is all that some systems tell.
fn probe(bytes: u64) -> Result<(), LackOfMemory> {
    let mut probe = Vec::<u8>::new();
    let granted = probe.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX));
    // An allocation that nothing uses may be optimised away.
    std::hint::black_box(probe);
    granted.map_err(|_| LackOfMemory { needed: bytes, free: None, is_contended: false })
}

#[derive(Debug)]
struct Claims {
    bytes: u64,
    /// What was free before they were made. What is free now does not tell how far they are used.
    room: u64,
}

fn claims() -> MutexGuard<'static, Claims> {
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Claims {
    /// Whether a claim to `held` bytes can rise to `needed`, with so many `free` now.
    fn check(&mut self, held: u64, needed: u64, free: Option<u64>) -> Result<(), LackOfMemory> {
        let Some(free) = free else { return Ok(()) };
        self.room = if self.bytes == 0 { free } else { self.room.max(free) };
        let others = self.bytes - held;
        let left = self.room.saturating_sub(others).min(held.saturating_add(free));
        if needed <= left {
            return Ok(());
        }
        let is_contended = others > 0 && needed <= self.room;
        let free = if others > 0 && !is_contended { self.room } else { left };
        Err(LackOfMemory { needed, free: Some(free), is_contended })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_share_what_was_free_whether_or_not_they_are_used_yet() {
        let mut claims = Claims { bytes: 0, room: 0 };
        assert_eq!(claims.check(0, 60, Some(100)), Ok(()));
        claims.bytes = 60;
        for free in [100, 40] {
            assert_eq!(claims.check(0, 40, Some(free)), Ok(()));
            assert!(claims.check(0, 41, Some(free)).unwrap_err().is_contended());
            assert!(!claims.check(0, 101, Some(free)).unwrap_err().is_contended());
            assert_eq!(claims.check(60, 100, Some(free)), Ok(()));
        }
        // Another process has taken some since.
        let lack = LackOfMemory { needed: 80, free: Some(70), is_contended: false };
        assert_eq!(claims.check(60, 80, Some(10)), Err(lack));
    }

    #[test]
    fn more_than_any_machine_has_is_refused() {
        let lack = check_memory(1 << 60).unwrap_err().to_string();
        assert!(lack.starts_with("needs about 1152921504607 MB of memory"), "{lack}");
    }
}
