//! SVG to PNG, with the bundled font and nothing from the system.

use png::{ColorType, DeflateCompression, Encoder, EncodingError, Filter};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

use crate::draw::text::font_file;

const ZOOM: f32 = 2.0;
const MOST_PIXELS: f32 = 2e8;

/// A figure could not be turned into a PNG, as when it has too many panels.
#[derive(Debug, thiserror::Error)]
#[error("cannot render the figure as PNG: {0}")]
pub struct PngError(String);

struct BundledFont;

impl FontResolver for BundledFont {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        Some(FontKey(u64::from(font.weight() > 500)))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        Some(FontData::new(font_file(key.0 == 1), 0))
    }
}

/// Lays out the text of an SVG document in the bundled font.
pub(crate) fn parse(svg: &str) -> Result<Tree, PngError> {
    let resolvers = Resolvers { font: &BundledFont, ..Resolvers::default() };
    Tree::from_str(svg, &Options::default(), &resolvers)
        .map_err(|error| PngError(error.to_string()))
}

pub(crate) fn render(svg: &str) -> Result<Vec<u8>, PngError> {
    let tree = parse(svg)?;
    let (width, height) = (tree.size().width() * ZOOM, tree.size().height() * ZOOM);
    let mut pixmap = (width * height <= MOST_PIXELS)
        .then(|| Pixmap::new(width as u32, height as u32))
        .flatten()
        .ok_or_else(|| PngError(format!("{width} × {height} pixels is too large")))?;
    resvg::render(&tree, Transform::from_scale(ZOOM, ZOOM), &mut pixmap.as_mut());
    encode(&pixmap).map_err(|error| PngError(error.to_string()))
}

/// A figure is opaque, so its alpha can go, and its premultiplied colours are the plain ones.
fn encode(pixmap: &Pixmap) -> Result<Vec<u8>, EncodingError> {
    let (pixels, _) = pixmap.data().as_chunks::<4>();
    let colours = Vec::from_iter(pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]));
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, pixmap.width(), pixmap.height());
    encoder.set_color(ColorType::Rgb);
    // Most rows of a plot repeat the one above, which needs no search for filters or long matches.
    encoder.set_filter(Filter::Up);
    encoder.set_deflate_compression(DeflateCompression::Level(1));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(colours.as_flattened())?;
    writer.finish()?;
    Ok(file)
}
