//! Frames over TCP: a byte for the kind, a word for the length, and the payload.

use std::io::{self, BufReader, ErrorKind, IoSlice, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use crate::PeerError;
use crate::channel::{Channel, FrameKind, WORD};

/// The protocol and its version. A worker's greeting adds its limit on frames.
const GREETING: &[u8] = b"makespan/1";

/// Greetings and refusals fit in this, whatever the limit on frames.
const SMALL_FRAME: usize = 256;

/// A buffer grows by at most this much ahead of the data, so a false length costs no memory.
const GROWTH: usize = 1 << 20;

pub(crate) struct Connection {
    stream: BufReader<TcpStream>,
    timeout: Duration,
    /// The longest payload accepted.
    limit: usize,
    origin: Instant,
}

impl Connection {
    /// Reaches a worker, for an experiment whose frames have up to `largest` bytes either way.
    pub(crate) fn open(
        worker: SocketAddr,
        largest: usize,
        timeout: Duration,
    ) -> Result<Self, PeerError> {
        let stream = TcpStream::connect_timeout(&worker, timeout).map_err(PeerError::Io)?;
        let mut connection = Self::new(stream, timeout).map_err(PeerError::Io)?;
        let mut buffer = Vec::new();
        let answer =
            connection.ask(FrameKind::Hello, GREETING, GREETING.len() + WORD, &mut buffer)?;
        let limit = answer.strip_prefix(GREETING).and_then(|rest| rest.try_into().ok());
        let limit = u64::from_le_bytes(limit.ok_or(PeerError::Protocol)?);
        if largest as u64 > limit {
            return Err(PeerError::Limited { size: largest as u64, limit });
        }
        connection.limit = largest.max(SMALL_FRAME);
        Ok(connection)
    }

    pub(crate) fn new(stream: TcpStream, timeout: Duration) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(timeout))?;
        stream.set_write_timeout(Some(timeout))?;
        let stream = BufReader::new(stream);
        Ok(Self { stream, timeout, limit: SMALL_FRAME, origin: Instant::now() })
    }

    /// The worker's side of the greeting. After it, frames may have up to `limit` bytes.
    pub(crate) fn accept_greeting(&mut self, limit: usize) -> Result<(), PeerError> {
        if self.receive(&mut Vec::new())? != (FrameKind::Hello, GREETING) {
            return Err(PeerError::Protocol);
        }
        self.limit = limit;
        self.send_parts(FrameKind::Hello, [GREETING, &(limit as u64).to_le_bytes(), &[]])
    }

    /// Sends one frame without copying its parts, in one system call if it can.
    pub(crate) fn send_parts(
        &mut self,
        kind: FrameKind,
        parts: [&[u8]; 3],
    ) -> Result<(), PeerError> {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let (code, length) = ([kind as u8], (length as u64).to_le_bytes());
        let mut slices = [&code[..], &length, parts[0], parts[1], parts[2]].map(IoSlice::new);
        let mut rest = &mut slices[..];
        while !rest.is_empty() {
            match self.stream.get_mut().write_vectored(rest) {
                Ok(0) => return Err(PeerError::Closed),
                Ok(written) => IoSlice::advance_slices(&mut rest, written),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(self.fault(error)),
            }
        }
        Ok(())
    }

    fn read(&mut self, bytes: &mut [u8]) -> Result<(), PeerError> {
        self.stream.read_exact(bytes).map_err(|error| self.fault(error))
    }

    fn fault(&self, error: io::Error) -> PeerError {
        use ErrorKind::*;
        match error.kind() {
            WouldBlock | TimedOut => PeerError::Silent(self.timeout),
            UnexpectedEof | BrokenPipe | ConnectionReset | ConnectionAborted => PeerError::Closed,
            _ => PeerError::Io(error),
        }
    }
}

impl Channel for Connection {
    fn now(&self) -> f64 {
        self.origin.elapsed().as_secs_f64()
    }

    fn send(&mut self, kind: FrameKind, payload: &[u8]) -> Result<(), PeerError> {
        self.send_parts(kind, [payload, &[], &[]])
    }

    fn receive<'a>(&mut self, buffer: &'a mut Vec<u8>) -> Result<(FrameKind, &'a [u8]), PeerError> {
        let mut header = [0; 1 + WORD];
        self.read(&mut header)?;
        let [code, size @ ..] = header;
        let (kind, size) = (FrameKind::from_code(code.into())?, u64::from_le_bytes(size));
        if size > self.limit as u64 {
            return Err(PeerError::Oversized { size, limit: self.limit as u64 });
        }
        let (length, mut filled) = (size as usize, 0);
        while filled < length {
            let end = length.min(buffer.len().max(filled + GROWTH));
            buffer.resize(buffer.len().max(end), 0);
            self.read(&mut buffer[filled..end])?;
            filled = end;
        }
        if kind == FrameKind::Refusal {
            let reason = String::from_utf8_lossy(&buffer[..length.min(SMALL_FRAME)]);
            return Err(PeerError::Refused(reason.replace(char::is_control, " ")));
        }
        Ok((kind, &buffer[..length]))
    }
}
