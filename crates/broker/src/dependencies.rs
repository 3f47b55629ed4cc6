//! How the broker holds tasks back for their parents, and sends results along the edges.
//!
//! A task is *admitted*, to the policy or to the node that it is pinned to, once it is submitted
//! and its parents are done. For a policy that plans ahead it is enough that they are admitted.

use makespan_model::{Edge, NodeId, State, TaskRef};

use crate::graph::{Graph, Vertex, Waiter};
use crate::{Broker, EdgeTransfer, Job, JobId};

impl Broker {
    #[inline]
    pub(crate) fn graph(&self, task: TaskRef) -> Option<&Graph> {
        self.graphs.get(task.source as usize)?.as_ref()
    }

    #[inline]
    pub(crate) fn vertex(&mut self, task: TaskRef) -> Option<&mut Vertex> {
        let graph = self.graphs.get_mut(task.source as usize)?.as_mut()?;
        Some(&mut graph.vertices[task.index as usize])
    }

    fn child_edges(&self, task: TaskRef) -> Vec<Edge> {
        self.graph(task).map_or_else(Vec::new, |graph| graph.children.of(task.index).to_vec())
    }

    /// Takes a newly submitted task of a list that has dependencies.
    pub(crate) fn submit_dependent(&mut self, job: &Job) {
        let Some(vertex) = self.vertex(job.name) else { return };
        vertex.submitted = true;
        if vertex.is_cut_off {
            return self.drop_job(job, State::Failed);
        }
        let is_ready = vertex.parents_left == 0;
        if let Some(node) = job.task.on {
            self.place(job.name, node, Waiter::Pinned(job.id));
        }
        if is_ready {
            self.admit_all(vec![job.name]);
        } else {
            self.log_arrival(job.name, "waits: it needs the results of other tasks");
        }
    }

    fn admit_all(&mut self, mut tasks: Vec<TaskRef>) {
        let mut next = 0;
        while let Some(&task) = tasks.get(next) {
            next += 1;
            // A pinned task joins its queue when its data has come.
            if self.jobs.unstarted(JobId::listed(task)).is_some_and(|job| job.task.on.is_none()) {
                self.show(JobId::listed(task));
            }
            if self.needs.plans_ahead {
                tasks.extend(self.count_parent(task));
            }
        }
    }

    /// Counts a parent as ready, and gives the children that can now be admitted.
    fn count_parent(&mut self, parent: TaskRef) -> Vec<TaskRef> {
        let children = self.child_edges(parent).into_iter().map(|edge| sibling(parent, edge.child));
        let is_ready = |&child: &TaskRef| {
            self.vertex(child).is_some_and(|vertex| {
                vertex.parents_left -= 1;
                vertex.parents_left == 0 && vertex.submitted && !vertex.is_cut_off
            })
        };
        children.filter(is_ready).collect()
    }

    /// Fixes where a task will run, and sends it the results that exist.
    pub(crate) fn place(&mut self, task: TaskRef, node: NodeId, waiter: Waiter) {
        let Some(edges) = self.graph(task).map(|graph| graph.parents.of(task.index).to_vec())
        else {
            return;
        };
        let Some(vertex) = self.vertex(task) else { return };
        // A task that is queued where it was queued before keeps the results that it was sent.
        if matches!(waiter, Waiter::Queue) && vertex.node == Some(node) {
            return;
        }
        // One more than there are edges, for the `receive` below, which lets a task without parents go on.
        let (missing, placement) = (edges.len() as u32 + 1, vertex.placement + 1);
        *vertex = Vertex { node: Some(node), waiter, missing, placement, ..*vertex };
        edges.into_iter().for_each(|edge| self.send(task.source, edge));
        self.receive(task, placement);
    }

