//! A scenario: a document, its overrides, and what they describe.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use makespan_model::Setup;
use makespan_workload::{ReadOptions, Rules, decode};

use crate::build::{Built, Written, common_speed};
use crate::diagnostic::{Error, Place, Result, Source, Warning};
use crate::field::{Context, Field, Units};
use crate::files::{File, Files, GivenFile};
use crate::keys::{FORMAT, ScenarioKeys};
use crate::overrides::SET;
use crate::tree::{Node, Value};
use crate::{Bundle, GameSpec, Limits, PolicyInfo, TorusStudy, overrides, torus};

/// Longer lists of tasks belong in data files, which take far less memory to read.
const LARGEST_FILE: u64 = 64 << 20;

/// A checked scenario. Clones are cheap.
#[derive(Clone)]
pub struct Scenario(Arc<Checked>);

struct Checked {
    origin: Arc<Origin>,
    /// The rounds of overrides that the document has had.
    overrides: Vec<Vec<String>>,
    /// See `Context::own_speed`.
    own_speed: Option<f64>,
    inputs: Vec<File>,
    keys: ScenarioKeys,
    built: Built,
    warnings: Vec<Warning>,
}

/// What a scenario shares with those derived from it.
struct Origin {
    written: Written,
    policies: Vec<PolicyInfo>,
    files: Files,
    /// See [`Scenario::recorded`].
    is_recorded: bool,
    /// One that holds whatever the overrides.
    warning: Option<Warning>,
}

impl Origin {
    fn new(text: Place, files: Files, policies: &[PolicyInfo]) -> Self {
        let (written, policies) = (Written::new(text), policies.to_vec());
        Self { written, policies, files, is_recorded: false, warning: None }
    }

    fn of_bundle(bundle: &Bundle, base_dir: &Path, policies: &[PolicyInfo], rules: Rules) -> Self {
        let first_round_on_disk = bundle.overrides.len() + 1;
        let files = Files::with_bundled(base_dir, bundle.files.clone(), first_round_on_disk, rules);
        Self::new(file(&bundle.text, &bundle.label), files, policies)
    }

    /// With the current rules, and a warning if those read other tasks than the bundle's own.
    fn for_new_runs(bundle: &Bundle, base_dir: &Path, policies: &[PolicyInfo]) -> Self {
        let under = |rules| Self::of_bundle(bundle, base_dir, policies, rules);
        let users = |rules| {
            let scenario = Scenario::start(under(rules), &bundle.overrides, &[]).ok()?;
            Some(scenario.setup().users.clone())
        };
        let differs =
            bundle.rules != Rules::Current && users(bundle.rules) != users(Rules::Current);
        let warning = differs.then(|| {
            let warning = Error::unplaced(
                "the release that recorded this trace read other tasks from its data files, \
                 so the runs differ by more than the overrides",
            );
            warning.help("record the run again").into_warning()
        });
        Self { warning, ..under(Rules::Current) }
    }
}

/// Which speed a log's times hold at, unless it has a `reference_speed`.
enum LogSpeed {
    /// That of the scenario's file, if it has one.
    Own(Option<f64>),
    /// That which the overrides give.
    Overridden,
}

/// Whatever a scenario file describes.
#[derive(Clone, Debug)]
pub enum Subject {
    /// Hosts and their users.
    Cluster(Scenario),
    /// A study of latency in a torus.
    Torus(Box<TorusStudy>),
}

impl Subject {
    /// As [`Scenario::load`], for either kind of file.
    pub fn load(path: &Path, overrides: &[String], policies: &[PolicyInfo]) -> Result<Self> {
        let text = read_text(path)?;
        let mut document = Node::document(&text)?;
        overrides::apply(&mut document, SET, overrides, 1)?;
        check_format(&document)?;
        Ok(match document.entry("torus") {
            Some(torus) => Self::Torus(Box::new(TorusStudy::read(&document, torus)?)),
            None => Self::Cluster(Scenario::start(
                Origin::new(text, beside(path), policies),
                &[],
                overrides,
            )?),
        })
    }

    /// What is allowed but probably not meant.
    pub fn warnings(&self) -> &[Warning] {
        match self {
            Self::Cluster(scenario) => scenario.warnings(),
            Self::Torus(study) => &study.warnings,
        }
    }
}

