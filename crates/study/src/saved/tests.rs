use super::records::policy_values;
use super::*;

/// A file of format 2, which was written from the documentation and not by this code.
const KEPT: &str = "0123456789abcdef01234567-1of2-format.runs";
const COSTS: [[f64; 2]; 3] = [[1.5, 0.1], [f64::INFINITY, -0.0], [f64::NAN, 5e-324]];

fn kept_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/saved")
}

fn header() -> Header {
    Header {
        round: None,
        format: 2,
        study: "0123456789abcdef01234567".to_owned(),
        program: "0.1.0+1.00000000".to_owned(),
        arguments: vec!["game".to_owned(), "--set=seed=2".to_owned()],
        directory: "/home/me".to_owned(),
        path: "two.toml".to_owned(),
        scenario: "seed = 1\n".to_owned(),
        is_trace: false,
        files: Vec::new(),
        trials: Some(6),
        shards: Some(2),
        shard: Some(1),
        slurm: Vec::new(),
        started: 1_700_000_000_000_000,
    }
}

fn of_players<T>(values: [T; 2]) -> BTreeMap<String, T> {
    ["a", "b"].map(str::to_owned).into_iter().zip(values).collect()
}

fn key(replication: u32) -> Key {
    let strategies = of_players(["1", "2 GB"].map(str::to_owned));
    Key { values: policy_values("fcfs"), strategies, replication, seed: 7 }
}

/// How many runs the folder yields, all of which must be right to the bit.
fn sound_runs(folder: &Path) -> usize {
    let saved = Saved::open(&header(), &[folder.to_owned()], None).unwrap();
    for (replication, costs) in (0..).zip(COSTS).take(saved.found()) {
        let found: GameRecord = saved.get(&key(replication)).unwrap();
        assert_eq!([found.costs["a"], found.costs["b"]].map(f64::to_bits), costs.map(f64::to_bits));
        assert_eq!((found.unfinished, found.used_chance), (replication.into(), true));
    }
    saved.found()
}

#[test]
fn format_2_is_read() {
    assert_eq!(headers_in(&kept_folder()).unwrap(), [header()]);
    assert_eq!(sound_runs(&kept_folder()), 3);
}

#[test]
fn format_2_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let saved = Saved::open(&header(), &[], Some(folder.path())).unwrap();
    for (replication, costs) in (0..).zip(COSTS) {
        let record = GameRecord {
            metrics: Default::default(),
            costs: of_players(costs),
            unfinished: replication.into(),
            tasks: 9,
            sampled_orders: false,
            used_chance: true,
        };
        saved.keep(&key(replication), true, || Ok(record)).unwrap();
    }
    saved.sync().unwrap();
    let written = folder.path().join(&names_in(folder.path()).unwrap()[0]);
    assert_eq!(fs::read(written).unwrap(), fs::read(kept_folder().join(KEPT)).unwrap());
}

#[test]
fn a_cut_or_a_wrong_byte_anywhere_costs_only_the_runs_from_there() {
    let (whole, folder) =
        (fs::read(kept_folder().join(KEPT)).unwrap(), tempfile::tempdir().unwrap());
    // The three records are of one length.
    let start = format::opening(&header()).len();
    let record = (whole.len() - start) / 3;
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 0x40;
        let zeros = [&whole[..at], &[0; 16][..usize::from(whole[at] != 0) * 16]].concat();
        for bytes in [&whole[..at], &damaged, &zeros] {
            fs::write(folder.path().join(KEPT), bytes).unwrap();
            assert_eq!(sound_runs(folder.path()), at.saturating_sub(start) / record, "at {at}");
        }
    }
}

#[test]
fn a_file_is_known_by_its_header_and_not_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let other = Header { study: "f".repeat(24), ..header() };
    let renamed = folder.path().join(other.prefix() + EXTENSION);
    fs::copy(kept_folder().join(KEPT), renamed).unwrap();
    assert_eq!(Saved::open(&other, &[folder.path().to_owned()], None).unwrap().found(), 0);
}
