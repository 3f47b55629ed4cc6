//! Reading an SVG document back.

use resvg::usvg::roxmltree::{Document, Node};

use crate::{Figure, Panel};

pub(super) struct Picture(pub String);

/// A filled rectangle, placed from the top left corner of its panel's data area.
#[derive(Debug)]
pub(super) struct Block {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub fill: String,
}

fn attribute(node: Node, name: &str) -> String {
    node.attribute(name).unwrap_or_default().to_owned()
}

fn number(node: Node, name: &str) -> f64 {
    attribute(node, name).parse().unwrap()
}

impl Picture {
    pub(super) fn of(panel: Panel) -> Self {
        Self(Figure::new("").panel(panel).svg())
    }

    /// Reads the elements within groups of a class, or all of them if `class` is empty.
    pub(super) fn select<T>(&self, class: &str, tag: &str, read: impl Fn(Node) -> T) -> Vec<T> {
        let document = Document::parse(&self.0).unwrap();
        let is_within = |node: &Node| node.ancestors().any(|up| attribute(up, "class") == class);
        let nodes = document.descendants().filter(|node| node.has_tag_name(tag));
        nodes.filter(is_within).map(read).collect()
    }

    pub(super) fn texts(&self, class: &str) -> Vec<String> {
        self.select(class, "text", |node| node.text().unwrap_or_default().replace('\u{a0}', " "))
    }

    pub(super) fn says(&self, words: &str) -> bool {
        self.texts("").join(" ").contains(words)
    }

    pub(super) fn blocks(&self, class: &str) -> Vec<Block> {
        self.select(class, "rect", |node| Block {
            x: number(node, "x"),
            y: number(node, "y"),
            width: number(node, "width"),
            height: number(node, "height"),
            fill: attribute(node, "fill"),
        })
    }

    /// The corners of each path that is made of straight lines.
    pub(super) fn paths(&self, class: &str) -> Vec<Vec<(f64, f64)>> {
        self.select(class, "path", |node| {
            let data = attribute(node, "d");
            let pairs = data.split(['M', 'L', 'Z', 'h']).filter_map(|pair| pair.split_once(' '));
            pairs.map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())).collect()
        })
    }

    /// Where the bottom axis has a label.
    pub(super) fn x_of(&self, label: &str) -> f64 {
        let labels = self.select("bottom-axis", "text", |node| {
            (node.text() == Some(label)).then(|| number(node, "x"))
        });
        labels.into_iter().flatten().next().expect(label)
    }
}

/// Within a pixel.
#[track_caller]
pub(super) fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1.0, "{found} is not {expected}");
}
