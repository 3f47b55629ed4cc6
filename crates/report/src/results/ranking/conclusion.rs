//! The headline of a ranking, which claims no more than its paired differences show.

use makespan_study::{BoundKind, Ranking, Verdict};

use super::{ShownMetric, bounded};
use crate::words::{rounded, sample, told_apart};

/// The most variants that one list names.
const MOST_NAMED: usize = 4;
/// Figures that differ by this factor must not pass for about equal.
const WIDE_GAP: f64 = 1.25;

/// `what` names the metric that ranks, and `name` a variant.
pub(in crate::results) fn conclusion(
    ranking: &Ranking,
    what: &str,
    name: &dyn Fn(usize) -> String,
) -> String {
    let words = Words { ranking, name };
    let (first, best) = (ranking.order[0], ranking.best());
    let mut text = match (&ranking.order[..], &best[..]) {
        ([_], [_]) => format!("By {what}, {} gives {}.", name(first), words.value(first)),
        (_, []) => {
            format!("By {what}, nothing can be ranked: {} has no finite value.", name(first))
        }
        _ => format!("By {what}{}, {}.", words.scope(), words.leaders(&best)),
    };
    for sentence in
        [words.too_few(&best), words.runners_up(&best), words.held_back(), words.undefined()]
    {
        text.extend(sentence.map(|sentence| format!(" {sentence}")));
    }
    text
}

struct Words<'a> {
    ranking: &'a Ranking,
    name: &'a dyn Fn(usize) -> String,
}

