//! Gantt charts, in detail and in aggregate.

use proptest::prelude::*;

use super::picture::{Picture, assert_near};
use super::seeded;
use crate::{Gantt, Slice};

fn computing(lane: usize, cores: u32, from: f64, to: f64) -> Slice {
    Slice {
        lane,
        group: 0,
        cores,
        assign: from,
        start: from,
        end: to,
        finish: to,
        lost: false,
        preempted: false,
    }
}

fn draw(gantt: &Gantt) -> Picture {
    Picture::of(gantt.panel(|lane| format!("h{lane}"), |_| 4, |group| format!("u{group}")))
}

#[test]
fn transfer_computing_loss_and_outage_each_have_their_place_and_look() {
    let mut gantt = Gantt::new(2);
    gantt.push(Slice { start: 1.0, end: 3.0, ..computing(0, 1, 0.0, 4.0) });
    gantt.push(Slice { lost: true, ..computing(0, 1, 5.0, 8.0) });
    gantt.outage(1, 1, 6.0, f64::INFINITY);
    let picture = draw(&gantt);
    let blocks = picture.blocks("slices");
    let times = [("0", "1"), ("1", "3"), ("3", "4"), ("5", "8"), ("6", "8")];
    assert_eq!(blocks.len(), times.len());
    for (block, (from, to)) in blocks.iter().zip(times) {
        assert_near(block.x, picture.x_of(from));
        assert_near(block.x + block.width, picture.x_of(to));
    }
    let first_with_fill =
        |index: usize| blocks.iter().position(|block| block.fill == blocks[index].fill);
    assert!((0..5).filter_map(first_with_fill).eq([0, 1, 0, 3, 4]));
    assert_eq!(
        picture.texts("legend"),
        ["u0", "computing (solid), transfer (light)", "lost or killed", "outage"]
    );
}

#[test]
fn a_slice_is_as_tall_as_its_cores() {
    let mut gantt = Gantt::new(1);
    gantt.push(computing(0, 1, 0.0, 1.0));
    gantt.push(computing(0, 3, 0.0, 2.0));
    gantt.push(computing(0, 4, 2.0, 3.0));
    let blocks = draw(&gantt).blocks("slices");
    let core = blocks[1].y - blocks[0].y;
    for (index, cores) in [1.0, 3.0, 4.0].into_iter().enumerate() {
        assert_near(blocks[index].height + 1.0, cores * core);
    }
}

#[test]
fn impossible_slices_are_counted() {
    let mut gantt = Gantt::new(1);
    for slice in
        [computing(1, 1, 0.0, 1.0), computing(0, 1, 2.0, 1.0), computing(0, 1, 0.0, f64::NAN)]
    {
        gantt.push(slice);
    }
    assert!(draw(&gantt).says("impossible place or time (3)"));
}

#[test]
fn a_few_slices_on_many_hosts_get_a_row_each() {
    let mut gantt = Gantt::new(1_000_000);
    gantt.push(computing(999_999, 1, 0.0, 1.0));
    let picture = draw(&gantt);
    assert_eq!(picture.texts("left-axis"), ["h999999"]);
    assert!(picture.says("1 of 1,000,000"));
}

#[test]
fn a_million_slices_on_a_million_hosts_become_shares_of_cores() {
    let mut gantt = Gantt::new(1_000_000);
    (0..1_000_000).for_each(|lane| gantt.push(computing(lane, 1, 0.0, 100.0)));
    let picture = draw(&gantt);
    assert!(picture.0.len() < 50_000);
    assert!(picture.says("h950000 – h999999"));
    let roofs = picture.select("bands", "path", |node| {
        let data = node.attribute("d").unwrap();
        data.split(['V', 'H']).nth(1).unwrap().parse::<f64>().unwrap()
    });
    assert_eq!(roofs.len(), 20);
    // Each host has one of its four cores in use.
    for (band, roof) in picture.blocks("bands").iter().zip(roofs) {
        assert_near(roof, band.y + 0.75 * band.height);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn slices_never_cover_each_other(
        tasks in prop::collection::vec((0..2usize, 1..9u32, 0..20u32, 1..9u32), 1..30),
    ) {
        let mut gantt = Gantt::new(2);
        for &(lane, cores, from, length) in &tasks {
            gantt.push(computing(lane, cores, from.into(), (from + length).into()));
        }
        let blocks = draw(&gantt).blocks("slices");
        prop_assert!(blocks.len() >= tasks.len());
        for (index, a) in blocks.iter().enumerate() {
            for b in &blocks[..index] {
                let in_time = a.x < b.x + b.width && b.x < a.x + a.width;
                prop_assert!(!(in_time && a.y < b.y + b.height && b.y < a.y + a.height));
            }
        }
    }
}
