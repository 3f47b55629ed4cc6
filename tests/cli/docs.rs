//! Runs the commands that the docs and the starters show.

use std::fs;
use std::path::PathBuf;

use crate::support::{Desk, exits, files, repository};

fn pages() -> Vec<PathBuf> {
    let mut pages = files(&repository().join("docs"));
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.push(repository().join("README.md"));
    pages
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// The lines of a page's `sh` blocks, without their comments.
fn commands(page: &str) -> Vec<String> {
    let text = blocks(page, "sh").concat().replace("\\\n", " ");
    let lines = text.lines().map(|line| line.split(" # ").next().unwrap().trim());
    lines.filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// Whether a command needs the sources, and so is left to `.ci/run`.
fn builds(command: &str) -> bool {
    ["cargo ", "pip ", "scripts/"].iter().any(|start| command.starts_with(start))
}

/// Whether it is left to the tests on MPI and Slurm.
fn needs_a_cluster(command: &str) -> bool {
    command.starts_with("mpirun ") || (command.contains("--slurm") && !command.contains(" init "))
}

#[test]
fn every_command_that_builds_is_part_of_ci() {
    let script = fs::read_to_string(repository().join(".ci/run")).unwrap();
    for command in pages().iter().flat_map(|page| commands(&fs::read_to_string(page).unwrap())) {
        assert!(!builds(&command) || script.contains(&command), "{command}");
    }
}

/// Each page starts in a new folder, with the user's files that it names from `tests/cli/docs/`.
#[test]
#[ignore = "slow; run in release"]
fn every_command_in_the_docs_works() {
    for page in pages() {
        let desk = Desk::new();
        let given = repository().join("tests/cli/docs").join(page.file_stem().unwrap());
        if given.exists() {
            desk.copy(&given, ".");
        }
        for command in commands(&fs::read_to_string(&page).unwrap()) {
            if !builds(&command) && !needs_a_cluster(&command) {
                exits(0, &mut desk.shell(&command));
            }
        }
    }
}

#[test]
#[ignore = "slow; run in release"]
fn every_command_in_the_starters_works() {
    for starter in Desk::new().json("init --list")["starters"].as_array().unwrap() {
        let (desk, name) = (Desk::new(), starter["name"].as_str().unwrap());
        desk.ok(&format!("init {name}"));
        let text = desk.read(&format!("{name}.toml"));
        let shown = text.lines().filter_map(|line| line.strip_prefix("#   makespan "));
        let printed: Vec<_> = shown.map(|command| desk.ok(command)).collect();
        assert!(!printed.is_empty(), "{name} shows no command");
    }
}

#[test]
fn every_link_in_the_docs_leads_somewhere() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            assert!(page.parent().unwrap().join(link).exists(), "{}: {link}", page.display());
        }
    }
}

/// The answers were worked out in rational arithmetic, and CloudSim agrees but for its event gap.
#[test]
fn the_cloudsim_examples_give_their_exact_answers() {
    let page = fs::read_to_string(repository().join("docs/cloudsim.md")).unwrap();
    let answer = |scenario| {
        let run = Desk::with(scenario).json("run");
        let placed = run["vms"].as_array().unwrap().iter().filter_map(|vm| vm["host"].as_str());
        (run["last_finish"].as_f64().unwrap(), placed.collect::<Vec<_>>().join(" "))
    };
    let expected = [
        (400.0, "host"),
        (1000.0, "host host"),
        (160.0, "host-0 host-1"),
        (160.0, "a b"),
        (160.0, "a b"),
        (4.0, "a4 a4 a4 a2 a4 a2 b4 b4 b4 b2 b4 b2"),
    ];
    let found: Vec<_> = blocks(&page, "toml").into_iter().map(answer).collect();
    assert_eq!(found, expected.map(|(time, hosts)| (time, hosts.to_owned())));
}
