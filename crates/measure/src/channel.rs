//! Frames between the leader of an experiment and a worker, over any transport.

use std::time::Duration;

use crate::PeerError;

/// The default time to wait for a silent peer.
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// The bytes of a number in a frame. Numbers are little-endian.
pub(crate) const WORD: usize = 8;

/// What a frame asks or answers. An answer has the kind of its request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FrameKind {
    /// Opens a connection.
    Hello,
    /// Asks for the worker's clock.
    Probe,
    /// Asks for an echo.
    Untimed,
    /// Asks for an echo, and for the time of arrival to be kept.
    Timed,
    /// Asks for the times kept.
    Arrivals,
    /// Asks for one block of a product.
    Block,
    /// Says that the block is still being computed.
    Busy,
    /// Ends the exchange, and has no answer.
    Done,
    /// Ends the exchange with a reason.
    Refusal,
}

impl FrameKind {
    pub(crate) fn from_code(code: i32) -> Result<Self, PeerError> {
        use FrameKind::*;
        let all = [Hello, Probe, Untimed, Timed, Arrivals, Block, Busy, Done, Refusal];
        all.into_iter().find(|&kind| kind as i32 == code).ok_or(PeerError::Protocol)
    }
}

/// One end of an exchange, with its own clock.
pub(crate) trait Channel {
    /// Seconds on a steady clock with any origin.
    fn now(&self) -> f64;

    fn send(&mut self, kind: FrameKind, payload: &[u8]) -> Result<(), PeerError>;

    /// The next frame. It lies in `buffer`, which only grows, so that timed frames allocate
    /// nothing.
    fn receive<'a>(&mut self, buffer: &'a mut Vec<u8>) -> Result<(FrameKind, &'a [u8]), PeerError>;

    /// Sends a request, and gives its answer, which must have `length` bytes.
    fn ask<'a>(
        &mut self,
        kind: FrameKind,
        payload: &[u8],
        length: usize,
        buffer: &'a mut Vec<u8>,
    ) -> Result<&'a [u8], PeerError> {
        self.send(kind, payload)?;
        match self.receive(buffer)? {
            (answered, answer) if answered == kind && answer.len() == length => Ok(answer),
            _ => Err(PeerError::Protocol),
        }
    }
}

pub(crate) fn decode(bytes: &[u8]) -> impl Iterator<Item = f64> {
    bytes.as_chunks::<WORD>().0.iter().map(|&word| f64::from_le_bytes(word))
}
