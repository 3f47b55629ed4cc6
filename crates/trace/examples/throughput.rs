//! Records or replays one run, to be timed from outside.
//!
//! `throughput record TRACE SCENARIO [OVERRIDE…]`, `throughput replay|verify TRACE`, or
//! `throughput perfetto TRACE OUTPUT`.

use std::error::Error;
use std::fs::File;
use std::path::Path;
use std::process::ExitCode;

use makespan_engine::Summary;
use makespan_scenario::{PolicyInfo, Scenario};
use makespan_trace::{Compression, Filter, Limits, Perfetto, Recorder, Trace, Verdict};

type Outcome = Result<Summary, Box<dyn Error>>;

fn main() -> ExitCode {
    let result = carry_out(&Vec::from_iter(std::env::args().skip(1)));
    match &result {
        Ok(summary) => println!("{} events, makespan {:?}", summary.events, summary.all.makespan()),
        Err(error) => eprintln!("{error}"),
    }
    ExitCode::from(u8::from(result.is_err()))
}

fn carry_out(arguments: &[String]) -> Outcome {
    let [command, path, rest @ ..] = arguments else {
        return Err("name a command and a trace".into());
    };
    let open = || Trace::open(File::open(path)?, Limits::default());
    match (command.as_str(), rest) {
        ("record", [scenario, overrides @ ..]) => {
            record(path.as_ref(), scenario.as_ref(), overrides)
        }
        ("replay", []) => Ok(open()?.replay(None)?),
        ("verify", []) => match open()?.verify(&makespan_broker::built_in())? {
            Verdict::Same(summary) => Ok(*summary),
            Verdict::Differs(difference) => Err(difference.to_string().into()),
        },
        ("perfetto", [output]) => {
            let (trace, out) = (open()?, File::create(output)?);
            let mut export =
                Perfetto::new(out, trace.scenario().setup(), trace.vm_hosts(), &Filter::default())?;
            let summary = trace.replay(Some(&mut export))?;
            export.finish()?;
            Ok(summary)
        }
        _ => Err("the commands are record, replay, verify and perfetto".into()),
    }
}

fn record(path: &Path, scenario: &Path, overrides: &[String]) -> Outcome {
    let policies = makespan_broker::built_in();
    let names = policies.iter().map(|policy| policy.name().to_owned());
    let known = Vec::from_iter(names.map(|name| PolicyInfo { name, ..PolicyInfo::default() }));
    let scenario = Scenario::load(scenario, overrides, &known)?;
    let policy = policies.iter().find(|policy| policy.name() == scenario.setup().scheduler.policy);
    let policy = policy.ok_or("unknown policy")?;
    let mut recorder =
        Recorder::new(File::create(path)?, Compression::for_path(path), &scenario, policy)?;
    let summary = makespan_engine::run(scenario.setup(), policy, Some(&mut recorder))?;
    recorder.finish(&summary)?;
    Ok(summary)
}
