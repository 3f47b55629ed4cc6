//! What a row says of a job besides what every log has.

use super::resources::{Amounts, Per, ResourceList, count, memory};
use super::row::Row;
use super::submit_line::{Options, SubmitLine};
use crate::error::Result;
use crate::log::{IgnoredRequest, IgnoredRequests, Job};

/// A job's names: text while its row is read, and numbers once it is kept. Any may be empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct JobNames<N> {
    pub cluster: N,
    pub account: N,
    pub qos: N,
    /// The partitions that it was submitted to, separated by commas.
    pub partitions: N,
    pub features: N,
    pub gpu_type: N,
    pub reservation: N,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    Running,
    Preempted,
    TimedOut,
    Ended,
}

/// What a job's id makes it part of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Group {
    None,
    /// The array of this id.
    Array(u32),
    /// The heterogeneous job of this id, as the component of this number.
    Heterogeneous(u32, u32),
}

impl Group {
    pub(super) fn of(id: &str) -> Self {
        let Some(at) = id.bytes().position(|byte| byte == b'_' || byte == b'+') else {
            return Self::None;
        };
        match (id[..at].parse(), id.as_bytes()[at], id[at + 1..].parse()) {
            (Ok(array), b'_', _) => Self::Array(array),
            (Ok(job), _, Ok(component)) => Self::Heterogeneous(job, component),
            _ => Self::None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Detail {
    /// Not before its submit.
    pub eligible: f64,
    pub end: Option<f64>,
    pub requested: Amounts,
    pub allocated: Amounts,
    pub options: Options,
    pub group: Group,
    pub state: State,
    pub has_partition_limit: bool,
    /// Whether a list of its resources is cut to the width of its column.
    pub is_cut: bool,
}

impl<'t> Row<'_, 't> {
    /// Also notes in `job` the requests that no replay honours.
    pub(super) fn detail(
        &self,
        job: &mut Job,
        state: State,
        end: Option<f64>,
    ) -> Result<(Detail, JobNames<&'t str>)> {
        let header = self.header;
        let group = Group::of(self.text(header.id));
        let line = match (self.text(header.submit_line), group) {
            ("", _) => SubmitLine::default(),
            (line, Group::Heterogeneous(_, component)) => SubmitLine::parse(line, component),
            (line, _) => SubmitLine::parse(line, 0),
        };
        let (mut requested, mut allocated) = self.lists(job.cores)?;
        self.add_gres(&line, &mut requested, &mut allocated);
        let mut options = line.options;
        self.add_memory(&mut options, requested.amounts, &mut allocated.amounts)?;
        let has_licences = requested.has_licences || allocated.has_licences;
        job.requests = IgnoredRequests::default()
            .with(IgnoredRequest::Licences, has_licences || !self.text(header.licences).is_empty())
            .with(IgnoredRequest::OtherResources, requested.has_others)
            .with(IgnoredRequest::NamedNodes, line.names_nodes)
            .with(IgnoredRequest::CloseNodes, line.wants_close_nodes)
            .with(IgnoredRequest::OwnNodes, line.shuts_out_others);

        let start = job.start();
        let eligible = self.timestamp(header.eligible)?.unwrap_or(job.submit);
        let detail = Detail {
            eligible: eligible.min(start.unwrap_or(eligible)).max(job.submit),
            end: end.or(start.map(|start| start + job.run).filter(|_| state != State::Running)),
            requested: requested.amounts,
            allocated: allocated.amounts,
            options,
            group,
            state,
            has_partition_limit: self.is_one_of(header.limit, &["Partition_Limit", "Partition+"]),
            is_cut: header.resources.iter().any(|&column| self.is_cut(Some(column))),
        };
        let column_or = |column: Option<usize>, option| column.map_or(option, |at| self.cells[at]);
        let names = JobNames {
            cluster: self.text(header.cluster),
            account: self.text(header.account),
            qos: self.text(header.qos),
            partitions: line.partitions,
            features: column_or(header.constraints, line.constraint),
            gpu_type: requested.gpu_type,
            reservation: column_or(header.reservation, line.reservation),
        };
        Ok((detail, names))
    }

    fn is_cut(&self, column: Option<usize>) -> bool {
        self.text(column).ends_with('+')
    }

    /// The requested and the allocated TRES, completed from the columns of CPUs and nodes.
    fn lists(&self, cores: u32) -> Result<(ResourceList<'t>, ResourceList<'t>)> {
        let header = self.header;
        let list = |column: Option<usize>| match column.filter(|_| !self.is_cut(column)) {
            Some(at) => ResourceList::of_tres(self.cells[at])
                .ok_or_else(|| self.wrong(at, "a list such as cpu=4,mem=2G")),
            None => Ok(ResourceList::default()),
        };
        let or_column = |known: u32, column: Option<usize>| match column {
            Some(at) if known == 0 && !self.cells[at].is_empty() => {
                count(self.cells[at]).ok_or_else(|| self.wrong(at, "a whole number"))
            }
            _ => Ok(known),
        };
        let mut requested = list(header.requested_tres)?;
        let is_same = self.text(header.allocated_tres) == self.text(header.requested_tres);
        let mut allocated = if is_same { requested } else { list(header.allocated_tres)? };
        if self.text(header.requested_tres).is_empty() && header.requested_gres.is_none() {
            // An allocated type of GPU need not have been asked for.
            requested.amounts.gpus = allocated.amounts.gpus;
            requested.has_others = allocated.has_others;
        }
        requested.amounts.cpus = or_column(requested.amounts.cpus, header.requested_cpus)?;
        requested.amounts.nodes = or_column(requested.amounts.nodes, header.requested_nodes)?;
        allocated.amounts.cpus = cores;
        allocated.amounts.nodes = or_column(allocated.amounts.nodes, header.allocated_nodes)?;
        Ok((requested, allocated))
    }

    /// Older versions, and sites that do not account for GPUs or their types, have none in TRES.
    fn add_gres(
        &self,
        line: &SubmitLine<'t>,
        requested: &mut ResourceList<'t>,
        allocated: &mut ResourceList<'t>,
    ) {
        let uncut = |column| if self.is_cut(column) { "" } else { self.text(column) };
        let nodes = allocated.amounts.nodes.max(requested.amounts.nodes);
        let asked = |nodes: u32| {
            let tasks = line.options.tasks.max(nodes);
            let column = uncut(self.header.requested_gres);
            let mut list =
                ResourceList::of_gres(if column.is_empty() { line.gres } else { column }, nodes);
            for (gpus, nodes) in
                [(line.gpus, 1), (line.gpus_per_node, nodes), (line.gpus_per_task, tasks)]
            {
                if list.amounts.gpus == 0 && !gpus.is_empty() {
                    list.add_gpus(gpus, nodes);
                }
            }
            list
        };
        let has_options = [line.gres, line.gpus, line.gpus_per_node, line.gpus_per_task] != [""; 4];
        if has_options || self.header.requested_gres.or(self.header.allocated_gres).is_some() {
            let least = if requested.amounts.nodes > 0 { requested.amounts.nodes } else { nodes };
            let list = asked(least);
            requested.has_others |= list.has_others;
            if requested.gpu_type.is_empty() {
                requested.gpu_type = list.gpu_type;
            }
            if requested.amounts.gpus == 0 {
                requested.amounts.gpus = list.amounts.gpus;
            }
            if allocated.amounts.gpus == 0 {
                let given = ResourceList::of_gres(uncut(self.header.allocated_gres), 1);
                allocated.amounts.gpus = given.amounts.gpus.max(asked(nodes).amounts.gpus);
            }
        }
        if allocated.amounts.gpus == 0 {
            allocated.amounts.gpus = requested.amounts.gpus;
        }
    }

    /// Works out the allocated memory where only the request is given.
    fn add_memory(
        &self,
        options: &mut Options,
        requested: Amounts,
        allocated: &mut Amounts,
    ) -> Result<()> {
        let (stated, per) = match self.header.memory.filter(|&at| !self.cells[at].is_empty()) {
            Some(at) => {
                memory(self.cells[at]).ok_or_else(|| self.wrong(at, "a size such as 2G"))?
            }
            None => (0.0, None),
        };
        options.memory_per = per.or(options.memory_per);
        if allocated.memory > 0.0 {
            return Ok(());
        }
        let nodes = f64::from(allocated.nodes.max(requested.nodes).max(1));
        let total = if requested.memory > 0.0 { requested.memory } else { stated };
        allocated.memory = match (per.filter(|_| stated > 0.0), options.memory_per) {
            (Some(Per::Node), _) => stated * nodes,
            (Some(Per::Cpu), _) => stated * f64::from(allocated.cpus),
            (None, Some(Per::Node)) if requested.nodes > 0 => {
                (total / f64::from(requested.nodes) * nodes).round()
            }
            _ => total,
        };
        Ok(())
    }
}
