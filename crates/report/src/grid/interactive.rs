//! A grid as the page's script needs it. `grid.js` describes the fields.

use serde_json::{Value, json};

use super::{Cell, Cells, GridPlot, Marks, colour_bar, surface};
use crate::draw::text::printable;
use crate::{Categories, Panel, pack};

/// Heights and colours come in so many steps above the lowest.
const LEVELS: u32 = 511;
const MARK_RADIUS: f64 = 5.5;

impl GridPlot {
    /// The heat map without its colours, and the data for those, for hovering and for the surface.
    pub(crate) fn interactive(&self) -> (Panel, Value) {
        let scale = self.scale();
        let level = |&value: &f64| {
            scale.fraction(value).map_or(-1, |at| (at * f64::from(LEVELS)).round() as i64)
        };
        let quantity = |label: &str, values: &[f64]| {
            let texts = pack::texts(values.iter().map(|&value| self.print(&scale, value)));
            json!({ "label": one_line(label), "values": texts })
        };
        let others = self.others.iter().map(|(label, values)| quantity(label, values));
        let quantities: Value =
            [quantity(&scale.title, &self.values)].into_iter().chain(others).collect();
        let colour =
            |level| colour_bar::colour(&scale, f64::from(level) / f64::from(LEVELS)).to_string();
        let [x, y] = surface::floor_axes(self, &scale);
        let mut marks: Vec<&Marks> = self.marks.iter().collect();
        marks.sort_by_key(|marks| !marks.shape.is_stroke());
        let data = json!({
            "x": categories(&self.x, x.reversed),
            "y": categories(&self.y, y.reversed),
            "ticks": scale.ticks(6),
            "palette": (0..=LEVELS).map(colour).collect::<Value>(),
            "levels": pack::numbers(self.values.iter().map(level)),
            "quantities": quantities,
            "marks": marks.iter().map(|marks| self.marks_data(marks)).collect::<Value>(),
            "pathName": one_line(&self.path_name),
            "path": self.path.iter().map(|&cell| self.index(cell)).collect::<Value>(),
        });
        (self.heat_map_with(Cells::LeftToScript), data)
    }

    fn marks_data(&self, marks: &Marks) -> Value {
        let sized =
            |(cell, size): (Cell, f64)| json!([self.index(cell), (size * 100.0).round() / 100.0]);
        json!({
            "name": one_line(&marks.name),
            "outline": marks.shape.outline((0.0, 0.0), MARK_RADIUS).data(),
            "fill": marks.shape.mark_fill().to_string(),
            "cells": marks.sized().map(sized).collect::<Value>(),
        })
    }
}

fn categories(categories: &Categories, reversed: bool) -> Value {
    let names: Value = categories.names.iter().map(|name| one_line(name)).collect();
    json!({ "label": one_line(&categories.label), "names": names, "reversed": reversed })
}

fn one_line(text: &str) -> String {
    printable(text).collect()
}
