//! One workflow of three tasks, in every format.

use makespan_model::Edge;
use makespan_workload::read_workflow;

use crate::support::{Read, assert_refused, each, graph, ids, ignored, with_file};

pub(crate) const INLINE: &str = r#"{"schemaVersion": "1.3", "workflow": {"tasks": [
{"name": "c", "id": "a", "runtime": 0, "parents": ["a", "b", "a"], "files": [
  {"link": "input", "name": "x", "size": 999}, {"link": "input", "name": "y", "size": 20}]},
{"name": "a", "runtime": 1.5, "cores": 2, "parents": [], "children": ["b", "c"], "files": [
  {"link": "output", "name": "x", "size": 100}, {"link": "output", "name": "y", "size": 20},
  {"link": "output", "name": "z", "size": 3}, {"link": "input", "name": "raw", "size": 7}]},
{"name": "b", "runtime": 2, "parents": ["a"], "files": [{"link": "input", "name": "z"}]}
]}, "wms": {"name": "Pegasus"}}"#;

pub(crate) const JOINED: &str = r#"{"schemaVersion": "1.5", "workflow":{"specification": {"tasks": [
{"name": "step", "id": "c", "parents": ["a", "b"], "inputFiles": ["x", "y", "x"]},
{"name": "step", "id": "a", "parents": [], "inputFiles": ["raw"], "outputFiles": ["z", "x", "y"]},
{"name": "step", "id": "b", "parents": ["\u0061"], "inputFiles": ["z"], "outputFiles": []}],
"files": [{"id": "x", "sizeInBytes": 100}, {"id": "y", "sizeInBytes": 20},
  {"id": "z", "sizeInBytes": 3}, {"id": "raw", "sizeInBytes": 7}]},
"execution": {"tasks": [{"id": "a", "runtimeInSeconds": 1.5, "coreCount": 2},
  {"id": "b", "runtimeInSeconds": 2}, {"id": "c", "runtimeInSeconds": 0}]}}}"#;

pub(crate) const DAX: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<adag xmlns="http://pegasus.isi.edu/schema/DAX" version="2.1"><!-- three jobs -->
<job id="c" name="step" runtime="0">
  <uses file="x" link="input" size="999"/><uses file="y" link="input" size="20"/></job>
<job id="a" name="step" runtime="1.5" cores="2">
  <uses file="x" link="output" size="100"/><uses file="y" link="output" size="20"/>
  <uses file="z" link="output" size="3"/><uses file="raw" link="input" size="7"/></job>
<job id="b" name="step" runtime="2"><uses file="z" link="input" size="3"/></job>
<child ref="c"><parent ref="a"/><parent ref="b"/></child>
<child ref="b"><parent ref="&#97;"/></child>
</adag>"#;

pub(crate) fn workflow(bytes: impl AsRef<[u8]>) -> Read {
    with_file(bytes, |path, options| read_workflow(path, 2e9, options)).map(graph)
}

#[test]
fn every_format_gives_the_same_tasks_and_edges() {
    let in_seconds = INLINE.replace("runtime", "runtimeInSeconds");
    for text in [
        &INLINE.replace("1.3", "1.2").replace("tasks", "jobs"),
        INLINE,
        &in_seconds.replace("1.3", "1.4").replace("size", "sizeInBytes"),
        JOINED,
        &format!("\u{feff}{JOINED}"),
        DAX,
        &DAX.replace("file=", "name="),
    ] {
        let list = workflow(text).unwrap();
        assert_eq!(ids(&list), ["c", "a", "b"]);
        assert_eq!(each(&list, |task| task.work), [0.0, 3e9, 4e9]);
        assert_eq!(each(&list, |task| (task.request.cores(), task.nature.staged)), [(1, false); 3]);
        let edges = list.edges.iter().map(|e| (e.parent, e.child, e.bytes));
        assert_eq!(Vec::from_iter(edges), [(1, 0, 120.0), (2, 0, 0.0), (1, 2, 3.0)]);
        assert_eq!(ignored(&list), [("several cores", 1)]);
    }
}

#[test]
fn negative_and_missing_values_count_as_zero_and_are_reported() {
    let text = DAX.replace("\"1.5\" cores=\"2\"", "\"-1.5\"").replace("\"100\"", "\"-100\"");
    let list = workflow(text.replace("size=\"3\"", "")).unwrap();
    assert_eq!(list.tasks[1].work, 0.0);
    assert_eq!((list.edges[0].bytes, list.edges[2].bytes), (20.0, 0.0));
    let expected = ["negative run times", "negative file sizes", "files without a size"];
    assert_eq!(ignored(&list), expected.map(|what| (what, 1)));
}

