//! The names of hosts and VMs, kept per group so that a million hosts cost no strings.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::{Endpoint, NodeId, Platform, node_id};

/// How a group names its members.
#[derive(Clone, Debug, PartialEq)]
pub struct Naming {
    /// The group's name.
    pub name: String,
    /// With a count the members are `name-0`, `name-1` and so on; without, there is one, `name`.
    pub count: Option<usize>,
    /// The names of its first members, in place of those.
    pub listed: Option<Arc<[String]>>,
}

impl Naming {
    /// A group whose members are named after it.
    pub fn new(name: &str, count: Option<usize>) -> Self {
        Self { name: name.to_owned(), count, listed: None }
    }

    /// The names that its members have been given.
    pub fn listed(&self) -> &[String] {
        let listed = self.listed.as_deref().unwrap_or_default();
        &listed[..listed.len().min(self.members())]
    }

    /// The number of members.
    pub fn members(&self) -> usize {
        self.count.unwrap_or(1)
    }

    /// The name of one member.
    pub fn member(&self, index: usize) -> String {
        if let Some(name) = self.listed().get(index) {
            return name.clone();
        }
        match self.count {
            Some(_) => format!("{}-{index}", self.name),
            None => self.name.clone(),
        }
    }
}

/// Finds hosts and VMs by name, and names them.
#[derive(Clone, Debug, Default)]
pub struct Directory {
    groups: Vec<(Naming, Range<usize>)>,
    by_name: HashMap<String, usize>,
    listed: HashMap<String, NodeId>,
    hosts: usize,
}

impl Directory {
    /// The directory of a platform.
    pub fn new(platform: &Platform) -> Self {
        let hosts = platform.hosts.iter().map(|group| &group.naming);
        let vms = platform.vms.iter().map(|group| &group.naming);
        let mut directory = Self { hosts: platform.host_count(), ..Self::default() };
        let mut first = 0;
        for naming in hosts.chain(vms) {
            let end = first + naming.members();
            directory.by_name.insert(naming.name.clone(), directory.groups.len());
            directory.listed.extend(naming.listed().iter().cloned().zip((first..).map(node_id)));
            directory.groups.push((naming.clone(), first..end));
            first = end;
        }
        directory
    }

    /// The number of hosts. Nodes numbered from here on are VMs.
    pub fn hosts(&self) -> usize {
        self.hosts
    }

    /// The name of a host or VM.
    pub fn name(&self, node: NodeId) -> String {
        let group = self.groups.partition_point(|(_, nodes)| nodes.end <= node.index());
        let (naming, nodes) = &self.groups[group];
        naming.member(node.index() - nodes.start)
    }

    /// The name of one end of a transfer.
    pub fn endpoint(&self, end: Endpoint) -> String {
        match end {
            Endpoint::Broker => "broker".to_owned(),
            Endpoint::Host(host) => self.name(host.node()),
        }
    }

    /// The host or VM called `name`.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        if let Some(&node) = self.listed.get(name) {
            return Some(node);
        }
        if let Some((Naming { count: None, .. }, nodes)) = self.group(name) {
            return Some(node_id(nodes.start));
        }
        let (prefix, number) = name.rsplit_once('-')?;
        let (naming, nodes) = self.group(prefix)?;
        let index: usize = number.parse().ok()?;
        let as_written = number == "0" || !number.starts_with(['0', '+']);
        (as_written && (naming.listed().len()..naming.count?).contains(&index))
            .then(|| node_id(nodes.start + index))
    }

    /// The nodes that `name` stands for: a whole group, or one host or VM.
    pub fn find_all(&self, name: &str) -> Option<Range<usize>> {
        match self.find(name) {
            Some(node) => Some(node.index()..node.index() + 1),
            None => self.group(name).map(|(_, nodes)| nodes.clone()),
        }
    }

    /// A sentence that helps someone who wrote the unknown name `name`.
    pub fn advice(&self, name: &str) -> String {
        let prefix = name.rsplit_once('-').map_or(name, |(prefix, _)| prefix);
        let names = || self.groups.iter().map(|(naming, _)| naming.name.as_str());
        let meant = closest(name, names()).or_else(|| closest(prefix, names()));
        let Some((naming, nodes)) = meant.and_then(|meant| self.group(meant)) else {
            return "name an entry of [[hosts]] or [[vms]]".to_owned();
        };
        match nodes.len() {
            0 => format!("the group `{}` has count = 0", naming.name),
            1 => format!("did you mean `{}`?", naming.member(0)),
            count => {
                let (first, last) = (naming.member(0), naming.member(count - 1));
                format!("did you mean one of `{first}` to `{last}`?")
            }
        }
    }

    fn group(&self, name: &str) -> Option<&(Naming, Range<usize>)> {
        self.by_name.get(name).map(|&group| &self.groups[group])
    }
}

/// The candidate that `word` most likely misspells, if any is near enough.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // A longer word is no slip of the hand, and would be slow to compare.
    const LONGEST: usize = 200;
    if word.len() > LONGEST {
        return None;
    }
    let word = word.to_lowercase();
    let allowed = word.chars().count().div_ceil(3);
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// The question for someone who wrote `word`, if it misspells one of the candidates.
pub fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    closest(word, candidates).map(|meant| format!("did you mean `{meant}`?"))
}
