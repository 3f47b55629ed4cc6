//! A second, plain implementation of the frames, for peers that the tests script.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

pub(crate) const HELLO: u8 = 0;
pub(crate) const PROBE: u8 = 1;
pub(crate) const UNTIMED: u8 = 2;
pub(crate) const BLOCK: u8 = 5;
pub(crate) const REFUSAL: u8 = 8;

pub(crate) struct Peer(pub TcpStream);

impl Peer {
    /// Reaches a worker, without greeting it.
    pub(crate) fn connect(worker: SocketAddr) -> Self {
        let stream = TcpStream::connect(worker).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self(stream)
    }

    pub(crate) fn leader_of(worker: SocketAddr) -> Self {
        let mut peer = Self::connect(worker);
        peer.send(HELLO, b"makespan/1");
        assert_eq!(peer.receive().unwrap().0, HELLO);
        peer
    }

    /// A worker that greets one leader, and then follows `script`.
    pub(crate) fn worker(script: impl FnOnce(Self) + Send + 'static) -> SocketAddr {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        std::thread::spawn(move || {
            let mut peer = Self(listener.accept().unwrap().0);
            let (_, greeting) = peer.receive().unwrap();
            peer.send(HELLO, &[greeting, vec![0xff; 8]].concat());
            script(peer);
        });
        address
    }

    pub(crate) fn announce(&mut self, kind: u8, length: u64) {
        self.0.write_all(&[&[kind][..], &length.to_le_bytes()].concat()).unwrap();
    }

    pub(crate) fn send(&mut self, kind: u8, payload: &[u8]) {
        let frame = [&[kind][..], &(payload.len() as u64).to_le_bytes(), payload].concat();
        self.0.write_all(&frame).unwrap();
    }

    /// The next frame, or none once the other end has closed.
    pub(crate) fn receive(&mut self) -> Option<(u8, Vec<u8>)> {
        let mut header = [0; 9];
        self.0.read_exact(&mut header).ok()?;
        let mut payload = vec![0; u64::from_le_bytes(header[1..].try_into().unwrap()) as usize];
        self.0.read_exact(&mut payload).ok()?;
        Some((header[0], payload))
    }

    pub(crate) fn refusal(&mut self) -> String {
        let (kind, reason) = self.receive().unwrap();
        assert_eq!(kind, REFUSAL);
        String::from_utf8(reason).unwrap()
    }
}
