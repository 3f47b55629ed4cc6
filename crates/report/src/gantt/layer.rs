//! The states that a core can be shown in.

use std::collections::BTreeSet;

use super::Subject;
use crate::draw::paint::{
    BLUE, CRIMSON, GREEN, INK, MUTED, ORANGE, PURPLE, SAND, SKY, SOFT_INK, VERMILION, YELLOW,
};
use crate::draw::{Legend, Paint, Swatch};

/// The last is for all further groups.
const GROUP_COLOURS: [Paint; 8] = [BLUE, ORANGE, GREEN, PURPLE, VERMILION, SKY, YELLOW, MUTED];
pub(super) const OTHERS: usize = GROUP_COLOURS.len() - 1;

/// Ordered as they stack up: computing and transfer of each group, then lost work, then outages
/// and reservations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Layer(pub usize);

impl Layer {
    pub(crate) const LOST: Self = Self(2 * GROUP_COLOURS.len());
    pub(crate) const OUTAGE: Self = Self(Self::LOST.0 + 1);
    pub(crate) const RESERVED: Self = Self(Self::OUTAGE.0 + 1);
    /// Only a mark at the end of a slice.
    pub(crate) const PREEMPTED: Self = Self(Self::RESERVED.0 + 1);
    pub(crate) const COUNT: usize = Self::PREEMPTED.0 + 1;

    /// Whether it fills a lane's whole height, and holds none of its cores.
    pub(crate) fn is_whole_lane(self) -> bool {
        matches!(self, Self::OUTAGE | Self::RESERVED)
    }

    pub(crate) fn compute(group: usize) -> Self {
        Self(2 * group.min(OTHERS))
    }

    /// The layer in which the data of a computing layer travels. Other layers stay as they are.
    pub(crate) fn transfer(self) -> Self {
        if self < Self::LOST { Self(self.0 | 1) } else { self }
    }

    pub(crate) fn paint(self) -> Paint {
        match self {
            Self::LOST => Paint::Hatch,
            Self::OUTAGE => INK,
            Self::RESERVED => SAND,
            Self::PREEMPTED => CRIMSON,
            Self(index) if index % 2 == 0 => GROUP_COLOURS[index / 2],
            Self(index) => GROUP_COLOURS[index / 2].lighter(),
        }
    }
}

/// Explains the layers that were drawn.
pub(crate) fn legend(
    subject: &Subject,
    drawn: &BTreeSet<Layer>,
    last_group: usize,
    group_name: &dyn Fn(usize) -> String,
) -> Legend {
    let mut legend = Legend::default();
    let transfers = |group| drawn.contains(&Layer::compute(group).transfer());
    for group in
        (0..=OTHERS).filter(|&group| drawn.contains(&Layer::compute(group)) || transfers(group))
    {
        let name = if group == OTHERS && last_group > OTHERS {
            "others".to_owned()
        } else {
            group_name(group)
        };
        legend.add(Swatch::Area(GROUP_COLOURS[group]), &name);
    }
    if (0..=OTHERS).any(transfers) {
        legend.add(Swatch::Split(SOFT_INK), subject.shades);
    }
    let states = [
        (Layer::LOST, "lost or killed"),
        (Layer::PREEMPTED, "preempted here"),
        (Layer::OUTAGE, "outage"),
        (Layer::RESERVED, subject.reserved),
    ];
    for (layer, name) in states {
        if drawn.contains(&layer) {
            legend.add(Swatch::Area(layer.paint()), name);
        }
    }
    legend
}
