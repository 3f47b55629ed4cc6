//! Tables of tasks, and ETC matrices.

use super::{RUN, desk, outcome, run_with, user_names};
use crate::support::{Desk, assert_says};

const CLOUD: &str = "hosts = [{ count = 2, speed = '1000 MIPS' }]";

#[test]
fn cloudsims_columns_need_no_keys() {
    for work in ["work [MI]", "length"] {
        let table = format!("id,{work},arrival_time\na,30000,0\nb,10000,0\nc,15000,40\n");
        assert_eq!(outcome(&desk(CLOUD, "tasks", table), RUN), (3, 55.0, 0.0));
    }
}

#[test]
fn a_bare_list_holds_lengths_where_speeds_are_in_mips() {
    let list = "30000\n10000\n15000\n";
    let expected = (3, 30.0, 10.0 / 3.0);
    assert_eq!(outcome(&desk(CLOUD, "tasks", list), RUN), expected);
    let desk = desk("hosts = [{ count = 2 }]", "tasks", list);
    desk.refuses(RUN, &["columns = { work = \"1 [MI]\" }"]);
    assert_eq!(outcome(&desk, &run_with("columns.work=1[MI]")), expected);
    assert_eq!(outcome(&desk, &run_with("columns.duration=1")).1, 30_000.0);
}

#[test]
fn no_row_is_lost_between_mixed_line_ends() {
    let desk = desk("hosts = [{}]", "tasks", "id,work\ra,1e9\rb,2e9\rc,3e9\nd,4e9\n");
    assert_eq!(outcome(&desk, RUN), (4, 10.0, 2.5));
}

#[test]
fn the_users_of_a_table_share_fairly() {
    let table =
        "id,submit,work [Gflop],user\na1,0,3600,ada\na2,0,3600,ada\na3,0,3600,ada\nb1,1,60,bo\n";
    let desk = desk("hosts = [{}]\nscheduler.policy = 'fair-share'", "tasks", table);
    assert_eq!(outcome(&desk, RUN), (4, 10_860.0, 3629.75));
    assert_eq!(user_names(&desk.json(RUN)), ["u/ada", "u/bo"]);
}

#[test]
fn a_duration_holds_on_any_host() {
    let hosts = "hosts = [{ speed = '1 Gflop/s' }, { speed = '8 Gflop/s' }]";
    let inline = Desk::with(&format!(
        "{hosts}\n[[users]]\nname = 'u'\nworkload = {{ kind = 'tasks', tasks = [\
         {{ duration = '1 min', user = 'ada' }}, {{ duration = 60, user = 'bo' }}] }}"
    ));
    for desk in [inline, desk(hosts, "tasks", "runtime,user\n1 min,ada\n60,bo\n")] {
        assert_eq!(outcome(&desk, RUN), (2, 60.0, 0.0));
        assert_eq!(user_names(&desk.json(RUN)), ["u/ada", "u/bo"]);
    }
}

#[test]
fn the_estimate_of_a_duration_includes_its_transfers() {
    let top = "hosts = [{}]\nnetwork.bandwidth = '1 MB/s'";
    let desk = desk(top, "tasks", "duration,input\n10,5 MB\n");
    let run = format!("{} --set users.u.workload.overrun=kill", run_with("estimate_scale=1"));
    assert_eq!(outcome(&desk, &run), (1, 15.0, 0.0));
    assert_eq!(outcome(&desk, &format!("{run} --set hosts.0.speed=2e9")), (1, 10.0, 0.0));
}

#[test]
fn the_durations_of_a_table_follow_an_override_of_speed() {
    let faster = "--set hosts.0.speed=4e9";
    let equal = desk("hosts = [{}]", "tasks", "runtime\n60\n");
    assert_eq!(outcome(&equal, &format!("{RUN} {faster} --out o")).1, 15.0);
    assert_eq!(outcome(&equal, "run o/scenario.toml").1, 15.0);
    let recorded = run_with("reference_speed=recorded");
    assert_eq!(outcome(&equal, &format!("{recorded} {faster}")).1, 60.0);
    let sweep = equal.json("sweep --vary hosts.0.speed=1e9,2e9,3e9");
    for (point, makespan) in [60.0, 30.0, 20.0].into_iter().enumerate() {
        assert_eq!(sweep["points"][point]["makespan"], makespan);
    }

    let unequal = desk("hosts = [{}, { speed = 2e9 }]", "tasks", "runtime\n60\n60\n");
    unequal.refuses(&format!("{RUN} {faster}"), &["needs `reference_speed`"]);
    assert_eq!(outcome(&unequal, &format!("{} {faster}", run_with("reference_speed=1e9"))).1, 30.0);
}

#[test]
fn a_speed_without_effect_on_given_run_times_is_a_caveat() {
    let faster = format!("{RUN} --set hosts.0.speed=4e9");
    let matrix = desk("hosts = [{}, { speed = 2e9 }]", "etc", "1.5 2\n3 4\n");
    let inline = Desk::with(
        "hosts = [{}]\n[[users]]\nname = 'u'\n\
         workload = { kind = 'tasks', tasks = [{ duration = 60 }] }",
    );
    for desk in [&matrix, &inline] {
        assert!(!desk.ok(RUN).out.contains("speed has no effect"));
        assert_says(&desk.ok(&faster).out, &["speed has no effect"]);
    }
    assert_eq!(outcome(&inline, &run_with("reference_speed=2e9")).1, 120.0);
}

#[test]
fn unix_milliseconds_need_their_unit() {
    let table = "duration,submit\n10,1700000000000\n10,1700000005000\n";
    let desk = desk("hosts = [{}]", "tasks", table);
    desk.refuses(RUN, &["line 2", "submit = \"submit [ms]\""]);
    assert_eq!(outcome(&desk, &run_with("columns.submit=submit[ms]")), (2, 20.0, 2.5));
}

#[test]
fn gpus_are_left_out_only_on_request() {
    let desk = desk("hosts = [{}]", "tasks", "id,work [Gflop],num_gpu\nj0,3600,8\n");
    desk.refuses(RUN, &["ask for GPUs", "ignore = [\"gpus\"]"]);
    assert_says(&desk.ok(&run_with("ignore=['gpus']")).out, &["column `num_gpu`"]);
}

#[test]
fn memory_without_its_unit_is_refused_where_it_would_never_run_out() {
    let desk =
        desk("hosts = [{ cores = 2, memory = '1 GB' }]", "tasks", "duration,mem\n5,600\n5,600\n");
    desk.refuses(RUN, &["`memory [MB]`"]);
    assert_eq!(outcome(&desk, &run_with("columns.memory=mem[MB]")), (2, 10.0, 2.5));
}

#[test]
fn a_matrix_may_name_its_tasks_but_not_leave_cells_empty() {
    let top = "hosts = [{ count = 2 }]\nscheduler.policy = 'mct'";
    let desk = desk(top, "etc", "job,fast,slow\nalpha,10,20\nbeta,30,5\ngamma,8,9\n");
    assert_eq!(outcome(&desk, RUN).1, 14.0);
    desk.write("data", "1.5,\n3,\n1200.5,\n7,\n");
    desk.refuses(RUN, &["line 1", "empty cells"]);
}
