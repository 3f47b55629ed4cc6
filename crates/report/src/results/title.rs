//! The titles of pages, which tell one result from the next.

use makespan_model::Setup;
use makespan_scenario::Scenario;

use crate::words::counted;

/// "A run: kth.toml under easy, seed 1". It names neither policy nor seed if the study `varied`
/// that key. A study may have used several `seeds`.
pub(super) fn page_title<'a>(
    what: &str,
    scenario: &Scenario,
    varied: impl IntoIterator<Item = &'a str>,
    seeds: &[u64],
) -> String {
    let Setup { seed, scheduler, users, .. } = scenario.setup();
    let varied = Vec::from_iter(varied);
    let mut title = what.to_owned();
    if let Some(name) = scenario.file_name() {
        title += &format!(": {name}");
    }
    if !users.is_empty()
        && !varied.iter().any(|&key| matches!(key, "scheduler" | "scheduler.policy"))
    {
        title += &format!(" under {}", scheduler.policy);
    }
    match seeds.len() as u64 {
        _ if varied.contains(&"seed") => title,
        count @ 2.. => format!("{title}, {} from seed {seed}", counted(count, "replication")),
        _ => format!("{title}, seed {seed}"),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use makespan_scenario::Rules;

    use super::*;

    #[test]
    fn a_scenario_without_a_file_is_given_no_name() {
        let text =
            "hosts = [{}]\nusers = [{ workload = { kind = 'random', count = 1, work = 1 } }]";
        let title = |label| {
            let scenario =
                Scenario::recorded(text, label, Path::new("."), &[], &[], Rules::Current);
            page_title("A run", &scenario.unwrap(), [], &[])
        };
        assert_eq!(title("scenario"), "A run under fcfs, seed 1");
        assert_eq!(title("site/lab.toml"), "A run: lab.toml under fcfs, seed 1");
    }
}
