//! The result of a run.

mod batsim;
mod clock;
mod cloud;
mod colours;
mod curves;
mod kept;
pub(super) mod partitions;
mod plots;
mod power;
mod streamed;
mod tasks;
mod text;

use makespan_engine::Summary;
use makespan_model::{Directory, Setup, node_id};
use makespan_study::{Caveat, FinishedRun};

use super::title::page_title;
use crate::output::{Folder, WriteError, cell};
use crate::{Document, Page, Report};
pub use kept::KeptTasks;
pub use streamed::StreamedFiles;
pub(super) use text::body;
pub use text::describe_clocks;

/// Its files are those that the totals give. [`StreamedFiles`] adds those of single tasks.
impl Report for FinishedRun {
    fn body(&self) -> Document {
        body(self, self.result())
    }

    fn caveats(&self) -> &[Caveat] {
        &self.result().caveats
    }

    fn write_files(&self, folder: &Folder) -> Result<Page, WriteError> {
        write_files(self, &self.document(), folder)
    }
}

pub(super) fn write_files(
    run: &FinishedRun,
    document: &Document,
    folder: &Folder,
) -> Result<Page, WriteError> {
    let setup = run.scenario.setup();
    let nodes = Directory::new(&setup.platform);
    write_hosts(folder, setup, &nodes, &run.summary)?;
    if setup.platform.network.is_some() {
        let mut links = folder.sheet("links.csv", ["link", "bytes", "utilisation"])?;
        run.summary.each_link(|link| {
            links.row((cell(&link.name(&nodes)), link.bytes, link.utilisation));
        });
        links.finish()?;
    }
    folder.scenario(&run.scenario)?;
    cloud::write(run, folder, Page::new(&page_title("A run", &run.scenario, [], &[]), document))
}

fn write_hosts(
    folder: &Folder,
    setup: &Setup,
    nodes: &Directory,
    summary: &Summary,
) -> Result<(), WriteError> {
    let header =
        ["host", "cores", "attempts", "core_seconds", "utilisation", "energy", "cost", "carbon"];
    let mut hosts = folder.sheet("hosts.csv", header)?;
    for (index, (group, used)) in setup.platform.each_host().zip(&summary.hosts).enumerate() {
        let (name, cores) = (nodes.name(node_id(index)), group.capacity.cores());
        let utilisation = summary.utilisation_of(std::slice::from_ref(&(index..index + 1))).cores;
        let (energy, cost) = (summary.host_energy.get(index), summary.host_cost.get(index));
        let carbon = summary.host_carbon.get(index);
        hosts.row((
            cell(&name),
            cores,
            used.attempts,
            used.busy,
            utilisation,
            energy,
            cost,
            carbon,
        ));
    }
    hosts.finish()
}
