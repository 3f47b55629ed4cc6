//! No command loses a file, and none leaves a stale one.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Desk, assert_says, exits};

const SMALL: &str = "hosts = [{ name = 'h', count = 2 }]\n\
    users = [{ name = 'u', workload = { kind = 'random', count = 10, work = '1 Gflop' } }]\n";
const MANIFEST: &str = ".makespan-files";
const OF_A_RUN: [&str; 8] = [
    MANIFEST,
    "gantt.png",
    "gantt.svg",
    "hosts.csv",
    "report.html",
    "scenario.toml",
    "summary.json",
    "tasks.csv",
];

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("s.toml", SMALL);
    desk
}

/// All that a folder holds, sorted.
fn names(desk: &Desk, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(desk.path(folder)).into_iter().flatten();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn append(desk: &Desk, name: &str, text: &str) -> String {
    let changed = desk.read(name) + text;
    desk.write(name, &changed);
    changed
}

#[test]
fn results_go_round_the_users_files_and_those_that_were_changed() {
    let desk = desk();
    desk.write("tasks.csv", "id,work\na,1e9\n");
    assert_says(&desk.ok("run s.toml --out .").err, &["tasks.csv is not on", "tasks.out.csv"]);
    let scenario = append(&desk, "scenario.toml", "# mine\n");
    // The length stays the same.
    let hosts = desk.read("hosts.csv").replace("h-0", "x-0");
    desk.write("hosts.csv", &hosts);
    for _ in 0..2 {
        let said = desk.ok("run s.toml --out . --set seed=2").err;
        assert_says(&said, &["scenario.toml has been changed", "hosts.out.csv"]);
        assert!(!said.contains(".out.out"), "{said}");
    }
    assert_eq!(desk.read("tasks.csv"), "id,work\na,1e9\n");
    assert_eq!([desk.read("scenario.toml"), desk.read("hosts.csv")], [scenario, hosts]);
    assert_eq!(desk.json("run scenario.out.toml")["seed"], 2);
}

#[test]
fn a_reused_folder_holds_only_the_last_results() {
    let desk = desk();
    desk.ok("run s.toml --set network.bandwidth=1e8 --out o");
    desk.ok("compare s.toml --policies fcfs,sjf --out o");
    assert!(!desk.path("o/links.csv").exists());
    desk.ok("run s.toml --out o");
    assert_eq!(names(&desk, "o"), OF_A_RUN);
    desk.ok("run s.toml --out fresh");
    assert_eq!(desk.read("o/.makespan-files"), desk.read("fresh/.makespan-files"));
}

#[test]
fn a_shard_leaves_no_earlier_results_to_be_taken_for_its_own() {
    let desk = desk();
    desk.ok("run s.toml --out o");
    desk.ok("sweep o/scenario.toml --vary hosts.h.count=1,2 --shard 1/2 --out o");
    assert_eq!(names(&desk, "o"), [MANIFEST, "saved", "scenario.toml"]);
}

#[test]
fn changed_results_traces_and_data_stay_and_are_named() {
    let desk = desk();
    desk.write("times.txt", (0..20).map(|n| format!("{}e-6\n", 10 + n * n)).collect::<String>());
    desk.ok("fit times.txt --out o");
    desk.ok("run s.toml --set network.bandwidth=1e8 --out o --trace o/t.jsonl");
    let links = append(&desk, "o/links.csv", "my note\n");
    let said = desk.ok("run s.toml --out o").err;
    assert_says(&said, &[r#"these results: "links.csv", "network.toml" and "t.jsonl""#]);
    assert_eq!(desk.read("o/links.csv"), links);
    desk.ok("replay o/t.jsonl --verify");
    desk.ok("run s.toml --set network.model=o/network.toml");
}

#[test]
fn an_earlier_result_that_is_an_input_stays() {
    let desk = desk();
    desk.ok("run s.toml --out o");
    desk.ok("run o/scenario.toml --out o");
    assert_eq!(names(&desk, "o"), OF_A_RUN);

    desk.write("work.csv", "work\n1e9\n");
    desk.ok("run s.toml --set users.u.workload={kind='tasks',file='work.csv'} --out o --trace o/t");
    desk.ok("replay o/t --out o");
    let scenario = desk.read("o/scenario.toml");
    desk.ok("compare o/scenario.toml --policies fcfs,sjf --set seed=9 --out o");
    assert_eq!(desk.read("o/scenario.toml"), scenario);
    assert_eq!(desk.json("run o/scenario.out.toml")["seed"], 9);

    let vary = "--vary users.u.workload={kind='tasks',file='o/input-1-work.csv'}";
    desk.ok(&format!("sweep s.toml {vary} --out o"));
    assert_eq!(desk.read("o/input-1-work.csv"), "work\n1e9\n");
    assert!(desk.path("o/t").exists() && !desk.path("o/scenario.out.toml").exists());
}

#[test]
fn a_named_file_replaces_only_an_unchanged_one_of_its_kind() {
    let desk = desk();
    desk.ok("run s.toml --trace recorded");
    for command in ["run s.toml --trace", "replay recorded --perfetto"] {
        desk.write("mine", "my text");
        desk.refuses(&format!("{command} mine"), &["mine is not on", "choose another name"]);
        assert_eq!(desk.read("mine"), "my text");

        desk.write("file", "");
        fs::set_permissions(desk.path("file"), fs::Permissions::from_mode(0o600)).unwrap();
        desk.ok(&format!("{command} file"));
        let first = desk.read("file");
        desk.ok(&format!("{command} file --set hosts.h.count=3"));
        assert_ne!(desk.read("file"), first);
        assert_eq!(desk.path("file").metadata().unwrap().permissions().mode() & 0o777, 0o600);
        let changed = append(&desk, "file", "\n");
        desk.refuses(&format!("{command} file"), &["has been changed"]);
        assert_eq!(desk.read("file"), changed);
    }
    desk.ok("run s.toml --trace other");
    desk.refuses("replay recorded --perfetto other", &["another kind of file"]);
    desk.refuses("replay recorded --set seed=2 --trace x --perfetto ./x", &["another output"]);
    desk.refuses("run s.toml --trace .makespan-files", &["lists its files"]);
    desk.refuses("run s.toml --trace nowhere/t", &["cannot write to the folder nowhere"]);
}

#[test]
fn a_trace_with_the_name_of_a_result_is_not_lost() {
    let desk = desk();
    for _ in 0..2 {
        desk.ok("run s.toml --out c --trace c/tasks.csv");
        desk.ok("replay c/tasks.csv --verify");
        assert!(desk.read("c/tasks.out.csv").starts_with("task,user"));
    }
}

#[test]
fn pipes_links_and_folders_are_never_replaced() {
    let desk = desk();
    desk.ok("run s.toml --trace t --out o");
    fs::rename(desk.path("o/tasks.csv"), desk.path("real")).unwrap();
    let real = desk.read("real");
    exits(0, &mut desk.shell("rm o/hosts.csv; mkfifo pipe o/hosts.csv"));
    for (target, link) in [("real", "link"), ("nothing", "dangling"), ("../real", "o/tasks.csv")] {
        symlink(target, desk.path(link)).unwrap();
    }
    for (name, why) in
        [("pipe", "a pipe"), ("link", "a link"), ("dangling", "a link"), ("o", "a folder")]
    {
        desk.refuses(&format!("run s.toml --trace {name}"), &[why]);
        desk.refuses(&format!("replay t --perfetto {name}"), &[why]);
    }
    desk.ok("run s.toml --set hosts.h.count=3 --out o");
    assert!(desk.path("o/tasks.out.csv").is_file() && desk.path("o/hosts.out.csv").is_file());
    desk.ok("compare s.toml --policies fcfs,sjf --out o");
    let kind = |name| desk.path(name).symlink_metadata().unwrap().file_type();
    assert!(kind("pipe").is_fifo() && kind("o/hosts.csv").is_fifo());
    assert!(["link", "dangling", "o/tasks.csv"].map(kind).iter().all(fs::FileType::is_symlink));
    assert_eq!(desk.read("real"), real);
}

#[test]
fn a_manifest_reaches_nothing_outside_its_folder() {
    let desk = desk();
    desk.ok("run s.toml --out o");
    desk.ok("run s.toml --out other");
    let listed = desk.read("o/.makespan-files");
    let absolute = format!("{}/", desk.path("other").display());
    let lines = ["../other/", &absolute]
        .map(|to| listed.replace(r#""name":""#, &format!(r#""name":"{to}"#)));
    desk.write("o/.makespan-files", format!("{listed}{}{{\"name\":\"tor", lines.concat()));
    desk.ok("run s.toml --out o");
    assert_eq!(names(&desk, "other"), OF_A_RUN);
    assert_eq!(desk.read("o/.makespan-files"), listed);

    desk.write("o/.makespan-files", "my own");
    desk.refuses("run s.toml --out o", &[MANIFEST, "not a list"]);
    fs::remove_file(desk.path("o/.makespan-files")).unwrap();
    symlink("../other/.makespan-files", desk.path("o/.makespan-files")).unwrap();
    desk.refuses("run s.toml --out o", &[MANIFEST, "not a list"]);
}

#[test]
fn a_crash_while_results_take_their_names_leaves_both_sets_known() {
    let desk = desk();
    desk.ok("run s.toml --out o");
    desk.ok("run s.toml --set hosts.h.count=3 --out new");
    append(&desk, "o/.makespan-files", &desk.read("new/.makespan-files"));
    desk.write("o/hosts.csv", desk.read("new/hosts.csv"));
    desk.ok("run s.toml --set hosts.h.count=4 --out o");
    assert_eq!(names(&desk, "o"), OF_A_RUN);
}

#[test]
fn the_results_of_release_1_are_moved_aside() {
    let desk = desk();
    let page = "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
                img-src data:; base-uri 'none'; form-action 'none'\">";
    let svg = r#"<svg font-family="DejaVu Sans, Verdana, sans-serif" stroke-linecap="round">"#;
    let results = [
        ("input-1-a.csv", "work\n1e9\n"),
        ("links.csv", "link,bytes,utilisation\n"),
        ("report.html", page),
        ("scenario.toml", "# The scenario of these results\nfile = 'input-1-a.csv' # my edit"),
        ("summary.json", "{\n  \"policy\": \"old\"\n}\n"),
        ("waits.png", "pixels"),
        ("waits.svg", svg),
    ];
    let own = [("earlier", "a file"), ("notes.txt", "mine"), ("tasks.csv", "work\n1e9\n")];
    results.iter().chain(&own).for_each(|(name, text)| desk.write(&format!("o/{name}"), text));
    assert_says(&desk.ok("run s.toml --out o").err, &["earlier results to o/earlier-2"]);
    desk.ok("run s.toml --out o");
    assert_eq!(names(&desk, "o/earlier-2"), results.map(|(name, _)| name));
    for (folder, files) in [("o/earlier-2", &results[..]), ("o", &own)] {
        files
            .iter()
            .for_each(|(name, text)| assert_eq!(desk.read(&format!("{folder}/{name}")), *text));
    }
    assert!(desk.read("o/summary.json").contains("fcfs") && !desk.path("o/earlier-3").exists());
}

/// A run that has drafts in `o`, and cannot end until its output is read.
struct Unfinished(Child);

impl Unfinished {
    /// `before` is a line of shell.
    fn start(desk: &Desk, before: &str) -> Self {
        let known = drafts(desk);
        // Unlike the shell, `env` can undo a deafness to Ctrl-C that the tests were started with.
        let line = format!(
            "exec env --default-signal bash -c \"{before} exec makespan replay t --events \
             --out o --perfetto o/p.json\""
        );
        let mut command = desk.shell(&line);
        let run = Self(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let start = Instant::now();
        while drafts(desk).iter().filter(|name| !known.contains(name)).count() < 2 {
            assert!(start.elapsed() < Duration::from_secs(120), "no draft appeared");
            std::thread::sleep(Duration::from_millis(5));
        }
        run
    }

    fn signal(&self, desk: &Desk, signal: i32) {
        exits(0, &mut desk.shell(&format!("kill -{signal} {}", self.0.id())));
    }

    fn finish(&mut self) {
        std::io::copy(self.0.stdout.as_mut().unwrap(), &mut std::io::sink()).unwrap();
        assert!(self.0.wait().unwrap().success());
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn drafts(desk: &Desk) -> Vec<String> {
    names(desk, "o").into_iter().filter(|name| name.starts_with(".draft")).collect()
}

/// With a trace `t` whose events are more than a pipe holds.
fn recorded() -> Desk {
    let desk = desk();
    desk.ok("run s.toml --set users.u.workload.count=2000 --trace t");
    desk
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_leaves_no_drafts_and_the_earlier_results_whole() {
    let desk = recorded();
    desk.ok("run s.toml --out o");
    desk.ok("run s.toml --out same");
    for signal in [1, 2, 15] {
        let mut run = Unfinished::start(&desk, "");
        run.signal(&desk, signal);
        assert_eq!(run.0.wait().unwrap().signal(), Some(signal));
        assert_eq!(names(&desk, "o"), OF_A_RUN);
    }
    desk.assert_same_files("o", "same");
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_under_nohup_outlives_its_terminal() {
    let desk = recorded();
    let mut run = Unfinished::start(&desk, "trap '' HUP;");
    run.signal(&desk, 1);
    run.finish();
}

#[test]
#[cfg(target_os = "linux")]
fn drafts_of_a_killed_process_are_removed_and_those_of_a_live_one_are_not() {
    let desk = recorded();
    let mut live = Unfinished::start(&desk, "");
    let needed = drafts(&desk);
    drop(Unfinished::start(&desk, ""));
    assert!(drafts(&desk).len() > needed.len());
    desk.ok("run s.toml --out o");
    assert_eq!(drafts(&desk), needed);

    // What takes a name while the work goes on is kept too.
    desk.write("o/p.json", "mine");
    live.finish();
    assert_eq!(desk.read("o/p.json"), "mine");
    assert!(desk.read("o/p.out.json").contains("traceEvents") && drafts(&desk).is_empty());
}
