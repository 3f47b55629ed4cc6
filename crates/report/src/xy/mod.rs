//! Series of points against two axes.

mod annotations;
mod series;
mod thin;

pub use series::{Series, Style};

use crate::axis::Scale;
use crate::axis::ruler::{Ruler, Side};
use crate::draw::{Point, Rect};
use crate::figure::Room;
use crate::{Axis, Categories, Panel};
use annotations::Obstacles;

#[derive(Clone, Debug)]
enum Horizontal<Numeric> {
    Numeric(Numeric),
    Categorical(Categories),
}

/// Lines, steps and points, with labels on chosen points.
#[derive(Clone, Debug)]
pub struct XyPlot {
    x: Horizontal<Axis>,
    y: Axis,
    series: Vec<Series>,
    annotations: Vec<(Point, String)>,
}

impl XyPlot {
    /// A plot over two numeric axes.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self::over(Horizontal::Numeric(x), y)
    }

    /// A plot whose x values are the positions 0, 1, 2… of categories.
    pub fn categorical(x: Categories, y: Axis) -> Self {
        Self::over(Horizontal::Categorical(x), y)
    }

    fn over(x: Horizontal<Axis>, y: Axis) -> Self {
        Self { x, y, series: Vec::new(), annotations: Vec::new() }
    }

    /// Adds a series in the next colour, on top of earlier ones.
    #[must_use]
    pub fn series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Rings the point `(x, y)` and labels it where there is room. Earlier labels choose first,
    /// and an empty one gives only the ring.
    #[must_use]
    pub fn annotate(mut self, point: (f64, f64), label: impl Into<String>) -> Self {
        self.annotations.push((point, label.into()));
        self
    }

    /// Draws the plot. Dense series are thinned to what the eye can tell apart.
    pub fn panel(&self) -> Panel {
        Panel::for_any_room(|room| match room {
            Room::Wide => self.draw(Panel::new(580.0, 360.0)),
            Room::Narrow => self.draw(Panel::new(265.0, 220.0)),
        })
    }

    fn draw(&self, mut panel: Panel) -> Panel {
        let frame = panel.frame;
        let projection = self.projection(frame);
        let left = Ruler::numeric(frame, Side::Left, &projection.y);
        let bottom = match &projection.x {
            Horizontal::Numeric(scale) => Ruler::numeric(frame, Side::Bottom, scale),
            Horizontal::Categorical(categories) => {
                Ruler::categorical(frame, Side::Bottom, categories)
            }
        };
        for ruler in [&left, &bottom] {
            ruler.draw_grid(&mut panel.canvas);
        }
        for ruler in [&left, &bottom] {
            ruler.draw(&mut panel.canvas);
        }

        let mut obstacles = Obstacles::default();
        let (mut colours_used, mut unplaced) = (0, 0);
        for series in &self.series {
            unplaced += series.draw(&mut panel, &projection, colours_used, &mut obstacles);
            colours_used += usize::from(!series.muted);
        }
        panel.note_left_out("points without a place on the axes", unplaced);

        let labels: Vec<(Point, &str)> = self
            .annotations
            .iter()
            .filter_map(|(at, label)| Some((projection.point(*at)?, label.as_str())))
            .collect();
        let written = panel
            .canvas
            .group("annotations", |canvas| annotations::draw(canvas, frame, &labels, obstacles));
        panel.note_left_out("labels that found no room", self.annotations.len() - written);
        panel
    }

    fn projection(&self, frame: Rect) -> Projection {
        let points = || {
            let annotated = self.annotations.iter().map(|(point, _)| point);
            self.series.iter().flat_map(|series| &series.points).chain(annotated)
        };
        let ends = self
            .series
            .iter()
            .flat_map(|series| &series.intervals)
            .flat_map(|&(low, high)| [low, high]);
        let x = match &self.x {
            Horizontal::Numeric(axis) => {
                Horizontal::Numeric(Scale::fit(axis, points().map(|point| point.0)).padded(0.03))
            }
            Horizontal::Categorical(categories) => Horizontal::Categorical(categories.clone()),
        };
        // Labels need room below the lowest point and above the highest.
        let padding = if self.annotations.is_empty() { 0.04 } else { 0.1 };
        let y = Scale::fit(&self.y, points().map(|point| point.1).chain(ends));
        let y = if self.y.is_zero_based() { y.padded_off_zero(padding) } else { y.padded(padding) };
        Projection { frame, x, y }
    }
}

/// Takes data to the page.
struct Projection {
    frame: Rect,
    x: Horizontal<Scale>,
    y: Scale,
}

impl Projection {
    fn across(&self, x: f64) -> Option<f64> {
        let fraction = match &self.x {
            Horizontal::Numeric(scale) => scale.fraction(x),
            Horizontal::Categorical(categories) => {
                Some(categories.fraction(x)).filter(|at| (0.0..=1.0).contains(at))
            }
        };
        Some(fraction? * self.frame.width())
    }

    /// The lines of a tooltip that say where a point is.
    fn describe(&self, (x, y): Point, interval: Option<(f64, f64)>) -> [String; 2] {
        let x = match &self.x {
            Horizontal::Numeric(scale) => scale.describe(x, None),
            Horizontal::Categorical(categories) => categories.describe(x as usize),
        };
        [self.y.describe(y, interval), x]
    }

    fn down(&self, fraction: f64) -> f64 {
        (1.0 - fraction) * self.frame.height()
    }

    fn point(&self, (x, y): Point) -> Option<Point> {
        Some((self.across(x)?, self.down(self.y.fraction(y)?)))
    }
}
