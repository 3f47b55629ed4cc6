//! Comparisons, sweeps and games as library calls, beside the command line.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use makespan::{
    BoundKind, CaveatKind, CompareOptions, Comparison, Error, Game, GameOptions, Progress,
    SavedFiles, Scenario, Simulator, Sweep, SweepOptions, Verdict,
};
use serde::Serialize;
use tempfile::TempDir;

const RANDOM: &str = "
hosts = [{ name = 'h', count = 1, speed = 1 }]
users = [{ workload = { kind = 'random', count = 5, work = { law = 'exponential', mean = 2 } } }]
";

/// Two users with one task each, on one host.
const TWO_USERS: &str = "
hosts = [{ speed = '1 flop/s' }]
users = [{ count = 2, workload = { kind = 'random', count = 1, work = 1 } }]
game = { vary = 'work', strategies = [1, 2] }
";

const MATMUL: &str = "
hosts = [{ speed = 1 }, { speed = 5 }]
network = { bandwidth = 100 }
scheduler.policy = 'min-min'
users = [{ count = 2, workload = { kind = 'matmul', size = 6, block = 2 } }]
game.strategies = [1, 2, 3]
";

/// A folder with a `scenario.toml`.
struct Workspace(TempDir);

impl Workspace {
    fn with(toml: &str) -> (Self, Scenario) {
        let workspace = Self(tempfile::tempdir().unwrap());
        fs::write(workspace.path("scenario.toml"), toml).unwrap();
        let scenario = Simulator::new().load(workspace.path("scenario.toml")).unwrap();
        (workspace, scenario)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn printed(&self, arguments: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_makespan"));
        let output = command.args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let paths = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().path());
        let name = |path: &Path| path.file_name().unwrap().to_string_lossy().into_owned();
        paths.map(|path| (name(&path), fs::read(path).unwrap())).collect()
    }

    /// Expects the text, the JSON and the files of `result` to be those of a command.
    #[track_caller]
    fn assert_is_as_command<T: Serialize + Display + Send + Sync>(
        &self,
        arguments: &str,
        result: &T,
        save: impl Fn(&T, PathBuf) -> Result<SavedFiles, Error>,
    ) -> SavedFiles {
        assert_eq!(result.to_string(), self.printed(arguments));
        let json = self.printed(&format!("{arguments} --json --out command"));
        assert_eq!(serde_json::to_string_pretty(result).unwrap(), json.trim_end());

        let saved = save(result, self.path("library")).unwrap();
        let (ours, theirs) = (self.files("library"), self.files("command"));
        assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()));
        for (name, bytes) in &ours {
            assert!(*bytes == theirs[name], "{name} differs");
        }
        assert!(saved.page().unwrap().is_file());
        saved
    }
}

#[test]
fn a_comparison_of_values_is_that_of_the_command() {
    let (workspace, scenario) = Workspace::with(RANDOM);
    let options = CompareOptions::new().replications(8).by("mean_wait").vary("hosts.0.count");
    let comparison = scenario.compare(["1", "50"], &options).unwrap();
    let command = "compare --vary hosts.0.count=1,50 --replications 8 --by mean_wait";
    workspace.assert_is_as_command(command, &comparison, Comparison::save);
    assert_eq!(comparison.best(), ["50"]);
}

#[test]
fn a_comparison_is_that_of_the_command() {
    let (workspace, scenario) = Workspace::with(RANDOM);
    let options = CompareOptions::new().replications(8).by("mean_wait");
    let comparison = scenario.compare(["ljf", "sjf"], &options).unwrap();
    let command = "compare --policies ljf,sjf --replications 8 --by mean_wait";
    workspace.assert_is_as_command(command, &comparison, Comparison::save);

    assert_eq!(Vec::from_iter(comparison.policies()), ["sjf", "ljf"]);
    assert_eq!((comparison.ranked_by(), comparison.seeds().len()), ("mean_wait", 8));
    assert_eq!((comparison.rank("ljf"), comparison.rank("easy")), (Some(2), None));
    let verdict = |metric| comparison.difference("ljf", "sjf", metric).map(|it| it.verdict);
    assert_eq!(verdict("mean_wait"), Some(Verdict::Worse));
    assert_eq!(verdict("makespan"), Some(Verdict::Tie), "one host does the same work");
    assert_eq!((verdict("energy"), verdict("no such metric")), (None, None));
}

#[test]
fn a_comparison_of_equilibria_is_that_of_the_command() {
    let (workspace, scenario) = Workspace::with(TWO_USERS);
    let options = CompareOptions::new().equilibrium(true);
    let comparison = scenario.compare(["sjf", "ljf"], &options).unwrap();
    let command = "compare --policies sjf,ljf --equilibrium";
    workspace.assert_is_as_command(command, &comparison, Comparison::save);

    // Under sjf both take the short task, and finish at 1 or at 2.
    assert_eq!(comparison.estimate("sjf", "equilibrium").unwrap().mean, 1.5);
    assert_eq!(comparison.bound("sjf", "equilibrium"), Some(BoundKind::Exact));
    // Under ljf the long task goes first.
    assert_eq!(comparison.game("ljf").unwrap().costs(&[0, 1]), Some(vec![3.0, 2.0]));
}

