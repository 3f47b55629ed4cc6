//! What a refusal says, and where it points.

use crate::samples::{CLOUD, LISTED};
use crate::support::{Folder, SMALL, assert_says, parse, workload};

/// The message for `text` with its first `old` replaced.
fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no `{old}`");
    parse(&text.replacen(old, new, 1), &[]).unwrap_err().to_string()
}

/// Checks that each override is refused with the words beside it.
#[track_caller]
fn assert_refused(text: &str, cases: &[(&str, &str)]) {
    for (change, words) in cases {
        assert_says(&parse(text, &[change]).expect_err(change), &[words]);
    }
}

#[test]
fn a_misspelt_key_inside_a_tagged_table_is_shown_in_place() {
    let expected = r#"error: unknown key `blok` in a workload
 --> s.toml:7:42
  |
7 | workload = { kind = "matmul", size = 12, blok = 4 }
  |                                          ^^^^
  |
  = help: did you mean `block`?"#;
    assert_eq!(edited(SMALL, "block", "blok"), expected);
}

#[test]
fn an_override_is_shown_as_typed() {
    let expected = "error: `hosts` has no entry `xoen`
 --> --set:1:7
  |
1 | hosts.xoen.count=2
  |       ^^^^
  |
  = help: did you mean `xeon`?";
    assert_eq!(parse(SMALL, &["hosts.xoen.count=2"]).unwrap_err().to_string(), expected);
}

#[test]
fn a_wrong_unit_in_a_law_names_the_wanted_kind() {
    let text = format!("\u{feff}{}", CLOUD.replace('\n', "\r\n"));
    let message = edited(&text, "mean = \"2 s\"", "mean = \"2 MB\"");
    assert_says(&message, &["`MB` is a size, but a time is wanted", "s.toml:61:46", " ^^^^^^"]);
}

