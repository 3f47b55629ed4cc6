//! The spanning tree of a broadcast: round one ring, from each router there round the next, and so
//! on.

use makespan_kernel::Stream;

use crate::error::NetworkError;
use crate::shape::Shape;

/// Which of the equivalent trees is used. The default starts with dimension 0 and goes up first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Orientation {
    first_dimension: u8,
    /// A bit for each dimension in which the first and longer arm goes down.
    downward: u32,
}

/// A branch of the tree: it goes one way round one ring, with a copy for each hop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arm {
    pub(crate) dimension: u8,
    pub(crate) downward: bool,
    /// The routers that it has to reach, the next one included.
    to_cover: u32,
}

impl Orientation {
    /// A random tree, so that all channels carry the same share of many broadcasts.
    pub(crate) fn draw(shape: &Shape, stream: &mut Stream) -> Self {
        let first_dimension = stream.below(shape.rings().len() as u64) as u8;
        Self { first_dimension, downward: stream.bits() as u32 }
    }

    /// Appends the copies that a router sends, in order. The source has `received` nothing.
    pub(crate) fn copies(self, shape: &Shape, received: Option<Arm>, arms: &mut Vec<Arm>) {
        let (count, first) = (shape.rings().len(), usize::from(self.first_dimension));
        let mut next_stage = 0;
        if let Some(arm) = received {
            next_stage = (usize::from(arm.dimension) + count - first) % count + 1;
            if arm.to_cover > 1 {
                arms.push(Arm { to_cover: arm.to_cover - 1, ..arm });
            }
        }
        for dimension in (next_stage..count).map(|stage| (first + stage) % count) {
            let side = shape.rings()[dimension].side;
            let downward = self.downward >> dimension & 1 == 1;
            let dimension = dimension as u8;
            arms.push(Arm { dimension, downward, to_cover: side / 2 });
            if side > 2 {
                arms.push(Arm { dimension, downward: !downward, to_cover: (side - 1) / 2 });
            }
        }
    }
}

impl Arm {
    pub(crate) fn receiver(self, shape: &Shape, sender: u32) -> u32 {
        shape.rings()[usize::from(self.dimension)].neighbour(sender, self.downward)
    }
}

/// Each router's parent in a broadcast from `source`, which itself has none.
///
/// `sides` gives the routers along each dimension, 1 or more. A parent is always a neighbour, and
/// the path from the source is the dimension-order one, upwards where both ways are as long.
/// [`Network::broadcast`](crate::Network::broadcast) uses the same tree.
pub fn broadcast_tree(sides: &[usize], source: usize) -> Result<Vec<Option<usize>>, NetworkError> {
    let shape = Shape::new(sides)?;
    let mut parents = vec![None; shape.routers() as usize];
    let mut informed = vec![(shape.checked_router(source)?, None)];
    let mut arms = Vec::new();
    while let Some((parent, received)) = informed.pop() {
        Orientation::default().copies(&shape, received, &mut arms);
        for arm in arms.drain(..) {
            let child = arm.receiver(&shape, parent);
            parents[child as usize] = Some(parent as usize);
            informed.push((child, Some(arm)));
        }
    }
    Ok(parents)
}
