//! What all commands share, and those that simulate nothing.

use std::process::Stdio;

use crate::support::{Desk, assert_says, exits, files, repository};

#[test]
fn every_shipped_scenario_is_a_starter_without_warnings() {
    let desk = Desk::new();
    for file in files(&repository().join("scenarios")) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        desk.ok(&format!("init {name}"));
        assert_eq!(desk.ok(&format!("check {name}.toml")).err, "", "{name}");
    }
}

#[test]
fn init_writes_the_default_file_and_overwrites_nothing() {
    let desk = Desk::new();
    desk.refuses("run", &["makespan init"]);
    desk.ok("init");
    assert_eq!(desk.json("check")["tasks"], 50);
    desk.write("scenario.toml", "mine");
    desk.refuses("init", &["already there"]);
    assert_eq!(desk.read("scenario.toml"), "mine");
    desk.refuses("init enrgy", &["did you mean `energy`"]);
}

#[test]
fn an_error_shows_file_line_text_and_fix() {
    let desk = Desk::with("[[hosts]]\nspede = 1\n");
    desk.refuses("check", &["scenario.toml:2", "spede = 1", "did you mean `speed`"]);
    let set = "check scenarios/paper.toml --set";
    desk.refuses(&format!("{set} hosts.xeon.speed=4GB"), &["4GB", "speed", "flop/s"]);
    desk.refuses(&format!("{set} scheduler.policy=min-mim"), &["did you mean `min-min`"]);
}

#[test]
fn the_schema_and_the_manual_have_every_policy() {
    let desk = Desk::new();
    let schema = desk.ok("schema").out;
    let policies = desk.json("policies");
    let manual = std::fs::read_to_string(repository().join("docs/policies.md")).unwrap();
    let policies = policies["policies"].as_array().unwrap();
    assert!(!policies.is_empty());
    for name in policies.iter().map(|policy| policy["name"].as_str().unwrap()) {
        assert!(schema.contains(&format!("\"{name}\"")), "the schema lacks `{name}`");
        assert!(manual.contains(&format!("`{name}`")), "docs/policies.md lacks `{name}`");
    }
}

#[test]
fn the_policies_fit_a_terminal() {
    let listed = Desk::new().ok("policies").out;
    assert_says(&listed, &["for slurm:", "params.bf_window", "from -1e30 to 1e30"]);
    for line in listed.lines() {
        assert!(line.chars().count() <= 100, "{line}");
    }
}

#[test]
fn limits_are_plain_numbers_unless_their_zeros_are_many() {
    let desk = Desk::new();
    let check = "check scenarios/autoscaling.toml --set";
    desk.refuses(&format!("{check} vms.web.scale.target=2"), &["must be at most 1 -->"]);
    desk.refuses(&format!("{check} vms.web.boot=1e20"), &["must be at most 1e15 s"]);
}

#[test]
fn each_command_has_examples_and_completions() {
    let desk = Desk::new();
    let (help, script) = (desk.ok("--help").out, desk.ok("completions bash").out);
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for name in names.filter(|name| !["", "help"].contains(name)) {
        assert_says(
            &desk.ok(&format!("{name} --help")).out,
            &["Examples:", &format!("makespan {name}")],
        );
        assert!(script.contains(&format!("makespan,{name})")), "{name}");
    }
}

