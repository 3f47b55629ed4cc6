//! The life of a message: its worms are born, queue at their source, and are delivered or
//! cancelled.

use std::cmp::Reverse;

use super::route::Route;
use super::{Fabric, NONE, Turn};
use crate::shape::Port;
use crate::switching::Ports;
use crate::tree::{Arm, Orientation};

/// A message's tail has reached a router that it was meant for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delivery {
    /// The token that the message was sent with.
    pub token: u32,
    /// The receiving router.
    pub router: usize,
    /// The cycle in which the message was born.
    pub born: u64,
    /// The cycle after the one that consumed the tail. The latency is `cycle - born`.
    pub cycle: u64,
    /// Whether no delivery of this message follows: always so for a unicast.
    pub last: bool,
}

/// What the sender decides about a message.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MessageSpec {
    /// Not before the current cycle.
    pub(crate) born: u64,
    pub(crate) source: u32,
    /// At least one.
    pub(crate) flits: u64,
    pub(crate) token: u32,
}

/// A unicast, which is one worm, or a broadcast, which is one for each edge of its tree.
#[derive(Clone, Copy, Debug)]
pub(super) struct Message {
    pub(super) spec: MessageSpec,
    pub(super) cancelled: bool,
    orientation: Orientation,
    worms: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Worm {
    pub(super) message: u32,
    pub(super) route: Route,
    /// The order of creation, which settles ties.
    pub(super) serial: u64,
    /// The cycle since which the header has wanted a lane.
    pub(super) waiting_since: u64,
    /// The lane that the header took last.
    pub(super) head: u32,
    /// The next worm in its source's queue, or among those blocked at its router.
    pub(super) behind: u32,
    /// The channel at whose queue it starts.
    pub(super) queue: u32,
    arm: Option<Arm>,
}

/// The worms that wait at their source. Only those that hold one of its few slots may try for
/// their first lane.
#[derive(Clone, Copy, Debug)]
pub(super) struct SourceQueue {
    front: u32,
    back: u32,
    slots_taken: u8,
}

impl SourceQueue {
    pub(super) const EMPTY: Self = Self { front: NONE, back: NONE, slots_taken: 0 };
}

impl Fabric {
    /// Returns a handle for `cancel`, valid until the last delivery.
    pub(crate) fn unicast(&mut self, spec: MessageSpec, destination: u32) -> u32 {
        let message = self.open(spec, Orientation::default());
        self.create_worm(message, spec.born, spec.source, destination, None);
        message
    }

    /// As `unicast`. There must be a router besides the source.
    pub(crate) fn broadcast(&mut self, spec: MessageSpec, orientation: Orientation) -> u32 {
        let message = self.open(spec, orientation);
        self.forward_broadcast(message, spec.born, spec.source, None);
        message
    }

    /// Stops a message at its senders. What has left them drains away unreported.
    pub(crate) fn cancel(&mut self, message: u32) {
        self.messages[message as usize].cancelled = true;
        for place in 0..self.datapath.held().len() {
            let number = self.datapath.held()[place];
            let lane = self.datapath.lane(number);
            if lane.is_first()
                && lane.sent < lane.flits
                && self.worms[lane.worm as usize].message == message
            {
                self.datapath.cut_short(number);
            }
        }
        // A header that is blocked at the source must give up its slot.
        self.wake(self.messages[message as usize].spec.source);
        self.periods.reset(self.now);
    }

    fn open(&mut self, spec: MessageSpec, orientation: Orientation) -> u32 {
        self.messages.insert(Message { spec, cancelled: false, orientation, worms: 0 }) as u32
    }

    /// Creates the copies of a broadcast that `router` sends, once it has `received` its own.
    fn forward_broadcast(&mut self, message: u32, cycle: u64, router: u32, received: Option<Arm>) {
        let mut arms = std::mem::take(&mut self.scratch.arms);
        self.messages[message as usize].orientation.copies(&self.shape, received, &mut arms);
        for arm in arms.drain(..) {
            let receiver = arm.receiver(&self.shape, router);
            self.create_worm(message, cycle + self.switching.startup, router, receiver, Some(arm));
        }
        self.scratch.arms = arms;
    }

    fn create_worm(&mut self, message: u32, born: u64, from: u32, to: u32, arm: Option<Arm>) {
        let port = match arm {
            Some(Arm { dimension, downward, .. }) if self.switching.ports == Ports::All => {
                Port::Link { dimension: dimension.into(), downward }
            }
            _ => Port::Injection,
        };
        self.worms_created += 1;
        let worm = self.worms.insert(Worm {
            message,
            route: Route::new(&self.shape, from, to, &mut self.stream),
            serial: self.worms_created,
            waiting_since: born,
            head: NONE,
            behind: NONE,
            queue: self.shape.channel(from, port),
            arm,
        }) as u32;
        self.messages[message as usize].worms += 1;
        self.future_worms.push(Reverse(Turn { cycle: born, serial: self.worms_created, worm }));
    }

    /// Puts a newborn worm at the back of its queue.
    pub(super) fn enqueue(&mut self, worm: u32) {
        let Worm { route, queue: channel, .. } = self.worms[worm as usize];
        if route.at == route.destination && self.switching.ports == Ports::All {
            return self.deliver(worm, self.now);
        }
        let queue = &mut self.queues[channel as usize];
        if queue.front == NONE {
            queue.front = worm;
        } else {
            self.worms[queue.back as usize].behind = worm;
        }
        queue.back = worm;
        self.admit(channel, self.now);
    }

    /// Frees a slot of a channel's queue, for the next cycle.
    pub(super) fn leave_slot(&mut self, channel: u32) {
        self.queues[channel as usize].slots_taken -= 1;
        self.admit(channel, self.now + 1);
    }

    /// Gives the free slots of a channel's queue to the worms at its front.
    fn admit(&mut self, channel: u32, cycle: u64) {
        let parallel = self.switching.ports == Ports::All && !self.shape.is_link(channel);
        let slots = if parallel { self.switching.virtual_channels as u8 } else { 1 };
        loop {
            let queue = &mut self.queues[channel as usize];
            if queue.front == NONE || queue.slots_taken == slots {
                return;
            }
            let worm = queue.front;
            queue.front = self.worms[worm as usize].behind;
            if self.messages[self.worms[worm as usize].message as usize].cancelled {
                self.retire(worm);
            } else {
                queue.slots_taken += 1;
                self.contend(worm, cycle);
            }
        }
    }

    pub(super) fn deliver(&mut self, worm: u32, cycle: u64) {
        let Worm { message, route, arm, .. } = self.worms[worm as usize];
        let Message { spec: MessageSpec { token, born, .. }, cancelled, .. } =
            self.messages[message as usize];
        if !cancelled {
            if arm.is_some() {
                self.forward_broadcast(message, cycle, route.destination, arm);
            }
            let router = route.destination as usize;
            let last = self.messages[message as usize].worms == 1;
            self.deliveries.push_back(Delivery { token, router, born, cycle, last });
        }
        self.retire(worm);
    }

    pub(super) fn retire(&mut self, worm: u32) {
        let message = self.worms[worm as usize].message;
        self.worms.remove(worm as usize);
        self.messages[message as usize].worms -= 1;
        if self.messages[message as usize].worms == 0 {
            self.messages.remove(message as usize);
        }
    }
}
