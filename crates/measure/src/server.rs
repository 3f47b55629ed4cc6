//! A worker's listening socket.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::channel::{Channel, Kind, PATIENCE};
use crate::connection::Connection;
use crate::error::{Result, check_patience, check_range};
use crate::worker::work;
use crate::{Error, Fault};

/// The most connections that a worker answers at once.
pub(crate) const MOST_CONNECTIONS: usize = 256;

/// How a worker tells its address.
pub(crate) const ANNOUNCEMENT: &str = "listening on ";

/// How a worker listens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServeOptions {
    /// The address; by default a free port on loopback.
    pub listen: SocketAddr,
    /// Whether `listen` may be other than loopback.
    pub allow_remote: bool,
    /// The most bytes in one frame; by default 256 MiB.
    pub max_frame: usize,
    /// How long a leader may be silent before its connection is dropped.
    pub patience: Duration,
}

impl Default for ServeOptions {
    fn default() -> Self {
        let listen = (Ipv4Addr::LOCALHOST, 0).into();
        Self { listen, allow_remote: false, max_frame: 1 << 28, patience: PATIENCE }
    }
}

/// Runs a worker for both experiments. It writes `listening on ADDRESS` as a line to `announce`.
///
/// With a `lifeline` it returns when that ends, and otherwise never. A worker started by
/// [`Workers::spawn`](crate::Workers::spawn) passes its standard output and input, and so ends with
/// its parent.
pub fn serve(
    options: &ServeOptions,
    mut announce: impl Write,
    lifeline: Option<&mut dyn Read>,
) -> Result<()> {
    let server = Server::start(options)?;
    writeln!(announce, "{ANNOUNCEMENT}{}", server.address)
        .and_then(|()| announce.flush())
        .map_err(Error::Start)?;
    let Some(lifeline) = lifeline else {
        loop {
            thread::park();
        }
    };
    // A lifeline that breaks has ended too.
    let _ = io::copy(lifeline, &mut io::sink());
    Ok(())
}

/// A worker on threads of this process. It stops listening when dropped.
#[derive(Debug)]
struct Server {
    address: SocketAddr,
    stop: Arc<AtomicBool>,
}

impl Server {
    fn start(options: &ServeOptions) -> Result<Self> {
        if !options.allow_remote && !options.listen.ip().is_loopback() {
            return Err(Error::NotLoopback(options.listen));
        }
        check_patience(options.patience)?;
        check_range("the limit on frames", options.max_frame, 64, u32::MAX as usize)?;
        let unusable = |error| Error::Listen(options.listen, error);
        let listener = TcpListener::bind(options.listen).map_err(unusable)?;
        let server =
            Self { address: listener.local_addr().map_err(unusable)?, stop: Arc::default() };
        let (options, stop) = (options.clone(), server.stop.clone());
        let listening = thread::Builder::new().spawn(move || listen(&listener, &options, &stop));
        listening.map_err(Error::Start)?;
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::SeqCst);
        let mut own = self.address;
        if own.ip().is_unspecified() {
            own.set_ip(if own.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        // Only a connection wakes a thread that waits for one.
        let _ = TcpStream::connect_timeout(&own, Duration::from_secs(1));
    }
}

fn listen(listener: &TcpListener, options: &ServeOptions, stop: &AtomicBool) {
    let mut sessions: Vec<JoinHandle<()>> = Vec::new();
    for stream in listener.incoming().take_while(|_| !stop.load(Ordering::SeqCst)) {
        sessions.retain(|session| !session.is_finished());
        let started = stream.and_then(|stream| {
            if sessions.len() >= MOST_CONNECTIONS {
                return Err(io::Error::other("too many are open"));
            }
            let (connection, limit) =
                (Connection::new(stream, options.patience)?, options.max_frame);
            thread::Builder::new().spawn(move || attend(connection, limit))
        });
        match started {
            Ok(session) => sessions.push(session),
            Err(error) => {
                tracing::warn!("cannot take a connection: {error}");
                // Whatever ran out will not be back at once.
                thread::sleep(Duration::from_millis(10));
            }
        }
    }
}

fn attend(mut connection: Connection, limit: usize) {
    let Err(fault) = connection.welcome(limit).and_then(|()| work(&mut connection, limit)) else {
        return;
    };
    tracing::warn!("dropped a leader that {fault}");
    if matches!(fault, Fault::Protocol | Fault::Oversized { .. }) {
        // A courtesy: the connection ends either way.
        let _ = connection.send(Kind::Refusal, fault.to_string().as_bytes());
    }
}