    /// Sends a result if it exists and has somewhere to go.
    fn send(&mut self, source: u32, edge: Edge) {
        let child = TaskRef { source, index: edge.child.into() };
        let Some(graph) = self.graph(child) else { return };
        let (from, to) =
            (graph.vertices[edge.parent as usize], graph.vertices[edge.child as usize]);
        if !from.done || to.is_cut_off {
            return;
        }
        let (Some(src), Some(dst)) = (from.node, to.node) else { return };
        let (src, dst) = (self.cluster.node(src).host(), self.cluster.node(dst).host());
        if src == dst || self.setup.platform.network.is_none() {
            return self.receive(child, to.placement);
        }
        self.messages.transfers.push(EdgeTransfer {
            child,
            user: self.jobs.first_user(source),
            src,
            dst,
            bytes: edge.bytes,
            placement: to.placement,
        });
    }

    /// Takes note that a transfer has arrived.
    pub fn deliver(&mut self, transfer: &EdgeTransfer) {
        self.receive(transfer.child, transfer.placement);
    }

    fn receive(&mut self, child: TaskRef, placement: u32) {
        let Some(vertex) = self.vertex(child).filter(|vertex| vertex.placement == placement) else {
            return;
        };
        vertex.missing -= 1;
        if vertex.missing > 0 {
            return;
        }
        let Some(node) = vertex.node else { return };
        match vertex.waiter {
            Waiter::Queue => self.nodes_to_check.push(node),
            Waiter::Pinned(job) => self.pin(job, node),
            Waiter::Allocation(id) => self.messages.supplied.push(id),
        }
    }

    /// Whether a task that has been placed still lacks a result.
    #[inline]
    pub(crate) fn lacks_data(&self, task: TaskRef) -> bool {
        self.graph(task).is_some_and(|graph| graph.vertices[task.index as usize].missing > 0)
    }

    /// Forgets where a task ran, so that results still on their way there count for nothing.
    pub(crate) fn unplace(&mut self, task: TaskRef) {
        let Some(vertex) = self.vertex(task) else { return };
        vertex.placement += 1;
        if let (Some(_), Waiter::Allocation(id)) = (vertex.node.take(), vertex.waiter) {
            // Its id may go to another attempt before the engine reads this.
            self.messages.supplied.retain(|&other| other != id);
        }
    }

    /// Passes the end of a task on to those that need it.
    pub(crate) fn conclude(&mut self, task: TaskRef, state: State) {
        let Some(vertex) = self.vertex(task) else { return };
        vertex.done = state == State::Done;
        if !vertex.done {
            self.unplace(task);
            return self.fail_descendants(task);
        }
        self.child_edges(task).into_iter().for_each(|edge| self.send(task.source, edge));
        if !self.needs.plans_ahead {
            let ready = self.count_parent(task);
            self.admit_all(ready);
        }
    }

    fn fail_descendants(&mut self, task: TaskRef) {
        let mut edges = self.child_edges(task);
        while let Some(edge) = edges.pop() {
            let child = sibling(task, edge.child);
            let Some(vertex) = self.vertex(child).filter(|vertex| !vertex.is_cut_off) else {
                continue;
            };
            vertex.is_cut_off = true;
            let Vertex { submitted, node, .. } = *vertex;
            self.nodes_to_check.extend(node);
            if let Some(job) = self.jobs.unstarted(JobId::listed(child)).filter(|_| submitted) {
                self.drop_job(&job, State::Failed);
            }
            edges.extend(self.child_edges(child));
        }
    }

    /// Whether some parent of the task is not done.
    pub(crate) fn is_blocked(&self, task: TaskRef) -> bool {
        let blocked = |graph: &Graph| {
            graph
                .parents
                .of(task.index)
                .iter()
                .any(|edge| !graph.vertices[edge.parent as usize].done)
        };
        self.graph(task).is_some_and(blocked)
    }
}

pub(crate) fn sibling(task: TaskRef, index: u32) -> TaskRef {
    TaskRef { index: index.into(), ..task }
}