impl Scenario {
    /// Reads the file at `path`, applies `overrides` (each `path.to.key=value`) and checks it all.
    pub fn load(path: &Path, overrides: &[String], policies: &[PolicyInfo]) -> Result<Self> {
        Self::start(Origin::new(read_text(path)?, beside(path), policies), &[], overrides)
    }

    /// As [`load`](Self::load), from text that messages call `label`, with paths from `base_dir`.
    pub fn parse(
        text: &str,
        label: &str,
        base_dir: &Path,
        overrides: &[String],
        policies: &[PolicyInfo],
    ) -> Result<Self> {
        let origin = Origin::new(file(text, label), Files::on_disk(base_dir), policies);
        Self::start(origin, &[], overrides)
    }

    /// As [`parse`](Self::parse), where some data files are `given` in memory.
    pub fn parse_given(
        text: &str,
        label: &str,
        base_dir: &Path,
        given: &[GivenFile],
        policies: &[PolicyInfo],
    ) -> Result<Self> {
        let files = Files::on_disk(base_dir).and(given);
        Self::start(Origin::new(file(text, label), files, policies), &[], &[])
    }

    /// This scenario, whose further overrides can name these `policies` and the `given` files. Data
    /// files are not parsed again.
    pub fn knowing(&self, policies: &[PolicyInfo], given: &[GivenFile]) -> Result<Self> {
        let Checked { origin, keys, overrides, own_speed, .. } = &*self.0;
        if given.is_empty() && origin.policies == policies {
            return Ok(self.clone());
        }
        let known = Origin::new(origin.written.text.clone(), origin.files.and(given), policies);
        let (is_recorded, warning) = (origin.is_recorded, origin.warning.clone());
        let origin = Arc::new(Origin { is_recorded, warning, ..known });
        Self::check(origin, keys.node.clone(), overrides, (SET, &[]), LogSpeed::Own(*own_speed))
    }

    /// As [`parse`](Self::parse), to describe runs that another build made, and not to make any.
    /// Its data files are read by that build's `rules`, and any policy and parameters are accepted.
    pub fn recorded(
        text: &str,
        label: &str,
        base_dir: &Path,
        overrides: &[String],
        policies: &[PolicyInfo],
        rules: Rules,
    ) -> Result<Self> {
        let files = Files::with_bundled(base_dir, Vec::new(), 0, rules);
        let origin =
            Origin { is_recorded: true, ..Origin::new(file(text, label), files, policies) };
        Self::start(origin, &[], overrides)
    }

    /// The scenario that gave `bundle`, with further `overrides`. Only paths that further overrides
    /// name are opened, from `base_dir`. With any, it is a new run, which the current rules read.
    pub fn from_bundle(
        bundle: &Bundle,
        base_dir: &Path,
        overrides: &[String],
        policies: &[PolicyInfo],
    ) -> Result<Self> {
        let origin = if overrides.is_empty() {
            Origin::of_bundle(bundle, base_dir, policies, bundle.rules)
        } else {
            Origin::for_new_runs(bundle, base_dir, policies)
        };
        Self::start(origin, &bundle.overrides, overrides)
    }

    /// As [`load`](Self::load), from the `bundle` of the trace at `path`, for new runs. Or, if it
    /// `is_recorded`, to [describe](Self::recorded) those of another build.
    pub fn of_trace(
        bundle: &Bundle,
        path: &Path,
        overrides: &[String],
        policies: &[PolicyInfo],
        is_recorded: bool,
    ) -> Result<Self> {
        let origin = Origin::for_new_runs(bundle, path.parent().unwrap_or(Path::new("")), policies);
        let warning = origin.warning.or_else(|| {
            let warning = Error::unplaced(
                "release 1 recorded this trace, and these runs follow rules that have been corrected since",
            );
            let help = "`makespan replay --verify` tells whether that changes its run";
            (bundle.rules != Rules::Current).then(|| warning.help(help).into_warning())
        });
        let origin = Origin { files: origin.files.of_trace(path), is_recorded, warning, ..origin };
        Self::start(origin, &bundle.overrides, overrides)
    }

    /// This scenario with further overrides. Data files are not parsed again.
    pub fn with(&self, overrides: &[String]) -> Result<Self> {
        self.with_option(SET, overrides)
    }

