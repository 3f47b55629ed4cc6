//! A study of latency against load in a wormhole torus: a file with `[torus]` and no cluster.

use std::path::Path;

use makespan_torus::{Config, ConfigError, Model, Settings, Switching, Traffic};

use crate::diagnostic::{Error, Result, Warning};
use crate::field::{Context, Field, Units, given};
use crate::files::Files;
use crate::keys::{ScenarioKeys, TorusFileKeys, TorusKeys};
use crate::table::Layout;
use crate::tree::{Entry, Node};

/// A checked study of a torus.
#[derive(Clone, Debug)]
pub struct TorusStudy {
    /// The torus and its load.
    pub config: Config,
    /// Why it may be modelled but not simulated, if so.
    pub obstacle: Option<Error>,
    /// The seed of every random stream.
    pub seed: u64,
    /// What is allowed but probably not meant.
    pub warnings: Vec<Warning>,
    /// TOML with overrides and defaults, which loads to an equal study.
    pub resolved_toml: String,
}

impl TorusStudy {
    pub(crate) fn read(document: &Node, torus: &Entry) -> Result<Self> {
        refuse_mixture(document, torus)?;
        let files = Files::on_disk(Path::new(""));
        let mut context = Context::new(&files);
        let keys = TorusFileKeys::read(document, &mut context)?;
        let config =
            Config::for_model(settings(&keys.torus)).map_err(|why| locate(&torus.node, &why))?;
        let obstacle = config.check_cost().err().map(|why| {
            let error = locate(&torus.node, &why);
            match Model::new(&config) {
                Ok(_) => error.help("`makespan torus --model-only` needs no simulation"),
                Err(_) => error,
            }
        });
        if let Some(share) = &keys.torus.hotspot_share
            && *keys.torus.traffic != Traffic::Hotspot
        {
            let warning = share.error("`hotspot_share` has no effect on this traffic");
            context.warn(warning.help("add traffic = \"hotspot\""));
        }
        let Some(toml::Value::Table(resolved)) = keys.write(Units::AsWritten) else {
            unreachable!("keys are written as a table")
        };
        let resolved_toml = resolved.to_string();
        Ok(Self { config, obstacle, seed: *keys.seed, warnings: context.warnings, resolved_toml })
    }
}

/// The error for a study of a torus where a cluster is wanted.
pub(crate) fn not_a_cluster(document: &Node, torus: &Entry) -> Error {
    refuse_mixture(document, torus).err().unwrap_or_else(|| {
        let error = torus.place.error("this is a study of a torus, with no hosts or users to run");
        error.help(format!("use `makespan torus {}`", document.place.source.label))
    })
}

fn refuse_mixture(document: &Node, torus: &Entry) -> Result<()> {
    let takes = |layout: Layout, entry: &Entry| layout.keys.iter().any(|key| key.name == entry.key);
    let is_foreign =
        |entry: &&Entry| takes(ScenarioKeys::LAYOUT, entry) && !takes(TorusFileKeys::LAYOUT, entry);
    let Some(foreign) = document.entries()?.iter().find(is_foreign) else { return Ok(()) };
    let message =
        format!("[torus] is a study of its own, and cannot stand beside `{}`", foreign.key);
    Err(torus.place.error(message).related(&foreign.place, "part of a cluster").help(
        "give it a file of its own; for a cluster on a torus, \
         set topology = \"torus\" under [network]",
    ))
}

/// The torus's error, placed at the key of `table` that it names.
pub(crate) fn locate(table: &Node, why: &ConfigError) -> Error {
    table.place_of(why.key).error(why.to_string())
}

fn settings(keys: &TorusKeys) -> Settings {
    Settings {
        radix: *keys.radix as usize,
        dimensions: *keys.dimensions as usize,
        switching: Switching {
            virtual_channels: *keys.virtual_channels as usize,
            routing: *keys.routing,
            ports: *keys.ports,
            buffer: *keys.buffer,
            hop_delay: *keys.hop_delay,
            credit_delay: *keys.credit_delay,
            startup: *keys.startup,
        },
        message_flits: *keys.message_flits,
        broadcast_share: *keys.broadcast_share,
        traffic: *keys.traffic,
        hotspot_share: given(&keys.hotspot_share).unwrap_or(Settings::default().hotspot_share),
        self_traffic: *keys.self_traffic,
        rates: keys.rates.as_ref().map(|rates| rates.items.iter().map(|rate| **rate).collect()),
        cycles: given(&keys.cycles),
    }
}
