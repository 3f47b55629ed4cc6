//! `compare --policies all`.

use serde_json::Value;

use crate::support::{Desk, assert_says};

const ONE_HOST_EACH: [&str; 9] =
    ["olb", "met", "mct", "ect-min-min", "ect-max-min", "sufferage", "heft", "cpop", "peft"];

fn names(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

/// The policies that `all` leaves out. Each must be named in a caveat, and must fail by itself.
fn left_out(desk: &Desk) -> Vec<String> {
    let comparison = desk.json("compare --policies all");
    let ranked = names(&comparison["policies"], "policy");
    let caveats = names(&comparison["caveats"], "message").concat();
    let mut rest = names(&desk.json("policies")["policies"], "name");
    rest.retain(|name| !ranked.contains(name));
    for name in &rest {
        assert_says(&caveats, &[&format!("`{name}`")]);
        desk.refuses(&format!("run --set scheduler.policy={name}"), &[]);
    }
    rest
}

fn one_task(hosts: &str) -> Desk {
    Desk::with(&format!(
        "hosts = [{hosts}]
         users = [{{ workload = {{ kind = 'tasks', tasks = [{{ duration = 5 }}] }} }}]"
    ))
}

#[test]
fn only_the_policy_that_needs_a_plan_is_left_out_of_a_plain_scenario() {
    assert_eq!(left_out(&one_task("{ count = 2 }")), ["plan"]);
}

#[test]
fn those_that_reserve_cores_are_left_out_where_cores_are_shared() {
    let desk = one_task("{ sharing = 'time' }");
    assert_eq!(left_out(&desk), ["easy", "conservative", "slurm", "srtf", "srsf", "las", "plan"]);
    let reason =
        "`easy`, `conservative` and `slurm` are left out: such a policy reserves whole cores";
    assert_says(&desk.ok("compare --policies all").out, &[reason]);
}

#[test]
fn those_that_need_one_host_are_left_out_only_if_a_task_needs_several() {
    let log = "1 0 0 10 1 -1 -1 1 10 -1 1 1 1 1 1 1 -1 -1\n\
               2 500 0 10 4 -1 -1 4 10 -1 1 1 1 1 1 1 -1 -1\n";
    for (cores, unsuited) in [(4, &[][..]), (2, &ONE_HOST_EACH)] {
        let desk = Desk::with(&format!(
            "hosts = [{{ count = 2, cores = {cores} }}]
             users = [{{ workload = {{ kind = 'swf', file = 'log.swf' }} }}]"
        ));
        desk.write("log.swf", log);
        assert_eq!(left_out(&desk), [unsuited, &["plan"]].concat());
    }
}

#[test]
fn a_policy_that_is_named_beside_all_comes_first_and_must_suit() {
    let desk = one_task("{ sharing = 'time' }");
    let ranked =
        |list| names(&desk.json(&format!("compare --policies {list}"))["policies"], "policy");
    let (all, named) = (ranked("all"), ranked("all,sjf"));
    assert_eq!((named[0].as_str(), named.len()), ("sjf", all.len()));
    desk.refuses("compare --policies all,easy", &["reserves whole cores"]);
}

#[test]
fn its_shards_merge_into_the_same_result() {
    let (desk, study) = (one_task("{ sharing = 'time' }"), "compare --policies all");
    desk.ok(&format!("{study} --shard 1/2 --out out"));
    desk.ok(&format!("{study} --shard 2/2 --out out"));
    assert_eq!(desk.json("merge out"), desk.json(study));
}

#[test]
fn what_flatters_a_policy_is_said() {
    let desk = Desk::with(
        "hosts = [{ cores = 2 }]
         qos = [{ name = 'normal', per_user.jobs = 1 }]
         scheduler.policy = 'slurm'
         users = [{ workload = { kind = 'tasks', tasks = [
             { duration = 50 }, { duration = 50 }, { duration = 1, submit = 5 },
         ] } }]",
    );
    let caveats = |command: &str| names(&desk.json(command)["caveats"], "message").concat();
    assert_eq!(caveats("run"), "");
    assert_says(&caveats("run --set scheduler.policy=easy"), &["ignored under `easy`,"]);
    assert_says(
        &caveats("compare --set scheduler.policy=sjf --policies slurm,easy,srtf"),
        &["ignored under `easy` and `srtf`,", "Under `srtf`, stopping and resuming"],
    );
    let costly = caveats("compare --set scheduler.preemption_cost=1 --policies slurm,srtf");
    assert!(!costly.contains("resuming"), "{costly}");
}

#[test]
fn a_wide_gap_that_is_not_clear_asks_for_more_replications() {
    let desk = Desk::new();
    let compare = "compare scenarios/queue.toml --policies fcfs,easy --by mean_wait --replications";
    assert_says(&desk.ok(&format!("{compare} 2")).out, &["2 replications are too few"]);
    assert!(!desk.ok(&format!("{compare} 20")).out.contains("too few"));
}
