//! Workflows.

use super::{RUN, desk, outcome, run_with};

const LINKED: &str = "\
hosts = [{ count = 2 }]
network.bandwidth = '1 MB/s'
scheduler.policy = 'round-robin'";

#[test]
fn a_dax_job_waits_for_the_file_that_it_reads() {
    let profile = "><profile namespace='pegasus' key='runtime'>100</profile>";
    let declared = "<child ref='b'><parent ref='g'/></child>";
    for (time, edge) in [(" runtime='100'>", ""), (profile, declared)] {
        let dax = format!(
            "<adag xmlns='http://pegasus.isi.edu/schema/DAX' version='3.6'>
             <job id='g'{time}<uses name='flour' link='output' size='1000000'/></job>
             <job id='b'{time}<uses name='flour' link='input'/></job>{edge}</adag>"
        );
        assert_eq!(outcome(&desk(LINKED, "workflow", dax), RUN).1, 201.0);
    }
}

#[test]
fn an_old_size_is_in_the_unit_of_its_producer() {
    let json = r#"{"schemaVersion": "1.3", "workflow": {"tasks": [
        {"name": "g", "runtime": 1, "files": [{"name": "f", "link": "output", "size": 100000}]},
        {"name": "b", "runtime": 1, "parents": ["g"], "files": [{"name": "f", "link": "input"}]}]}}"#;
    let unknown = desk(LINKED, "workflow", json);
    unknown.refuses(RUN, &["size_unit = \"kB\""]);
    assert_eq!(outcome(&unknown, &run_with("size_unit=kB")).1, 102.0);
    let pegasus = json.replacen('{', r#"{"wms": {"name": "Pegasus"}, "#, 1);
    assert_eq!(outcome(&desk(LINKED, "workflow", pegasus), RUN).1, 2.1);
    assert_eq!(outcome(&desk("hosts = [{}]", "workflow", json), RUN).1, 2.0);
}

#[test]
fn wfcommons_1_6_is_read() {
    let json = r#"{"schemaVersion": "1.6", "workflow": {
        "specification": {"metrics": {"numberOfTasks": 3}, "tasks": [
          {"id": "split", "children": ["left", "right"], "outputFiles": ["x"]},
          {"id": "left", "parents": ["split"], "inputFiles": ["x"]},
          {"id": "right", "parents": ["split"], "inputFiles": ["x"]}],
          "files": [{"id": "x", "sizeInBytes": 100}]},
        "execution": {"tasks": [{"id": "split", "runtimeInSeconds": 10},
          {"id": "left", "runtimeInSeconds": 20}, {"id": "right", "runtimeInSeconds": 5}]}}}"#;
    assert_eq!(outcome(&desk("hosts = [{ count = 2 }]", "workflow", json), RUN).1, 30.0);
}
