//! The lines before the events: all that it takes to build the scenario again.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use makespan_broker::{Policy, policy_info};
use makespan_model::{Directory, HostId};
use makespan_scenario::{Bundle, BundledFile, PolicyInfo, Rules};
use serde::{Deserialize, Serialize};

use super::encode::append;
use super::{FORMAT, LineReader, LineWriter, VERSION, json_problem};
use crate::Error;

/// The most bytes of a data file in one line.
const PIECE: usize = 1 << 16;

/// The first line.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    format: String,
    version: u64,
    /// The release that wrote it.
    makespan: String,
    policy: PolicyEntry,
    scenario: ScenarioEntry,
    files: Vec<FileEntry>,
    pub(crate) vm_hosts: Vec<Option<String>>,
    /// The time at which the clock of the run started, unless that is 0.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) origin: f64,
}

fn is_zero(number: &f64) -> bool {
    *number == 0.0
}

/// Enough of a policy to check a scenario that names it.
#[derive(Serialize, Deserialize)]
struct PolicyEntry {
    name: String,
    params: Vec<String>,
    uses_ties: bool,
    uses_order: bool,
    /// Release 1 does not say, since only its policy `plan` did.
    uses_plan: Option<bool>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    places_vms: bool,
}

#[derive(Serialize, Deserialize)]
struct ScenarioEntry {
    name: String,
    text: String,
    overrides: Vec<Vec<String>>,
    /// The rules by which its data files were read: 2, or none for those of release 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rules: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct FileEntry {
    name: String,
    round: usize,
    size: u64,
}

/// A line that holds some of a data file.
#[derive(Serialize, Deserialize)]
struct Piece {
    file: usize,
    #[serde(flatten)]
    contents: Contents,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Contents {
    Text(String),
    Base64(String),
}

/// The name of each VM's host.
pub(crate) fn placement(nodes: &Directory, vm_hosts: &[Option<HostId>]) -> Vec<Option<String>> {
    vm_hosts.iter().map(|host| host.map(|host| nodes.name(host.node()))).collect()
}

/// A newer format may differ in anything else, so this comes before all other checks.
pub(super) fn check_format(line: &[u8]) -> Result<(), Error> {
    #[derive(Deserialize)]
    struct Identity {
        format: String,
        version: u64,
    }
    let is_as_written = line.starts_with(format!(r#"{{"format":"{FORMAT}""#).as_bytes());
    match serde_json::from_slice::<Identity>(line) {
        Ok(Identity { format, version }) if format == FORMAT => match version {
            0 => Err(Error::at(1, "there is no format 0")),
            1..=VERSION if is_as_written => Ok(()),
            1..=VERSION => {
                Err(Error::at(1, "its JSON has been reformatted; use the original file"))
            }
            _ => Err(Error::NewerFormat(version)),
        },
        _ if is_as_written && line.contains(&b'\r') => {
            Err(Error::at(1, "its lines end in CR alone; save it with LF or CRLF"))
        }
        // It is cut off or damaged, which reading on will tell.
        _ if is_as_written => Ok(()),
        _ => Err(Error::NotATrace("its first line is not the header that `run --trace` writes")),
    }
}

impl Header {
    pub(crate) fn new(
        bundle: &Bundle,
        policy: &Policy,
        vm_hosts: Vec<Option<String>>,
        origin: f64,
    ) -> Self {
        let PolicyInfo { name, params, uses_ties, uses_order, uses_plan, places_vms, .. } =
            policy_info(policy);
        let params = params.iter().map(|parameter| parameter.name().to_owned()).collect();
        let entry = |file: &BundledFile| FileEntry {
            name: file.name.clone(),
            round: file.round,
            size: file.bytes.len() as u64,
        };
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            makespan: env!("CARGO_PKG_VERSION").to_owned(),
            policy: PolicyEntry {
                name,
                params,
                uses_ties,
                uses_order,
                uses_plan: Some(uses_plan),
                places_vms,
            },
            scenario: ScenarioEntry {
                name: bundle.label.clone(),
                text: bundle.text.clone(),
                overrides: bundle.overrides.clone(),
                rules: (bundle.rules == Rules::Current).then_some(2),
            },
            files: bundle.files.iter().map(entry).collect(),
            vm_hosts,
            origin,
        }
    }

    pub(crate) fn policy(&self) -> PolicyInfo {
        let policy = &self.policy;
        PolicyInfo {
            name: policy.name.clone(),
            params: policy.params.iter().map(Into::into).collect(),
            uses_ties: policy.uses_ties,
            uses_order: policy.uses_order,
            places_vms: policy.places_vms,
            uses_plan: policy.uses_plan.unwrap_or(policy.name == "plan"),
            ..PolicyInfo::default()
        }
    }

    pub(crate) fn write(
        &self,
        bundle: &Bundle,
        out: &mut LineWriter<impl Write>,
    ) -> io::Result<()> {
        out.line(|line| append(line, self))?;
        for (file, BundledFile { bytes, .. }) in bundle.files.iter().enumerate() {
            for piece in bytes.chunks(PIECE) {
                let contents = match str::from_utf8(piece) {
                    Ok(text) => Contents::Text(text.to_owned()),
                    Err(_) => Contents::Base64(BASE64_STANDARD.encode(piece)),
                };
                out.line(|line| append(line, &Piece { file, contents }))?;
            }
        }
        out.check()
    }

    pub(crate) fn read(lines: &mut LineReader<'_>) -> Result<(Self, Bundle), Error> {
        let header: Self = checked_line(lines)?;
        let limit = lines.limits.data_files;
        if header.files.iter().map(|file| file.size).fold(0, u64::saturating_add) > limit {
            return Err(Error::TooLarge { line: 1, what: "its data files", limit });
        }
        let files = header.files.iter().enumerate().map(|(index, file)| file.read(index, lines));
        let bundle = Bundle {
            label: header.scenario.name.clone(),
            text: header.scenario.text.clone(),
            overrides: header.scenario.overrides.clone(),
            files: files.collect::<Result<_, _>>()?,
            rules: header.scenario.rules.map_or(Rules::Release1, |_| Rules::Current),
        };
        Ok((header, bundle))
    }
}

impl FileEntry {
    fn read(&self, index: usize, lines: &mut LineReader<'_>) -> Result<BundledFile, Error> {
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < self.size {
            let Piece { file, contents } = checked_line(lines)?;
            let is_decoded = match contents {
                Contents::Text(text) => bytes.write_all(text.as_bytes()).is_ok(),
                Contents::Base64(text) => BASE64_STANDARD.decode_vec(text, &mut bytes).is_ok(),
            };
            if !is_decoded || file != index || bytes.len() as u64 > self.size {
                let why = format!("it is not the next piece of {}", self.name);
                return Err(Error::at(lines.line().0, why));
            }
        }
        let name = self.name.clone();
        Ok(BundledFile { path: name.clone().into(), name, round: self.round, bytes: bytes.into() })
    }
}

/// The next line, which a checksum must cover: a wrong digit could ask for any amount of memory.
fn checked_line<T: for<'a> Deserialize<'a>>(lines: &mut LineReader<'_>) -> Result<T, Error> {
    if !lines.advance()? {
        return Err(Error::at(lines.checked(), "it closes before its header is complete"));
    }
    if lines.line().0 > lines.checked() {
        lines.take_failure()?;
    }
    let (number, text) = lines.line();
    serde_json::from_str(text).map_err(|error| Error::at(number, json_problem(&error)))
}
