//! Values over two categorical axes, as a heat map or a surface.

mod colour_bar;
mod heat_map;
mod interactive;
mod marks;
mod surface;

use std::collections::BTreeMap;

pub use marks::Marks;

use crate::axis::Scale;
use crate::draw::{Paint, Swatch};
use crate::figure::Room;
use crate::{Axis, Categories, Panel};
use heat_map::Cells;

/// A position along x, then one along y.
type Cell = (usize, usize);

const NO_VALUE: &str = "no value";
/// Beyond this many, cells would swell a page with their tooltips.
const MOST_TIPS: usize = 10_000;

/// One value for each pair of categories, with marks on chosen cells.
#[derive(Clone, Debug)]
pub struct GridPlot {
    x: Categories,
    y: Categories,
    axis: Axis,
    values: Vec<f64>,
    /// What tooltips tell beside the values, each with its label.
    others: Vec<(String, Vec<f64>)>,
    marks: Vec<Marks>,
    path_name: String,
    path: Vec<Cell>,
    infinity: &'static str,
}

impl GridPlot {
    /// Takes `value(x, y)` for every cell. Values without a place on `axis` are drawn as missing.
    pub fn new(
        x: Categories,
        y: Categories,
        axis: Axis,
        value: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let mut plot = Self {
            x,
            y,
            axis,
            values: Vec::new(),
            others: Vec::new(),
            marks: Vec::new(),
            path_name: String::new(),
            path: Vec::new(),
            infinity: NO_VALUE,
        };
        plot.values = plot.cells().map(|(x, y)| value(x, y)).collect();
        plot
    }

    /// Adds another quantity of the same unit to the tooltips.
    #[must_use]
    pub fn also(mut self, label: impl Into<String>, value: impl Fn(usize, usize) -> f64) -> Self {
        self.others.push((label.into(), self.cells().map(|(x, y)| value(x, y)).collect()));
        self
    }

    /// Says what an infinite value stands for.
    #[must_use]
    pub fn infinity_means(mut self, name: &'static str) -> Self {
        self.infinity = name;
        self
    }

    /// Adds marks, on top of earlier ones. Cells outside the grid are ignored, and a set without
    /// cells stays out of the legend.
    #[must_use]
    pub fn marks(mut self, mut marks: Marks) -> Self {
        marks.cells.retain(|&(cell, _)| self.contains(cell));
        if !marks.cells.is_empty() {
            self.marks.push(marks);
        }
        self
    }

    /// Sets arrows from each cell `(x, y)` to the next. Repeat a cell to close a cycle.
    #[must_use]
    pub fn path(
        mut self,
        name: impl Into<String>,
        cells: impl IntoIterator<Item = (usize, usize)>,
    ) -> Self {
        self.path_name = name.into();
        self.path = cells.into_iter().filter(|&cell| self.contains(cell)).collect();
        self
    }

    /// The view from above, with a colour bar, and with the values written out if there is room.
    pub fn heat_map(&self) -> Panel {
        self.heat_map_with(Cells::Drawn)
    }

    /// As [`Self::heat_map`], with tooltips on a page.
    pub fn described_heat_map(&self) -> Panel {
        self.heat_map_with(if self.values.len() <= MOST_TIPS {
            Cells::Described
        } else {
            Cells::Drawn
        })
    }

    fn heat_map_with(&self, cells: Cells) -> Panel {
        Panel::for_any_room(|room| self.heat_map_in(room, cells))
    }

    fn heat_map_in(&self, room: Room, cells: Cells) -> Panel {
        let scale = self.scale();
        let mut panel = heat_map::draw(self, &scale, cells, room);
        self.add_marks_to_legend(&mut panel);
        if self.path.len() > 1 {
            panel.legend.add(Swatch::Arrow, &self.path_name);
        }
        let missing = Vec::from_iter(self.count_missing(&scale).into_keys());
        if !missing.is_empty() {
            panel.legend.add(Swatch::Area(Paint::Hatch), &missing.join(" or "));
        }
        panel
    }

    /// The view in three dimensions, from the low side, in the heat map's colours. It has the
    /// marks but not the path.
    pub fn surface(&self) -> Panel {
        Panel::for_any_room(|room| self.surface_in(room))
    }

    fn surface_in(&self, room: Room) -> Panel {
        let scale = self.scale();
        let mut panel = surface::draw(self, &scale, room);
        self.add_marks_to_legend(&mut panel);
        for (name, count) in self.count_missing(&scale) {
            let which = if name == NO_VALUE {
                "without a value".to_owned()
            } else {
                format!("that are {name}")
            };
            panel.note_left_out(&format!("cells of the surface {which}"), count);
        }
        panel
    }

    fn scale(&self) -> Scale {
        Scale::fit(&self.axis, self.values.iter().copied())
    }

    /// What a value without a place on the axis is called.
    fn missing_name(&self, value: f64) -> &'static str {
        if value.is_infinite() { self.infinity } else { NO_VALUE }
    }

    fn print(&self, scale: &Scale, value: f64) -> String {
        if value.is_finite() {
            scale.print_fully(value)
        } else {
            self.missing_name(value).to_owned()
        }
    }

    /// The lines of a cell's tooltip.
    fn describe(&self, scale: &Scale, cell: Cell) -> Vec<String> {
        let others = self.others.iter().map(|(label, values)| (label, values));
        let quantities = [(&scale.title, &self.values)].into_iter().chain(others);
        let values = quantities.map(|(label, values)| {
            format!("{label}: {}", self.print(scale, values[self.index(cell)]))
        });
        let marks = self.marks.iter().filter(|marks| marks.cells.iter().any(|it| it.0 == cell));
        let place = [self.x.describe(cell.0), self.y.describe(cell.1)];
        values.chain(place).chain(marks.map(|marks| marks.name.clone())).collect()
    }

    fn count_missing(&self, scale: &Scale) -> BTreeMap<&'static str, usize> {
        let mut counts = BTreeMap::new();
        for &value in self.values.iter().filter(|&&value| scale.fraction(value).is_none()) {
            *counts.entry(self.missing_name(value)).or_default() += 1;
        }
        counts
    }

    fn add_marks_to_legend(&self, panel: &mut Panel) {
        for marks in &self.marks {
            panel.legend.add(Swatch::Mark(marks.shape), &marks.name);
        }
    }

    fn contains(&self, (x, y): Cell) -> bool {
        x < self.x.names.len() && y < self.y.names.len()
    }

    fn cells(&self) -> impl Iterator<Item = Cell> {
        (0..self.x.names.len()).flat_map(|x| (0..self.y.names.len()).map(move |y| (x, y)))
    }

    fn index(&self, (x, y): Cell) -> usize {
        x * self.y.names.len() + y
    }

    fn value(&self, cell: Cell) -> f64 {
        self.values[self.index(cell)]
    }
}
