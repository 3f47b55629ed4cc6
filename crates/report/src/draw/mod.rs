//! What every plot draws with. Lengths are SVG pixels, and y grows downwards.

mod canvas;
mod geometry;
mod legend;
pub(crate) mod paint;
mod shape;
pub(crate) mod text;

pub(crate) use canvas::{Canvas, Path, Pen};
pub(crate) use geometry::{Point, Rect};
pub(crate) use legend::{Legend, Swatch};
pub(crate) use paint::Paint;
pub use shape::Shape;
pub(crate) use text::{Anchor, Font};
