//! The loads of VMs, from their keys and files.

use std::sync::Arc;

use makespan_model::{Load, Samples};
use makespan_workload::{ReadOptions, read_load};

use super::law;
use crate::diagnostic::{Error, Place, Result};
use crate::field::{At, Context, given};
use crate::files::File;
use crate::keys::LoadKeys;
use crate::pattern::FileSet;

/// Each drawn sample takes memory for the whole run.
const MOST_DRAWN: u64 = 100_000_000;

/// Builds the load of each group in turn, and sees that all keep one clock.
pub(super) struct Loads<'k> {
    options: ReadOptions,
    step: Option<f64>,
    /// Each set of files, and how many of them VMs have taken.
    sets: Vec<(&'k At<FileSet>, usize)>,
    /// The number of samples of each load that varies, and where it comes from.
    lengths: Vec<(usize, Origin<'k>)>,
    drawn: u64,
}

#[derive(Clone, Copy)]
enum Origin<'k> {
    File(&'k File),
    Key(&'k Place),
}

impl<'k> Loads<'k> {
    pub(super) fn new(options: ReadOptions) -> Self {
        Self { options, step: None, sets: Vec::new(), lengths: Vec::new(), drawn: 0 }
    }

    /// That of a group of so many `vms`.
    pub(super) fn build(
        &mut self,
        keys: &'k LoadKeys,
        vms: usize,
        context: &mut Context,
    ) -> Result<Load> {
        let place = &keys.node.place;
        if let Some(samples) = keys.samples.as_ref().filter(|_| keys.random.is_none()) {
            return Err(samples.error("`samples` belongs to a `random` load").help("remove it"));
        }
        let load = match (&keys.files, &keys.percent, &keys.random) {
            (Some(set), None, None) => self.read(set, vms, context)?,
            (None, Some(list), None) => {
                let load = Load::Listed(vec![list.items.iter().map(|percent| **percent).collect()]);
                match list.items.len() {
                    0 => return Err(list.place.error("the list is empty")),
                    1 if keys.step.is_none() => return Ok(load),
                    length => self.lengths.push((length, Origin::Key(&list.place))),
                }
                load
            }
            (None, None, Some(drawn)) => {
                let samples = LoadKeys::LAYOUT.need(place, "samples", &keys.samples)?;
                self.drawn = self.drawn.saturating_add(**samples * vms as u64);
                if self.drawn > MOST_DRAWN {
                    let message = format!("at most {MOST_DRAWN} samples can be drawn for all VMs");
                    return Err(samples.error(message).help("draw fewer, with a longer `step`"));
                }
                self.lengths.push((**samples as usize, Origin::Key(samples.place())));
                Load::Drawn(law::build(drawn)?)
            }
            _ => return Err(place.error("`load` takes one of `files`, `percent` and `random`")),
        };
        let step = LoadKeys::LAYOUT.need(place, "step", &keys.step)?;
        if self.step.replace(**step).is_some_and(|other| Some(other) != given(&keys.step)) {
            return Err(step.error("all loads must have the same `step`"));
        }
        Ok(load)
    }

    /// The clock of all the loads, unless all are constant.
    pub(super) fn finish(self, context: &mut Context) -> Result<Option<Samples>> {
        for (set, taken) in self.sets.iter().filter(|(set, taken)| *taken < set.files.len()) {
            let files = set.files.len();
            let warning =
                set.error(format!("the VMs take only the first {taken} of {files} files"));
            context.warn(warning.help("raise a `count` to use them all"));
        }
        let Some(&(count, longest)) = self.lengths.iter().rev().max_by_key(|it| it.0) else {
            return Ok(None);
        };
        match self.lengths.iter().find(|it| it.0 < count) {
            Some(&(length, origin)) => Err(too_short(origin, length, longest, count)),
            None => Ok(self.step.map(|step| Samples { step, count })),
        }
    }

    /// Groups that name the same files take them in turn.
    fn read(&mut self, set: &'k At<FileSet>, vms: usize, context: &mut Context) -> Result<Load> {
        let paths = |set: &'k At<FileSet>| set.files.iter().map(File::path);
        let known = self.sets.iter().position(|(other, _)| paths(other).eq(paths(set)));
        let place = known.unwrap_or_else(|| {
            self.sets.push((set, 0));
            self.sets.len() - 1
        });
        let (first, found) = (self.sets[place].1, set.files.len());
        self.sets[place].1 += vms;
        let Some(files) = set.files.get(first..first + vms) else {
            let message = format!("the VMs need {} files, but there are {found}", first + vms);
            return Err(set
                .error(message)
                .help("lower a `count`: each VM takes a file of its own"));
        };
        // A trace keeps them all, since which file a VM takes depends on the others.
        context.inputs.extend(set.files.iter().cloned());
        let mut loads: Vec<Arc<[f64]>> = Vec::new();
        for file in files {
            let read = || file.read(|path| read_load(path, &self.options)).map(Arc::from);
            let load = file.parsed(context).loads.get_or_make(self.options.clone(), read)?;
            self.lengths.push((load.len(), Origin::File(file)));
            loads.push(load);
        }
        let all = || loads.iter().flat_map(|load| load.iter());
        if all().all(|&percent| percent <= 1.0) && all().any(|percent| percent.fract() != 0.0) {
            let warning = set.error("no load in these files is above 1, which means 1%");
            context.warn(warning.help("if they are shares of 1, multiply them by 100"));
        }
        Ok(Load::Listed(loads))
    }
}

fn too_short(origin: Origin, length: usize, longest: Origin, count: usize) -> Error {
    let other = match longest {
        Origin::File(file) => file.mention().0,
        Origin::Key(_) => "another",
    };
    let problem = format!("the load ends after sample {length}, but {other} has {count}");
    let error = match origin {
        Origin::File(file) => file.fault(Some(length as u64), &problem),
        Origin::Key(place) => place.error(problem),
    };
    error.help("give all loads the same number of samples")
}
