//! Small seeded clusters with GPUs, partitions, features and maintenance.

use makespan_model::{Order, Setup};

use crate::random_scenarios::{Dice, plan};
use crate::support::{join, setup, with_tasks};

/// Hosts 0 to 2 have no GPUs, 3 and 4 have four and the feature `a100`, and 5 has two.
pub(crate) const HOSTS: &str = "hosts = [
    { name = 'c', count = 3, cores = 4, memory = 8, speed = 1 },
    { name = 'g', count = 2, cores = 8, memory = 16, gpus = 4, speed = 1, features = ['a100'] },
    { name = 'v', count = 1, cores = 4, memory = 8, gpus = 2, speed = 2 },
]
partitions = [{ name = 'cpu', hosts = ['c'] }, { name = 'gpu', hosts = ['g', 'v'] }]";

/// The keys of what a task asks for. Unless it may be `wide`, it fits one host.
pub(crate) fn request(dice: &mut Dice, wide: bool) -> String {
    let (cores, memory) = (dice.pick(&[1, 1, 2, 3, 4]), dice.pick(&[0, 0, 3, 6]));
    let plain = format!("cores = {cores}, memory = {memory}");
    match dice.below(if wide { 9 } else { 6 }) {
        0 | 1 => plain,
        2 => format!("{plain}, partition = 'cpu'"),
        3 => format!("{plain}, gpus = {}", 1 + dice.below(4)),
        4 => format!("{plain}, gpus = 1, partition = 'gpu'"),
        5 => format!("{plain}, gpus = 2, features = ['a100']"),
        6 => format!("cores = {}, memory = {}, nodes = 2", 2 * cores, 2 * memory),
        7 => "cores = 4, gpus = 4, nodes = 2, partition = 'gpu'".to_owned(),
        _ => dice.pick(&["cores = 6, gpus = 6", "cores = 10, partition = 'cpu'"]).to_owned(),
    }
}

pub(crate) fn maintenance(dice: &mut Dice) -> String {
    let windows = join((0..dice.below(3)).map(|_| {
        let hosts = dice.pick(&["", "hosts = ['g'], ", "hosts = ['c-0', 'v'], "]);
        format!("{{ {hosts}at = {}, duration = {} }}", 1 + dice.below(25), 1 + dice.below(6))
    }));
    format!("maintenance = [{windows}]")
}

/// A setup for any policy, and the text that it came from.
pub(crate) fn site(seed: u64) -> (Setup, String) {
    let dice = &mut Dice::new(seed);
    let wide = dice.one_in(2);
    let tasks = join((0..40).map(|_| {
        let (size, amount) = (dice.pick(&["work", "duration"]), dice.amount(8));
        let estimate = if dice.one_in(2) {
            format!(", estimate = {}", dice.amount(12))
        } else {
            String::new()
        };
        format!(
            "{{ {size} = {amount}, submit = {}, {}{estimate} }}\n",
            dice.below(12),
            request(dice, wide)
        )
    }));
    let outage = format!("{{ host = 'g-0', at = {}, duration = 3 }}", dice.amount(15));
    let rest = format!(
        "{HOSTS}\n{}
        failures.outages = [{}]
        scheduler = {{ placement = '{}', preemption_cost = {} }}",
        maintenance(dice),
        if dice.one_in(3) { &outage } else { "" },
        dice.pick(&["first-fit", "best-fit", "worst-fit"]),
        dice.pick(&[0.0, 0.5]),
    );
    let text = with_tasks(&rest, &tasks);
    let mut setup = setup(&text);
    setup.scheduler.order = dice.pick(&[Order::Arrival, Order::Arrival, Order::ShortestFirst]);
    setup.scheduler.plan = plan(&setup, dice).into();
    (setup, text)
}
