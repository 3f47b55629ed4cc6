//! Finish times against those that SimGrid 3.32 gave.

use makespan_model::{CustomLink, Link, LinkSharing, Route, Topology};
use makespan_network::Network;

use crate::fixtures::{assert_close, host, link, platform, run, transfer};

#[test]
fn flows_finish_when_they_do_in_simgrid() {
    let text = include_str!("simgrid_flows.txt");
    let cases: Vec<_> = text.split("\ncase ").skip(1).collect();
    assert_eq!(cases.len(), 14);
    cases.into_iter().for_each(check);
}

fn check(case: &str) {
    let mut lines = case.lines();
    let (name, hosts) = lines.next().unwrap().split_once(' ').unwrap();
    let (mut links, mut routes) = (Vec::new(), Vec::new());
    let (mut transfers, mut finishes) = (Vec::new(), Vec::new());
    for line in lines {
        let words: Vec<_> = line.split(' ').collect();
        let number = |position: usize| words[position].parse::<f64>().unwrap();
        let index = |position: usize| words[position].parse::<usize>().unwrap();
        match words[0] {
            "link" => links.push(CustomLink {
                name: links.len().to_string(),
                link: link(number(1), number(2)),
                sharing: match words[3] {
                    "fatpipe" => LinkSharing::Fatpipe,
                    _ => LinkSharing::Shared,
                },
            }),
            "route" => routes.push(Route {
                src: host(index(1)),
                dst: host(index(2)),
                links: (3..words.len()).map(index).collect(),
            }),
            _ => {
                transfers.push(transfer(host(index(1)), host(index(2)), number(3), number(4)));
                finishes.push(number(5));
            }
        }
    }
    let topology = Topology::Custom { links, routes };
    let platform = platform(hosts.parse().unwrap(), topology, Link::INSTANT, None);
    let ends = run(&mut Network::new(&platform), &transfers);
    assert_close(&ends, &finishes, 1e-9, name);
}