impl Words<'_> {
    fn value(&self, variant: usize) -> String {
        let Ranking { metrics, by, order, .. } = self.ranking;
        let mean = self.ranking.mean(variant, *by).unwrap_or(f64::NAN);
        let bound = self.ranking.bound(variant, *by);
        if mean.is_finite() && bound != BoundKind::Exact {
            let unit = ShownMetric::new(self.ranking, *by).unit;
            return unit.after(&bounded(mean / unit.size, 6, bound));
        }
        let leading = order.iter().take(MOST_NAMED).filter_map(|&it| self.ranking.mean(it, *by));
        told_apart(&Vec::from_iter(leading), metrics[*by].unit)(mean)
    }

    fn with_value(&self, variant: usize) -> String {
        format!("{} ({})", (self.name)(variant), self.value(variant))
    }

    fn those(&self, is_one: impl Fn(usize) -> bool) -> Vec<usize> {
        self.ranking.order.iter().copied().filter(|&variant| is_one(variant)).collect()
    }

    fn is_outdone(&self, variant: usize) -> bool {
        self.ranking.outdone_by(variant).is_some()
    }

    /// Says so if unfinished work keeps a variant from the first place.
    fn scope(&self) -> &'static str {
        let Ranking { order, by, .. } = self.ranking;
        let is_rival = |&variant: &usize| {
            let verdict = self.ranking.verdict(variant, order[0], *by);
            self.is_outdone(variant) && verdict.is_some_and(|verdict| verdict != Verdict::Worse)
        };
        if order.iter().any(is_rival) {
            ", and leaving aside those that clearly finish less work"
        } else {
            ""
        }
    }

    fn leaders(&self, best: &[usize]) -> String {
        let first = best[0];
        let with = |verdict: Verdict| {
            let has =
                |&it: &usize| self.ranking.verdict(it, first, self.ranking.by) == Some(verdict);
            Vec::from_iter(best.iter().copied().filter(has))
        };
        let [tied, unclear, unproven] =
            [Verdict::Tie, Verdict::Unclear, Verdict::Unproven].map(with);
        let (names, value) = (some(&tied, self.name), self.value(first));
        let rivals = some(&unclear, &|variant| self.with_value(variant));
        let lead = match (tied.len(), unclear.len()) {
            (1, 0) if !unproven.is_empty() => format!("{names} leads with {value}"),
            (1, 0) => format!("{names} is best with {value}"),
            (_, 0) => format!("{names} tie with {value}"),
            (1, 1) => {
                format!("there is no clear difference between {names} ({value}) and {rivals}")
            }
            // The rivals may well differ clearly from each other.
            (1, _) => {
                format!("{names} leads with {value}, but with no clear difference to {rivals}")
            }
            _ => format!("{names} tie with {value}, with no clear difference to {rivals}"),
        };
        if unproven.is_empty() {
            return lead;
        }
        let behind = some(&unproven, &|variant| self.with_value(variant));
        format!("{lead}. Some figures are only bounds, so {behind} may in truth be better")
    }

    /// Says so if lack of evidence keeps a far worse figure among the best.
    fn too_few(&self, best: &[usize]) -> Option<String> {
        let Ranking { by, seeds, .. } = self.ranking;
        let first = *best.first()?;
        let is_unclear =
            |&&it: &&usize| self.ranking.verdict(it, first, *by) == Some(Verdict::Unclear);
        let last = *best.iter().rfind(is_unclear)?;
        let (a, b) = (self.ranking.mean(first, *by)?, self.ranking.mean(last, *by)?);
        (seeds.len() > 1 && a.max(b) > WIDE_GAP * a.min(b)).then(|| {
            format!(
                "That does not make them alike: {} replications are too few to tell even {} from the first. \
                 Ask for more, or compare fewer.",
                seeds.len(),
                self.with_value(last)
            )
        })
    }

    /// The second place, where the first is settled and the third is clearly behind it.
    fn runners_up(&self, best: &[usize]) -> Option<String> {
        let Ranking { order, ranks, by, .. } = self.ranking;
        let (&next, rest) = order.strip_prefix(best)?.split_first()?;
        let tied = self.those(|variant| ranks[variant] == ranks[next]);
        let is_behind = |&variant: &usize| {
            let verdict = self.ranking.verdict(next, variant, *by);
            verdict == Some(Verdict::Better) || verdict == Some(Verdict::Tie)
        };
        let has_value = self.ranking.mean(next, *by).is_some_and(f64::is_finite);
        let verb = if tied.len() == 1 { "comes" } else { "come" };
        (has_value && !self.is_outdone(next) && rest.iter().all(is_behind)).then(|| {
            let has_one_value = best.iter().all(|&it| ranks[it] == ranks[order[0]]);
            let gap = self.gap(order[0], next).filter(|_| has_one_value).unwrap_or_default();
            format!("Then {verb} {} with {}{gap}.", some(&tied, self.name), self.value(next))
        })
    }

    /// ", which is 2% more", if both figures are exact.
    fn gap(&self, first: usize, next: usize) -> Option<String> {
        let by = self.ranking.by;
        let exact = |variant| {
            self.ranking
                .mean(variant, by)
                .filter(|_| self.ranking.bound(variant, by) == BoundKind::Exact)
        };
        let ratio = Some(exact(next)? / exact(first)?).filter(|ratio| ratio.is_finite())?;
        let share = rounded(100.0 * (ratio - 1.0).abs(), 2);
        Some(match ratio {
            2.0.. => format!(", which is {} times as much", rounded(ratio, 2)),
            1.0.. => format!(", which is {share}% more"),
            _ => format!(", which is {share}% less"),
        })
    }

    fn held_back(&self) -> Option<String> {
        let outdone = self.those(|variant| self.is_outdone(variant));
        let names = some(&outdone, &|variant| self.with_value(variant));
        let than = match outdone[..] {
            [] => return None,
            [only] => (self.name)(self.ranking.outdone_by(only)?),
            _ => "others".to_owned(),
        };
        Some(format!(
            "Clearly more work is left unfinished by {names} than by {than}, and that outweighs any other figure."
        ))
    }

    fn undefined(&self) -> Option<String> {
        let has_none = |variant| self.ranking.mean(variant, self.ranking.by).is_none();
        let without = self.those(has_none);
        (!without.is_empty() && !has_none(self.ranking.order[0]))
            .then(|| format!("The metric is undefined for {}.", some(&without, self.name)))
    }
}

/// Names the first few of `variants`, and counts the rest.
fn some(variants: &[usize], name: &dyn Fn(usize) -> String) -> String {
    sample(variants.iter().take(MOST_NAMED).map(|&variant| name(variant)), variants.len() as u64)
}
