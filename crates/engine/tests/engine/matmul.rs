//! Matrix products on seven workers, against values worked out from the time of one block.

use makespan_model::Setup;

use crate::support::{assert_all_close, assert_close, join, setup, summarise};

fn users(blocks: &[u64]) -> Setup {
    let user =
        |block| format!("{{ workload = {{ kind = 'matmul', size = 1200, block = {block} }} }}");
    setup(&format!(
        "hosts = [{{ count = 7, speed = '400 Mflop/s' }}]
        network = {{ bandwidth = '1 Gbit/s', latency = '500 us' }}
        users = [{}]",
        join(blocks.iter().map(user))
    ))
}

fn finishes(blocks: &[u64]) -> Vec<f64> {
    let summary = summarise(&users(blocks), "min-min");
    summary.users.iter().map(|user| user.last_finish().unwrap()).collect()
}

#[test]
fn a_lone_user_finishes_at_the_worked_times() {
    let table = [
        (10, 6.4670592),
        (120, 1.601304),
        (240, 1.5486016),
        (400, 2.06536),
        (500, 2.25496),
        (1200, 8.91748),
    ];
    for (block, finish) in table {
        assert_close(finishes(&[block])[0], finish, 1e-9, &format!("block {block}"));
    }
}

#[test]
fn smaller_blocks_go_first_and_equal_ones_take_turns() {
    assert_all_close(&finishes(&[120, 240]), &[1.601304, 3.043152], 1e-9, "unequal");
    assert_all_close(&finishes(&[240, 120]), &[3.043152, 1.601304], 1e-9, "mirrored");
    assert_all_close(&finishes(&[240, 240]), &[2.7100528, 3.0972032], 1e-9, "equal");
}

#[test]
fn every_policy_takes_four_rounds_over_25_blocks() {
    let mut setup = users(&[240]);
    setup
        .scheduler
        .params
        .insert("batch_sched_delay".to_owned(), makespan_model::Param::Number(0.0));
    for policy in makespan_policies::built_in() {
        // `met` sends all to the first host, and `plan` has no file here.
        let rounds = match policy.name() {
            "plan" => continue,
            "met" => 25.0,
            _ => 4.0,
        };
        let makespan = summarise(&setup, policy.name()).all.makespan().unwrap();
        assert_close(makespan, rounds * 0.3871504, 1e-9, policy.name());
    }
}
