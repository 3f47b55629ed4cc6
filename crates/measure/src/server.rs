//! A worker's listening socket.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::channel::{Channel, DEFAULT_TIMEOUT, FrameKind};
use crate::connection::Connection;
use crate::error::{Result, check_range, check_timeout};
use crate::worker::work;
use crate::{Error, PeerError};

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
    pub timeout: Duration,
}

impl Default for ServeOptions {
    fn default() -> Self {
        let listen = (Ipv4Addr::LOCALHOST, 0).into();
        Self { listen, allow_remote: false, max_frame: 1 << 28, timeout: DEFAULT_TIMEOUT }
    }
}

/// Runs a worker for both experiments. It writes `listening on ADDRESS` as a line to `announce`.
///
/// It returns when `parent_pipe` ends, and without one never. A worker started by
/// [`Workers::spawn`](crate::Workers::spawn) passes its standard output and input, and so ends with
/// its parent.
pub fn serve(
    options: &ServeOptions,
    mut announce: impl Write,
    parent_pipe: Option<&mut dyn Read>,
) -> Result<()> {
    let server = Server::start(options)?;
    writeln!(announce, "{ANNOUNCEMENT}{}", server.address)
        .and_then(|()| announce.flush())
        .map_err(Error::Start)?;
    let Some(parent_pipe) = parent_pipe else {
        loop {
            thread::park();
        }
    };
    // An error in reading ends the pipe too.
    let _ = io::copy(parent_pipe, &mut io::sink());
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
        check_timeout(options.timeout)?;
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
            let connection = Connection::new(stream, options.timeout)?;
            let limit = options.max_frame;
            thread::Builder::new().spawn(move || run_session(connection, limit))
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

fn run_session(mut connection: Connection, limit: usize) {
    let Err(fault) = connection.accept_greeting(limit).and_then(|()| work(&mut connection, limit))
    else {
        return;
    };
    tracing::warn!("dropped a leader that {fault}");
    if matches!(fault, PeerError::Protocol | PeerError::Oversized { .. }) {
        // A courtesy: the connection ends either way.
        let _ = connection.send(FrameKind::Refusal, fault.to_string().as_bytes());
    }
}