    /// As [`with`](Self::with), for overrides that errors should trace to another `option`.
    pub fn with_option(&self, option: &str, overrides: &[String]) -> Result<Self> {
        let Checked { origin, keys, overrides: earlier, own_speed, .. } = &*self.0;
        Self::check(
            Arc::clone(origin),
            keys.node.clone(),
            earlier,
            (option, overrides),
            LogSpeed::Own(*own_speed),
        )
    }

    /// As [`with`](Self::with), for overrides that describe the same machines better. A log's
    /// recorded times then hold at the new speed.
    pub fn corrected(&self, overrides: &[String]) -> Result<Self> {
        let Checked { origin, keys, overrides: earlier, .. } = &*self.0;
        Self::check(
            Arc::clone(origin),
            keys.node.clone(),
            earlier,
            (SET, overrides),
            LogSpeed::Overridden,
        )
    }

    fn start(origin: Origin, earlier: &[Vec<String>], overrides: &[String]) -> Result<Self> {
        let mut document = Node::document(&origin.written.text)?;
        let log_speed = LogSpeed::Own(common_speed(&document, &origin.files));
        for (round, arguments) in (1..).zip(earlier) {
            overrides::apply(&mut document, SET, arguments, round)?;
        }
        Self::check(Arc::new(origin), document, earlier, (SET, overrides), log_speed)
    }

    /// Checks `document`, which has had the `earlier` rounds of overrides, after one more.
    fn check(
        origin: Arc<Origin>,
        mut document: Node,
        earlier: &[Vec<String>],
        (option, arguments): (&str, &[String]),
        log_speed: LogSpeed,
    ) -> Result<Self> {
        let mut overrides = earlier.to_vec();
        overrides.extend((!arguments.is_empty()).then(|| arguments.to_vec()));
        overrides::apply(&mut document, option, arguments, overrides.len())?;
        check_format(&document)?;
        if let Some(torus) = document.entry("torus") {
            return Err(torus::not_a_cluster(&document, torus));
        }
        let own_speed = match log_speed {
            LogSpeed::Own(speed) => speed,
            LogSpeed::Overridden => common_speed(&document, &origin.files),
        };
        let is_recorded = origin.is_recorded;
        let overridden = (!overrides.is_empty()).then_some(&origin.written);
        let mut context =
            Context { own_speed, overridden, is_recorded, ..Context::new(&origin.files) };
        let mut keys = ScenarioKeys::read(&document, &mut context)?;
        let built = Built::new(&mut keys, &origin.policies, &mut context)?;
        let Context { inputs, mut warnings, .. } = context;
        warnings.extend(origin.warning.clone());
        Ok(Self(Arc::new(Checked { origin, overrides, own_speed, inputs, keys, built, warnings })))
    }

    /// The run that it describes.
    pub fn setup(&self) -> &Setup {
        &self.0.built.setup
    }

    /// What is allowed but probably not meant.
    pub fn warnings(&self) -> &[Warning] {
        &self.0.warnings
    }

    /// Its policy. Only a [`recorded`](Self::recorded) scenario can name one that is unknown.
    pub fn policy(&self) -> Option<&PolicyInfo> {
        let name = &self.setup().scheduler.policy;
        self.0.origin.policies.iter().find(|policy| policy.name == *name)
    }

    /// Whether it is [`recorded`](Self::recorded).
    pub fn is_recorded(&self) -> bool {
        self.0.origin.is_recorded
    }

    /// The limits that a study of it must keep to.
    pub fn limits(&self) -> Limits {
        let limits = &self.0.keys.limits;
        Limits {
            tasks: *limits.tasks,
            profiles: *limits.profiles,
            study_tasks: *limits.study_tasks,
        }
    }

    /// The absolute path of the file that it was loaded from, if any.
    pub fn file(&self) -> Option<&Path> {
        self.0.origin.files.scenario_file.as_deref()
    }

    /// The absolute paths of the data files that it read, each once. Those from a bundle may be
    /// gone.
    pub fn input_files(&self) -> Vec<PathBuf> {
        let mut seen = HashSet::new();
        let paths = self.0.inputs.iter().map(File::path);
        paths.filter(|&path| seen.insert(path)).map(Path::to_owned).collect()
    }

    /// The scenario as written.
    pub fn text(&self) -> &str {
        &self.0.origin.written.text.source.text
    }

