//! ETC matrices.

use makespan_model::Timing;
use makespan_workload::read_etc;

use crate::support::{Read, assert_refused, each, ids, ignored, nodes, with_file};

pub(crate) const MATRIX: &str = "3 2 0\n1.5\n2.5\n3\n5\n10\n0\n";

pub(crate) fn etc(bytes: impl AsRef<[u8]>) -> Read {
    with_file(bytes, |path, limits| read_etc(path, &nodes(2), limits))
}

#[test]
fn tasks_carry_their_mean_time_as_work() {
    let list = etc(MATRIX).unwrap();
    assert_eq!(each(&list, |task| task.work), [2e9, 4e9, 5e9]);
    let natures = each(&list, |task| (task.nature.timing, task.nature.staged));
    assert_eq!(natures, [(Timing::PerHost, false); 3]);
}

#[test]
fn every_layout_gives_the_same_times() {
    for text in [
        MATRIX,
        "1.5\n2.5\n3\n5\n10\n0",
        "3 2\r\n1,5\r\n2,5\r\n3\r\n5\r\n10\r\n0\r\n",
        "3 2 0\n1.5 2.5\n3 5\n10 0\n",
        "# 3 tasks\n  1.5\t2.5\n\n  3   5\n10 0\n",
        "node-0,node-1\n1.5, 2.5\n3,5\n,\n10,0,\n",
        "1,5;2,5\n3;5\n10;0\n",
        "1,5\t2,5\n3\t5\n10\t0\n",
    ] {
        let times = etc(text).map(|list| list.times);
        assert_eq!(times, Ok(vec![1.5, 2.5, 3.0, 5.0, 10.0, 0.0]), "{text:?}");
    }
}

#[test]
fn rows_may_begin_with_their_tasks_names() {
    for (text, names) in [
        ("a,1.5,2\nb c,3,4\n", ["a", "b c"]),
        ("\"a; b, c\",1.5,2\nd,3,4\n", ["a; b, c", "d"]),
        ("a b;1,5;2\nc;3;4\n", ["a b", "c"]),
        ("a b\t1,5\t2\nc\t3\t4\n", ["a b", "c"]),
        ("   x  y\nt1 1,5 2\nt2 3 4\n", ["t1", "t2"]),
        ("Task/VM,1,2\n7,1.5,2\n8,3,4\n", ["7", "8"]),
        (",0,1\n0,1.5,2\n1,3,4\n", ["0", "1"]),
        ("job,x_ms,y_ms\na,1500,2000\nb,3000,4000\n", ["a", "b"]),
    ] {
        let list = etc(text).unwrap();
        assert_eq!(list.times, [1.5, 2.0, 3.0, 4.0], "{text:?}");
        assert_eq!(ids(&list), names);
    }
}

#[test]
fn headings_that_name_all_hosts_decide_the_order() {
    for text in ["node-1,node-0\n2,1.5\n", "job,node-1 [ms],node-0 [s]\na,2000,1.5\n"] {
        let list = etc(text).unwrap();
        assert_eq!(list.times, [1.5, 2.0]);
        assert_eq!(ignored(&list), []);
    }
    let list = etc("b,a\n2,1.5\n").unwrap();
    assert_eq!((ignored(&list).len(), &list.times[..]), (1, &[2.0, 1.5][..]));
}

#[test]
fn a_first_row_of_whole_numbers_is_not_taken_for_the_shape() {
    assert_eq!(etc("7 2\n3 4\n").unwrap().times, [7.0, 2.0, 3.0, 4.0]);
    assert_refused(etc("1 2\n3 4\n"), 1, "shape or its first row");
}

#[test]
fn matrices_of_the_wrong_shape_are_refused() {
    for (text, line, words) in [
        ("", 0, "no times"),
        ("0 2 0\n", 0, "no times"),
        ("2 2 0\n1\n2\n", 1, "but 2 times follow"),
        ("1 4 0\n1\n2\n3\n4\n", 1, "4 columns, but there are 2 hosts"),
        ("7 8 9\n4 5 6\n", 1, "3 columns"),
        ("1.5 2 3\n", 1, "3 columns"),
        ("1\n2\n3\n", 0, "whole rows"),
        ("1.5 2\n3\n4\n", 2, "same length"),
        ("1.5,2\n,4\n", 2, "a cell is empty"),
        ("inf inf\n1 2\n", 1, "not a finite number"),
        ("#DIV/0!,1\n2,3\n", 1, "not a finite number"),
        ("1.5,1\n#N/A,#N/A\n", 2, "not a finite number"),
        ("1.5,\n3,\n", 1, "empty cells"),
        ("1.5\t\n3\t\n", 1, "empty cells"),
        ("a,1.5\nb,3\n", 1, "1 columns"),
        ("task,x\n1,1.5\n2,3\n", 2, "1 columns"),
        ("NA,1,2\n3,4,5\n", 2, "name every row"),
        ("a,1,2\na,4,5\n", 2, "earlier row"),
        ("a,1,2\nTotal,1,2\n", 2, "total"),
        ("1.5 -2\n", 1, "out of range"),
        ("1,250;2\n", 1, "ambiguous"),
    ] {
        assert_refused(etc(text), line, words);
    }
}

#[test]
fn a_unit_in_the_headings_applies() {
    let times = |heading| etc(format!("{heading}\n1000,9000\n")).unwrap().times;
    for heading in
        ["a [ms],b [ms]", "a (ms),b (ms)", "a_ms,b_ms", "# Times in ms\na,b", "Times [ms],\na,b"]
    {
        assert_eq!(times(heading), [1.0, 9.0], "{heading}");
    }
    assert_eq!(times("a [ms],b [min]"), [1.0, 540_000.0]);
    for heading in ["a (fast),b (slow)", "node_us,node_eu", "n[0],n[1]", "# see [Braun]"] {
        assert_eq!(times(heading), [1000.0, 9000.0], "{heading}");
    }
    assert_refused(etc("a [ms],b\n1,9\n"), 1, "1 of 2 hosts");
    assert_refused(etc("a [GB],b [GB]\n1,9\n"), 1, "no usable unit");
}
