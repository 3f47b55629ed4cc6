//! The page as text. `tests/browser` checks what a browser makes of it.

use super::samples;
use crate::{
    Axis, Categories, Document, Figure, GridPlot, Marks, Page, Playback, Shape, Slice, Table,
};

/// A page with `name` in every place that takes a name.
fn page_naming(name: &str) -> String {
    let mut document = Document::default();
    document.heading(name);
    document.say(name);
    document.figure(name, name);
    let mut table = Table::new([name]);
    table.row([name.to_owned()]);
    document.table(table);
    let mut playback = Playback::new(1);
    let slice = Slice {
        lane: 0,
        group: 0,
        cores: 1,
        assign: 0.0,
        start: 1.0,
        end: 2.0,
        finish: 3.0,
        lost: false,
        preempted: false,
    };
    playback.push(slice, || name.to_owned());
    let categories = || Categories::new(name, [name, name]);
    let grid = GridPlot::new(categories(), categories(), Axis::new(name), |x, y| (x + y) as f64)
        .marks(Marks::new(name, Shape::Star, [(0, 0)]))
        .path(name, [(0, 0), (1, 1)]);
    Page::new(name, &document)
        .figure(&Figure::new(name))
        .playback(&playback, |_| name.to_owned(), |_| 1, |_| name.to_owned())
        .grid(name, &grid)
        .html()
}

#[test]
fn no_name_adds_markup() {
    let tags = |name| page_naming(name).matches('<').count();
    assert_eq!(tags("</script><b>"), tags("[/script][b]"));
    assert_eq!(tags("<!--<script>"), tags("[!--[script]"));
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    assert_eq!(page_naming("alice"), page_naming("alice"));
}

#[test]
fn figures_follow_the_account_as_they_are() {
    let mut document = Document::default();
    document.say("The conclusion.");
    let [figure, ..] = samples::all();
    let html = Page::new("", &document).figure(&figure).html();
    assert!(html.find("<p>The conclusion.</p>").unwrap() < html.find(&figure.svg()).unwrap());
}

#[test]
fn a_huge_table_is_cut_and_says_so() {
    let mut table = Table::new(["user", "finish"]);
    (0..50_000).for_each(|index| table.row([format!("user-{index}"), "1 s".to_owned()]));
    let mut document = Document::default();
    document.table(table);
    let html = Page::new("", &document).html();
    assert_eq!(html.matches("<tr>").count(), 10_001);
    assert!(html.contains("the first 10,000 of 50,000 rows"));
    // The page's script then says that it saves only those.
    assert!(html.contains(r#"class="table boxed cut""#));
}

#[test]
fn a_picture_that_would_swell_the_page_is_left_out() {
    let [figure, ..] = samples::all();
    let mut document = Document::default();
    document.say("x".repeat(18_999_000));
    let html = Page::new("", &document).figure(&figure).html();
    assert!(html.len() < 20_000_000 && !html.contains("<figure>"));
    assert!(html.contains("too large for this page"));
}