#[test]
fn slips_of_syntax_get_their_fix() {
    let cases = [
        ("\"xeon\"", "xeon", "need quotes"),
        ("count = 3", "speed = 400 Mflop/s", "need quotes"),
        ("count = 3", "speed = 1,5", "decimal point"),
        ("\"xeon\"", "“xeon”", "straight quotes"),
        ("\"xeon\"", r#""C:\data\x.csv""#, "single quotes"),
        ("count = 3", "count\u{a0}= 3", "no-break space"),
        ("\ncount", "\rcount", "LF or CRLF"),
        ("[[hosts]]", "[hosts]", "write [[hosts]] above each entry"),
        ("count = 3", "count = 3\ncount = 4", "duplicate key"),
        ("count = 3", "policy = 'fcfs'", "`policy` belongs in [scheduler]"),
        ("count = 3", "count = '3'", "remove the quotes"),
    ];
    for (old, new, words) in cases {
        assert_says(&edited(SMALL, old, new), &[words, "s.toml:"]);
    }
}

#[test]
fn misspelt_words_and_names_get_a_suggestion() {
    assert_refused(
        CLOUD,
        &[
            ("schedular.policy=fcfs", "did you mean `scheduler`?"),
            ("scheduler.policy=minmin", "did you mean `min-min`?"),
            ("scheduler.policy=lottery", "expected `fcfs`, `plan`, `min-min` or `easy`"),
            ("scheduler.params.deph=2", "did you mean `depth`?"),
            ("hosts.xeon.sharing=tme", "did you mean `time`?"),
            ("users.bob.workload.kind=matmull", "did you mean `matmul`?"),
            ("users.alice.workload.work.law=nromal", "did you mean `normal`?"),
            ("failures.outages.0.host=xeon-2", "one of `xeon-0` to `xeon-1`"),
            ("game.players=['alise']", "did you mean `alice`?"),
            ("game.vary=estimate_scal", "did you mean `estimate_scale`?"),
        ],
    );
    assert_refused(
        LISTED,
        &[
            ("network.routes.0.links=['lam']", "did you mean `lan`?"),
            ("network.routes.0.src=brocker", "did you mean `broker`?"),
            ("users.steps.workload.tasks.9.after=['frist']", "did you mean `first`?"),
            ("users.steps.workload.tasks.9.on=c", "unknown host or VM `c`"),
        ],
    );
}

#[test]
fn senseless_numbers_are_refused() {
    let positive = [
        "hosts.xeon.speed",
        "hosts.xeon.cores",
        "hosts.xeon.memory",
        "hosts.xeon.time_to_failure",
        "vms.small.speed",
        "network.bandwidth",
        "network.uplink",
        "failures.outages.0.duration",
        "users.bob.workload.size",
        "users.bob.workload.block",
        "users.alice.workload.estimate_scale",
        "game.replications",
        "limits.profiles",
        "format",
    ];
    let not_negative = [
        "seed",
        "hosts.xeon.count",
        "hosts.xeon.power.idle",
        "hosts.xeon.price.byte",
        "network.latency",
        "failures.retries",
        "users.bob.start",
        "users.alice.workload.interarrival.mean",
        "users.alice.workload.memory",
    ];
    for key in positive.iter().chain(&not_negative) {
        for value in ["-1", "nan", "inf", "-inf", "'NaN'", "1e400"] {
            let change = format!("{key}={value}");
            assert_says(&parse(CLOUD, &[&change]).expect_err(&change), &["--set:1:", &change]);
        }
        let zero = parse(CLOUD, &[&format!("{key}=0")]);
        assert_eq!(zero.is_err(), positive.contains(key), "{key}");
    }
}

#[test]
fn limits_say_how_to_raise_them() {
    assert_refused(
        SMALL,
        &[
            (&workload("kind = 'matmul', size = 1000000000, block = 1"), "--set limits.tasks=N"),
            (&workload("kind = 'random', count = 1000000000000, work = 1"), "--set limits.tasks=N"),
            ("hosts.xeon.count=1000000000000", "--set limits.hosts=N"),
            ("users.alice.count=1000000000000", "--set limits.users=N"),
            ("vms=[{ count = 1000000000000 }]", "--set limits.hosts=N"),
            (
                "network={ topology = 'torus', bandwidth = 1e9, shape = [1e9, 1e9, 1e9] }",
                "limits.hosts",
            ),
            (
                &workload("kind = 'random', count = 2e10, work = 1, interarrival = 1"),
                "this makes 20000000000 tasks in one run, but the limit is 10000000000",
            ),
        ],
    );
    let huge = workload("kind = 'matmul', size = 1000000, block = 1");
    let raised = parse(SMALL, &[&huge, "limits.tasks=1e12"]).unwrap();
    assert_eq!(raised.setup().users[0].workload.task_count(), 1_000_000_000_000);
}

#[test]
fn a_newer_format_is_named_before_its_unknown_keys() {
    let error = parse("format = 2\n[quantum]\nbits = 3", &[]).unwrap_err();
    assert_says(&error, &["has format 2", "reads only format 1", "upgrade"]);
}

#[test]
fn missing_keys_are_named() {
    assert_says(&parse("", &[]).unwrap_err(), &["needs `hosts`", "[[hosts]]"]);
    assert_refused(
        SMALL,
        &[
            (&workload("size = 4"), "needs `kind`"),
            (&workload("kind = 'matmul'"), "needs `size`"),
            (&workload("kind = 'random', count = 1"), "needs `work`"),
            (
                &workload("kind = 'random', count = 1, work = { law = 'normal', mean = 1 }"),
                "`mean` and `sd`",
            ),
            (&workload("kind = 'tasks'"), "needs `tasks`"),
            (&workload("kind = 'tasks', tasks = [{}]"), "needs `work`"),
            (&workload("kind = 'tasks', tasks = []"), "there are no tasks"),
            (&workload("kind = 'swf'"), "needs `file`"),
            ("network.topology=torus", "needs `bandwidth`"),
            ("network.topology=custom", "needs `links`"),
            ("scheduler.policy=plan", "needs `plan`"),
            ("hosts.xeon.time_to_failure=1h", "needs `time_to_repair`"),
            ("hosts.xeon.power.idle=10", "either `idle` and `full`, or `curve`"),
            ("hosts.xeon.count=0", "there are no hosts"),
            ("users.alice.count=0", "there are no users"),
        ],
    );
}

#[test]
fn names_are_unique() {
    assert_refused(
        CLOUD,
        &[
            ("vms.small.name=xeon", "the name `xeon` stands twice"),
            ("hosts.host.name=xeon-1", "taken by a member of a group"),
            ("users.bob.name=alice-0", "taken by a member of a group"),
            ("hosts.host.name=broker", "reserved"),
        ],
    );
    assert_refused(
        LISTED,
        &[
            ("network.links.wan.name=lan", "the link `lan` stands twice"),
            ("users.steps.workload.tasks.9.id=1", "the id `1` stands twice"),
            ("users.steps.workload.tasks.9.after=[1, 1]", "the task `1` stands twice"),
        ],
    );
}

#[test]
fn senseless_pairings_are_refused_by_name() {
    assert_refused(
        SMALL,
        &[
            ("users.alice.workload.count=3", "`count` belongs to kind `random`, not to `matmul`"),
            ("users.alice.workload.block=13", "choose a block from 1 to 12"),
            ("network={ topology = 'full', uplink = 1e9 }", "`uplink` belongs to topology"),
            ("scheduler.plan=plan.csv", "`plan` belongs to policy `plan`, not to `fcfs`"),
            (&workload("kind = 'flows', file = 'f.csv'"), "kind `flows` needs a network"),
            (
                &workload("kind = 'tasks', file = 'f.csv', tasks = [{ work = 1 }]"),
                "either `tasks` or a `file`",
            ),
            (
                &workload("kind = 'workflow', file = 'f', reference_speed = 'recorded'"),
                "not to `workflow`",
            ),
            (
                &workload("kind = 'swf', file = 'f', window = { from = 5, until = 5 }"),
                "later than `from`",
            ),
            (
                "network={ topology = 'fat-tree', bandwidth = 1e9, ports = 2 }",
                "room for 2 hosts, but there are 3",
            ),
            ("network={ topology = 'fat-tree', bandwidth = 1e9, ports = 5 }", "even number"),
        ],
    );
    assert_refused(
        CLOUD,
        &[
            (
                "users.bob.workload={ kind = 'etc', file = 'f' }",
                "kind `etc` gives a time for each host",
            ),
            ("network.topology=full", "`link` belongs to topology `star`, not to `full`"),
            ("failures.outages.0.host=small", "only hosts fail"),
            ("hosts.xeon.power.full=1", "at least `idle`"),
            ("users.alice.workload.work.mean=1 Tflop", "fewer than 1 draw in 1,000"),
        ],
    );
    assert_refused(
        LISTED,
        &[
            ("vms=[{}]", "cannot run on VMs"),
            ("users.steps.workload.tasks.1.times=[1]", "1 values, but there are 2 hosts"),
            ("users.steps.workload.tasks.1.work=1", "either `work` or `times`"),
            ("users.steps.workload.tasks.first.after=[1]", "cycle: `first` → `1` → `first`"),
        ],
    );
}

#[test]
fn custom_routes_are_checked() {
    assert_refused(
        LISTED,
        &[
            ("network.routes.4.dst=a", "two different ends"),
            ("network.routes.4.dst=broker", "a second route from `a` to `broker`"),
            ("network.routes.4.links=['wan', 'wan']", "the link `wan` stands twice"),
            ("network.routes.3.dst=a", "no route from `b` to `broker`, which user `steps` needs"),
            (
                "network.routes.4={ src = 'b', dst = 'a', links = [] }",
                "no route from `a` to `b`, which user `copies` needs",
            ),
        ],
    );
    let only_on_a = ["network.routes.3.dst=a", "users.steps.workload.tasks.*.on=a"];
    assert!(parse(LISTED, &only_on_a).is_ok());
}

#[test]
fn a_file_that_is_not_a_scenario_is_refused() {
    let folder = Folder::new("", &[]);
    folder.write("s.toml", b"seed = 1\n# 500 \xb5s\n");
    assert_says(&folder.load(&[]).unwrap_err(), &["not UTF-8", "s.toml, line 2"]);
    std::fs::remove_file(folder.path("s.toml")).unwrap();
    assert_says(&folder.load(&[]).unwrap_err(), &["cannot read", "s.toml"]);
}

#[test]
fn deep_nesting_is_refused() {
    let deep = 20_000;
    let path = vec!["a"; deep].join(".");
    for text in [format!("a = {}", "[".repeat(deep)), format!("{path} = 1"), format!("[{path}]")] {
        assert_says(&parse(&text, &[]).unwrap_err(), &["not valid TOML"]);
    }
    assert_refused(SMALL, &[(&format!("{path}=1"), "a path of keys")]);
}
