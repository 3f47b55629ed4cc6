//! Quantities as people write them: `500 us`, `1 Gbit/s`, `400 MIPS`.

use std::fmt;

/// The joules in a kilowatt-hour.
pub const JOULES_PER_KWH: f64 = 3.6e6;

/// A kind of quantity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// Seconds.
    Time,
    /// Bytes.
    Data,
    /// Flop. One instruction counts as one flop.
    Work,
    /// Bytes per second.
    Bandwidth,
    /// Flop per second.
    Speed,
    /// Watts.
    Power,
}

impl Dimension {
    /// The unit of a bare number.
    pub fn base_unit(self) -> &'static str {
        self.words().1
    }

    /// A few units of this kind, for a message.
    pub fn examples(self) -> &'static str {
        self.words().2
    }

    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Time => ("a time", "s", "us, ms, s, min, h or d"),
            Self::Data => ("a size", "B", "B, kB, MB, GB or GiB"),
            Self::Work => ("an amount of work", "flop", "flop, Mflop, Gflop or MI"),
            Self::Bandwidth => ("a bandwidth", "B/s", "MB/s, Gbit/s or Gbps"),
            Self::Speed => ("a speed", "flop/s", "Mflop/s, Gflop/s, GFLOPS or MIPS"),
            Self::Power => ("a power", "W", "W or kW"),
        }
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.words().0)
    }
}

/// Why text is not the quantity that was wanted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum UnitError {
    /// It does not begin with a finite number.
    #[error(
        "expected {0}: a finite number, then a unit such as {examples}",
        examples = .0.examples()
    )]
    NoNumber(Dimension),
    /// Its number has a comma.
    #[error("a comma in a number is ambiguous: use a decimal point, and no thousands separator")]
    Comma,
    /// Its unit is not known.
    #[error(
        "unknown unit `{0}`: expected {1}, in a unit such as {examples}",
        examples = .1.examples()
    )]
    Unknown(String, Dimension),
    /// Its unit is of another kind.
    #[error(
        "`{0}` is {1}, but {2} is wanted here, in a unit such as {examples}",
        examples = .2.examples()
    )]
    WrongKind(String, Dimension, Dimension),
    /// Its unit could mean bits or bytes.
    #[error("`{0}` could mean bits or bytes: write `bit` or `B`, as in Gbit/s or GB")]
    BitsOrBytes(String),
}

/// A unit's size in base units. It is a fraction so that `500 us` is the double nearest 0.0005.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    times: f64,
    over: f64,
}

impl Unit {
    /// The base unit of any dimension.
    pub const BASE: Self = Self { times: 1.0, over: 1.0 };

    /// The unit written `text`, which must measure `wanted`. No text means the base unit.
    pub fn parse(text: &str, wanted: Dimension) -> Result<Self, UnitError> {
        let text = text.trim();
        if text.is_empty() {
            return Ok(Self::BASE);
        }
        let compact: String = text.split_whitespace().collect();
        match lookup(&compact) {
            Some((found, _)) if found != wanted => {
                Err(UnitError::WrongKind(text.to_owned(), found, wanted))
            }
            Some(_) if bits_or_bytes(&compact) => Err(UnitError::BitsOrBytes(text.to_owned())),
            Some((_, unit)) => Ok(unit),
            None => Err(UnitError::Unknown(text.to_owned(), wanted)),
        }
    }

    /// `value` of this unit, in base units.
    #[inline]
    pub fn to_base(self, value: f64) -> f64 {
        value * self.times / self.over
    }
}

/// A number as a message shows it: in full, with an exponent only where its zeros would be many.
pub fn legible(number: f64) -> String {
    let is_plain = number == 0.0 || (1e-4..1e10).contains(&number.abs());
    if is_plain { number.to_string() } else { format!("{number:e}") }
}

/// The quantity written `text`, in base units. A bare number is in base units already.
pub fn parse(text: &str, wanted: Dimension) -> Result<f64, UnitError> {
    let text = text.trim();
    let numeric = |c: char| c.is_ascii_digit() || "+-._eE".contains(c);
    let digits = text.find(|c| !numeric(c)).unwrap_or(text.len());
    // An `E` without an exponent begins the unit, as in `1Eflop`.
    let number = text[..digits].trim_end_matches(['e', 'E']);
    let unit = &text[number.len()..];
    if unit.starts_with(',') {
        return Err(UnitError::Comma);
    }
    let value = number.replace('_', "").parse().map_err(|_| UnitError::NoNumber(wanted))?;
    let value = Unit::parse(unit, wanted)?.to_base(value);
    if value.is_finite() { Ok(value) } else { Err(UnitError::NoNumber(wanted)) }
}

