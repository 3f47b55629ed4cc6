use super::*;

/// A file of format 1, which was written from the documentation and not by this code.
const KEPT: &str = "0123456789abcdef01234567-1of2-format.runs";
const COSTS: [[f64; 2]; 3] = [[1.5, 0.1], [f64::INFINITY, -0.0], [f64::NAN, 5e-324]];

type Sample = (Vec<f64>, usize, bool);

fn kept_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/saved")
}

fn header() -> Header {
    Header {
        study: "0123456789abcdef01234567".to_owned(),
        program: "0.1.0+1.00000000".to_owned(),
        arguments: vec!["game".to_owned(), "--set=seed=2".to_owned()],
        directory: "/home/me".to_owned(),
        path: "two.toml".to_owned(),
        scenario: "seed = 1\n".to_owned(),
        shards: Some(2),
        shard: Some(1),
        slurm: Vec::new(),
        started: 1_700_000_000_000_000,
    }
}

fn key(replication: usize) -> impl Serialize {
    ("fcfs", [([(0, 0), (1, 1)], false)], replication)
}

/// How many runs the folder yields, all of which must be right to the bit.
fn sound_runs(folder: &Path) -> usize {
    let saved = Saved::open(&header(), &[folder.to_owned()], None).unwrap();
    for (replication, costs) in COSTS.iter().enumerate().take(saved.found()) {
        let (found, unfinished, used_chance): Sample = saved.get(&key(replication)).unwrap();
        assert_eq!(Vec::from_iter(found.into_iter().map(f64::to_bits)), costs.map(f64::to_bits));
        assert_eq!((unfinished, used_chance), (replication, true));
    }
    saved.found()
}

#[test]
fn format_1_is_read() {
    assert_eq!(Header::all_in(&kept_folder()).unwrap(), [header()]);
    assert_eq!(sound_runs(&kept_folder()), 3);
}

#[test]
fn format_1_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let saved = Saved::open(&header(), &[], Some(folder.path())).unwrap();
    for (replication, costs) in COSTS.iter().enumerate() {
        saved.keep(&key(replication), || Ok((costs, replication, true))).unwrap();
    }
    saved.flush().unwrap();
    let written = folder.path().join(&names_in(folder.path()).unwrap()[0]);
    assert_eq!(fs::read(written).unwrap(), fs::read(kept_folder().join(KEPT)).unwrap());
}

#[test]
fn a_cut_or_a_wrong_byte_anywhere_costs_only_the_runs_from_there() {
    let (whole, folder) =
        (fs::read(kept_folder().join(KEPT)).unwrap(), tempfile::tempdir().unwrap());
    // Eight bytes of length and checksum, a key of 17 and a result of 22.
    let record = 47;
    let start = whole.len() - 3 * record;
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 0x40;
        let zeros = [&whole[..at], &[0; 3][..usize::from(whole[at] != 0) * 3]].concat();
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
