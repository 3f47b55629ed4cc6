//! Tables as people save them.

use makespan_model::units::Dimension;
use makespan_workload::{Column, Table};
use proptest::prelude::*;

use crate::mutations::seeded;
use crate::support::{Read, assert_refused, with_file};

const COLUMNS: [Column; 3] = [
    Column::new("block"),
    Column::new("seconds").or(&["time"]).of(Dimension::Time),
    Column::new("label").optional(),
];

fn times(text: &str) -> Read<Vec<(u64, f64)>> {
    let mut table = with_file(text, |path, limits| Table::open(path, &COLUMNS, limits))?;
    let mut rows = Vec::new();
    while table.next_row()? {
        rows.push((table.whole(0)?, table.number(1)?));
    }
    Ok(rows)
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    for text in [
        "block,seconds\n60,1.5\n120,30\n",
        "\u{feff}block,seconds\r\n60,1.5\r\n120,30",
        "block,seconds\r60,1.5\r120,30\r",
        "block;seconds\n60;1,5\n120;30\n",
        "sep=;\nblock;seconds\n60;1.5\n120;30\n",
        "block\tseconds\n60\t1,5\n120\t30\n",
        "block,seconds\n60,\"1,5\"\n120,30\n",
        " BLOCK , \"Seconds\" \n 60 , \"1.5\"\n120.0,\u{a0}3e1\n",
        "Times, by \"block\n\n,\nblock,seconds\n\n60,1.5\n,\n   \n120,30\n\n",
        "# block,seconds\n60,1.5\n120,30\n",
        "Time [ms],note,Block\n1500,\"a, b\",60\n30000,,120\n",
        "block;time (min)\n60;0,025\n120;30 s\n",
        "block|seconds\n60|1.5\n120|00:00:30\n",
        "block,time_ms\n60,1500\n120,0.5min\n",
        "block,seconds,,\n60,1.5,,\n120,30,,\n",
        "block,seconds\n60,1.5,\n120,30,\n",
        ",block,seconds\n0,60,1.5\n1,120,30\n",
        "block,time,seconds\n60,9,1.5\n120,9,30\n",
    ] {
        assert_eq!(times(text), Ok(vec![(60, 1.5), (120, 30.0)]), "{text:?}");
    }
}

#[test]
fn a_possible_thousands_separator_needs_another_number_to_settle_it() {
    assert_refused(times("block;seconds\n1;2\n2;1,250\n"), 3, "ambiguous");
    assert_refused(times("block;seconds\n1;1.250\n"), 2, "write 1.2500");
    assert_refused(times("block,seconds\n\"1,000\",2\n"), 2, "as in 1000");
    for text in [
        "block;seconds\n1;1,250\n2;0,125\n",
        "block;seconds\n1;1.250\n2;0.125\n",
        "block,seconds\n1,1.250\n2,125 ms\n",
    ] {
        assert_eq!(times(text), Ok(vec![(1, 1.25), (2, 0.125)]), "{text:?}");
    }
}

#[test]
fn faults_of_a_row_are_named_with_their_line() {
    for (row, words) in [
        ("60,\"1,250\"", "mix commas and points"),
        ("60,\"1,250.5\"", "thousands separators"),
        ("60,1 250", "thousands separators"),
        ("60,1,5", "has 3 cells, but the header has 2"),
        ("60", "has 1 cell,"),
        ("60;1", "separator of the header"),
        ("60,", "`seconds` is empty"),
        ("60,soon", "`soon` in the column `seconds` is not a finite"),
        ("60,NaN", "not a finite number"),
        ("60,1e999", "not a finite number"),
        ("60,-1", "out of range"),
        ("60,1e16", "out of range"),
        ("60,5 MB", "`MB` is a size"),
        ("60,1:30", "not a finite number"),
        ("60.5,1", "whole number"),
        ("60,\"1\n120,2", "runs past the end of the line"),
    ] {
        for line_end in ["\n", "\r\n"] {
            let text = format!("Title\nblock,seconds\n\n1,0.5\n\n{row}\n2,2\n");
            assert_refused(times(&text.replace('\n', line_end)), 6, words);
        }
    }
}

#[test]
fn faults_of_a_header_are_named() {
    for (text, line, words) in [
        (" \n", 0, "empty"),
        ("60,1.5\n", 1, "such as `block,seconds`"),
        ("Title\nblock,secs\n60,1\n", 2, "no column `seconds`"),
        ("block seconds\n60 1\n", 1, "separated by commas"),
        ("block,seconds,Seconds\n", 1, "more than one column"),
        ("block,seconds [MB]\n", 1, "`MB` is a size"),
        ("a,b\n", 1, "no column `block` and no column `seconds`"),
        ("30,1\nblock,seconds\n60,2\n", 1, "above the header"),
    ] {
        assert_refused(times(text), line, words);
    }
}

#[test]
fn a_decimal_comma_cannot_hide_in_an_empty_last_column() {
    assert_refused(times("block,seconds,\n60,1,5\n"), 2, "3 cells");
    assert_refused(times("block,seconds,label\n1,2,\n60,1,5,\n"), 3, "4 cells");
}

#[test]
fn a_row_of_totals_is_refused_only_at_the_end() {
    for label in ["Total", "Sum", "SUM:", "Grand total", "Average", "Avg."] {
        assert_refused(times(&format!("label,block,seconds\na,1,2\n{label},1,2\n")), 3, "total");
    }
    assert_eq!(times("label,block,seconds\nsummary,1,2\n"), Ok(vec![(1, 2.0)]));
    let rows = times("label,block,seconds\ntotal,1,2\nb,3,4\n");
    assert_eq!(rows, Ok(vec![(1, 2.0), (3, 4.0)]));
}

#[test]
fn the_end_of_a_markdown_code_block_is_named_as_such() {
    assert_refused(times("```csv\nblock,seconds\n1,2\n```\n"), 4, "Markdown code block");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn decimals_of_any_length_round_as_the_standard_library_does(
        whole in "[0-9]{1,12}",
        fraction in "[0-9]{0,12}",
    ) {
        let expected = format!("{whole}.{fraction}").parse().unwrap();
        for mark in ['.', ','] {
            let rows = times(&format!("block;seconds\n1;0{mark}5\n2;{whole}{mark}{fraction}\n"));
            prop_assert_eq!(rows, Ok(vec![(1, 0.5), (2, expected)]));
        }
    }

    #[test]
    fn written_numbers_come_back_exactly_or_are_called_ambiguous(
        rows in prop::collection::vec((0..1_u64 << 53, 0..10_000_000_u32, 0..8_i32), 1..5),
        separator in prop::sample::select(vec![",", ";", "\t"]),
        mark in prop::sample::select(vec![".", ","]),
    ) {
        let row = |&(block, digits, places)| (block, f64::from(digits) / 10_f64.powi(places));
        let rows: Vec<(u64, f64)> = rows.iter().map(row).collect();
        let mut text = format!("block{separator}seconds\n");
        for (block, seconds) in &rows {
            text += &format!("{block}{separator}\"{seconds}\"\n").replace('.', mark);
        }
        match times(&text) {
            Ok(read) => prop_assert_eq!(read, rows),
            Err(error) => prop_assert!(error.problem().contains("ambiguous"), "{error}"),
        }
    }
}
