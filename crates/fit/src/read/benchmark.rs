//! The output of ping-pong benchmarks, which gives one mean time for each size.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use makespan_stats::{Distribution, Empirical, Line, MessageModel, ModelError};
use makespan_workload::ReadError;

use crate::sample::TIMES;

const UNCHANGED: &str = "give the output of one run of osu_latency or IMB PingPong, unchanged";

/// What IMB prints in place of a time.
const GIVEN_UP: [&str; 3] = ["time-out", "out-of-mem", "int-overflow"];

/// A program that prints half of the mean round trip, in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Benchmark {
    /// `osu_latency`, of the OSU Micro-Benchmarks.
    Osu,
    /// PingPong, of the Intel MPI Benchmarks.
    Imb,
}

impl fmt::Display for Benchmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Osu => "osu_latency",
            Self::Imb => "IMB PingPong",
        })
    }
}

/// Mean times, which give a latency and a bandwidth but no distribution.
#[derive(Clone, Debug, PartialEq)]
pub struct MeanTimes {
    /// What wrote them.
    pub benchmark: Benchmark,
    /// Bytes and one-way seconds, by rising size.
    pub means: Vec<(u64, f64)>,
    /// The sizes that the benchmark gave up on, each with its word for why.
    pub skipped: Vec<(u64, &'static str)>,
    /// The closest latency and bandwidth.
    pub line: Line,
}

impl MeanTimes {
    /// The largest error of the line, as a share of the time measured.
    pub fn worst_error(&self) -> f64 {
        let error = |&(bytes, time): &(u64, f64)| (self.line.time(bytes as f64) / time - 1.0).abs();
        self.means.iter().map(error).fold(0.0, f64::max)
    }

    /// The model in which every message takes the mean time of its size.
    pub fn model(&self) -> Result<MessageModel, ModelError> {
        let constant = |&(bytes, time): &(u64, f64)| {
            Ok((bytes, Distribution::Empirical(Empirical::new(vec![time], &[1])?)))
        };
        MessageModel::new(self.means.iter().map(constant).collect::<Result<_, ModelError>>()?)
    }
}

/// The means, or none if no benchmark wrote the text.
pub(super) fn read(text: &str, path: &Path) -> Result<Option<MeanTimes>, ReadError> {
    let mut reader = Reader::default();
    for (line, content) in (1..).zip(text.lines()) {
        let fault = |problem| ReadError::new(path, problem, UNCHANGED).on_line(line);
        reader.take(content.trim()).map_err(fault)?;
    }
    let Some(benchmark) = reader.benchmark else {
        return Ok(None);
    };
    let means: Vec<_> = reader.means.into_iter().collect();
    let mut problem = format!("the file has no times of {benchmark}");
    if let Some(title) = reader.other_title {
        problem += &format!(", but of `{title:.60}`, which does not time half a round trip");
    }
    let line = Line::through(&means).ok_or_else(|| ReadError::new(path, problem, UNCHANGED))?;
    Ok(Some(MeanTimes { benchmark, means, skipped: reader.skipped, line }))
}

#[derive(Default)]
struct Reader {
    benchmark: Option<Benchmark>,
    /// Whether the latest title is of a ping-pong. Other benchmarks print the same layout.
    in_ping_pong: bool,
    /// The position of the time in a row, and the fewest cells, once a header has given them.
    layout: Option<(usize, usize)>,
    means: BTreeMap<u64, f64>,
    skipped: Vec<(u64, &'static str)>,
    /// The first title of another benchmark.
    other_title: Option<String>,
}

impl Reader {
    fn take(&mut self, line: &str) -> Result<(), String> {
        if let Some(comment) = line.strip_prefix('#') {
            self.comment(&comment.split_whitespace().collect::<Vec<_>>());
        } else if let Some(layout) = self.layout {
            // MPI and batch systems print their own messages among the rows.
            if line.starts_with(|c: char| c.is_ascii_digit()) {
                self.row(line, layout)?;
            }
        }
        Ok(())
    }

    fn comment(&mut self, words: &[&str]) {
        let (benchmark, is_ping_pong) = match words {
            // `MPI-CUDA` is a ping-pong too, but `MPI_Put` is not.
            ["OSU", library, "Latency", "Test", ..] => {
                (Benchmark::Osu, library.split('-').next() == Some("MPI"))
            }
            ["OSU", ..] if words.contains(&"Test") => (Benchmark::Osu, false),
            ["Benchmarking", name] => (Benchmark::Imb, *name == "PingPong"),
            ["Size", "Latency" | "Avg", rest @ ..] if self.in_ping_pong => {
                self.layout = rest.first().filter(|unit| unit.ends_with("(us)")).map(|_| (1, 2));
                return;
            }
            ["bytes", ..] if self.in_ping_pong => {
                let time = words.iter().position(|word| ["t[usec]", "t_avg[usec]"].contains(word));
                self.layout = time.map(|position| (position, words.len()));
                return;
            }
            _ => return,
        };
        if !is_ping_pong {
            self.other_title.get_or_insert_with(|| words.join(" "));
        }
        (self.benchmark, self.in_ping_pong, self.layout) = (Some(benchmark), is_ping_pong, None);
    }

    fn row(&mut self, line: &str, (time, fewest): (usize, usize)) -> Result<(), String> {
        let cells: Vec<_> = line.split_whitespace().collect();
        let given_up = GIVEN_UP.into_iter().find(|word| line.contains(word));
        if let Some(skipped) = cells[0].parse().ok().zip(given_up) {
            self.skipped.push(skipped);
            return Ok(());
        }
        if cells.len() < fewest {
            return Err(format!("the row has fewer than the {fewest} cells of its header"));
        }
        let seconds = cells[time].parse().map(|microseconds: f64| microseconds / 1e6);
        match (cells[0].parse(), seconds) {
            (Ok(bytes), Ok(seconds)) if TIMES.contains(&seconds) => {
                let repeated = |_| Err(format!("the size of {bytes} bytes comes a second time"));
                self.means.insert(bytes, seconds).map_or(Ok(()), repeated)
            }
            _ => Err("the row does not hold a whole size and a time above 0".to_owned()),
        }
    }
}
