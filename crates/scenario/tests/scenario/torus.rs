//! Studies of a torus.

use makespan_scenario::Subject;
use makespan_torus::{Ports, Routing, Settings, Switching, Traffic};

use crate::samples::{self, TORUS};
use crate::support::{SMALL, assert_says};

fn read(text: &str) -> (Settings, u64) {
    match samples::folder(text).subject(&[]).unwrap() {
        Subject::Torus(study) => (study.config.settings().clone(), study.seed),
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_key_reaches_its_setting() {
    let switching = Switching {
        virtual_channels: 2,
        routing: Routing::DimensionOrder,
        ports: Ports::One,
        buffer: 8,
        hop_delay: 3,
        credit_delay: 4,
        startup: 6,
    };
    let expected = Settings {
        radix: 5,
        dimensions: 3,
        switching,
        message_flits: 16,
        broadcast_share: 0.25,
        traffic: Traffic::Hotspot,
        hotspot_share: 0.5,
        self_traffic: true,
        rates: Some(vec![0.001, 0.002]),
        cycles: Some(7000),
    };
    assert_eq!(read(TORUS), (expected, 3));
    assert_eq!(read("[torus]"), (Settings::default(), 1));
}

#[test]
fn faults_are_shown_at_their_key() {
    let refusal = |text: &str| samples::folder(text).subject(&[]).unwrap_err();
    assert_says(&refusal("[torus]\n\nradix = 2"), &["s.toml:3:9", "from 3 to 1024"]);
    assert_says(&refusal("[torus]\nradx = 4"), &["did you mean `radix`"]);
    assert_says(&refusal("radix = 4\n[torus]"), &["`radix` belongs in [torus]"]);
    assert_says(&refusal(&format!("{SMALL}[torus]")), &["beside `hosts`", "[network]"]);
    let subject = samples::folder(TORUS).subject(&["torus.traffic=uniform"]).unwrap();
    assert_says(&subject.warnings()[0], &["`hotspot_share` has no effect"]);
}