    /// The absolute paths, sorted, of the files that it and those derived from it have named so
    /// far. There are none if one is a pipe or has changed since, as what was read is then unknown.
    pub fn named_files(&self) -> Option<Vec<PathBuf>> {
        self.0.origin.files.unchanged()
    }

    /// The name of the file that it came from, even by way of a trace. None for one given as text.
    pub fn file_name(&self) -> Option<&str> {
        let label = Path::new(&self.0.origin.written.text.source.label);
        label.file_name()?.to_str().filter(|_| self.file().is_some() || label.extension().is_some())
    }

    /// Its text, overrides and data files. The files are read again, and must not have changed.
    pub fn bundle(&self) -> Result<Bundle> {
        let Source { label, text, .. } = &*self.0.origin.written.text.source;
        let label = Path::new(label).file_name().and_then(|name| name.to_str()).unwrap_or(label);
        let mut seen = HashSet::new();
        let files = self.0.inputs.iter().filter(|file| seen.insert(file.mention()));
        Ok(Bundle {
            label: label.to_owned(),
            text: text.clone(),
            overrides: self.0.overrides.clone(),
            files: files.map(File::bundled).collect::<Result<_>>()?,
            rules: self.0.origin.files.rules,
        })
    }

    /// The names and contents of the data files that came from a bundle.
    pub fn unpacked_files(&self) -> BTreeMap<&str, &[u8]> {
        self.0.inputs.iter().filter_map(File::unpacked).collect()
    }

    /// TOML with overrides, defaults and absolute paths. It loads to an equal setup from any folder
    /// that has the [`unpacked_files`](Self::unpacked_files).
    pub fn resolved_toml(&self) -> String {
        match self.0.keys.write(Units::AsWritten) {
            Some(toml::Value::Table(document)) => document.to_string(),
            _ => unreachable!("keys are written as a table"),
        }
    }

    /// The users' game. Without `[game]`, every user chooses a block among the divisors of the
    /// size.
    pub fn game(&self) -> Result<GameSpec> {
        self.0.built.game(&self.0.keys, &mut self.context())
    }

    /// So many of the heaviest `users`, by default ten, each with what an audit lets them try.
    pub fn audited(&self, users: Option<usize>) -> Result<GameSpec> {
        self.0.built.audited(&self.0.keys, users, &mut self.context())
    }

    fn context(&self) -> Context<'_> {
        let Checked { origin, own_speed, overrides, .. } = &*self.0;
        let overridden = (!overrides.is_empty()).then_some(&origin.written);
        Context { own_speed: *own_speed, overridden, ..Context::new(&origin.files) }
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scenario").field(self.setup()).finish()
    }
}

fn beside(path: &Path) -> Files {
    let mut files = Files::on_disk(path.parent().unwrap_or(Path::new("")));
    files.scenario_file = std::path::absolute(path).ok();
    files
}

fn read_text(path: &Path) -> Result<Place> {
    let label = path.display().to_string();
    let bytes = read_bounded(path)
        .map_err(|error| Error::unplaced(format!("cannot read {label}: {error}")))?;
    let text = decode(bytes, path, &ReadOptions::default()).map_err(|error| {
        let error = error.in_toml();
        let line = error.line().unwrap_or(1);
        Error::unplaced(format!("{label}, line {line}: {}", error.problem())).help(error.fix())
    })?;
    Ok(file(&text, &label))
}

fn read_bounded(path: &Path) -> std::io::Result<Vec<u8>> {
    use std::io::Read;

    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE {
        let advice = "a scenario has at most 64 MiB; list its tasks in a CSV `file`";
        return Err(std::io::Error::other(advice));
    }
    Ok(bytes)
}

fn file(text: &str, label: &str) -> Place {
    Place::whole(Source { label: label.to_owned(), text: text.to_owned(), round: 0 })
}

/// A newer format may have any keys, so this comes before all other checks.
fn check_format(document: &Node) -> Result<()> {
    let Some(node) = document.get("format") else {
        return Ok(());
    };
    let format = match node.value {
        Value::Integer(format) => format as f64,
        Value::Float(format) => format,
        _ => return Ok(()),
    };
    if format <= FORMAT as f64 {
        return Ok(());
    }
    let message =
        format!("this scenario has format {format}, but this version reads only format {FORMAT}");
    Err(node.place.error(message).help("upgrade makespan"))
}
