//! Wormhole switching in a cluster's torus.

use makespan_model::{Topology, Wormhole};
use makespan_torus::{Network, Routing, Switching};

use crate::diagnostic::Result;
use crate::field::{At, Context, Field};
use crate::keys::{LimitKeys, NetworkKeys, SwitchingName};
use crate::torus::locate;
use crate::tree::Node;

const FLIT: &str = "16 B";
/// A transfer takes far longer to simulate as flits than as a flow.
const MOST_TASKS: u64 = 1_000_000;
const MOST_STUDY_TASKS: u64 = 10_000_000;

/// The routers, if transfers travel as flits. That lowers the `limits` that are not given.
pub(super) fn build(
    keys: &mut NetworkKeys,
    topology: &Topology,
    limits: &mut LimitKeys,
    context: &mut Context,
) -> Result<Option<Wormhole>> {
    let Topology::Torus { shape } = topology else { return Ok(None) };
    if *keys.switching == SwitchingName::Flow {
        let own = ["flit", "virtual_channels", "routing"].into_iter();
        for entry in own.filter_map(|key| keys.node.entry(key)) {
            let warning = entry.place.error(format!("`{}` has no effect on flows", entry.key));
            context.warn(warning.help("add switching = \"wormhole\""));
        }
        return Ok(None);
    }
    let place = keys.switching.place();
    if let Some(uplink) = &keys.uplink {
        let error = uplink.error("flows can share an `uplink`, but flits cannot");
        return Err(error
            .related(place, "flits")
            .help("remove it: the broker uses its router's links"));
    }
    let default = Switching::default();
    let lanes = At::implied(default.virtual_channels as u64, place);
    let switching = Switching {
        virtual_channels: **keys.virtual_channels.get_or_insert(lanes) as usize,
        routing: **keys.routing.get_or_insert(At::implied(default.routing, place)),
        ..default
    };
    Network::check(shape, &switching).map_err(|why| locate(&keys.node, &why))?;
    if limits.node.get("tasks").is_none() {
        limits.tasks = At::implied(MOST_TASKS, place);
    }
    if limits.node.get("study_tasks").is_none() {
        limits.study_tasks = At::implied(MOST_STUDY_TASKS, place);
    }
    Ok(Some(Wormhole {
        flit: **keys.flit.get_or_insert(Field::read(&Node::new(place, FLIT), context)?),
        virtual_channels: switching.virtual_channels,
        adaptive: switching.routing == Routing::Duato,
    }))
}
