//! Workloads from tables of tasks.

use std::sync::Arc;

use makespan_model::TaskList;
use makespan_workload::{ReadOptions, Rules, Unmet, in_partitions, read_tasks};

use super::estimates::Estimates;
use super::parsed::{Derivation, ListKind, ParsedList};
use super::recorded::{durations_as_work, kept_partitions};
use super::workload::WorkloadBuilder;
use crate::diagnostic::Result;
use crate::field::Context;
use crate::files::File;
use crate::keys::WorkloadKeys;

impl WorkloadBuilder<'_> {
    /// The table as it is in its file, with the key under which that is kept.
    pub(super) fn parsed_table(
        &self,
        file: &File,
        options: &ReadOptions,
        context: &mut Context,
    ) -> Result<((ListKind, ReadOptions), ParsedList)> {
        let mut parsed = file.parsed(context);
        let [anywhere, here] = [None, Some(Arc::clone(&self.names))]
            .map(|names| (ListKind::Tasks(names), options.clone()));
        let known = |key: &(ListKind, ReadOptions)| Some((key.clone(), parsed.lists.get(key)?));
        if let Some(known) = known(&anywhere).or_else(|| known(&here)) {
            return Ok(known);
        }
        let read = file.read(|path| read_tasks(path, self.directory, options))?;
        let is_pinned = read.list.tasks.iter().any(|task| task.on.is_some());
        let key = if is_pinned { here } else { anywhere };
        let parsed_list = ParsedList {
            list: Arc::new(read.list),
            tiny_memory: read.tiny_memory,
            tiny_work: read.tiny_work,
        };
        Ok((key.clone(), parsed.lists.insert(key, parsed_list)))
    }

    pub(super) fn task_file(
        &self,
        file: &File,
        keys: &mut WorkloadKeys,
        estimates: &Estimates,
        context: &mut Context,
    ) -> Result<Arc<TaskList>> {
        let options = self.options(keys, context);
        let (list_key, parsed_list) = self.parsed_table(file, &options, context)?;
        // Such tasks would never wait for each other, so every policy would look as good.
        let tiny_work = parsed_list.tiny_work.as_ref().filter(|_| self.has_real_speeds());
        let tiny_memory = parsed_list.tiny_memory.as_ref().filter(|_| self.has_real_memory());
        if let Some(fault) = tiny_memory.or(tiny_work)
            && options.rules == Rules::Current
        {
            return Err(file.report(fault));
        }
        for warning in parsed_list.tiny_memory.iter().chain(tiny_work) {
            context.warn(file.report(warning));
        }
        let mut list = parsed_list.list;
        let speed = self.speed_of_durations(&list, keys, context)?;
        let partitions = kept_partitions(keys);
        let offer = (!list.constraints.is_empty()).then(|| self.offer.clone());
        let refusal = |unmet: Unmet| file.report(&unmet.in_table(file.path(), &options));
        if !estimates.change_nothing()
            || speed.is_some()
            || offer.is_some()
            || !partitions.is_empty()
        {
            let derive = || {
                let kept = in_partitions(&list, &partitions, file.path());
                let mut kept = kept.map_err(|error| file.report(&error))?;
                self.offer.admit(&mut kept, true).map_err(refusal)?;
                Ok(estimates.apply(durations_as_work(kept, speed)))
            };
            let derivation = Derivation::Table {
                list: list_key,
                speed,
                estimates: estimates.clone(),
                partitions: partitions.clone(),
                offer,
            };
            list = file.parsed(context).derived.get_or_make(derivation, derive)?;
        }
        match self.offer.check_gpus() {
            Err(unmet) if list.tasks.iter().any(|task| task.request.gpus() > 0) => {
                Err(refusal(unmet))
            }
            _ => Ok(list),
        }
    }
}
