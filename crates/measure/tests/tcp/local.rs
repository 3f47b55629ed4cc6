//! Real workers, on threads of the test.

use std::io::{BufRead, BufReader, PipeWriter, pipe};
use std::net::SocketAddr;
use std::time::Duration;

use makespan_measure::{MatmulPlan, ServeOptions, serve};

/// They end when their lifelines are dropped.
#[derive(Default)]
pub(crate) struct Threads {
    addresses: Vec<SocketAddr>,
    lifelines: Vec<PipeWriter>,
}

impl Threads {
    pub(crate) fn new(options: &ServeOptions, count: usize) -> Self {
        let mut workers = Self::default();
        for options in vec![options.clone(); count] {
            let ((heard, told), (mut lifeline, held)) = (pipe().unwrap(), pipe().unwrap());
            std::thread::spawn(move || serve(&options, told, Some(&mut lifeline)).unwrap());
            let line = BufReader::new(heard).lines().next().unwrap().unwrap();
            workers.addresses.push(line.strip_prefix("listening on ").unwrap().parse().unwrap());
            workers.lifelines.push(held);
        }
        workers
    }

    pub(crate) fn addresses(&self) -> &[SocketAddr] {
        &self.addresses
    }
}

pub(crate) fn local(count: usize) -> Threads {
    Threads::new(&ServeOptions::default(), count)
}

pub(crate) fn products(size: usize, blocks: Vec<usize>) -> MatmulPlan {
    MatmulPlan { size, blocks, repetitions: 1, timeout: Duration::from_secs(30) }
}