#[test]
fn a_shared_option_without_effect_is_refused() {
    let desk = Desk::new();
    for (command, options) in [
        ("check scenarios/paper.toml", &["--out out"][..]),
        ("init --list", &["--set seed=1", "--out out"]),
        ("policies", &["--set seed=1", "--out out"]),
        ("schema", &["--set seed=1", "--out out"]),
        ("completions bash", &["--set seed=1", "--json", "--out out"]),
        ("measure worker --until-input-ends", &["--set seed=1", "--json", "--out out"]),
    ] {
        for option in options {
            let flag = option.split(' ').next().unwrap();
            desk.refuses(&format!("{command} {option}"), &[flag, "no effect"]);
        }
    }
    assert!(!desk.path("out").exists());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    desk.ok("run scenarios/queue.toml --trace run.zst");
    for arguments in ["schema", "replay run.zst --events", "run scenarios/queue.toml --json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(exits(0, desk.command(arguments).stdout(Stdio::from(writer))).err, "");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn vast_scenarios_are_refused_in_little_memory_and_time() {
    let desk = Desk::new();
    for (changes, limit) in [
        ("users.alice.workload={kind='matmul',size=1000000000,block=1}", "limits.tasks"),
        ("users.alice.workload={kind='random',count=1000000000000,work=1e9}", "limits.tasks"),
        ("hosts.xeon.count=1000000000000", "limits.hosts"),
        ("users.alice.count=1000000000000", "limits.users"),
    ] {
        for command in ["run", "game", "compare --policies fcfs", "sweep --vary seed=1,2"] {
            let line = format!(
                "ulimit -v 400000 -t 1; makespan {command} scenarios/paper.toml --set \"{changes}\""
            );
            assert_says(&exits(2, &mut desk.shell(&line)).err, &[limit]);
        }
    }
}

#[test]
fn logs_go_to_standard_error_on_request() {
    let desk = Desk::new();
    let [quiet, verbose] =
        ["", "-v"].map(|flag| desk.ok(&format!("run scenarios/vms.toml {flag}")));
    assert_eq!(quiet.out, verbose.out);
    assert_says(&verbose.err, &["read the scenario"]);
    assert!(!quiet.err.contains("read the scenario"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_size_that_memory_cannot_hold_is_named() {
    let wormhole = "--set 'network.shape=[1000,1000]' --set network.switching=wormhole";
    for (command, words) in [
        (format!("run scenarios/matmul-broadcast.toml {wormhole}"), "`shape` needs about"),
        // Four matrices of 1e8 elements, and two messages of 2^30 bytes.
        ("measure matmul --size 10000 --workers 1 --blocks 10000".to_owned(), "about 3200 MB"),
        ("measure messages --sizes 1GiB --repetitions 1".to_owned(), "about 2148 MB"),
    ] {
        let desk = Desk::new();
        let mut limited = desk.shell(&format!("ulimit -v 1000000; makespan {command}"));
        assert_says(&exits(2, &mut limited).err, &[words]);
    }
}

#[test]
fn the_log_names_the_study_and_the_run_on_every_thread() {
    let desk = Desk::with(
        "hosts = [{ name = 'h', speed = '1 flop/s' }]
         users = [{ name = 'u', workload = { kind = 'random', count = 2, work = '3 flop' } }]",
    );
    let compare = "compare --policies fcfs,sjf --jobs 2";
    assert_eq!(desk.ok(compare).err, "");
    let steps = desk.ok(&format!("{compare} -v")).err;
    assert!(steps.contains("compare: simulating") && !steps.contains("DEBUG"), "{steps}");

    let decisions = desk.ok(&format!("{compare} -vv")).err;
    for (index, policy) in ["fcfs", "sjf"].into_iter().enumerate() {
        let run = format!("DEBUG compare:trial{{index={index}}}:run{{policy=\"{policy}\"");
        let has_wait = |line: &str| line.starts_with(&run) && line.contains("waits: ");
        assert!(decisions.lines().any(has_wait), "{decisions}");
    }
}

#[test]
fn the_log_counts_queued_tasks_and_tells_of_failures() {
    let desk = Desk::with(
        "hosts = [{ name = 'h', speed = '1 flop/s' }]
         scheduler.policy = 'mct'
         failures.outages = [{ host = 'h', at = 1, duration = 1 }]
         users = [{ name = 'u', workload = { kind = 'random', count = 3, work = '3 flop' } }]",
    );
    assert_says(
        &desk.ok("run -vv").err,
        &[
            "at 0 s a task of `u` joins the queue of `h`",
            "at 0 s the decision starts 1 and leaves 0 waiting, and 2 queued on hosts",
            "at 1 s `h` fails",
            "at 2 s `h` is repaired",
        ],
    );
}
