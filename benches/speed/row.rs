//! One row of the table.

use std::fmt::{self, Display};

pub(crate) const HEADER: &str = "\
| Group | Work | Ours | Peer | Ratio | Target | Met |
| --- | --- | --- | --- | --- | --- | --- |";

/// How to get what a measurement needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Missing(pub(crate) &'static str);

/// Something that can be had only where a peer or a file is installed.
pub(crate) type IfPresent<T> = Result<T, Missing>;

#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// The peer takes at least so many times as long.
    Faster(f64),
    /// Ours takes at most so many times as long.
    Within(f64),
}

pub(crate) struct Row {
    work: String,
    cells: [String; 4],
    met: IfPresent<bool>,
}

impl Row {
    /// Our seconds against those of a named peer.
    pub(crate) fn against(
        work: impl Display,
        ours: f64,
        (name, peer): (&str, IfPresent<f64>),
        target: Target,
    ) -> Self {
        let (goal, ratio) = match target {
            Target::Faster(least) => (
                format!("≥ {least}× faster"),
                peer.map(|peer| {
                    (format!("{}× faster", rounded(peer / ours)), peer >= least * ours)
                }),
            ),
            Target::Within(most) => (
                format!("≤ {most}× the time"),
                peer.map(|peer| {
                    (format!("{}× the time", rounded(ours / peer)), ours <= most * peer)
                }),
            ),
        };
        let met = ratio.as_ref().map(|&(_, met)| met).map_err(|&missing| missing);
        let peer = peer.map_or(name.to_owned(), |peer| format!("{name}: {}", time(peer)));
        let ratio = ratio.map(|(ratio, _)| ratio).unwrap_or_default();
        Self { work: work.to_string(), cells: [time(ours), peer, ratio, goal], met }
    }

    pub(crate) fn seconds(work: impl Display, ours: f64, most: f64) -> Self {
        Self::alone(work, time(ours), format!("≤ {most} s"), ours <= most)
    }

    pub(crate) fn millions_a_second(work: impl Display, per_second: f64, least: f64) -> Self {
        let ours = per_second / 1e6;
        Self::alone(work, format!("{} M/s", rounded(ours)), format!("≥ {least} M/s"), ours >= least)
    }

    pub(crate) fn megabytes(work: impl Display, bytes: IfPresent<f64>, most: f64) -> Self {
        match bytes.map(|bytes| bytes / 1e6) {
            Ok(ours) => Self::alone(
                work,
                format!("{} MB", rounded(ours)),
                format!("< {most} MB"),
                ours < most,
            ),
            Err(missing) => Self::skipped(work, missing),
        }
    }

    pub(crate) fn skipped(work: impl Display, missing: Missing) -> Self {
        Self { work: work.to_string(), cells: Default::default(), met: Err(missing) }
    }

    fn alone(work: impl Display, ours: String, goal: String, met: bool) -> Self {
        let cells = [ours, String::new(), String::new(), goal];
        Self { work: work.to_string(), cells, met: Ok(met) }
    }
}

impl Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "| {} | {} | ", self.work, self.cells.join(" | "))?;
        match self.met {
            Ok(true) => write!(f, "yes |"),
            Ok(false) => write!(f, "**no** |"),
            Err(Missing(advice)) => write!(f, "skipped: {advice} |"),
        }
    }
}

fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", rounded(seconds / size))
}

/// To three digits, or to a whole number if that has more.
fn rounded(value: f64) -> String {
    let places = usize::from(value < 100.0) + usize::from(value < 10.0) + usize::from(value < 0.1);
    format!("{value:.places$}")
}
