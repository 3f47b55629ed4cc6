use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::*;

/// Task `index` of a row of tasks of one second each.
fn slice(index: usize) -> Slice {
    let at = index as f64;
    let (start, end, finish) = (at + 0.25, at + 0.75, at + 1.0);
    Slice {
        lane: 0,
        group: 0,
        cores: 1,
        assign: at,
        start,
        end,
        finish,
        lost: false,
        preempted: false,
    }
}

fn limited(entries: usize, bytes: usize) -> Playback {
    Playback { limits: Limits { entries, spans: usize::MAX, bytes }, ..Playback::new(1) }
}

fn json(playback: &Playback) -> String {
    let name = |index: usize| format!("name-{index}");
    playback.data(&Names { lane_name: &name, lane_cores: &|_| 2, group_name: &name }).1
}

fn data(playback: &Playback) -> Value {
    serde_json::from_str(&json(playback)).unwrap()
}

fn lines(column: &Value) -> Vec<String> {
    let packed = BASE64_STANDARD.decode(column.as_str().unwrap()).unwrap();
    let bytes = miniz_oxide::inflate::decompress_to_vec(&packed).unwrap();
    String::from_utf8(bytes).unwrap().lines().map(String::from).collect()
}

#[test]
fn all_that_begins_before_the_horizon_is_kept_in_any_order() {
    for stride in [1, 377, 999] {
        let mut playback = limited(100, usize::MAX);
        for index in (0..1000).map(|step| step * stride % 1000) {
            playback.push(slice(index), || index.to_string());
            assert!(playback.kept.len() <= 100);
        }
        let data = data(&playback);
        let horizon = data["overview"]["horizon"].as_f64().unwrap() as usize;
        assert!(horizon >= 87);
        let expected: Vec<String> = (0..horizon).map(|index| index.to_string()).collect();
        assert_eq!(lines(&data["entries"]["labels"]), expected);
    }
}

#[test]
fn names_beyond_the_horizon_are_not_asked_for() {
    let (mut playback, mut asked) = (limited(100, usize::MAX), 0);
    for index in 0..1000 {
        playback.push(slice(index), || {
            asked += 1;
            String::new()
        });
    }
    assert_eq!(asked, 101);
}

#[test]
fn the_overview_holds_the_work_of_kept_and_dropped_spans_alike() {
    let mut playback = limited(100, usize::MAX);
    (0..1000).for_each(|index| playback.push(slice(index), String::new));
    let overview = playback.overview.unwrap();
    let core_seconds = |(_, cores): (_, Vec<f64>)| {
        overview.bins.periods().zip(cores).map(|((from, to), cores)| cores * (to - from)).sum()
    };
    assert_eq!(overview.layers_of(0).map(core_seconds).collect::<Vec<f64>>(), [500.0, 500.0]);
}

#[test]
fn detail_gives_way_when_the_data_would_be_too_large() {
    let mut playback = limited(usize::MAX, 20_000);
    for index in 0..5000 {
        let noise = (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        playback.push(slice(index), || noise.to_string());
    }
    assert!((15_000..=20_000).contains(&json(&playback).len()));
    let data = data(&playback);
    assert_eq!(data["overview"]["horizon"], lines(&data["entries"]["labels"]).len() as f64);
}

#[test]
fn of_many_lanes_only_those_in_use_are_listed() {
    let mut playback = Playback::new(100_000);
    for lane in [99_999, 7] {
        playback.push(Slice { lane, ..slice(0) }, || "x".repeat(1000));
    }
    let data = data(&playback);
    assert_eq!(lines(&data["rows"]["names"]), ["name-7", "name-99999"]);
    assert_eq!(data["use"]["capacity"], 200_000);
    assert_eq!(lines(&data["entries"]["labels"])[0], "x".repeat(LONGEST_NAME) + "…");
}

#[test]
fn a_task_on_many_lanes_is_kept_or_let_go_as_a_whole() {
    let limits = Limits { entries: usize::MAX, spans: 100, bytes: usize::MAX };
    let mut playback = Playback { limits, ..Playback::new(10) };
    for index in 0..50 {
        let slices = Vec::from_iter((0..10).map(|lane| Slice { lane, ..slice(index) }));
        let course = Course::waiting(0, 0.0, index as f64);
        playback.push_course(course, &slices, Default::default);
    }
    assert!((80..=100).contains(&playback.kept_spans));
    assert_eq!(playback.kept_spans, 10 * playback.horizon as usize);
}
