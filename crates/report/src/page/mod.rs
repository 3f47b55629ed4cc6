//! One HTML file that works offline.

mod assets;
mod prose;

use crate::draw::paint::HATCH_DEFINITION;
use crate::playback::Names;
use crate::{Document, Figure, GridPlot, Playback};
use prose::element;

/// With the script and the style, a page stays under 20 MB.
const MOST_BYTES: usize = 19_000_000;
/// A larger figure comes without its narrow panels, which would take the room of other pictures.
const MOST_BYTES_WITH_PANELS: usize = 3_000_000;

/// A report: a document, and then pictures in the order in which they are added. One that would
/// take the file past 20 MB is left out, with a remark.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    body: String,
}

impl Page {
    /// A page that begins with the document.
    pub fn new(title: &str, document: &Document) -> Self {
        Self { title: title.to_owned(), body: prose::html(document) }
    }

    /// Adds a still picture.
    #[must_use]
    pub fn figure(self, figure: &Figure) -> Self {
        let markup = Some(figure.html()).filter(|html| html.len() <= MOST_BYTES_WITH_PANELS);
        self.picture(&format!("<figure>{}</figure>\n", markup.unwrap_or_else(|| figure.svg())))
    }

    /// Adds a run: a Gantt chart that zooms, utilisation and queue length over time, and a play
    /// control. It takes at most 17 MB. `lane_cores` gives a lane's capacity.
    #[must_use]
    pub fn playback(
        self,
        playback: &Playback,
        lane_name: impl Fn(usize) -> String,
        lane_cores: impl Fn(usize) -> u32,
        group_name: impl Fn(usize) -> String,
    ) -> Self {
        let names =
            Names { lane_name: &lane_name, lane_cores: &lane_cores, group_name: &group_name };
        let (legend, json) = playback.data(&names);
        let note = playback.note.as_deref().map(|note| element("p", note)).unwrap_or_default();
        let markup = note + &assets::PLAYER.replace("<!-- legend -->", &legend.html());
        self.interactive("player", playback.subject.heading, &markup, &json)
    }

    /// Adds a grid, as a heat map with values on hover and as a surface that rotates.
    #[must_use]
    pub fn grid(self, heading: &str, plot: &GridPlot) -> Self {
        let (heat_map, data) = plot.interactive();
        let picture = Figure::new("").panel(heat_map).html();
        let markup = assets::GRID.replace("<!-- heat map -->", &picture);
        self.interactive("grid", heading, &markup, &data.to_string())
    }

    fn interactive(self, class: &str, heading: &str, markup: &str, json: &str) -> Self {
        // Without `<`, no name can end the element early.
        let (heading, json) = (element("h2", heading), json.replace('<', r"\u003c"));
        self.picture(&format!(
            r#"<section class="{class}" aria-busy="true">{heading}
<noscript><p>This view needs JavaScript.</p></noscript>
{markup}<script type="application/json">{json}</script></section>
"#
        ))
    }

    fn picture(mut self, markup: &str) -> Self {
        let fits = self.body.len() + markup.len() <= MOST_BYTES;
        self.body += if fits { markup } else { "<p>A picture is too large for this page.</p>\n" };
        self
    }

    /// The whole file.
    pub fn html(&self) -> String {
        let [title, heading] = ["title", "h1"].map(|tag| element(tag, &self.title));
        let (style, script, body) = (assets::style(), assets::script(), &self.body);
        let policy = assets::security_policy(&style, &script);
        format!(
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
{title}
<style>{style}</style>
</head>
<body>
<svg class="shared" aria-hidden="true">{HATCH_DEFINITION}</svg>
<main>
{heading}
{body}</main>
<script type="module">{script}</script>
</body>
</html>
"#
        )
    }
}
