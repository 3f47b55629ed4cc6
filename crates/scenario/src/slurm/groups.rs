//! Nodes as groups of hosts, each of which knows the partitions that it grows in.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use makespan_workload::slurm::compress_hosts;

use super::nodes::{Hardware, Nodes};
use super::partitions::Partition;
use super::text::{Keys, Text, mebibytes, string, strings};
use super::unmodelled::Omissions;

/// Neighbours in Slurm's order that are alike.
pub(super) struct Group {
    /// Safe in a shell, and in the path of an override.
    pub name: String,
    pub nodes: Vec<usize>,
    pub hardware: Rc<Hardware>,
    /// Those that hold all of it.
    pub partitions: Vec<usize>,
}

pub(super) struct Groups<'a> {
    pub list: Vec<Group>,
    pub all: &'a Nodes,
}

impl<'a> Groups<'a> {
    pub(super) fn new(
        nodes: &'a Nodes,
        partitions: &[Partition],
        omissions: &mut Omissions,
    ) -> Self {
        let mut memberships = vec![Vec::new(); nodes.list.len()];
        for (index, partition) in partitions.iter().enumerate() {
            partition.nodes.iter().for_each(|&node| memberships[node].push(index));
        }
        let present = nodes.list.iter().enumerate();
        let (used, unused): (Vec<_>, Vec<_>) = present
            .filter_map(|(index, node)| Some((index, stem(&node.name), node.hardware.as_ref()?)))
            .partition(|&(index, ..)| !memberships[index].is_empty());
        let unused = compress_hosts(unused.iter().map(|node| nodes.list[node.0].name.as_str()));
        if !unused.is_empty() {
            omissions.add("Nodes in no partition", &unused, "they are left out");
        }
        let mut list = Vec::new();
        for run in used.chunk_by(|a, b| (&a.1, a.2) == (&b.1, b.2)) {
            let mut add = |nodes: &[usize], partitions| {
                let (name, hardware) = (run[0].1.clone(), Rc::clone(run[0].2));
                list.push(Group { name, nodes: nodes.to_vec(), hardware, partitions });
            };
            let members = Vec::from_iter(run.iter().map(|node| node.0));
            let mut common = memberships[members[0]].clone();
            common.retain(|p| members.iter().all(|&n| memberships[n].binary_search(p).is_ok()));
            // New hosts join the common partitions, which is right only if most hosts are like that.
            let typical = members.iter().filter(|&&node| memberships[node] == common).count();
            if 2 * typical > members.len() {
                add(&members, common);
                continue;
            }
            for part in members.chunk_by(|&a, &b| memberships[a] == memberships[b]) {
                add(part, memberships[part[0]].clone());
            }
        }
        name_apart(&mut list, nodes);
        Self { list, all: nodes }
    }

    /// The nodes that are in a group, rising.
    pub(super) fn nodes(&self) -> impl Iterator<Item = (usize, &Hardware)> {
        self.list.iter().flat_map(|group| group.nodes.iter().map(|&node| (node, &*group.hardware)))
    }

    /// The host list of those of the rising `nodes` that are in a group.
    pub(super) fn host_list(&self, nodes: &[usize]) -> String {
        let is_grouped = |node: &&usize| {
            let after = self.list.partition_point(|group| group.nodes[0] <= **node);
            after > 0 && self.list[after - 1].nodes.binary_search(node).is_ok()
        };
        let names = nodes.iter().filter(is_grouped).map(|&node| self.all.list[node].name.as_str());
        compress_hosts(names)
    }

    /// The names of the groups that lie within the rising `nodes`, and a host list of the rest.
    pub(super) fn cover(&self, nodes: &[usize]) -> Vec<String> {
        let is_within = |group: &&Group| group.nodes.iter().all(|n| nodes.binary_search(n).is_ok());
        let whole = Vec::from_iter(self.list.iter().filter(is_within));
        let covered: HashSet<_> = whole.iter().flat_map(|group| &group.nodes).collect();
        let rest = Vec::from_iter(nodes.iter().copied().filter(|node| !covered.contains(node)));
        let rest = Some(self.host_list(&rest)).filter(|rest| !rest.is_empty());
        whole.iter().map(|group| group.name.clone()).chain(rest).collect()
    }

    pub(super) fn write(&self, partitions: &[Partition], text: &mut Text) {
        for Group { name, nodes, hardware, partitions: joined } in &self.list {
            let joined = Vec::from_iter(joined.iter().map(|&index| partitions[index].name()));
            text.entry("hosts", &format!("A higher count adds hosts to {}.", joined.join(", ")));
            text.key("name", string(name));
            text.key("names", string(&self.host_list(nodes)));
            text.key("count", nodes.len());
            let remark =
                if hardware.has_threads { "  # hardware threads, as in the log" } else { "" };
            text.key("cores", format!("{}{remark}", hardware.cpus));
            let features = Vec::from_iter(hardware.features.union(&hardware.gpu_types));
            let mut keys = Keys::default();
            keys.set("gpus", (hardware.gpus > 0).then_some(hardware.gpus));
            keys.set("memory", hardware.memory.map(mebibytes));
            keys.set("features", (!features.is_empty()).then(|| strings(features)));
            keys.set("weight", (hardware.weight != 1).then_some(hardware.weight));
            text.keys(&keys);
        }
    }
}

/// The letters with which a node's name begins.
fn stem(name: &str) -> String {
    let end = name.find(|c: char| !c.is_ascii_alphabetic() && c != '-' && c != '_');
    match name[..end.unwrap_or(name.len())].trim_matches(['-', '_']) {
        "" => "node".to_owned(),
        stem => stem.to_owned(),
    }
}

/// Numbers the groups that share a name with each other, with a node, or with a host that their
/// growth would add.
fn name_apart(groups: &mut [Group], nodes: &Nodes) {
    let mut taken = HashSet::from(["broker".to_owned()]);
    for node in &nodes.list {
        let numbered = node.name.rsplit_once('-').filter(|(_, k)| k.parse::<u64>().is_ok());
        taken.extend([node.name.clone()].into_iter().chain(numbered.map(|(g, _)| g.to_owned())));
    }
    let mut stems = HashSet::new();
    for group in groups.iter() {
        if !stems.insert(&group.name) {
            taken.insert(group.name.clone());
        }
    }
    let mut numbers: HashMap<String, usize> = HashMap::new();
    for group in groups {
        let stem = group.name.clone();
        let number = numbers.entry(stem.clone()).or_default();
        while !taken.insert(group.name.clone()) {
            *number += 1;
            group.name = format!("{stem}_{number}");
        }
    }
}