#[test]
fn a_sweep_is_that_of_the_command() {
    let (workspace, scenario) = Workspace::with(RANDOM);
    let vary = ["hosts.h.speed=1,2", "seed=1..6"];
    let sweep = scenario.sweep(vary, &SweepOptions::new().by("mean_response")).unwrap();
    let command = "sweep --vary hosts.h.speed=1,2 --vary seed=1..6 --by mean_response";
    workspace.assert_is_as_command(command, &sweep, Sweep::save);

    let points = Vec::from_iter(sweep.points());
    assert_eq!(Vec::from_iter(points[2].values()), [("hosts.h.speed", "1"), ("seed", "3")]);
    let run = scenario.set("seed=3").unwrap().run().unwrap();
    assert_eq!(points[2].figure("makespan"), run.all().makespan());
    let mean = |point: usize| points[point].estimate("mean_response").unwrap().mean;
    assert!((mean(0) / mean(6) - 2.0).abs() < 1e-9);
    assert!((points[0].difference().unwrap().difference.mean - mean(6)).abs() < 1e-9);
    assert_eq!((points[0].rank(), points[11].rank()), (2, 1));
    assert_eq!(sweep.best()[0].value("hosts.h.speed"), Some("2"));
}

#[test]
fn a_game_is_that_of_the_command() {
    let (workspace, scenario) = Workspace::with(MATMUL);
    let game = scenario.game_with(&GameOptions::new().simulated_times(true), &()).unwrap();
    let saved = workspace.assert_is_as_command("game --simulated-times", &game, Game::save);
    assert_eq!((saved.warnings(), game.surface().count()), (Vec::new(), 9));
}

#[test]
fn a_search_is_that_of_the_command_and_says_what_it_leaves_out() {
    let (workspace, scenario) = Workspace::with(TWO_USERS);
    let game = scenario.game_with(&GameOptions::new().search(true), &()).unwrap();
    let saved = workspace.assert_is_as_command("game --search", &game, Game::save);
    assert!(game.is_searched() && saved.warnings()[0].contains("game.nfg"));
    assert_eq!(game.caveats()[0].kind, CaveatKind::IncompleteEquilibria);
    assert_eq!(game.lone_costs(1), [1.0, 2.0]);
    assert_eq!(game.social_optimum(), (&[0, 0][..], &[1.5, 1.5][..]));
    assert_eq!(game.price_of_stability(), Some(1.0));
}

#[test]
fn a_game_of_measured_times_is_that_of_the_command() {
    let workspace = Workspace(tempfile::tempdir().unwrap());
    fs::write(workspace.path("times.csv"), "block,seconds\n3,5\n1,9\n2,1\n2,3\n").unwrap();
    let game = Game::from_times_file(workspace.path("times.csv"), None).unwrap();
    workspace.assert_is_as_command("game --times times.csv", &game, Game::save);
    let unsorted = Game::from_times(&[(3, 5.0), (2, 3.0), (1, 9.0), (2, 1.0)]).unwrap();
    assert_eq!(unsorted.to_string(), game.to_string());
}

/// The tasks that are expected, and those that are done.
#[derive(Default)]
struct Counts(Mutex<[u64; 2]>);

impl Progress for Counts {
    fn expect(&self, tasks: u64) {
        self.0.lock().unwrap()[0] += tasks;
    }

    fn advance(&self, tasks: u64) {
        self.0.lock().unwrap()[1] += tasks;
    }
}

#[test]
fn progress_counts_the_simulated_tasks() {
    let (scenario, counts) = (Simulator::new().parse(TWO_USERS).unwrap(), Counts::default());
    let counted = || std::mem::take(&mut *counts.0.lock().unwrap());
    scenario.compare_with(["fcfs", "sjf"], &CompareOptions::new(), &counts).unwrap();
    assert_eq!(counted(), [4, 4]);
    scenario.sweep_with(["hosts.*.speed=1..3"], &SweepOptions::new(), &counts).unwrap();
    assert_eq!(counted(), [6, 6]);
    // Two lone runs of one task, and four runs of two.
    scenario.game_with(&GameOptions::new(), &counts).unwrap();
    assert_eq!(counted(), [10, 10]);
}

#[test]
fn what_the_command_line_cannot_ask_is_refused() {
    let scenario = Simulator::new().parse(TWO_USERS).unwrap();
    let nothing: [&str; 0] = [];
    let (compare, sweep) = (CompareOptions::new(), SweepOptions::new());
    for (error, words) in [
        (scenario.compare(nothing, &compare).err(), "one policy"),
        (scenario.compare(nothing, &compare.clone().equilibrium(true)).err(), "one policy"),
        (scenario.compare(["fcfs"], &compare.replications(0)).err(), "one replication"),
        (scenario.sweep(nothing, &sweep).err(), "one key"),
        (scenario.sweep(["seed=1"], &sweep.replications(0)).err(), "one replication"),
        (Game::from_times(&[]).err(), "time"),
        (Game::from_times(&[(1, f64::NAN)]).err(), "time"),
        (Game::from_times(&[(1, -1.0)]).err(), "time"),
        (Game::from_times_file("times.csv", Some("morse")).err(), "encoding"),
    ] {
        let message = error.expect(words).to_string();
        assert!(message.contains(words), "{message}");
    }
}
