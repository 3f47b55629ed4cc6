//! Internal to `makespan`: the results of studies as text, plots, files and a page.
//!
//! Each result is a [`Report`], in a module of [`results`]. The rest draws from plain data.
//! Build a plot, turn it into a [`Panel`], and arrange panels in a [`Figure`], which gives SVG text
//! or PNG bytes. A [`Page`] puts a [`Document`], figures and interactive views in one HTML file.
//!
//! Only [`output`] touches files, and the same input gives the same bytes. Any input gives a
//! valid picture: what cannot be drawn is shown as missing or counted in the subtitle.
//!
//! ```
//! use makespan_report::{Axis, Figure, Series, Style, XyPlot};
//!
//! let times = [(120.0, 1.60), (240.0, 1.55), (400.0, 2.07)];
//! let plot = XyPlot::new(Axis::new("Block size"), Axis::time("Finish time"))
//!     .series(Series::new("simulated", Style::LineAndPoints, times))
//!     .annotate((240.0, 1.55), "best");
//! let svg = Figure::new("A lone user").panel(plot.panel()).svg();
//! assert!(svg.contains("Finish time (s)"));
//! ```

mod axis;
mod document;
mod draw;
mod figure;
mod gantt;
mod grid;
pub mod output;
mod pack;
mod page;
mod playback;
mod png;
pub mod results;
mod rows;
#[cfg(test)]
mod tests;
mod unit;
pub mod words;
mod xy;

pub use axis::{Axis, Categories};
pub use document::{Document, Table};
pub use draw::Shape;
pub use figure::{Figure, Panel};
pub use gantt::{Gantt, Slice};
pub use grid::{GridPlot, Marks};
pub use page::Page;
pub use playback::Playback;
pub use png::PngError;
pub use results::Report;
pub use rows::RowPlot;
pub use unit::DisplayUnit;
pub use xy::{Series, Style, XyPlot};
