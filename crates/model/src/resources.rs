//! What tasks ask for and hosts offer. A new kind of resource begins here.

use std::hash::{Hash, Hasher};
use std::ops::{AddAssign, SubAssign};

/// An amount of each resource: a task's request, what a host has, or what is free of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Resources {
    cores: u32,
    gpus: u32,
    memory: f64,
}

impl Resources {
    /// Nothing at all.
    pub const NONE: Self = Self { cores: 0, gpus: 0, memory: 0.0 };

    /// A number of cores.
    #[inline]
    pub const fn cores(self) -> u32 {
        self.cores
    }

    /// A number of whole GPUs.
    #[inline]
    pub const fn gpus(self) -> u32 {
        self.gpus
    }

    /// Bytes of memory; infinite on a host that does not state them.
    #[inline]
    pub const fn memory(self) -> f64 {
        self.memory
    }

    /// The same with so many cores.
    #[inline]
    #[must_use]
    pub const fn with_cores(self, cores: u32) -> Self {
        Self { cores, ..self }
    }

    /// The same with so many GPUs.
    #[inline]
    #[must_use]
    pub const fn with_gpus(self, gpus: u32) -> Self {
        Self { gpus, ..self }
    }

    /// The same with so many bytes of memory.
    #[inline]
    #[must_use]
    pub const fn with_memory(self, memory: f64) -> Self {
        Self { memory, ..self }
    }

    /// Whether `room` has at least as much of each resource.
    #[inline]
    pub fn fits(self, room: Self) -> bool {
        self.cores <= room.cores && self.gpus <= room.gpus && self.memory <= room.memory
    }

    /// The lesser amount of each resource.
    #[must_use]
    pub fn min(self, other: Self) -> Self {
        Self {
            cores: self.cores.min(other.cores),
            gpus: self.gpus.min(other.gpus),
            memory: self.memory.min(other.memory),
        }
    }

    /// The greater amount of each resource.
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self {
            cores: self.cores.max(other.cores),
            gpus: self.gpus.max(other.gpus),
            memory: self.memory.max(other.memory),
        }
    }

    /// Whether it has nothing but cores.
    #[inline]
    pub fn is_only_cores(self) -> bool {
        self.with_cores(0) == Self::NONE
    }

    /// What goes with `cores` of the cores of a task without GPUs that spans hosts.
    #[inline]
    #[must_use]
    pub fn share(self, cores: u32) -> Self {
        if cores == self.cores {
            return self;
        }
        Self { cores, memory: self.memory / f64::from(self.cores) * f64::from(cores), ..self }
    }

    /// The most cores of `room` that a task that spans hosts can use, each with its
    /// [`share`](Self::share) of the rest.
    pub fn cores_within(self, room: Self) -> u32 {
        if self.memory == 0.0 {
            return room.cores;
        }
        room.cores.min((room.memory / self.memory * f64::from(self.cores)) as u32)
    }
}

/// What `free` has of the resource of which `request` takes the largest share of `capacity`.
pub fn dominant_amount(request: Resources, capacity: Resources, free: Resources) -> f64 {
    let amounts = |of: Resources| [f64::from(of.gpus), f64::from(of.cores), of.memory];
    let (request, capacity) = (amounts(request), amounts(capacity));
    let share =
        |kind: usize| if request[kind] > 0.0 { request[kind] / capacity[kind] } else { 0.0 };
    let larger = |best: usize, kind: usize| if share(kind) > share(best) { kind } else { best };
    amounts(free)[(1..request.len()).fold(0, larger)]
}

/// The first resource of which `free` has too little, in words.
pub fn shortage(request: Resources, free: Resources) -> Option<String> {
    let amounts = [
        ("cores", "", f64::from(request.cores), f64::from(free.cores)),
        ("GPUs", "", f64::from(request.gpus), f64::from(free.gpus)),
        ("memory", " B", request.memory, free.memory),
    ];
    let (name, unit, needed, free) =
        amounts.into_iter().find(|&(.., needed, free)| needed > free)?;
    Some(format!("{name}: it needs {needed}{unit} and finds {free:.0}{unit} free"))
}

impl AddAssign for Resources {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.cores = self.cores.saturating_add(other.cores);
        self.gpus = self.gpus.saturating_add(other.gpus);
        self.memory += other.memory;
    }
}

/// Counts stop at zero.
impl SubAssign for Resources {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        self.cores = self.cores.saturating_sub(other.cores);
        self.gpus = self.gpus.saturating_sub(other.gpus);
        self.memory -= other.memory;
    }
}

// No amount is NaN.
impl Eq for Resources {}

impl Hash for Resources {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.cores, self.gpus, (self.memory + 0.0).to_bits()).hash(state);
    }
}
