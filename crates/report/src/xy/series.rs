//! One series and its look.

use super::Projection;
use super::annotations::Obstacles;
use super::thin::{self, Placed};
use crate::Panel;
use crate::draw::paint::{BLUE, GREEN, INK, MUTED, ORANGE, PURPLE, SKY, VERMILION};
use crate::draw::{Canvas, Paint, Path, Pen, Point, Shape, Swatch};

/// Seven colours and five shapes pair up in 35 ways. Yellow is too faint for a line.
const COLOURS: [Paint; 7] = [BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INK];
const SHAPES: [Shape; 5] =
    [Shape::Circle, Shape::Square, Shape::Triangle, Shape::Diamond, Shape::Star];
/// Lines change their pattern each time that the colours run out.
const SOLID_PATTERNS: [&str; 3] = ["", "0.5 3.5", "9 4 0.5 4"];
const DASHED_PATTERNS: [&str; 3] = ["5 5", "12 5", "5 4 0.5 4 0.5 4"];
/// Beyond this many, points are small dots.
const MOST_SHAPES: usize = 150;
/// Beyond this many, points would swell a page with their tooltips.
const MOST_TIPS: usize = 5000;

/// How a series is drawn. Lines join points in the order of x, and break where y is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A solid line.
    Line,
    /// A dashed line, as for a bound.
    Dashed,
    /// Each y holds until the next x. On a log axis, an x of zero is at the left edge.
    Steps,
    /// Points alone.
    Points,
    /// A solid line through visible points.
    LineAndPoints,
}

/// Named points `(x, y)` that belong together.
#[derive(Clone, Debug)]
pub struct Series {
    name: String,
    style: Style,
    pub(super) points: Vec<Point>,
    pub(super) intervals: Vec<(f64, f64)>,
    details: Vec<Vec<String>>,
    pub(super) muted: bool,
}

impl Series {
    /// A series. One with an empty name stays out of the legend.
    pub fn new(
        name: impl Into<String>,
        style: Style,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        Self {
            name: name.into(),
            style,
            points: points.into_iter().collect(),
            intervals: Vec::new(),
            details: Vec::new(),
            muted: false,
        }
    }

    /// Adds whiskers `(low, high)` in y, in the order of the points. NaN stands for none.
    #[must_use]
    pub fn intervals(mut self, intervals: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.intervals = intervals.into_iter().collect();
        self
    }

    /// Adds lines to the tooltips, in the order of the points. Dense points have none without them.
    #[must_use]
    pub fn details(mut self, details: impl IntoIterator<Item = Vec<String>>) -> Self {
        self.details = details.into_iter().collect();
        self
    }

    /// Draws the series in grey, as the background to others.
    #[must_use]
    pub fn muted(mut self) -> Self {
        self.muted = true;
        self
    }

    /// Draws in the `look`-th colour and shape, and returns how many points have no place.
    pub(super) fn draw(
        &self,
        panel: &mut Panel,
        projection: &Projection,
        look: usize,
        obstacles: &mut Obstacles,
    ) -> usize {
        let (colour, shape) = if self.muted {
            (MUTED, Shape::Circle)
        } else {
            (COLOURS[look % COLOURS.len()], SHAPES[look % SHAPES.len()])
        };
        let patterns = match self.style {
            Style::Dashed => DASHED_PATTERNS,
            _ => SOLID_PATTERNS,
        };
        let round = if self.muted { 0 } else { look / COLOURS.len() };
        let pen = Pen { dashes: patterns[round % patterns.len()], ..Pen::new(colour, 1.7) };
        let placed = self.place(projection);
        let runs = match self.style {
            Style::Points => vec![thin::cloud(&placed)],
            _ => thin::line(&placed),
        };
        let kept = || runs.iter().flatten();
        let is_dense = kept().count() > MOST_SHAPES;
        let has_line = self.style != Style::Points;
        let has_points = !has_line || (self.style == Style::LineAndPoints && !is_dense);

        panel.canvas.group("series", |canvas| {
            for &(index, (x, _)) in kept() {
                if let Some(&(low, high)) =
                    self.intervals.get(index).filter(|(low, high)| !low.is_nan() && !high.is_nan())
                {
                    let [low, high] =
                        [low, high].map(|end| (x, projection.down(projection.y.nearest(end))));
                    canvas.whisker(low, high, Pen::new(colour, 1.0));
                    obstacles.add_line(&[low, high]);
                }
            }
            if has_line {
                self.draw_runs(canvas, &runs, pen, obstacles);
            }
            if has_points {
                let points = || kept().map(|&(_, at)| at);
                points().for_each(|at| obstacles.add_point(at));
                if is_dense {
                    canvas.stroke(&Path::dots(points()), Pen::new(colour, 3.4));
                } else {
                    points().for_each(|at| shape.draw_point(canvas, at, colour));
                }
            }
        });
        if self.details.is_empty() && has_points && !is_dense {
            self.add_tips(&mut panel.canvas, projection, kept().map(|&(index, _)| index));
        } else if self.details.len() <= MOST_TIPS {
            self.add_tips(&mut panel.canvas, projection, 0..self.details.len());
        }
        let shape = if is_dense { Shape::Circle } else { shape };
        panel.legend.add(
            Swatch::Series(has_line.then_some(pen), has_points.then_some((shape, colour))),
            &self.name,
        );
        self.points.len() - placed.iter().filter(|point| point.y.is_some()).count()
    }

    fn add_tips(
        &self,
        canvas: &mut Canvas,
        projection: &Projection,
        indices: impl Iterator<Item = usize>,
    ) {
        for index in indices {
            let Some(&point) = self.points.get(index) else { continue };
            let Some(at) = projection.point(point) else { continue };
            let mut lines = projection.describe(point, self.intervals.get(index).copied()).to_vec();
            lines.extend((!self.name.is_empty()).then(|| self.name.clone()));
            lines.extend(self.details.get(index).into_iter().flatten().cloned());
            canvas.tip(at, &lines);
        }
    }

    fn place(&self, projection: &Projection) -> Vec<Placed> {
        let place = |(index, &(x, y)): (usize, &Point)| {
            let left_edge = (self.style == Style::Steps && x == 0.0).then_some(0.0);
            let y = projection.y.fraction(y).map(|fraction| projection.down(fraction));
            Some(Placed { index, x: projection.across(x).or(left_edge)?, y })
        };
        self.points.iter().enumerate().filter_map(place).collect()
    }

    fn draw_runs(
        &self,
        canvas: &mut Canvas,
        runs: &[thin::Run],
        pen: Pen,
        obstacles: &mut Obstacles,
    ) {
        for run in runs {
            let mut corners: Vec<Point> = Vec::new();
            for &(_, (x, y)) in run {
                if let (Style::Steps, Some(&(_, held))) = (self.style, corners.last()) {
                    if x == 0.0 {
                        // What rises at the left edge would only paint over the axis.
                        corners.clear();
                    } else {
                        corners.push((x, held));
                    }
                }
                corners.push((x, y));
            }
            obstacles.add_line(&corners);
            if corners.len() == 1 {
                canvas.stroke(&Path::dots(corners), Pen::new(pen.colour, 4.0));
            } else {
                canvas.line(corners, pen);
            }
        }
    }
}
