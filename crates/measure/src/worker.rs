//! What a worker does with each request.

use crate::PeerError;
use crate::channel::{Channel, FrameKind, WORD};
use crate::matmul::Multiplier;

/// Answers requests until the leader is done. No answer has more than `limit` bytes.
pub(crate) fn work(channel: &mut impl Channel, limit: usize) -> Result<(), PeerError> {
    let (mut buffer, mut arrivals) = (Vec::new(), Vec::new());
    let mut multiplier = Multiplier::default();
    loop {
        let (kind, payload) = channel.receive(&mut buffer)?;
        let arrival = channel.now().to_le_bytes();
        match kind {
            FrameKind::Probe => channel.send(kind, &arrival)?,
            FrameKind::Untimed => channel.send(kind, payload)?,
            FrameKind::Timed if arrivals.len() + WORD <= limit => {
                arrivals.extend(arrival);
                channel.send(kind, payload)?;
            }
            FrameKind::Arrivals => {
                channel.send(kind, &arrivals)?;
                arrivals.clear();
            }
            FrameKind::Block => multiplier.answer(payload, limit, channel)?,
            FrameKind::Done => return Ok(()),
            FrameKind::Timed | FrameKind::Hello | FrameKind::Busy | FrameKind::Refusal => {
                return Err(PeerError::Protocol);
            }
        }
    }
}
