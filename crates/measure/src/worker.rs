//! What a worker does with each request.

use crate::Fault;
use crate::channel::{Channel, Kind, WORD};
use crate::matmul::Multiplier;

/// Answers requests until the leader is done. No answer has more than `limit` bytes.
pub(crate) fn work(channel: &mut impl Channel, limit: usize) -> Result<(), Fault> {
    let (mut buffer, mut arrivals) = (Vec::new(), Vec::new());
    let mut multiplier = Multiplier::default();
    loop {
        let (kind, payload) = channel.receive(&mut buffer)?;
        let arrival = channel.now().to_le_bytes();
        match kind {
            Kind::Probe => channel.send(kind, &arrival)?,
            Kind::Untimed => channel.send(kind, payload)?,
            Kind::Timed if arrivals.len() + WORD <= limit => {
                arrivals.extend(arrival);
                channel.send(kind, payload)?;
            }
            Kind::Arrivals => {
                channel.send(kind, &arrivals)?;
                arrivals.clear();
            }
            Kind::Block => multiplier.answer(payload, limit, channel)?,
            Kind::Done => return Ok(()),
            Kind::Timed | Kind::Hello | Kind::Busy | Kind::Refusal => return Err(Fault::Protocol),
        }
    }
}
