//! Slurm's lists of resources, and its amounts with suffixes.

use crate::number::parse_plain;

pub(super) const MEBIBYTE: f64 = 1_048_576.0;

/// The bit that marked mebibytes as per CPU before Slurm 17.02. Later versions print it as part of
/// the amount.
const PER_CPU: u32 = 1 << 31;

/// What a job asked for or got, over all its nodes. 0 is none, or unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Amounts {
    pub cpus: u32,
    pub nodes: u32,
    pub gpus: u32,
    pub memory: f64,
}

/// What an amount of memory is given for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Per {
    Node,
    Cpu,
}

/// What a list of TRES or GRES says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct ResourceList<'t> {
    pub amounts: Amounts,
    /// Empty unless it names exactly one.
    pub gpu_type: &'t str,
    pub has_licences: bool,
    /// Whether it has generic resources other than GPUs, or GPUs of several types.
    pub has_others: bool,
}

impl<'t> ResourceList<'t> {
    /// Reads `cpu=4,mem=2G,gres/gpu=2,gres/gpu:a100=2`.
    pub(super) fn of_tres(text: &'t str) -> Option<Self> {
        let mut list = Self::default();
        let mut typed = 0_u32;
        let mut rest = text;
        while !rest.is_empty() {
            let (item, after) = split_at_byte(rest, b',').unwrap_or((rest, ""));
            rest = after;
            let (name, value) = split_at_byte(item, b'=')?;
            match name {
                "cpu" => list.amounts.cpus = count(value)?,
                "node" => list.amounts.nodes = count(value)?,
                "mem" => list.amounts.memory = memory(value)?.0,
                "gres/gpu" => list.amounts.gpus = count(value)?,
                // The last two are measurements.
                "billing" | "gres/gpumem" | "gres/gpuutil" => {}
                _ if value == "0" => {}
                _ => match name.strip_prefix("gres/gpu:") {
                    Some(kind) => {
                        list.note_type(kind, typed > 0);
                        typed = typed.saturating_add(count(value)?);
                    }
                    None => {
                        list.has_licences |= name.starts_with("license/");
                        list.has_others |= name.starts_with("gres/");
                    }
                },
            }
        }
        // The untyped total includes the typed GPUs.
        list.amounts.gpus = list.amounts.gpus.max(typed);
        Some(list)
    }

    /// Reads `gpu:a100:2,mic:1`, whose counts are for each of so many `nodes`.
    pub(super) fn of_gres(text: &'t str, nodes: u32) -> Self {
        let mut list = Self::default();
        for item in text.split(',').filter(|item| !["", "none", "(null)"].contains(item)) {
            let (nodes, item) = item.strip_prefix("PER_JOB:").map_or((nodes, item), |i| (1, i));
            let item = ["PER_NODE:", "gres:", "gres/"]
                .iter()
                .fold(item, |item, prefix| item.strip_prefix(prefix).unwrap_or(item));
            match item.strip_prefix("gpu") {
                Some("") => list.add_gpus("1", nodes),
                Some(rest) if rest.starts_with([':', '=']) => list.add_gpus(&rest[1..], nodes),
                _ => list.has_others |= !item.ends_with(":0"),
            }
        }
        list
    }

    /// Adds `2`, `a100` or `a100:2` for each of so many `nodes`.
    pub(super) fn add_gpus(&mut self, text: &'t str, nodes: u32) {
        let (kind, last) = text.rsplit_once([':', '=']).unwrap_or(("", text));
        let (kind, each) = last.parse::<u32>().map_or((text, 1), |each| (kind, each));
        if each > 0 && !kind.is_empty() {
            self.note_type(kind, self.amounts.gpus > 0);
        }
        self.amounts.gpus = self.amounts.gpus.saturating_add(each.saturating_mul(nodes.max(1)));
    }

    fn note_type(&mut self, kind: &'t str, is_second: bool) {
        self.gpu_type = if is_second { "" } else { kind };
        self.has_others |= is_second;
    }
}

/// Items are so short that this beats `split_once`.
#[inline]
fn split_at_byte(text: &str, mark: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == mark)?;
    Some((&text[..at], &text[at + 1..]))
}

/// The value of `12` or `1.5K`, and whether it has a suffix. These go in steps of 1024.
#[inline]
fn scaled(text: &str) -> Option<(f64, bool)> {
    let last = text.as_bytes().last()?.to_ascii_uppercase();
    let (number, power) = match b"KMGTP".iter().position(|&suffix| suffix == last) {
        Some(index) => (&text[..text.len() - 1], index + 1),
        None => (text, 0),
    };
    let number = parse_plain(number).filter(|number| (0.0..1e9).contains(number))?;
    Some((number.abs() * (1_u64 << (10 * power)) as f64, power > 0))
}

#[inline]
pub(super) fn count(text: &str) -> Option<u32> {
    let value = text.parse().ok();
    value.or_else(|| u32::try_from(scaled(text)?.0.round() as u64).ok())
}

/// The bytes of `2000M`, and what they are for if it says so, as `2000Mn` and `2000Mc` do.
#[inline]
pub(super) fn memory(text: &str) -> Option<(f64, Option<Per>)> {
    let (amount, per) = match text.as_bytes().last()? {
        b'n' => (&text[..text.len() - 1], Some(Per::Node)),
        b'c' => (&text[..text.len() - 1], Some(Per::Cpu)),
        // Some versions print `0?` for no request.
        b'?' => (&text[..text.len() - 1], None),
        _ => (text, None),
    };
    let flagged = amount.strip_suffix('M').filter(|digits| digits.len() == 10);
    if let Some(each) = flagged.and_then(|digits| digits.parse::<u32>().ok()?.checked_sub(PER_CPU))
    {
        return Some((f64::from(each) * MEBIBYTE, Some(Per::Cpu)));
    }
    let (value, has_suffix) = scaled(amount)?;
    Some(((if has_suffix { value } else { value * MEBIBYTE }).round(), per))
}
