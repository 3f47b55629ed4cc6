//! Text is legible, as measured by the renderer and not by the code that placed it.

use resvg::tiny_skia::{Pixmap, Point};
use resvg::usvg::{Group, Node};

use super::picture::Picture;
use super::samples;
use crate::{Axis, Figure, RowPlot, png};

type Quad = [Point; 4];

/// Each text with the corners of its ink on the page.
fn collect_texts(group: &Group, texts: &mut Vec<(String, Quad)>) {
    for node in group.children() {
        match node {
            Node::Group(group) => collect_texts(group, texts),
            Node::Text(text) => {
                let ink = text.flattened().bounding_box().unwrap();
                let (left, top, right, bottom) = (ink.left(), ink.top(), ink.right(), ink.bottom());
                let mut quad =
                    [(left, top), (right, top), (right, bottom), (left, bottom)].map(Point::from);
                text.abs_transform().map_points(&mut quad);
                texts.push((text.chunks()[0].text().to_owned(), quad));
            }
            _ => {}
        }
    }
}

/// Whether all of `other` lies beyond one edge of `quad`.
fn is_beyond(quad: &Quad, other: &Quad) -> bool {
    (0..4).any(|corner| {
        let edge = quad[(corner + 1) % 4] - quad[corner];
        other.iter().all(|&point| edge.cross(point - quad[corner]) < 0.0)
    })
}

#[test]
fn no_text_is_clipped_or_touches_another() {
    for figure in samples::all() {
        let tree = png::parse(&figure.svg()).unwrap();
        let mut texts = Vec::new();
        collect_texts(tree.root(), &mut texts);
        assert!(texts.len() > 10);
        let (across, down) = (0.0..tree.size().width(), 0.0..tree.size().height());
        for (index, (text, quad)) in texts.iter().enumerate() {
            let on_page = |at: &Point| across.contains(&at.x) && down.contains(&at.y);
            assert!(quad.iter().all(on_page), "{text} is clipped");
            for (other_text, other) in &texts[..index] {
                assert!(
                    is_beyond(quad, other) || is_beyond(other, quad),
                    "{text} touches {other_text}"
                );
            }
        }
    }
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    let [first, second] = [samples::all(), samples::all()];
    for (first, second) in first.iter().zip(&second) {
        assert!(first.svg() == second.svg());
    }
    assert!(first[5].png().unwrap() == second[5].png().unwrap());
}

#[test]
fn a_png_is_twice_the_size_of_its_svg_and_shows_text() {
    let figure = Figure::new("Only a title");
    let size = png::parse(&figure.svg()).unwrap().size();
    let image = Pixmap::decode_png(&figure.png().unwrap()).unwrap();
    assert_eq!(image.width() as f32, 2.0 * size.width());
    assert_eq!(image.height() as f32, 2.0 * size.height());
    assert!(image.pixels().iter().filter(|pixel| pixel.red() < 100).count() > 500);
}

#[test]
fn a_png_holds_the_pixels_that_the_renderer_itself_would_save() {
    let figure = &samples::all()[5];
    let ours = Pixmap::decode_png(&figure.png().unwrap()).unwrap();
    let mut plain = Pixmap::new(ours.width(), ours.height()).unwrap();
    let zoom = resvg::tiny_skia::Transform::from_scale(2.0, 2.0);
    resvg::render(&png::parse(&figure.svg()).unwrap(), zoom, &mut plain.as_mut());
    assert!(plain.pixels().iter().all(|pixel| pixel.is_opaque()));
    assert!(ours == Pixmap::decode_png(&plain.encode_png().unwrap()).unwrap());
}

#[test]
fn a_page_too_large_for_a_png_is_an_error() {
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="50000" height="50000"/>"#;
    assert!(png::render(svg).unwrap_err().to_string().contains("too large"));
}

#[test]
fn markup_and_control_characters_in_names_stay_text() {
    let plot =
        RowPlot::new(Axis::new("]]>&amp;")).row("<b>\"a\"\0\u{1b}\u{202e}\nz</b>", 1.0, None);
    let picture = Picture(Figure::new("</title><script/>").panel(plot.bars()).svg());
    for text in ["<b>\"a\" z</b>", "]]>&amp;", "</title><script/>"] {
        assert!(picture.says(text), "{text}");
    }
    assert!(picture.select("", "script", |_| ()).is_empty());
}

#[test]
fn a_remark_on_one_panel_names_it() {
    let rows =
        |count| (0..count).fold(RowPlot::new(Axis::new("")), |plot, _| plot.row("", 1.0, None));
    let figure =
        Figure::new("").panel(rows(1).bars().titled("Few")).panel(rows(70).bars().titled("Many"));
    assert!(Picture(figure.svg()).says("Many – The first 64 of 70 rows."));
}
