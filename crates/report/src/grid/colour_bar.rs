//! Colour maps and their key.

use crate::axis::Scale;
use crate::axis::ruler::{Ruler, Side};
use crate::draw::{Canvas, Paint, Rect};

const STEPS: u32 = 96;

/// Viridis, or blue through white to red about zero.
pub(super) fn colour(scale: &Scale, fraction: f64) -> Paint {
    let colour = if scale.diverging {
        colorous::RED_BLUE.eval_continuous(1.0 - fraction)
    } else {
        colorous::VIRIDIS.eval_continuous(fraction)
    };
    Paint::Rgb(colour.into_array())
}

/// Draws the key to the right of `frame`.
pub(super) fn draw(canvas: &mut Canvas, frame: Rect, scale: &Scale) {
    let bar = Rect::new((frame.right + 14.0, frame.top), 13.0, frame.height());
    let height = bar.height() / f64::from(STEPS);
    for step in (0..STEPS).map(f64::from) {
        let top = bar.top + step * height;
        // Each step reaches under the next, so that rounding leaves no gap.
        let bottom = (top + 2.0 * height).min(bar.bottom);
        canvas.tile(
            Rect { top, bottom, ..bar },
            colour(scale, 1.0 - (step + 0.5) / f64::from(STEPS)),
        );
    }
    Ruler::numeric(bar, Side::Right, scale).draw(canvas);
}
