//! The names of list entries: their defaults, and that no two are alike.

use std::collections::HashMap;
use std::sync::Arc;

use makespan_model::Naming;

use crate::diagnostic::{Place, Result};
use crate::field::At;
use crate::scalars::Name;
use crate::tree::Node;

/// `host`, `host2`, `host3` and so on, for the unnamed entries of the list `hosts`.
pub(crate) fn default_names(list: &str) -> impl Iterator<Item = String> {
    let stem = list.strip_suffix('s').unwrap_or(list);
    std::iter::once(stem.to_owned()).chain((2..).map(move |number| format!("{stem}{number}")))
}

/// The names by which an override finds the entries of `list`.
pub(crate) fn entry_names(list: &str, entries: &[Node]) -> Vec<String> {
    let has_defaults = ["hosts", "vms", "users"].contains(&list);
    let mut defaults = default_names(list).take_while(|_| has_defaults);
    let name = |(index, entry): (usize, &Node)| {
        let written = entry.get("name").or(entry.get("id")).and_then(Node::word);
        let name = written.map(str::to_owned).or_else(|| defaults.next());
        name.unwrap_or_else(|| index.to_string())
    };
    entries.iter().enumerate().map(name).collect()
}

/// Names that must differ from each other, and from the names of all groups' members.
#[derive(Default)]
pub(crate) struct Namespace {
    groups: Vec<(Naming, Place)>,
    /// The names that members have been given.
    lists: Vec<(Arc<[String]>, Place)>,
}

impl Namespace {
    /// Adds the entry at `place`, which takes the next default name if it has none.
    pub(crate) fn add(
        &mut self,
        name: &mut Option<At<Name>>,
        count: Option<u64>,
        place: &Place,
        defaults: &mut impl Iterator<Item = String>,
    ) -> Naming {
        let name =
            name.get_or_insert_with(|| At::implied(defaults.next().unwrap_or_default(), place));
        let naming = Naming {
            listed: None,
            name: name.to_string(),
            count: count.map(|count| usize::try_from(count).unwrap_or(usize::MAX)),
        };
        self.groups.push((naming.clone(), name.place().clone()));
        naming
    }

    /// Gives `names`, written at `place`, to the first members of the entry that was added last.
    pub(crate) fn list(&mut self, names: &Arc<[String]>, place: &Place) {
        self.lists.push((Arc::clone(names), place.clone()));
        if let Some((naming, _)) = self.groups.last_mut() {
            naming.listed = Some(Arc::clone(names));
        }
    }

    fn names(&self) -> impl Iterator<Item = (&str, &Place)> {
        let groups = self.groups.iter().map(|(naming, place)| (naming.name.as_str(), place));
        let listed = (self.lists.iter())
            .flat_map(|(names, place)| names.iter().map(move |name| (name.as_str(), place)));
        groups.chain(listed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let positions = unique("name", self.names())?;
        let group_of = |name: &str| {
            let (prefix, number) = name.rsplit_once('-')?;
            let (group, place) = self.groups.get(*positions.get(prefix)?)?;
            let index = number.parse().ok()?;
            let numbered = group.listed().len()..group.count?;
            (numbered.contains(&index) && group.member(index) == name).then_some(place)
        };
        for (name, place) in self.names() {
            if let Some(group) = group_of(name) {
                let error =
                    place.error(format!("the name `{name}` is taken by a member of a group"));
                return Err(error
                    .related(group, "the group")
                    .help("choose another name for either"));
            }
        }
        Ok(())
    }
}

/// The position of each name, unless one of them stands twice.
pub(crate) fn unique<'a>(
    what: &str,
    names: impl IntoIterator<Item = (&'a str, &'a Place)>,
) -> Result<HashMap<&'a str, usize>> {
    let mut positions = HashMap::new();
    let mut places: Vec<&Place> = Vec::new();
    for (name, place) in names {
        if let Some(first) = positions.insert(name, places.len()) {
            let error = place.error(format!("the {what} `{name}` stands twice"));
            return Err(error.related(places[first], "first here"));
        }
        places.push(place);
    }
    Ok(positions)
}
