//! The markup, style and script that every page carries.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

pub(super) const PLAYER: &str = include_str!("../../web/player.html");
pub(super) const GRID: &str = include_str!("../../web/grid.html");

/// Each module comes after those that it imports.
const MODULES: &[&str] = &[
    include_str!("../../web/dom.js"),
    include_str!("../../web/save.js"),
    include_str!("../../web/sketch.js"),
    include_str!("../../web/layout.js"),
    include_str!("../../web/figure.js"),
    include_str!("../../web/format.js"),
    include_str!("../../web/clock.js"),
    include_str!("../../web/unpack.js"),
    include_str!("../../web/run.js"),
    include_str!("../../web/entries.js"),
    include_str!("../../web/view.js"),
    include_str!("../../web/curve.js"),
    include_str!("../../web/load.js"),
    include_str!("../../web/profile.js"),
    include_str!("../../web/brush.js"),
    include_str!("../../web/paint.js"),
    include_str!("../../web/axes.js"),
    include_str!("../../web/chart.js"),
    include_str!("../../web/details.js"),
    include_str!("../../web/playhead.js"),
    include_str!("../../web/inspector.js"),
    include_str!("../../web/pinch.js"),
    include_str!("../../web/picture.js"),
    include_str!("../../web/tasks.js"),
    include_str!("../../web/waits.js"),
    include_str!("../../web/player.js"),
    include_str!("../../web/surface.js"),
    include_str!("../../web/grid.js"),
    include_str!("../../web/main.js"),
];

/// The modules joined into one, so their top-level names must differ.
pub(super) fn script() -> String {
    let mut in_import = false;
    joined(MODULES.iter().flat_map(|module| module.lines()).filter(|line| {
        let is_import = in_import || line.starts_with("import ");
        in_import = is_import && !line.ends_with(';');
        !is_import
    }))
}

pub(super) fn style() -> String {
    let sheets = [include_str!("../../web/page.css"), include_str!("../../web/player.css")];
    joined(sheets.iter().flat_map(|sheet| sheet.lines()))
}

/// A browser drops carriage returns before it checks a hash, so there must be none.
fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// Forbids the network, and every style and script but these.
pub(super) fn security_policy(style: &str, script: &str) -> String {
    let [style, script] = [style, script].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
    format!(
        "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; \
         img-src data:; base-uri 'none'; form-action 'none'"
    )
}
