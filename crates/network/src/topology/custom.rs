//! Links and one-way routes as listed.

use makespan_model::{CustomLink, Endpoint, Link, LinkSharing, Route};

use super::{MeanPath, in_series};
use crate::link::LinkSpec;

#[derive(Clone, Debug)]
pub(super) struct Custom {
    links: Vec<CustomLink>,
    /// Sorted by source, then destination.
    routes: Vec<Route>,
}

impl Custom {
    pub(super) fn new(links: &[CustomLink], routes: &[Route]) -> Self {
        let mut routes = routes.to_vec();
        routes.sort_by_key(ends);
        Self { links: links.to_vec(), routes }
    }

    pub(super) fn walk(
        &self,
        src: Endpoint,
        dst: Endpoint,
        mut cross: impl FnMut(usize, LinkSpec),
    ) -> Option<()> {
        let route = self.routes.binary_search_by_key(&(src, dst), ends).ok()?;
        for &index in &self.routes[route].links {
            cross(index, self.spec(index));
        }
        Some(())
    }

    pub(super) fn spec(&self, index: usize) -> LinkSpec {
        LinkSpec {
            link: self.links[index].link,
            shared: self.links[index].sharing == LinkSharing::Shared,
        }
    }

    pub(super) fn name(&self, index: usize) -> &str {
        &self.links[index].name
    }

    pub(super) fn never_contended(&self) -> bool {
        (0..self.links.len()).all(|index| self.spec(index).capacity().is_infinite())
    }

    pub(super) fn mean_host_path(&self) -> Link {
        let mut mean = MeanPath::default();
        for route in &self.routes {
            if matches!(ends(route), (Endpoint::Host(src), Endpoint::Host(dst)) if src != dst) {
                let links = route.links.iter().map(|&index| self.links[index].link);
                mean.add(links.fold(Link::INSTANT, in_series), 1.0);
            }
        }
        mean.mean()
    }
}

fn ends(route: &Route) -> (Endpoint, Endpoint) {
    (route.src, route.dst)
}
