//! Colours that colour-blind readers can tell apart.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Paint {
    Rgb([u8; 3]),
    /// Refers to [`HATCH_DEFINITION`].
    Hatch,
    None,
}

pub(crate) const HATCH_DEFINITION: &str = concat!(
    r##"<pattern id="hatch" width="5" height="5" patternUnits="userSpaceOnUse">"##,
    r##"<rect width="5" height="5" fill="#ececec"/>"##,
    r##"<path d="M-1 1l2-2M0 5l5-5M4 6l2-2" stroke="#666666" stroke-width="0.9"/></pattern>"##,
);

const fn hex(rgb: u32) -> Paint {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Paint::Rgb([red, green, blue])
}

pub(crate) const WHITE: Paint = hex(0xffffff);
pub(crate) const INK: Paint = hex(0x222222);
pub(crate) const SOFT_INK: Paint = hex(0x5a5a5a);
pub(crate) const MUTED: Paint = hex(0xa8a8a8);
pub(crate) const GRID_LINE: Paint = hex(0xe2e2e2);
pub(crate) const BACKDROP: Paint = hex(0xf6f6f6);
pub(crate) const SAND: Paint = hex(0xd9d0bd);
pub(crate) const CRIMSON: Paint = hex(0x70001c);

// The palette of Okabe and Ito.
pub(crate) const BLUE: Paint = hex(0x0072b2);
pub(crate) const ORANGE: Paint = hex(0xe69f00);
pub(crate) const GREEN: Paint = hex(0x009e73);
pub(crate) const VERMILION: Paint = hex(0xd55e00);
pub(crate) const PURPLE: Paint = hex(0xcc79a7);
pub(crate) const SKY: Paint = hex(0x56b4e9);
pub(crate) const YELLOW: Paint = hex(0xf0e442);

impl Paint {
    /// The same hue, mixed with white.
    pub(crate) fn lighter(self) -> Self {
        self.mixed(255, 0.62)
    }

    /// The same hue, mixed with black.
    pub(crate) fn darker(self, share: f64) -> Self {
        self.mixed(0, share)
    }

    fn mixed(self, grey: u8, share: f64) -> Self {
        let Self::Rgb(rgb) = self else { return self };
        Self::Rgb(
            rgb.map(|c| (f64::from(c) * (1.0 - share) + f64::from(grey) * share).round() as u8),
        )
    }

    /// The colour for text on top of this one.
    pub(crate) fn contrasting(self) -> Self {
        let Self::Rgb(rgb) = self else { return INK };
        let [red, green, blue] = rgb.map(f64::from);
        if 0.299 * red + 0.587 * green + 0.114 * blue < 135.0 { WHITE } else { INK }
    }
}

impl fmt::Display for Paint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rgb([red, green, blue]) => write!(f, "#{red:02x}{green:02x}{blue:02x}"),
            Self::Hatch => f.write_str("url(#hatch)"),
            Self::None => f.write_str("none"),
        }
    }
}
