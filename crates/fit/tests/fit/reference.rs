//! Real and synthetic samples with independent fits, in the folder `MAKESPAN_REFERENCE` names.

use std::path::PathBuf;

use makespan_fit::{Fits, Measurements, ModelKind, Ranking, fit, read_times};
use makespan_workload::ReadOptions;
use serde_json::Value;

use crate::support::assert_within;

fn path(file: &str) -> PathBuf {
    let folder = std::env::var_os("MAKESPAN_REFERENCE").expect("set MAKESPAN_REFERENCE");
    PathBuf::from(folder).join("latency").join(file)
}

fn read(file: &str) -> Measurements {
    read_times(&path(file), None, &ReadOptions::default()).unwrap().0
}

fn fits(file: &str) -> Fits {
    let Measurements::Messages(series) = read(file) else { panic!("{file} has only means") };
    fit(&series).unwrap()
}

fn samples() -> Vec<(Value, Fits)> {
    let text = std::fs::read_to_string(path("expected.json")).unwrap();
    let expected: Value = serde_json::from_str(&text).unwrap();
    let samples = expected["samples"].as_array().unwrap();
    assert_eq!(samples.len(), 35);
    samples.iter().map(|sample| (sample.clone(), fits(sample["file"].as_str().unwrap()))).collect()
}

fn assert_agrees(found: &Ranking, expected: &Value, file: &Value) {
    let number = |law: &str, key: &str| expected["laws"][law][key].as_f64().unwrap();
    for fit in &found.laws {
        let law = fit.law.kind().name();
        // From above too: only a wrong density or a location out of bounds could do better.
        let gain = fit.loglik - number(law, "loglik");
        assert!(gain.abs() <= 0.5, "{file}, {law}: {gain}");
        assert_within(fit.ks, number(law, "ks"), 0.01);
        assert_within(fit.ad, number(law, "ad"), 0.01);
    }
    let winner = expected["rank"]["aic"][0].as_str().unwrap();
    assert!(number(found.best.law.kind().name(), "aic") <= number(winner, "aic") + 2.0, "{file}");
}

#[test]
#[ignore = "needs the reference files"]
fn every_law_is_as_likely_as_the_reference_fit() {
    for (expected, fits) in samples() {
        let (size, file) = (&fits.sizes[0], &expected["file"]);
        assert_agrees(&size.laws, &expected, file);
        assert_eq!(size.body.as_ref().map(|body| body.n as u64), expected["body"]["n"].as_u64());
        if let Some(body) = &size.body {
            assert_agrees(&body.laws, &expected["body"], file);
        }
        let seen = size.observed;
        for (found, key) in [(seen.median, "median"), (seen.mean, "mean"), (seen.p99, "p99")] {
            assert_within(found, expected[key].as_f64().unwrap(), 1e-6);
        }
        assert!((size.correlation - expected["lag1_spearman"].as_f64().unwrap()).abs() < 0.005);
    }
}

#[test]
#[ignore = "needs the reference files"]
fn every_recommendation_keeps_the_mean_and_true_light_laws_are_accepted() {
    for (expected, fits) in samples() {
        let (offer, file) = (fits.sizes[0].recommended(), expected["file"].as_str().unwrap());
        assert!(offer.holds, "{file}");
        let mean = fits.model(None).unwrap().mean(fits.sizes[0].bytes as f64);
        assert_within(mean, expected["mean"].as_f64().unwrap(), 0.05);
        let kind = match file {
            "synthetic/outliers.csv" => ModelKind::Stalls,
            "synthetic/bimodal.csv" => ModelKind::Empirical,
            _ if expected["truth"]["pure"] == true && expected["body"].is_null() => ModelKind::Law,
            _ => continue,
        };
        assert_eq!(offer.kind, kind, "{file}");
    }
}

#[test]
#[ignore = "needs the reference files"]
fn real_benchmarks_and_many_sizes_are_read() {
    for (file, first, last) in [
        ("formats/imb_pingpong_alaska_ib.txt", 1.03e-6, 352.68e-6),
        ("formats/imb_pingpong_csd3_roce.txt", 1.49e-6, 730.87e-6),
        ("formats/osu_latency_alaska_roce.txt", 1.38e-6, 1376.96e-6),
        ("formats/osu_latency_csd3_ib.txt", 0.98e-6, 346.79e-6),
    ] {
        let Measurements::Means(found) = read(file) else { panic!("{file} has single times") };
        assert_eq!((found.means.len(), found.means[23].0), (24, 1 << 22));
        assert_within(found.means[0].1, first, 1e-12);
        assert_within(found.means[23].1, last, 1e-12);
        assert_within(found.line.time(4_194_304.0), last, 0.1);
    }
    let many = fits("formats/simgrid_graphene_many_sizes.csv");
    assert_eq!(many.sizes.len() + many.skipped.len(), 490);
    // Graphene has Gigabit Ethernet.
    assert_within(many.model(None).unwrap().line().bandwidth, 1.25e8, 0.2);
}
