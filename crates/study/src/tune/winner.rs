//! Choosing the best of the settings that were tried.

use super::TriedSetting;
use super::trials::Trials;
use crate::Error;
use crate::saved::POLICY_KEY;

/// The most settings that go on from a screened game to the whole one.
const FINALISTS: usize = 3;

/// The place of the best candidate, if any beats the baseline, and the best setting.
pub(super) fn choose(
    trials: Trials<'_>,
    baseline: &TriedSetting,
    candidates: &[TriedSetting],
) -> Result<(Option<usize>, TriedSetting), Error> {
    let refusals = candidates.iter().map(|it| it.training.refusal());
    if let Some(why) = refusals.collect::<Option<Vec<_>>>() {
        let first = why.first().unwrap_or(&"");
        return Err(Error::Invalid(format!("no setting could be run: {first}")));
    }
    let (by, whole) = (trials.study.by, Trials { screen: None, ..trials });
    let mut left = Vec::from_iter(candidates.iter().enumerate());
    let (mut winner, mut best) = (None, baseline.clone());
    for _ in 0..if trials.screen.is_some() { FINALISTS } else { 1 } {
        // The first of the best, so that rounding decides nothing.
        let better = |best: usize, next: usize| {
            if left[next].1.beats(left[best].1, by) { next } else { best }
        };
        let Some(first) = (0..left.len()).reduce(better) else { break };
        let (place, candidate) = left.remove(first);
        if !candidate.beats(&best, by) {
            break;
        }
        let mut finalist = simplified(trials, baseline, candidate)?;
        if trials.screen.is_some() {
            finalist = whole.rate(&[finalist.values], baseline)?.remove(0);
        }
        if finalist.beats(&best, by) {
            (winner, best) = (Some(place), finalist);
        }
    }
    if best.training.mean(by).is_none() {
        return Err(Error::Invalid(format!("no setting has a {}, so none is best", by.label)));
    }
    Ok((winner, best))
}

/// Leaves each of the policy's parameters as the scenario has it, where that is no worse.
fn simplified(
    trials: Trials<'_>,
    baseline: &TriedSetting,
    setting: &TriedSetting,
) -> Result<TriedSetting, Error> {
    let (study, mut simplest) = (trials.study, setting.clone());
    if !study.searches_parameters {
        return Ok(simplest);
    }
    // Without any value at all, it would be the baseline.
    simplest.values.insert(POLICY_KEY.to_owned(), study.family.setup().scheduler.policy.clone());
    // One parameter may matter only beside another, so a removal can allow an earlier one.
    let mut count = usize::MAX;
    while simplest.values.len() < count {
        count = simplest.values.len();
        for dimension in &study.space.0 {
            let mut values = simplest.values.clone();
            if values.remove(&dimension.key).is_some() {
                let simpler = trials.rate(&[values], baseline)?.remove(0);
                if !simplest.beats(&simpler, study.by) {
                    simplest = simpler;
                }
            }
        }
    }
    Ok(simplest)
}
