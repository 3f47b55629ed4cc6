//! Flits and credits moving over lanes (virtual channels). This is the hot loop.
//!
//! Flits are never stored: a worm is a chain of lanes, each of which counts what has passed. Only
//! channels with a flit to send are visited. Under load a branch on whether a lane can send is
//! unpredictable, so the loops always write, and count only what was meant.

use std::hint::select_unpredictable;

use super::NONE;
use super::delay::DelayLine;
use crate::switching::Switching;

/// In place of a next lane: the destination consumes the flits.
const SINK: u32 = NONE - 1;

/// A virtual channel, with counts since its worm took it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lane {
    pub(super) sent: u64,
    /// The flits that have become ready upstream.
    pub(super) supplied: u64,
    /// The size of the buffer downstream, plus the credits that have come back.
    pub(super) allowed: u64,
    /// The length of the worm.
    pub(super) flits: u64,
    pub(super) worm: u32,
    previous: u32,
    next: u32,
    /// The flits that reached the buffer before the header had a next lane.
    unrouted: u32,
    place_in_held: u32,
}

impl Lane {
    pub(super) fn is_first(&self) -> bool {
        self.previous == NONE
    }

    pub(super) fn is_last(&self) -> bool {
        self.next == SINK
    }

    fn can_send(&self) -> bool {
        (self.sent < self.supplied) & (self.sent < self.allowed)
    }
}

/// Where a newly taken lane gets its flits.
#[derive(Clone, Copy, Debug)]
pub(super) enum Upstream {
    Source { flits: u64 },
    Lane(u32),
}

/// One physical channel. The masks have a bit for each of its lanes.
#[derive(Clone, Copy, Debug, Default)]
struct Channel {
    held: u16,
    can_send: u16,
    last_served: u8,
}

/// The state of all channels and their lanes.
#[derive(Clone, Debug)]
pub(super) struct Datapath {
    lanes: Vec<Lane>,
    channels: Vec<Channel>,
    /// A lane's number is its channel's, shifted by this, plus its place in the channel.
    shift: u32,
    switching: Switching,
    /// The first `active_count` are the channels with a lane that can send. One place is spare.
    active: Vec<u32>,
    active_count: usize,
    held: Vec<u32>,
    flits: DelayLine,
    credits: DelayLine,
    /// Signals are timed by this clock, which stands still while whole periods are skipped.
    clock: u64,
}

impl Datapath {
    pub(super) fn new(channels: usize, switching: Switching) -> Self {
        let shift = switching.virtual_channels.next_power_of_two().ilog2();
        Self {
            lanes: vec![Lane::default(); channels << shift],
            channels: vec![Channel::default(); channels],
            shift,
            switching,
            active: vec![0; channels + 1],
            active_count: 0,
            held: Vec::new(),
            flits: DelayLine::default(),
            credits: DelayLine::default(),
            clock: 0,
        }
    }

    /// The bytes that a channel takes, with its lanes and `signals` on their way.
    pub(super) fn channel_bytes(switching: &Switching, signals: u64) -> u64 {
        let lanes = switching.virtual_channels.next_power_of_two();
        let fixed = size_of::<Channel>() + lanes * (size_of::<Lane>() + size_of::<u32>());
        fixed as u64 + signals * DelayLine::SIGNAL_BYTES
    }

    pub(super) fn lane(&self, lane: u32) -> &Lane {
        &self.lanes[lane as usize]
    }

    pub(super) fn channel_of(&self, lane: u32) -> u32 {
        lane >> self.shift
    }

    /// The lanes that belong to a worm, in an order that changes only when one is taken or freed.
    pub(super) fn held(&self) -> &[u32] {
        &self.held
    }

    /// A bit for each lane of `channel` that belongs to a worm.
    pub(super) fn held_mask(&self, channel: u32) -> u32 {
        self.channels[channel as usize].held.into()
    }

    pub(super) fn last_served(&self, channel: u32) -> u8 {
        self.channels[channel as usize].last_served
    }

    /// The flits and the credits on their way, as (cycles left, lane), in a canonical order.
    pub(super) fn signals(&self) -> [Vec<(u64, u32)>; 2] {
        [self.flits.contents(self.clock), self.credits.contents(self.clock)]
    }

    /// The cycles for which nothing moves, unless a lane is taken.
    pub(super) fn idle_cycles(&self) -> u64 {
        if self.active_count > 0 {
            return 0;
        }
        let wait = |line: &DelayLine| line.next_due().map_or(u64::MAX, |due| due - self.clock);
        wait(&self.flits).min(wait(&self.credits))
    }

    pub(super) fn wait(&mut self, cycles: u64) {
        self.clock += cycles;
    }

    /// Gives `worm` a free lane and returns its number.
    pub(super) fn take(
        &mut self,
        channel: u32,
        place: u32,
        worm: u32,
        fed_by: Upstream,
        last: bool,
    ) -> u32 {
        let number = channel << self.shift | place;
        let (previous, supplied, flits) = match fed_by {
            Upstream::Source { flits } => (NONE, flits, flits),
            Upstream::Lane(previous) => {
                let upstream = &mut self.lanes[previous as usize];
                upstream.next = number;
                (previous, upstream.unrouted.into(), upstream.flits)
            }
        };
        let (next, allowed) = if last { (SINK, u64::MAX) } else { (NONE, self.switching.buffer) };
        let place_in_held = self.held.len() as u32;
        self.lanes[number as usize] = Lane {
            supplied,
            allowed,
            flits,
            worm,
            previous,
            next,
            place_in_held,
            ..Lane::default()
        };
        self.held.push(number);
        self.channels[channel as usize].held |= 1 << place;
        let Self { lanes, channels, active, active_count, shift, .. } = self;
        Arbiter { channels, active, active_count, shift: *shift }
            .offer(number, &lanes[number as usize]);
        number
    }

