//! Finding a cycle among dependencies.

use std::fmt;

use makespan_model::TaskList;

use crate::error::quoted;

/// The most tasks that a message names.
const NAMED: usize = 12;

/// Tasks that wait for each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cycle {
    /// Their indices, the lowest first. Each is a parent of the next, and the last of the first.
    pub tasks: Vec<u32>,
    path: String,
}

impl fmt::Display for Cycle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the dependencies form a cycle: {}", self.path)
    }
}

impl std::error::Error for Cycle {}

/// Checks that no task depends on itself, however indirectly. Edges must index `list.tasks`.
pub fn check_acyclic(list: &TaskList) -> Result<(), Cycle> {
    let Some(tasks) = find(list) else {
        return Ok(());
    };
    let name = |&task: &u32| match list.ids.get(task as usize) {
        Some(id) => quoted(id),
        None => format!("`{task}`"),
    };
    let mut names: Vec<String> = tasks.iter().take(NAMED).map(name).collect();
    if tasks.len() > NAMED {
        names.push(format!("{} more", tasks.len() - NAMED));
    }
    names.push(name(&tasks[0]));
    let path = names.join(" → ");
    Err(Cycle { tasks, path })
}

/// A depth-first search with its own stack, since chains can be a million tasks long.
fn find(list: &TaskList) -> Option<Vec<u32>> {
    #[derive(Clone, Copy)]
    enum Visit {
        Never,
        OnPath,
        Done,
    }
    if list.edges.is_empty() {
        return None;
    }
    let mut unexplored = vec![Vec::new(); list.tasks.len()];
    for edge in &list.edges {
        unexplored[edge.parent as usize].push(edge.child);
    }
    let mut visits = vec![Visit::Never; list.tasks.len()];
    let mut path = Vec::new();
    for root in 0..list.tasks.len() as u32 {
        path.push(root);
        while let Some(&task) = path.last() {
            visits[task as usize] = Visit::OnPath;
            let Some(child) = unexplored[task as usize].pop() else {
                visits[task as usize] = Visit::Done;
                path.pop();
                continue;
            };
            match visits[child as usize] {
                Visit::Never => path.push(child),
                Visit::Done => {}
                Visit::OnPath => {
                    let mut cycle = path.split_off(path.iter().position(|&on| on == child)?);
                    let lowest = (0..cycle.len()).min_by_key(|&place| cycle[place])?;
                    cycle.rotate_left(lowest);
                    return Some(cycle);
                }
            }
        }
    }
    None
}
