//! CSV files of tasks and of flows.

use makespan_model::{Endpoint, Task, host_id, node_id};
use makespan_workload::{TaskFile, read_flows, read_tasks};

use crate::support::{Read, assert_refused, directory, each, ids, ignored, with_file};

pub(crate) const TASKS: &str = "\
id,work [MI],submit,cores,memory [GiB],input,output,estimate [min],on
a,400,1.5,4,2,1 kB,200,3,node-2
,2 Gflop,,,,,,,
c,0,0,1,0,0,0,0,guest
";

pub(crate) const FLOWS: &str = "src;dst;bytes [MB];start\nbroker;node-1;1,5;2\nnode-2;node-0;3;\n";

fn task_file(bytes: impl AsRef<[u8]>) -> Read<TaskFile> {
    with_file(bytes, |path, limits| read_tasks(path, &directory(), limits))
}

pub(crate) fn tasks(bytes: impl AsRef<[u8]>) -> Read {
    task_file(bytes).map(|file| file.list)
}

pub(crate) fn flows(bytes: impl AsRef<[u8]>) -> Read {
    with_file(bytes, |path, limits| read_flows(path, &directory(), limits))
}

#[test]
fn every_column_reaches_its_field_and_empty_cells_take_defaults() {
    let list = tasks(TASKS).unwrap();
    let full = Task {
        submit: 1.5,
        cores: 4,
        memory: 2_147_483_648.0,
        input: 1000.0,
        output: 200.0,
        estimate: 180.0,
        on: Some(node_id(2)),
        ..Task::new(4e8)
    };
    let on_vm = Task { on: Some(node_id(3)), ..Task::new(0.0) };
    assert_eq!(list.tasks, [full, Task::new(2e9), on_vm]);
    assert_eq!(ids(&list), ["a", "1", "c"]);
}

#[test]
fn a_lone_column_may_have_decimal_commas() {
    let list = tasks("work [Gflop]\n1,5\n2\n").unwrap();
    assert_eq!(each(&list, |task| task.work), [1.5e9, 2e9]);
    assert!(ids(&list).is_empty());
}

#[test]
fn a_title_may_be_the_name_of_a_column() {
    assert_eq!(ids(&tasks("Work\n\nid,work\na,1\n").unwrap()), ["a"]);
}

#[test]
fn other_columns_are_reported() {
    let list = tasks("work,Priority,owner\n1,2,x\n3,4,y\n").unwrap();
    let expected = [("column `Priority`", 2), ("column `owner`", 2)];
    assert_eq!(ignored(&list), expected);
}

#[test]
fn small_memory_without_a_unit_gets_a_warning() {
    let warned_lines = |text| -> Vec<_> {
        let warnings = task_file(text).unwrap().warnings;
        warnings.iter().map(|warning| warning.line()).collect()
    };
    assert_eq!(warned_lines("work,memory\n1,\n1,512\n"), [Some(3)]);
    assert_eq!(warned_lines("work,memory [B]\n1,512\n"), []);
    assert_eq!(warned_lines("work,memory\n1,512 B\n"), []);
    assert_eq!(warned_lines("work,memory\n1,512e6\n"), []);
}

#[test]
fn unusable_tasks_are_refused() {
    for (text, line, words) in [
        ("work\n", 0, "no rows"),
        ("work,cores\n1,0\n", 2, "out of range"),
        ("work,cores\n1,4294967297\n", 2, "out of range"),
        ("work,on\n1,node-3\n", 2, "`node-0` to `node-2`"),
        ("id,work\nb,1\na,1\n\nb,1\nc,1\n", 5, "the id `b`"),
        ("id,work\n1,1\n1,1\n", 3, "the id `1`"),
        ("work,After\n1,a\n", 1, "`After`"),
        ("work,submit_time\n1,2\n", 1, "like `submit`"),
        ("work,memroy\n1,2\n", 1, "like `memory`"),
    ] {
        assert_refused(tasks(text), line, words);
    }
}

#[test]
fn flows_have_ends_and_no_cores() {
    let list = flows(FLOWS).unwrap();
    let host = |index| Endpoint::Host(host_id(index));
    assert_eq!(list.ends, [(Endpoint::Broker, host(1)), (host(2), host(0))]);
    let fields = each(&list, |f| (f.input, f.submit, f.cores, f.nature.staged));
    assert_eq!(fields, [(1.5e6, 2.0, 0, false), (3e6, 0.0, 0, false)]);
    assert_refused(flows("src,dst,bytes\nguest,broker,1\n"), 2, "is a VM");
    assert_refused(flows("src,dst,bytes\nbroker,nod-1,1\n"), 2, "is no host");
}
