//! Fits in words and tables.

use makespan_fit::{Fits, LawFit, MeanTimes, ModelKind, SizeFit};
use makespan_stats::{Line, MessageModel};

use super::{MOST_IN_DETAIL, spread};
use crate::words::{capitalised, count, counted, percent, prefixed, rounded};
use crate::{Document, Table};

/// A longer table is left to the JSON.
const SHOWN_ROWS: usize = 40;

fn time(seconds: f64) -> String {
    prefixed(seconds, "s")
}

pub(super) fn of_fits(fits: &Fits, model: &MessageModel, wanted: Option<ModelKind>) -> Document {
    let mut document = Document::default();
    let (sizes, times) = (fits.sizes.len(), fits.sizes.iter().map(|size| size.observed.n as u64));
    let holding = fits.sizes.iter().filter(|size| size.recommended().kind == ModelKind::Law);
    let verdict = match (holding.count(), sizes) {
        (0, 1) => "The best law does not hold.".to_owned(),
        (1, 1) => "The best law holds.".to_owned(),
        (holding, _) => format!("The best law holds at {holding} of the {sizes} sizes."),
    };
    document.say(format!(
        "Fitted six laws to {} of {}. {verdict} {}",
        counted(times.sum(), "time"),
        counted(sizes as u64, "size"),
        line(model.line())
    ));
    document.table(overview(fits, wanted));
    if sizes > MOST_IN_DETAIL {
        document.say(format!(
            "Of the {sizes} sizes, {} are listed above and {MOST_IN_DETAIL} described below; \
             --json gives all, with their warnings.",
            sizes.min(SHOWN_ROWS)
        ));
    }
    spread(fits, MOST_IN_DETAIL).for_each(|size| describe(size, &mut document));
    document
}

fn line(Line { latency, bandwidth }: Line) -> String {
    if bandwidth.is_finite() {
        let (latency, bandwidth) = (time(latency), prefixed(bandwidth, "B/s"));
        format!("Mean times come closest to a latency of {latency} and a bandwidth of {bandwidth}.")
    } else {
        format!(
            "Mean times give a latency of {}, and no bandwidth: in a simulation, messages of \
             every size will take about this time. Time larger messages too to find one.",
            time(latency)
        )
    }
}

fn overview(fits: &Fits, wanted: Option<ModelKind>) -> Table {
    let mut table =
        Table::new(["bytes", "n", "best law", "model", "mean", "model's", "p99", "model's"]);
    for size in spread(fits, SHOWN_ROWS) {
        let (seen, chosen) = (&size.observed, size.chosen(wanted));
        let names = [size.laws.best.law.kind().to_string(), chosen.kind.to_string()];
        let times = [seen.mean, chosen.mean, seen.p99, chosen.p99].map(time);
        table.row([count(size.bytes), count(seen.n as u64)].into_iter().chain(names).chain(times));
    }
    table
}

fn describe(size: &SizeFit, document: &mut Document) {
    let first = |statistic: fn(&LawFit) -> f64| size.laws.by(statistic)[0].law.kind();
    let recommended = match size.recommended().kind {
        ModelKind::Law => "that law",
        ModelKind::Stalls => "a law for the body, with the stalls as they were seen",
        ModelKind::Empirical => "the times as they were seen",
    };
    document.heading(counted(size.bytes, "byte"));
    document.say(format!(
        "First by Anderson–Darling is {}, and by Kolmogorov–Smirnov {}. The best law, the simplest \
         within 2 of the lowest AIC, is {}. Recommended: {recommended}.",
        first(|fit| fit.ad),
        first(|fit| fit.ks),
        size.laws.best.law.kind()
    ));
    document.table(laws(size));
    document.table(models(size));
    let warnings = size.warnings().into_iter();
    let warnings: Vec<_> = warnings.map(|warning| capitalised(&format!("{warning}."))).collect();
    if !warnings.is_empty() {
        document.say(format!("Warning: {}", warnings.join(" ")));
    }
}

fn laws(size: &SizeFit) -> Table {
    let mut table = Table::new(["law", "shape", "loc", "scale", "ΔAIC", "AD", "KS", "mean", "p99"]);
    let ranked = size.laws.by(|fit| fit.aic);
    for LawFit { law, aic, ks, ad, .. } in &ranked {
        table.row([
            law.kind().to_string(),
            rounded(law.shape().unwrap_or(f64::NAN), 4),
            time(law.loc()),
            time(law.scale()),
            format!("{:.1}", aic - ranked[0].aic),
            format!("{ad:.2}"),
            format!("{ks:.3}"),
            time(law.mean()),
            time(law.quantile(0.99)),
        ]);
    }
    table
}

fn models(size: &SizeFit) -> Table {
    let mut table = Table::new(["model", "mean", "p99", "KS", "holds"]);
    let seen = &size.observed;
    table.row([
        "observed".to_owned(),
        time(seen.mean),
        time(seen.p99),
        String::new(),
        String::new(),
    ]);
    for offer in size.candidates() {
        let name = match (offer.kind, &size.body) {
            (ModelKind::Law, _) => format!("law ({})", size.laws.best.law.kind()),
            (ModelKind::Stalls, Some(body)) => format!("stalls ({})", body.laws.best.law.kind()),
            (kind, _) => kind.to_string(),
        };
        let holds = if offer.holds { "yes" } else { "no" }.to_owned();
        table.row([name, time(offer.mean), time(offer.p99), format!("{:.3}", offer.ks), holds]);
    }
    table
}

pub(super) fn of_means(means: &MeanTimes) -> Document {
    let mut document = Document::default();
    document.say(format!(
        "{} That line is off by up to {}, so the model keeps the time of each size. {} gives only \
         means, to which no law can be fitted; `makespan measure messages` times each message.",
        line(means.line),
        percent(Some(means.worst_error())),
        means.benchmark
    ));
    for &(bytes, why) in &means.skipped {
        document.say(format!("Left out: {} bytes, for which it reports `{why}`.", count(bytes)));
    }
    let mut table = Table::new(["bytes", "mean", "on the line"]);
    for &(bytes, mean) in &means.means {
        table.row([count(bytes), time(mean), time(means.line.time(bytes as f64))]);
    }
    document.table(table);
    document
}
