//! The network-model file: TOML, in seconds and bytes, with a table for each size.
//! `docs/measuring.md` gives its keys.

use std::ops::Range;
use std::path::Path;

use makespan_stats::{
    CappedLaw, Distribution, Empirical, LawKind, MessageModel, ModelError, Stalled, TimeLaw,
};
use makespan_workload::{ReadError, ReadOptions, read_lines};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

const FORMAT: i64 = 1;

const REPAIR: &str = "correct it, or write the model again with `makespan fit`";

/// Read on its own first, since a newer format may have any other keys.
#[derive(Deserialize)]
struct Version {
    format: Spanned<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileKeys {
    #[serde(rename = "format")]
    _format: i64,
    sizes: Vec<Spanned<SizeKeys>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SizeKeys {
    bytes: u64,
    law: Option<String>,
    shape: Option<f64>,
    loc: Option<f64>,
    scale: Option<f64>,
    max: Option<f64>,
    stall_share: Option<f64>,
    times: Option<Vec<f64>>,
    counts: Option<Vec<u64>>,
}

/// Why the keys of a size make no distribution.
#[derive(Debug, thiserror::Error)]
enum SizeError {
    #[error("`{}` is not one of the laws {}", .0, LawKind::ALL.map(LawKind::name).join(", "))]
    UnknownLaw(String),
    #[error("the {0} law needs `{1}`")]
    Missing(LawKind, &'static str),
    #[error("`{0}` has no meaning without `{1}`")]
    Stray(&'static str, &'static str),
    #[error("a size needs `law`, or `times`, or both and `stall_share`")]
    Shape,
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// The text of a model's file. Parsing it gives exactly the same model.
pub fn model_text(model: &MessageModel) -> String {
    let mut text = format!("# One-way message times, in seconds.\nformat = {FORMAT}\n");
    for (bytes, distribution) in model.sizes() {
        text += &format!("\n[[sizes]]\nbytes = {bytes}\n");
        text += &match distribution {
            Distribution::Law(law) => law_text(law),
            Distribution::Stalled(stalled) => {
                let share = number("stall_share", Some(stalled.share()));
                law_text(stalled.body()) + &share + &times_text(stalled.stalls())
            }
            Distribution::Empirical(times) => times_text(times),
        };
    }
    text
}

fn law_text(capped: &CappedLaw) -> String {
    let law = capped.law();
    format!("law = \"{}\"\n", law.kind())
        + &number("shape", law.shape())
        + &number("loc", Some(law.loc()))
        + &number("scale", Some(law.scale()))
        + &number("max", capped.max())
}

/// `Debug` gives the shortest digits that read back exactly, and always as a TOML float.
fn number(key: &str, value: Option<f64>) -> String {
    value.map(|value| format!("{key} = {value:?}\n")).unwrap_or_default()
}

fn times_text(listed: &Empirical) -> String {
    let times: Vec<_> = listed.times().iter().map(|time| format!("{time:?}")).collect();
    let counts: Vec<_> = listed.counts().map(|count| count.to_string()).collect();
    list("times", &times, 4) + &list("counts", &counts, 16)
}

fn list(key: &str, items: &[String], per_line: usize) -> String {
    let lines: Vec<_> = items.chunks(per_line).map(|line| line.join(", ")).collect();
    match &lines[..] {
        [line] => format!("{key} = [{line}]\n"),
        _ => format!("{key} = [\n  {},\n]\n", lines.join(",\n  ")),
    }
}

/// Reads and checks a model's file.
pub fn read_model(path: &Path, options: &ReadOptions) -> Result<MessageModel, ReadError> {
    parse_model(&read_lines(path, options).map_err(ReadError::in_toml)?, path)
}

/// Checks the text of a model's file. Errors name `file`.
pub fn parse_model(text: &str, file: &Path) -> Result<MessageModel, ReadError> {
    let source = Source { text, file };
    let format = source.parse::<Version>()?.format;
    if *format.get_ref() != FORMAT {
        let problem =
            format!("the model has format {format}, but this version reads format {FORMAT}");
        let fix = if *format.get_ref() > FORMAT { "use a newer makespan" } else { REPAIR };
        return Err(source.error(Some(format.span()), problem, fix));
    }
    let size = |keys: Spanned<SizeKeys>| {
        let (span, bytes) = (keys.span(), keys.get_ref().bytes);
        let fault = |error| source.error(Some(span), format!("at {bytes} bytes, {error}"), REPAIR);
        Ok((bytes, keys.into_inner().distribution().map_err(fault)?))
    };
    let sizes = source.parse::<FileKeys>()?.sizes.into_iter().map(size);
    MessageModel::new(sizes.collect::<Result<_, _>>()?)
        .map_err(|error| source.error(None, error.to_string(), REPAIR))
}

struct Source<'a> {
    text: &'a str,
    file: &'a Path,
}

impl Source<'_> {
    fn parse<T: DeserializeOwned>(&self) -> Result<T, ReadError> {
        toml::from_str(self.text).map_err(|error| {
            let problem = format!("this is not a network model: {}", error.message());
            self.error(error.span(), problem, REPAIR)
        })
    }

    fn error(&self, span: Option<Range<usize>>, problem: String, fix: &str) -> ReadError {
        let error = ReadError::new(self.file, problem, fix);
        let Some(span) = span else { return error };
        let line_ends = self.text.bytes().take(span.start).filter(|&byte| byte == b'\n');
        error.on_line(1 + line_ends.count() as u64)
    }
}

impl SizeKeys {
    fn distribution(self) -> Result<Distribution, SizeError> {
        let law = self.law()?;
        let times = match (self.times, self.counts) {
            (Some(times), counts) => {
                let counts = counts.unwrap_or_else(|| vec![1; times.len()]);
                Some(Empirical::new(times, &counts)?)
            }
            (None, Some(_)) => return Err(SizeError::Stray("counts", "times")),
            (None, None) => None,
        };
        match (law, self.stall_share, times) {
            (Some(law), None, None) => Ok(Distribution::Law(law)),
            (Some(body), Some(share), Some(stalls)) => {
                Ok(Distribution::Stalled(Stalled::new(body, share, stalls)?))
            }
            (None, None, Some(times)) => Ok(Distribution::Empirical(times)),
            _ => Err(SizeError::Shape),
        }
    }

    fn law(&self) -> Result<Option<CappedLaw>, SizeError> {
        let Some(name) = &self.law else {
            let keys = [
                ("shape", self.shape),
                ("loc", self.loc),
                ("scale", self.scale),
                ("max", self.max),
            ];
            let stray = keys.iter().find(|(_, value)| value.is_some());
            return stray.map_or(Ok(None), |(key, _)| Err(SizeError::Stray(key, "law")));
        };
        let kind = LawKind::ALL.into_iter().find(|kind| kind.name() == name);
        let kind =
            kind.ok_or_else(|| SizeError::UnknownLaw(name.escape_debug().take(40).collect()))?;
        let shape = self.shape.or((kind == LawKind::Exponential).then_some(1.0));
        let shape = shape.ok_or(SizeError::Missing(kind, "shape"))?;
        let scale = self.scale.ok_or(SizeError::Missing(kind, "scale"))?;
        let law = TimeLaw::new(kind, shape, self.loc.unwrap_or(0.0), scale);
        Ok(Some(CappedLaw::new(law.map_err(ModelError::from)?, self.max)?))
    }
}
