//! The network-model file.

use std::path::Path;

use makespan_fit::{ModelKind, Series, fit, model_text, parse_model, read_model};
use makespan_stats::{LawKind, MessageModel};
use makespan_workload::{ReadError, ReadOptions};

use crate::support::{assert_within, draws, law, stalling};

pub(crate) const MODEL: &str = r#"# One-way message times, in seconds.
format = 1

[[sizes]]
bytes = 0
law = "gamma"
shape = 2.5
loc = 2e-5
scale = 1e-6

[[sizes]]
bytes = 1024
law = "exponential"
loc = 3e-5
scale = 2e-6
max = 0.0003
stall_share = 0.003
times = [0.004, 0.007]
counts = [1, 2]

[[sizes]]
bytes = 65536
times = [9e-5, 0.00011]
counts = [1, 1]
"#;

pub(crate) fn parse(text: &str) -> Result<MessageModel, ReadError> {
    parse_model(text, Path::new("network.toml"))
}

#[test]
fn a_file_means_what_it_says_and_is_written_the_same_way() {
    let model = parse(MODEL).unwrap();
    assert_within(model.mean(0.0), 2.25e-5, 1e-12);
    assert_within(model.mean(1024.0), 0.997 * 3.2e-5 + 0.003 * 0.006, 1e-12);
    assert_within(model.mean(65536.0), 1e-4, 1e-12);
    assert_eq!(model_text(&model), MODEL);
    assert_eq!(parse(&MODEL.replace("counts = [1, 1]\n", "")), Ok(model));
}

#[test]
fn fitted_models_of_every_kind_come_back_exactly() {
    let laws = LawKind::ALL.into_iter().zip([1.0, 1.2, 2.0, 1.5, 1.5, 2.5]);
    let samples = laws.map(|(kind, shape)| draws(law(kind, shape), 300)).chain([stalling()]);
    let series: Vec<_> =
        (0..).zip(samples).map(|(bytes, seconds)| Series { bytes, seconds }).collect();
    let fits = fit(&series).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    for kind in [ModelKind::Law, ModelKind::Stalls, ModelKind::Empirical] {
        let model = fits.model(Some(kind)).unwrap();
        std::fs::write(&file, model_text(&model)).unwrap();
        assert_eq!(read_model(file.path(), &ReadOptions::default()), Ok(model));
    }
}

#[test]
fn a_newer_format_is_refused_by_name_whatever_its_keys() {
    let error = parse("format = 2\nnovel = true").unwrap_err().to_string();
    let problem = "the model has format 2, but this version reads format 1";
    assert_eq!(error, format!("network.toml, line 1: {problem}; use a newer makespan"));
}

#[test]
fn faults_are_named_with_their_line() {
    for (old, new, line, words) in [
        ("format = 1", "", Some(1), "`format`"),
        ("shape = 2.5", "shap = 2.5", Some(7), "`shap`"),
        ("shape = 2.5", "", Some(4), "the gamma law needs `shape`"),
        ("\"gamma\"", "\"erlang\"", Some(4), "whole number"),
        ("\"gamma\"", "\"cauchy\"", Some(4), "`cauchy` is not one of the laws"),
        ("\"gamma\"\nshape = 2.5", "\"pearson5\"\nshape = 1", Some(4), "`max`"),
        ("loc = 2e-5", "loc = nan", Some(4), "`loc`"),
        ("max = 0.0003", "max = 0.005", Some(11), "every stall"),
        ("stall_share = 0.003", "", Some(11), "`stall_share`"),
        ("counts = [1, 2]", "counts = [1]", Some(11), "`counts`"),
        ("counts = [1, 1]", "scale = 1", Some(21), "`scale` has no meaning"),
        ("bytes = 1024", "bytes = 0", None, "more than once"),
    ] {
        let error = parse(&MODEL.replace(old, new)).unwrap_err();
        assert!(error.problem().contains(words) && error.line() == line, "{error}");
    }
}