#[test]
fn a_dependency_may_be_declared_at_either_end() {
    let list = workflow(INLINE.replace(r#""parents": ["a"]"#, r#""parents": []"#));
    assert_eq!(list, workflow(INLINE));
    let list = workflow(INLINE.replace(r#"["b", "c"]"#, r#"["d"]"#)).unwrap();
    assert!(ignored(&list).contains(&("children that are no tasks", 1)));
}

#[test]
fn later_versions_of_the_layout_are_read() {
    for version in ["\"1.6\"", "\"1.7\"", "\"2.0\""] {
        assert_eq!(workflow(JOINED.replace("\"1.5\"", version)), workflow(JOINED));
    }
}

#[test]
fn dax_run_times_and_sizes_may_be_properties() {
    let profile =
        |seconds| format!("<profile namespace='pegasus' key='runtime'> {seconds} </profile>");
    let text = format!(
        "<adag version='3.6'><executable name='p'>{}</executable>
         <job id='a' name='p'>{}<profile namespace='env' key='runtime'>java</profile>
           <uses name='f' link='output'><metadata key='size'>64</metadata></uses></job>
         <job id='b' name='p'><uses name='f' link='input'/></job></adag>",
        profile(7),
        profile(3)
    );
    let list = workflow(&text).unwrap();
    assert_eq!(each(&list, |task| task.work), [6e9, 14e9]);
    assert_eq!(list.edges, [Edge { parent: 0, child: 1, bytes: 64.0 }]);
    assert_refused(workflow(text.replace(" 3 ", "soon")), 2, "`soon` is not a number");
}

#[test]
fn dax_files_imply_edges_where_the_writer_is_clear() {
    let job = |id, reads, writes| {
        format!(
            "<job id='{id}' runtime='1'><uses name='{reads}' link='input'/>\
             <uses name='{writes}' link='output' size='1'/></job>"
        )
    };
    let adag = |parts: &[&str]| workflow(format!("<adag>{}</adag>", parts.concat()));
    assert_refused(adag(&[&job("a", "x", "y"), &job("b", "y", "x")]), 1, "writes a file");
    let rivals = [job("a", "raw", "x"), job("b", "raw", "x"), job("c", "x", "y")].concat();
    let unclear = adag(&[&rivals]).unwrap();
    assert_eq!(ignored(&unclear), [("inputs with several writers, none a parent", 1)]);
    let declared = adag(&[&rivals, "<child ref='c'><parent ref='b'/></child>"]).unwrap();
    assert_eq!(declared.edges, [Edge { parent: 1, child: 2, bytes: 1.0 }]);
    assert_eq!(ignored(&declared), []);
}

#[test]
fn broken_workflows_are_refused() {
    for (text, from, to, line, words) in [
        (INLINE, "[], ", "[\"c\"], ", 2, "cycle: `c` → `a` →"),
        (INLINE, "[\"a\"]", "[\"d\"]", 7, "names `d`"),
        (INLINE, "\"name\": \"b\"", "\"name\": \"a\"", 7, "more than one task `a`"),
        (INLINE, "\"runtime\": 2,", "", 7, "`b` has no usable run time"),
        (INLINE, "1.5", "\"long\"", 4, "invalid type"),
        (INLINE, "1.3", "2.0", 1, "version `2.0`"),
        (INLINE, "}}", "", 8, "EOF"),
        (INLINE, "tasks", "steps", 0, "no tasks"),
        (JOINED, "{\"id\": \"b\"", "{\"id\": \"d\"", 4, "`b` has no usable run time"),
        (JOINED, "{\"id\": \"b\"", "{\"id\": \"a\"", 8, "more than one execution"),
        (DAX, "&#97;", "b", 8, "cycle: `b` → `b`"),
        (DAX, "&#97;", "d", 10, "names `d`"),
        (DAX, "\n</adag>", "", 10, "ends inside an element"),
        (DAX, "1.5", "1,5", 5, "not a number"),
        (DAX, "\"100\"", "\"1e300\"", 5, "out of range"),
        (DAX, "output", "outpt", 6, "link `outpt`"),
        (DAX, "adag", "html", 2, "not `adag`"),
        (DAX, "<?xml", "name:", 0, "neither JSON nor XML"),
    ] {
        assert_refused(workflow(text.replace(from, to)), line, words);
    }
}
