//! Networks whose times are drawn: a law of latency, or a model of whole messages.

use makespan_fit::read_model;
use makespan_model::{Chance, Link, NetworkSpec, Topology};
use makespan_workload::{Limits, ReadOptions, Rules};

use super::law;
use crate::diagnostic::{Error, Place, Result};
use crate::field::{Context, Field};
use crate::keys::{HostLinkKeys, NetworkKeys};
use crate::quantities::{Latency, Measure};
use crate::tree::Node;

/// The mean latency of a link, and its law unless it is constant.
pub(super) fn latency(keys: &NetworkKeys) -> Result<(f64, Option<Chance>)> {
    let law = law::build(&keys.latency)?;
    let mean = law.mean();
    if !(0.0..=Latency::RANGE.most).contains(&mean) {
        let error = keys.node.place_of("latency").error("this law has no finite mean");
        return Err(error.help("give it a `max`"));
    }
    Ok((mean, law.as_constant().is_none().then_some(Chance::Latency(law))))
}

/// The network of `model`, if that key is given.
pub(super) fn measured(
    keys: &mut NetworkKeys,
    limits: Limits,
    context: &mut Context,
) -> Result<Option<NetworkSpec>> {
    let Some(file) = &keys.model else { return Ok(None) };
    // Of a model and links, the one that a later override gives replaces the other.
    let later = |key| keys.node.get(key)?.overridden_since(file.place().round() + 1);
    if let Some(place) = ["bandwidth", "uplink", "latency"].into_iter().find_map(later) {
        if keys.bandwidth.is_none() {
            let fault = place.error("this replaces `model` with links of unlimited bandwidth");
            let fault = fault.help("set `network.bandwidth` too, or the whole table `network`");
            match context.files.rules {
                Rules::Current => return Err(fault),
                Rules::Release1 => context.warn(fault),
            }
        }
        keys.model = None;
        return Ok(None);
    }
    // A `latency` of 0 is the default, and stands in every resolved scenario.
    let has_latency = law::build(&keys.latency)?.as_constant() != Some(0.0);
    let stated = ["bandwidth", "uplink"].into_iter().chain(has_latency.then_some("latency"));
    let mut entries = stated.filter_map(|key| keys.node.entry(key));
    if let Some(entry) = entries.find(|entry| entry.node.place.round() >= file.place().round()) {
        return Err(beside_model(&format!("`{}`", entry.key), &entry.place, file.place()));
    }
    (keys.bandwidth, keys.uplink) = (None, None);
    keys.latency = Field::read(&Node::new(file.place(), 0), context)?;
    let options = ReadOptions { rules: context.files.rules, ..limits.into() };
    let read = || file.read(|path| read_model(path, &options));
    let model = file.parsed(context).models.get_or_make(options.clone(), read)?;
    let link = Link { bandwidth: model.line().bandwidth, latency: model.line().latency };
    if link.bandwidth.is_infinite() {
        let message =
            "this model has no bandwidth, so any amount of data moves as fast as a little";
        let help = "fit it to several message sizes, up to the largest that is sent";
        context.warn(file.place().error(message).help(help));
    }
    let chance = Some(Chance::Messages(model));
    Ok(Some(NetworkSpec { chance, ..NetworkSpec::new(Topology::Full, link, None) }))
}

/// Refuses a host's own link where it contradicts what the network draws.
pub(super) fn check_host_link(
    link: &HostLinkKeys,
    keys: &NetworkKeys,
    chance: Option<&Chance>,
) -> Result<()> {
    match (chance, &link.latency) {
        (Some(Chance::Messages(_)), _) => {
            Err(beside_model("a host's `link`", &link.node.place, keys.node.place_of("model")))
        }
        (Some(Chance::Latency(_)), Some(own)) => Err(own
            .error("a host cannot have its own `latency` where the network's is a law")
            .related(keys.node.place_of("latency"), "the law")
            .help("remove it, or give the network a constant `latency`")),
        _ => Ok(()),
    }
}

fn beside_model(what: &str, place: &Place, model: &Place) -> Error {
    place
        .error(format!("{what} cannot stand beside `model`, which gives a transfer's whole time"))
        .related(model, "the model")
        .help("remove it; for links that transfers share, drop `model` and make `latency` a law")
}
