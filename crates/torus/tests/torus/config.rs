//! The checks on settings.

use makespan_torus::{Config, Routing, Settings, Traffic, simulate};

use crate::cases::{assert_near, config};

type Change = fn(&mut Settings);

fn refusal(change: Change) -> String {
    let mut settings = Settings::default();
    change(&mut settings);
    Config::new(settings).unwrap_err().to_string()
}

#[test]
fn a_refusal_starts_with_the_key_to_change() {
    let cases: &[(&str, Change)] = &[
        ("radix", |s| s.radix = 2),
        ("radix", |s| s.radix = usize::MAX),
        ("radix", |s| (s.radix, s.dimensions) = (1000, 10)),
        ("radix", |s| (s.radix, s.dimensions) = (100, 3)),
        ("dimensions", |s| s.dimensions = 0),
        ("dimensions", |s| s.dimensions = usize::MAX),
        ("virtual_channels", |s| s.switching.virtual_channels = 17),
        ("virtual_channels", |s| {
            (s.switching.routing, s.switching.virtual_channels) = (Routing::DimensionOrder, 3);
        }),
        ("virtual_channels", |s| {
            (s.switching.routing, s.switching.virtual_channels) = (Routing::DimensionOrder, 0);
        }),
        ("buffer", |s| s.switching.buffer = 0),
        ("buffer", |s| s.switching.buffer = u64::MAX),
        ("buffer", |s| (s.switching.buffer, s.switching.hop_delay) = (1_000_000, 1_000_000)),
        ("hop_delay", |s| s.switching.hop_delay = 0),
        ("credit_delay", |s| s.switching.credit_delay = 0),
        ("startup", |s| s.switching.startup = u64::MAX),
        ("startup", |s| (s.switching.startup, s.message_flits) = (1_000_000, 1)),
        ("message_flits", |s| s.message_flits = 0),
        ("message_flits", |s| s.message_flits = 1_000_000),
        ("broadcast_share", |s| s.broadcast_share = f64::NAN),
        ("broadcast_share", |s| s.broadcast_share = 5.0),
        ("hotspot_share", |s| s.hotspot_share = -0.1),
        ("traffic", |s| (s.traffic, s.dimensions) = (Traffic::Transpose, 1)),
        ("self_traffic", |s| s.self_traffic = true),
        ("cycles", |s| s.cycles = Some(0)),
        ("cycles", |s| s.cycles = Some(u64::MAX)),
        ("rates", |s| s.rates = Some(Vec::new())),
        ("rates", |s| s.rates = Some(vec![0.01; 1001])),
        ("rates", |s| s.rates = Some(vec![0.01, 0.0])),
        ("rates", |s| s.rates = Some(vec![f64::NAN])),
        ("rates", |s| s.rates = Some(vec![30.0])),
    ];
    for &(key, change) in cases {
        let message = refusal(change);
        assert!(message.starts_with(&format!("`{key}` ")), "{key}: {message}");
    }
    assert_eq!(simulate(&config(|_| ()), f64::INFINITY, 1).unwrap_err().key, "rates");
}

#[test]
fn a_refusal_says_what_would_do() {
    assert_eq!(refusal(|s| s.radix = 2), "`radix` must be from 3 to 1024, not 2");
    assert_eq!(
        refusal(|s| s.switching.virtual_channels = 2),
        "`virtual_channels` must be at least 3 for Duato's routing, not 2"
    );
}

#[test]
fn the_defaults_are_the_documented_ones() {
    let config = config(|_| ());
    assert_eq!((config.cycles(), config.warm_up()), (100_000, 10_000));
    // Four channels per node; 256 / 63 hops for a unicast and 63 for a broadcast.
    let flit_hops = 32.0 * (0.99 * 256.0 / 63.0 + 0.01 * 63.0);
    assert_near(config.capacity(), 4.0 / flit_hops, 1e-12, "capacity");
}
