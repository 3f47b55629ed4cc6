//! Runs makespan and its peers on the same work, and prints a Markdown table.
//!
//! Arguments name the groups of rows to measure. docs/performance.md gives the method.

mod bag;
mod cliffs;
mod cloud;
mod cluster;
mod fit;
mod footprint;
mod games;
mod growth;
mod hold;
mod inputs;
mod peers;
mod policies;
mod python;
mod row;
mod schedulers;
mod site;
mod slurm;
mod timing;
mod torus;
mod traces;
mod work_dir;

use std::process::ExitCode;

use row::Row;
use work_dir::WorkDir;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Group = fn(&WorkDir) -> Result<Vec<Row>>;

const GROUPS: [(&str, Group); 23] = [
    ("hold", hold::rows),
    ("bag", bag::dedicated),
    ("shared", bag::shared),
    ("paper", games::paper),
    ("games", games::solving),
    ("fat-tree", cluster::fat_tree),
    ("vms", cluster::time_sharing),
    ("cloud", cloud::rows),
    ("features", cluster::features),
    ("memory", cluster::memory),
    ("footprint", footprint::rows),
    ("easy", schedulers::easy),
    ("conservative", schedulers::conservative),
    ("slurm", slurm::rows),
    ("gpus", slurm::gpus),
    ("heft", schedulers::heft),
    ("traces", traces::rows),
    ("fit", fit::rows),
    ("torus", torus::rows),
    ("python", python::rows),
    ("growth", growth::rows),
    ("cliffs", cliffs::rows),
    ("policies", policies::rows),
];

fn main() -> ExitCode {
    let (flags, wanted): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    // `cargo test --all-targets` runs this too, without the flag and without optimisation.
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    let names = GROUPS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("there is no group `{unknown}`; the groups are {}", names.join(", "));
        return ExitCode::from(2);
    }
    println!("{}", row::HEADER);
    let mut status = ExitCode::SUCCESS;
    for (name, group) in GROUPS {
        if !wanted.is_empty() && !wanted.iter().any(|wanted| wanted == name) {
            continue;
        }
        match WorkDir::new().and_then(|work_dir| group(&work_dir)) {
            Ok(rows) => rows.iter().for_each(|row| println!("| `{name}` {row}")),
            Err(error) => {
                eprintln!("`{name}` failed: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}
