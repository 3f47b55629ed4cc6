//! Quantities as people write them.

use makespan_model::units::Dimension::{Bandwidth, Data, Power, Speed, Time, Work};
use makespan_model::units::{UnitError, parse};

#[test]
fn units_convert_exactly() {
    let cases = [
        ("500 us", Time, 0.0005),
        ("500µs", Time, 0.0005),
        ("2h", Time, 7200.0),
        ("1.5 Minutes", Time, 90.0),
        ("1e-3", Time, 0.001),
        ("2 GiB", Data, 2_147_483_648.0),
        ("2 gib", Data, 2_147_483_648.0),
        ("8 B", Data, 8.0),
        ("1_000 kB", Data, 1e6),
        ("16 Mbit", Data, 2e6),
        ("1 Gbit/s", Bandwidth, 125e6),
        ("1 Gbps", Bandwidth, 125e6),
        ("1 gbps", Bandwidth, 125e6),
        ("1 Gb/s", Bandwidth, 125e6),
        ("1 GBps", Bandwidth, 1e9),
        ("100 MB / s", Bandwidth, 1e8),
        ("400 Mflop/s", Speed, 4e8),
        ("2 GFLOPS", Speed, 2e9),
        ("1000 MIPS", Speed, 1e9),
        ("400 MI", Work, 4e8),
        ("1Eflop", Work, 1e18),
        ("0.25 kW", Power, 250.0),
    ];
    for (text, dimension, value) in cases {
        assert_eq!(parse(text, dimension), Ok(value), "{text}");
    }
}

#[test]
fn a_wrong_unit_says_which_kind_was_wanted() {
    let message = parse("1 GB", Bandwidth).unwrap_err().to_string();
    assert!(message.starts_with("`GB` is a size, but a bandwidth is wanted"), "{message}");
    assert!(matches!(parse("2 GFLOPS", Work), Err(UnitError::WrongKind(_, Speed, Work))));
}

#[test]
fn ambiguous_text_is_refused() {
    for (text, dimension) in
        [("4 gb", Data), ("4 Gb", Data), ("9 mb/s", Bandwidth), ("1 GBPS", Bandwidth)]
    {
        assert!(matches!(parse(text, dimension), Err(UnitError::BitsOrBytes(_))), "{text}");
    }
    assert_eq!(parse("1,5 s", Time), Err(UnitError::Comma));
    for text in ["", "s", "nan", "inf", "1e999", "1e308 d", "1.2.3"] {
        assert_eq!(parse(text, Time), Err(UnitError::NoNumber(Time)), "{text}");
    }
}
