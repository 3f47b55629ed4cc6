//! An audit.

mod text;

use makespan_study::{Audit, Audited, Caveat};

use super::Report;
use super::game::payoff_name;
use super::title::page_title;
use crate::output::{Folder, WriteError, cell, finite};
use crate::words::{counted, setting};
use crate::{Axis, DisplayUnit, Document, Figure, Page, RowPlot};
pub(super) use text::{how, share};

/// The plot of savings reaches at least so many per cent, so that a small one looks small.
const LEAST_SPAN: f64 = 20.0;

impl Report for Audit {
    fn body(&self) -> Document {
        text::document(self)
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn write_files(&self, folder: &Folder) -> Result<Page, WriteError> {
        folder.scenario(&self.scenario)?;
        let header = ["name", "honest", "strategy", "best", "gain", "harm"];
        let mut sheet = folder.sheet("users.csv", header)?;
        for user in &self.users {
            let strategy = user.gaming().map(|gaming| cell(&gaming.strategy.label));
            let [honest, best] = [user.honest, user.best()].map(finite);
            sheet.row((cell(&user.name), honest, strategy, best, user.gain(), user.harm()));
        }
        sheet.finish()?;
        let title = page_title("Who gains by gaming", &self.scenario, [], &self.seeds);
        let page = Page::new(&title, &self.document());
        folder.illustrate(page, &[("audit", figure(self))])
    }
}

/// The users, those with the greatest real gain first.
fn by_gain(audit: &Audit) -> Vec<&Audited> {
    let mut users = Vec::from_iter(&audit.users);
    users.sort_by(|a, b| share(b).total_cmp(&share(a)));
    users
}

/// The unit of the payoff in the table and in the plot.
fn unit_of(audit: &Audit) -> DisplayUnit {
    DisplayUnit::suiting(audit.payoff.unit(), audit.users.iter().map(|user| user.honest))
}

fn figure(audit: &Audit) -> Figure {
    let payoff = payoff_name(audit.payoff);
    let mut gains =
        RowPlot::new(Axis::in_unit(format!("Saving in {payoff}"), "%").covering([LEAST_SPAN]))
            .reference(0.0);
    let mut harms = RowPlot::new(unit_of(audit).axis("Added for the others")).reference(0.0);
    for user in by_gain(audit) {
        let percent = |amount: f64| 100.0 * amount / user.honest;
        let name = match user.gaming() {
            Some(gaming) => format!("{}: {}", user.name, how(audit, &gaming.strategy)),
            None => format!("{}: no clear gain", user.name),
        };
        let candidate = user.candidate.as_ref().filter(|it| it.gain.is_finite());
        let band = candidate.map(|it| (percent(it.gain - it.noise), percent(it.gain + it.noise)));
        gains = gains.row(name, candidate.map_or(0.0, |it| percent(it.gain)), band);
        let band = user.gaming().map(|it| (it.harm - it.harm_noise, it.harm + it.harm_noise));
        harms = harms.row(&user.name, user.gaming().map_or(f64::NAN, |gaming| gaming.harm), band);
    }
    let users = counted(audit.users.len() as u64, "user");
    let figure =
        Figure::new(format!("What gaming pays {users} {}", setting(audit.scenario.setup())))
            .subtitle("Each one's best strategy, used alone. A whisker spans what chance explains.")
            .columns(2)
            .panel(gains.intervals());
    let has_gains = audit.users.iter().any(|user| user.gaming().is_some());
    if has_gains { figure.panel(harms.intervals()) } else { figure }
}
