//! CSV files of tasks and of flows.

use makespan_model::{Endpoint, Resources, Task, Timing, host_id, node_id};
use makespan_workload::{ReadOptions, TaskFile, read_flows, read_tasks};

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
        request: Resources::NONE.with_cores(4).with_memory(2_147_483_648.0),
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

fn with_keys(text: &str, columns: &[(&str, &str)], ignore: &[&str]) -> Read {
    let options = ReadOptions {
        columns: columns.iter().map(|&(key, name)| (key.into(), name.into())).collect(),
        ignore: ignore.iter().map(|&name| name.into()).collect(),
        ..ReadOptions::default()
    };
    with_file(text, |path, _| read_tasks(path, &directory(), &options)).map(|file| file.list)
}

#[test]
fn unknown_text_is_left_out_with_a_note() {
    for cell in ["x", "t1", "mark2", "59a72878-e5c4", "3rd floor lab", "", "NA"] {
        let list = tasks(format!("work,other\n1,{cell}\n3,{cell}\n")).unwrap();
        assert_eq!(ignored(&list), [("column `other`", 2)]);
    }
    assert!(tasks("work,note\n1,fine\n2,42\n3,slow\n").is_ok());
}

#[test]
fn a_note_may_have_line_breaks_but_not_swallow_rows() {
    assert_eq!(ids(&tasks("id,work,note\na,1,\"two\nlines, too\"\nb,2,\n").unwrap()), ["a", "b"]);
    assert_refused(tasks("id,work,note\na,1,\"open\nb,2,shut\"\n"), 2, "runs past");
}

#[test]
fn unknown_numbers_and_dates_are_refused_with_both_lines() {
    let dates = ["2024-05-17T09:30:00Z", "17.05.2024", "May 17, 2024", "17-May-24", "9:30 PM"];
    for cell in ["0", "-1,5", "1e9", "4 GB", "4G", "1h30m", "8 cores", "50%"].iter().chain(&dates) {
        let text = format!("work;other\n1;NA\n1;\n1;none\n3;{cell}\n");
        for line in ["columns = { submit = \"other\" }", "ignore = [\"other\"]"] {
            assert_refused(tasks(&text), 1, line);
        }
        assert_eq!(ignored(&with_keys(&text, &[], &["Other"]).unwrap()), [("column `other`", 4)]);
    }
    let late = format!("work,other\n{}1,5\n", "1,\n".repeat(5000));
    assert_refused(tasks(late), 1, "`other`");
    assert_refused(tasks("work,,id\n1,2,a\n"), 1, "column 2");
    assert_refused(with_keys("work,a,b,c\n1,2,3,4\n", &[], &["a"]), 1, r#"["a", "b", "c"]"#);
}

#[test]
fn requests_that_cannot_be_honoured_need_ignore() {
    for (heading, meaning) in [("depends_on", "after"), ("Parents", "after")] {
        let text = format!("work,{heading}\n1,x\n");
        assert_refused(with_keys(&text, &[("work", "work")], &[]), 1, "ignore = [");
        assert!(with_keys(&text, &[], &[heading]).is_ok());
        assert!(with_keys(&text, &[], &[meaning]).is_ok());
    }
    assert_refused(with_keys("work,n\n1,2\n", &[("after", "n")], &[]), 1, "gives dependencies");
}

#[test]
fn common_names_need_no_keys() {
    let expected = Task {
        submit: 4.0,
        request: Resources::NONE.with_cores(2).with_memory(512e6),
        ..Task::new(3e9)
    };
    for header in ["cloudletLength,Arrival Time,PEs,RAM", "length,submit_time_s,cpus,mem (MB)"] {
        assert_eq!(tasks(format!("{header}\n3000,4,2,512\n")).unwrap().tasks, [expected]);
    }
}

#[test]
fn columns_gives_meanings_and_units() {
    let text = "length,created,n,when_ms\n90,2000000,7,500\n";
    let read = |columns| with_keys(text, columns, &[]);
    let list = read(&[("duration", "length [min]"), ("submit", "created [us]")]).unwrap();
    let fields = each(&list, |task| (task.work, task.nature.timing, task.submit));
    assert_eq!(fields, [(5400.0, Timing::Seconds, 2.0)]);
    assert_eq!(ignored(&list), [("column `n`", 1), ("column `when_ms`", 1)]);
    assert_eq!(read(&[("submit", "when_ms")]).unwrap().tasks[0].submit, 0.5);
    assert_refused(read(&[("submit", "made"), ("cores", "m")]), 1, "`made` and no column `m`");
    assert_refused(read(&[("sumbit", "n")]), 0, "did you mean `submit`?");
    assert_refused(read(&[("submit", "n"), ("cores", "n")]), 0, "twice");
    assert_refused(with_keys("t [s]\n1\n", &[("duration", "t [ms]")], &[]), 1, "another unit");
    assert_refused(with_keys("work\n1\n", &[], &["memroy"]), 1, "no such column");

    let numbered = with_keys("a,5\nb,6\n", &[("id", "1"), ("work", "2 [MI]")], &[]).unwrap();
    assert_eq!(
        (ids(&numbered), each(&numbered, |task| task.work)),
        (vec!["a", "b"], vec![5e6, 6e6])
    );
}

#[test]
fn dated_submits_count_from_the_first() {
    let text = "runtime,submit\n01:00:00,2024-03-01 00:00:10\n5,2024-02-29T23:59:00\n";
    let list = tasks(text).unwrap();
    assert_eq!(each(&list, |task| (task.submit, task.work)), [(70.0, 3600.0), (0.0, 5.0)]);
    assert_refused(tasks(format!("{text}5,12\n")), 4, "not a date");
    assert_refused(tasks("work,submit\n5,13 May 2024 10:00:00\n"), 2, "year first");
    assert_refused(tasks("work,submit\n5,45425\n5,45426.3958\n"), 3, "`submit [d]`");
    assert!(tasks("work,submit [s]\n5,45425\n5,45426.3958\n").is_ok());
    assert_refused(tasks("work,submit\n5,01/02/2024 10:00:00\n"), 2, "year first");
}

#[test]
fn small_memory_without_a_unit_gets_a_warning() {
    let warned_lines = |text| -> Vec<_> {
        let warning = task_file(text).unwrap().tiny_memory;
        warning.iter().map(|warning| warning.line()).collect()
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
        ("work,duration\n1,\n1,2\n", 3, "both"),
        ("work,memroy\n1,2\n", 1, "memory = \"memroy\""),
    ] {
        assert_refused(tasks(text), line, words);
    }
}

#[test]
fn flows_have_ends_and_no_cores() {
    let list = flows(FLOWS).unwrap();
    let host = |index| Endpoint::Host(host_id(index));
    assert_eq!(list.ends, [(Endpoint::Broker, host(1)), (host(2), host(0))]);
    let fields = each(&list, |f| (f.input, f.submit, f.request.cores(), f.nature.staged));
    assert_eq!(fields, [(1.5e6, 2.0, 0, false), (3e6, 0.0, 0, false)]);
    assert_refused(flows("src,dst,bytes\nguest,broker,1\n"), 2, "is a VM");
    assert_refused(flows("src,dst,bytes\nbroker,nod-1,1\n"), 2, "is no host");
}
