//! The result of a run, read back from JSON.

use makespan_study::RunResult;
use serde_json::json;

#[test]
fn a_result_is_read_whatever_keys_its_release_had() {
    let run: RunResult = serde_json::from_value(json!({
        "policy": "fcfs",
        "makespan": 2.5,
        "done": 3,
        "energy": null,
        "users": [{ "name": "alice", "finish": 2.5 }],
        "something_later": [1, 2],
    }))
    .unwrap();
    let figures = ["makespan", "done", "energy", "p95_wait"].map(|key| run.figures.get(key));
    assert_eq!(figures, [Some(2.5), Some(3.0), None, None]);
    assert_eq!(
        (run.users[0].name.as_str(), run.users[0].figures.get("finish")),
        ("alice", Some(2.5))
    );
    assert!(run.caveats.is_empty());

    let written = serde_json::to_string(&run).unwrap();
    assert!(
        written.starts_with(r#"{"policy":"fcfs","seed":0,"makespan":2.5,"done":3,"energy":null,"#)
    );
    assert_eq!(serde_json::from_str::<RunResult>(&written).unwrap(), run);
}
