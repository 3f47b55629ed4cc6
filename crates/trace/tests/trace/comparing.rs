//! Verifying a trace, and comparing two.

use makespan_policies::built_in;
use makespan_trace::{Difference, Error, TaskChange, Verdict, diff};

use crate::support::*;

/// One host. In order of arrival the tasks end at 5, 8, 9 and 11 s; shortest first, at 11, 6, 1 and
/// 3 s.
const QUEUE: &str = r#"
hosts = [{}]
[[users]]
name = "alice"
workload = { kind = "tasks", tasks = [{ id = "a", work = 5e9 }, { id = "b", work = 3e9 }] }
[[users]]
name = "bob"
workload = { kind = "tasks", tasks = [{ id = "a", work = 1e9 }, { id = "b", work = 2e9 }] }
"#;

fn difference(bytes: &[u8]) -> Difference {
    match open(bytes).unwrap().verify(&built_in()).unwrap() {
        Verdict::Differs(difference) => difference,
        Verdict::Same(_) => panic!("it should differ"),
    }
}

fn responses(changes: &[TaskChange]) -> Vec<(String, [Option<f64>; 2])> {
    let row = |change: &TaskChange| {
        (
            format!("{} {}", change.user, change.task),
            change.outcomes.map(|outcome| outcome.response),
        )
    };
    changes.iter().map(row).collect()
}

#[test]
fn verifying_shows_an_edited_event_whatever_the_checksums_say() {
    let text = record(QUEUE, &[]).text().replacen(r#"{"t":5.0,"#, r#"{"t":5.000000000000001,"#, 1);
    for bytes in [reseal(&text), text.into_bytes()] {
        let found = difference(&bytes);
        assert_eq!((found.line, found.common_events), (9, 6));
        assert_says(&found, "< {\"t\":5.000000000000001,\"event\":\"end\"");
        assert_says(&found, "> {\"t\":5.0,\"event\":\"end\"");
    }
}

#[test]
fn verifying_goes_by_value_and_notices_a_wrong_end() {
    let run = record(QUEUE, &[]);
    let verify = |bytes: &[u8]| open(bytes).unwrap().verify(&built_in());
    let respelled = run.text().replace(r#"{"t":5.0,"#, r#"{"t":0.5e1,"#);
    assert!(matches!(verify(&reseal(&respelled)), Ok(Verdict::Same(_))));
    assert!(matches!(verify(respelled.as_bytes()), Err(Error::Damaged { .. })));

    let lines = Vec::from_iter(run.text().lines());
    let joined = |parts: &[&[&str]]| reseal(&parts.concat().join("\n"));
    assert!(matches!(verify(&joined(&[&lines[..22]])), Err(Error::CutOff { line: 23, .. })));
    assert_eq!(difference(&joined(&[&lines[..21], &lines[22..]])).a, None);
    assert_eq!(difference(&joined(&[&lines[..22], &lines[21..]])).b, None);
}

#[test]
fn verifying_notices_a_moved_vm() {
    let run = record(QUEUE, &["hosts.0.count=2", "vms=[{}]"]);
    let found = difference(&reseal(&run.text().replace(r#"["host-0"]"#, r#"["host-1"]"#)));
    assert_eq!((found.line, found.b.as_deref()), (1, Some(r#"{"vm_hosts":["host-0"]}"#)));
}

#[test]
fn a_diff_ranks_users_and_tasks() {
    let (a, b) = (record(QUEUE, &[]), record(QUEUE, &["scheduler.policy=sjf"]));
    let found = diff(a.open(), b.open(), 1).unwrap();
    let parting = found.first_difference.unwrap();
    assert_eq!((parting.common_events, parting.line), (4, 7));
    assert_says(&parting.b.unwrap(), r#""assign","user":"bob","task":"a""#);
    let finishes =
        found.users.iter().map(|user| (&*user.user, user.tallies.map(|t| t.makespan().unwrap())));
    assert_eq!(Vec::from_iter(finishes), [("bob", [11.0, 3.0]), ("alice", [8.0, 11.0])]);
    assert_eq!((found.common_tasks, found.better_tasks, found.worse_tasks), (4, 3, 1));
    assert_eq!(responses(&found.gained), [("bob a".to_owned(), [Some(9.0), Some(1.0)])]);
    assert_eq!(responses(&found.lost), [("alice a".to_owned(), [Some(5.0), Some(11.0)])]);
}

#[test]
fn tasks_pair_by_id_and_unfinished_work_is_a_loss() {
    let tasks = "users.alice.workload.tasks=[{ id = 'b', work = 3e9, cores = 2 }, { id = 'new', \
        work = 0 }]";
    let (a, b) = (record(QUEUE, &[]), record(QUEUE, &[tasks]));
    let found = diff(a.open(), b.open(), 5).unwrap();
    assert_eq!(found.common_tasks, 3);
    assert_eq!(responses(&found.lost), [("alice b".to_owned(), [Some(8.0), None])]);
    assert_eq!(found.users[1].user, "alice");
}

#[test]
fn equal_runs_do_not_differ_and_a_broken_one_is_named() {
    let run = record(SMALL, &[]);
    let found = diff(run.open(), run.open(), 5).unwrap();
    assert_eq!(
        (found.first_difference, found.common_tasks, found.better_tasks + found.worse_tasks),
        (None, 6, 0)
    );
    let cut = open(&run.bytes[..run.bytes.len() - 9]).unwrap();
    assert_eq!(diff(run.open(), cut, 5).unwrap_err().0, 1);
}