/// Whether a unit with a lone `b` lacks the letter case that tells bits from bytes.
fn bits_or_bytes(unit: &str) -> bool {
    let lower = unit.to_lowercase();
    let symbol = lower.strip_suffix("/s").or(lower.strip_suffix("/sec")).unwrap_or(&lower);
    if symbol.ends_with("bps") {
        return unit.ends_with("PS");
    }
    if !symbol.ends_with('b') || symbol.ends_with("ib") || unit.contains('B') {
        return false;
    }
    // `Gb/s` is standard for bits, but `Gb` and `gb/s` are as often meant as bytes.
    symbol.len() == lower.len() || unit.starts_with(['m', 'g', 't', 'p'])
}

fn lookup(unit: &str) -> Option<(Dimension, Unit)> {
    let lower = unit.to_lowercase();
    if let Some(time) = time_unit(&lower) {
        return Some((Dimension::Time, time));
    }
    let per_second = lower.strip_suffix("/s").or(lower.strip_suffix("/sec"));
    let stem = per_second.unwrap_or(&lower);
    let (data, work) = match per_second {
        Some(_) => (Dimension::Bandwidth, Dimension::Speed),
        None => (Dimension::Data, Dimension::Work),
    };
    let lone_b = if unit.contains('B') { 1.0 } else { 8.0 };
    let symbols = [
        ("bytes", data, 1.0),
        ("byte", data, 1.0),
        ("bits", data, 8.0),
        ("bit", data, 8.0),
        ("b", data, if stem.ends_with("ib") { 1.0 } else { lone_b }),
        ("flop", work, 1.0),
        ("flops", Dimension::Speed, 1.0),
        ("i", work, 1.0),
    ];
    let whole = [("bps", Dimension::Bandwidth, lone_b), ("ips", Dimension::Speed, 1.0)];
    let power = match unit {
        "W" | "w" | "watt" | "watts" => Some(Unit::BASE),
        "mW" => Some(Unit { times: 1.0, over: 1e3 }),
        "kW" | "KW" | "kw" => Some(Unit { times: 1e3, over: 1.0 }),
        "MW" => Some(Unit { times: 1e6, over: 1.0 }),
        _ => None,
    };
    let whole = whole.into_iter().filter(|_| per_second.is_none());
    let prefixed = symbols.into_iter().chain(whole).find_map(|(symbol, dimension, over)| {
        let times = prefix(stem.strip_suffix(symbol)?)?;
        Some((dimension, Unit { times, over }))
    });
    prefixed.or(power.map(|unit| (Dimension::Power, unit)))
}

fn time_unit(lower: &str) -> Option<Unit> {
    let (times, over) = match lower {
        "ns" | "nanosecond" | "nanoseconds" => (1.0, 1e9),
        "us" | "µs" | "μs" | "usec" | "microsecond" | "microseconds" => (1.0, 1e6),
        "ms" | "msec" | "millisecond" | "milliseconds" => (1.0, 1e3),
        "s" | "sec" | "secs" | "second" | "seconds" => (1.0, 1.0),
        "m" | "min" | "mins" | "minute" | "minutes" => (60.0, 1.0),
        "h" | "hr" | "hrs" | "hour" | "hours" => (3600.0, 1.0),
        "d" | "day" | "days" => (86_400.0, 1.0),
        "week" | "weeks" => (604_800.0, 1.0),
        _ => return None,
    };
    Some(Unit { times, over })
}

fn prefix(lower: &str) -> Option<f64> {
    let (letter, base) = match lower.strip_suffix('i') {
        Some(letter) if !letter.is_empty() => (letter, 1024_u64),
        _ => (lower, 1000),
    };
    let power = ["", "k", "m", "g", "t", "p", "e"].iter().position(|&known| known == letter)?;
    Some(base.pow(power as u32) as f64)
}