    pub(super) fn free(&mut self, lane: u32) {
        let (channel, bit) = locate(lane, self.shift);
        self.channels[channel].held &= !bit;
        let place = self.lanes[lane as usize].place_in_held;
        self.held.swap_remove(place as usize);
        if let Some(&moved) = self.held.get(place as usize) {
            self.lanes[moved as usize].place_in_held = place;
        }
    }

    /// Makes the next flit that leaves the source, over `first`, the tail of its worm.
    pub(super) fn cut_short(&mut self, first: u32) {
        let flits = self.lanes[first as usize].sent + 1;
        self.lanes[first as usize].supplied = flits;
        let mut number = first;
        while let Some(lane) = self.lanes.get_mut(number as usize) {
            lane.flits = flits;
            number = lane.next;
        }
    }

    /// Counts `flits` more as having passed through a lane, leaving its buffers as they are.
    pub(super) fn pass(&mut self, lane: u32, flits: u64) {
        let lane = &mut self.lanes[lane as usize];
        lane.sent += flits;
        lane.supplied += if lane.is_first() { 0 } else { flits };
        lane.allowed += if lane.is_last() { 0 } else { flits };
    }

    /// Lets the signals that are due arrive. Lists the worms whose header was among them, and the
    /// lanes that have got their last credit.
    #[inline(never)]
    pub(super) fn receive(&mut self, headers: &mut Vec<u32>, drained: &mut Vec<u32>) {
        let lanes = &mut self.lanes[..];
        let buffer = self.switching.buffer;
        let mut count = self.active_count;
        let (channels, active) = (&mut self.channels[..], &mut self.active[..]);
        let mut arbiter = Arbiter { channels, active, active_count: &mut count, shift: self.shift };
        for &crossed in self.flits.arrivals(self.clock) {
            let next = lanes[crossed as usize].next;
            if let Some(lane) = lanes.get_mut(next as usize) {
                lane.supplied += 1;
                arbiter.offer(next, lane);
            } else {
                let lane = &mut lanes[crossed as usize];
                if lane.unrouted == 0 {
                    headers.push(lane.worm);
                }
                lane.unrouted += 1;
            }
        }
        for &number in self.credits.arrivals(self.clock) {
            let lane = &mut lanes[number as usize];
            lane.allowed += 1;
            arbiter.offer(number, lane);
            if lane.allowed == lane.flits + buffer {
                drained.push(number);
            }
        }
        self.active_count = count;
    }

    /// Ends the cycle: every channel that can sends one flit. Lists the lanes that sent a tail.
    #[inline(never)]
    pub(super) fn transmit(&mut self, tails: &mut Vec<u32>) {
        let (lanes, channels, shift) = (&mut self.lanes[..], &mut self.channels[..], self.shift);
        let active = &mut self.active[..self.active_count];
        let (flits, credits) = (self.flits.room(active.len()), self.credits.room(active.len()));
        let (mut flit_count, mut credit_count, mut still_active) = (0, 0, 0);
        for index in 0..active.len() {
            let channel_number = active[index];
            let channel = &mut channels[channel_number as usize];
            // Round robin: the first lane after the one served last, or else the first of all.
            let later = channel.can_send & (!1 << channel.last_served);
            let place = select_unpredictable(later == 0, channel.can_send, later).trailing_zeros();
            channel.last_served = place as u8;

            let number = channel_number << shift | place;
            let lane = &mut lanes[number as usize];
            lane.sent += 1;
            channel.can_send ^= u16::from(!lane.can_send()) << place;
            active[still_active] = channel_number;
            still_active += usize::from(channel.can_send != 0);
            flits[flit_count] = number;
            flit_count += usize::from(!lane.is_last());
            credits[credit_count] = lane.previous;
            credit_count += usize::from(!lane.is_first());
            if lane.sent == lane.flits {
                tails.push(number);
            }
        }
        self.active_count = still_active;
        self.flits.send(flit_count, self.clock + self.switching.hop_delay);
        self.credits.send(credit_count, self.clock + self.switching.credit_delay);
        self.clock += 1;
    }
}

/// The state that decides which lanes send next, borrowed apart from the lanes themselves.
struct Arbiter<'a> {
    channels: &'a mut [Channel],
    active: &'a mut [u32],
    active_count: &'a mut usize,
    shift: u32,
}

impl Arbiter<'_> {
    /// Enters a lane for its channel's next turn, if it has both a flit and a credit.
    #[inline]
    fn offer(&mut self, number: u32, lane: &Lane) {
        let (channel, bit) = locate(number, self.shift);
        let (mask, can_send) = (&mut self.channels[channel].can_send, lane.can_send());
        self.active[*self.active_count] = channel as u32;
        *self.active_count += usize::from(can_send & (*mask == 0));
        *mask |= select_unpredictable(can_send, bit, 0);
    }
}

/// A lane's channel, and its bit in that channel's masks.
fn locate(lane: u32, shift: u32) -> (usize, u16) {
    ((lane >> shift) as usize, 1 << (lane & ((1 << shift) - 1)))
}
