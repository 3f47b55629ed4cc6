//! The manual's rules, followed to the letter: every flit is stored, and every channel, queue and
//! header is visited in every cycle. It shares only the random stream with the real simulator.

use std::collections::VecDeque;

use makespan_kernel::Stream;
use makespan_torus::{Ports, Routing};

use crate::cases::{Case, coordinates};

#[derive(Clone, Default)]
struct Lane {
    /// The worm, and this lane's place in its path.
    owner: Option<(usize, usize)>,
    sent: u64,
    credits: u64,
    /// The cycle from which each buffered flit may leave.
    buffer: VecDeque<u64>,
    /// When each credit is due, and whether it is the tail's.
    returning: VecDeque<(u64, bool)>,
}

#[derive(Clone, Default)]
struct Channel {
    lanes: Vec<Lane>,
    last_served: usize,
    queue: VecDeque<usize>,
    slots_taken: usize,
}

#[derive(Default)]
struct Worm {
    token: usize,
    born: u64,
    origin: usize,
    at: usize,
    /// The signed hops in each dimension: at first, and still to go.
    whole_way: Vec<i64>,
    way_left: Vec<i64>,
    /// For a copy: its dimension, its direction and the routers that it has to cover.
    arm: Option<(usize, i64, usize)>,
    queue: usize,
    admitted: Option<u64>,
    path: Vec<(usize, usize)>,
    routed: bool,
}

pub(crate) struct Plain<'a> {
    case: &'a Case,
    stream: Stream,
    /// Per router: two for each dimension, then injection and ejection.
    ports: usize,
    channels: Vec<Channel>,
    worms: Vec<Worm>,
    delivered: usize,
    /// (cycle, token, router).
    pub(crate) deliveries: Vec<(u64, u32, usize)>,
    pub(crate) flit_hops: u64,
}

impl<'a> Plain<'a> {
    pub(crate) fn run(case: &'a Case) -> Self {
        let ports = 2 * case.sides.len() + 2;
        let lanes = vec![Lane::default(); case.switching.virtual_channels];
        let mut plain = Self {
            case,
            stream: Stream::new(case.seed, "torus routing"),
            ports,
            channels: vec![Channel { lanes, ..Channel::default() }; ports * case.routers()],
            worms: Vec::new(),
            delivered: 0,
            deliveries: Vec::new(),
            flit_hops: 0,
        };
        for (token, message) in case.messages.iter().enumerate() {
            if let Some(destination) = message.destination {
                let way = plain.way(message.source, destination);
                plain.create(token, message.born, message.source, way, None);
            } else {
                plain.open_stages(token, message.born, message.source, 0);
            }
        }
        let mut now = 0;
        while plain.delivered < plain.worms.len() {
            plain.take_effect(now);
            plain.allocate(now);
            (0..plain.channels.len()).for_each(|channel| plain.send(channel, now));
            now += 1;
        }
        plain
    }

    fn way(&mut self, from: usize, to: usize) -> Vec<i64> {
        let sides = &self.case.sides;
        let (from, to) = (coordinates(sides, from), coordinates(sides, to));
        let offset = |dimension: usize| {
            let side = sides[dimension] as i64;
            let up = (to[dimension] as i64 - from[dimension] as i64).rem_euclid(side);
            let down = 2 * up > side || (2 * up == side && side > 2 && self.stream.below(2) == 1);
            if down { up - side } else { up }
        };
        (0..sides.len()).map(offset).collect()
    }

    fn open_stages(&mut self, token: usize, cycle: u64, router: usize, first: usize) {
        for (dimension, side) in self.case.sides.iter().enumerate().skip(first) {
            self.copy(token, cycle, router, (dimension, 1, side / 2));
            self.copy(token, cycle, router, (dimension, -1, (side - 1) / 2));
        }
    }

    fn copy(&mut self, token: usize, cycle: u64, router: usize, arm: (usize, i64, usize)) {
        if arm.2 > 0 {
            let mut way = vec![0; self.case.sides.len()];
            way[arm.0] = arm.1;
            self.create(token, cycle + self.case.switching.startup, router, way, Some(arm));
        }
    }

    fn create(
        &mut self,
        token: usize,
        born: u64,
        at: usize,
        way: Vec<i64>,
        arm: Option<(usize, i64, usize)>,
    ) {
        let queue = match arm {
            Some((dimension, sign, _)) if self.all_ports() => self.link(at, dimension, sign),
            _ => (at + 1) * self.ports - 2,
        };
        let (whole_way, way_left) = (way.clone(), way);
        self.worms.push(Worm {
            token,
            born,
            origin: at,
            at,
            whole_way,
            way_left,
            arm,
            queue,
            ..Worm::default()
        });
    }

    fn all_ports(&self) -> bool {
        self.case.switching.ports == Ports::All
    }

    fn link(&self, router: usize, dimension: usize, sign: i64) -> usize {
        router * self.ports + 2 * dimension + usize::from(sign < 0)
    }

    fn is_link(&self, channel: usize) -> bool {
        channel % self.ports < self.ports - 2
    }

    fn take_effect(&mut self, now: u64) {
        for id in 0..self.worms.len() {
            let worm = &self.worms[id];
            if worm.born == now && self.all_ports() && worm.whole_way.iter().all(|&hops| hops == 0)
            {
                self.deliver(id, now);
            } else if worm.born == now {
                self.channels[worm.queue].queue.push_back(id);
            }
        }
        for number in 0..self.channels.len() {
            let parallel = self.all_ports() && !self.is_link(number);
            let channel = &mut self.channels[number];
            let slots = if parallel { channel.lanes.len() } else { 1 };
            while channel.slots_taken < slots
                && let Some(id) = channel.queue.pop_front()
            {
                channel.slots_taken += 1;
                self.worms[id].admitted = Some(now);
            }
            for lane in &mut channel.lanes {
                if let Some((_, tail)) = lane.returning.pop_front_if(|(due, _)| *due == now) {
                    lane.credits += 1;
                    lane.owner = lane.owner.filter(|_| !tail);
                }
            }
        }
    }

    fn allocate(&mut self, now: u64) {
        let waiting_since = |worm: &Worm| match worm.path.last() {
            _ if worm.routed => None,
            None => worm.admitted,
            Some(&(channel, lane)) => self.channels[channel].lanes[lane].buffer.front().copied(),
        };
        let mut headers: Vec<_> = (0..self.worms.len())
            .filter_map(|id| Some((waiting_since(&self.worms[id]).filter(|&t| t <= now)?, id)))
            .collect();
        headers.sort();
        for (_, id) in headers {
            let options = self.options(&self.worms[id]);
            match options.len() {
                0 => {}
                1 => self.take(id, options[0]),
                count => {
                    let index = self.stream.below(count as u64) as usize;
                    self.take(id, options[index]);
                }
            }
        }
    }

    fn options(&self, worm: &Worm) -> Vec<(usize, usize)> {
        let (sides, count) = (&self.case.sides, self.case.switching.virtual_channels);
        let free = |channel: usize, lanes: std::ops::Range<usize>| -> Vec<_> {
            let unowned = lanes.filter(|&lane| self.channels[channel].lanes[lane].owner.is_none());
            unowned.map(|lane| (channel, lane)).collect()
        };
        if worm.path.is_empty() && !self.all_ports() {
            return free(worm.queue, 0..count);
        }
        let productive: Vec<_> = (0..sides.len()).filter(|&d| worm.way_left[d] != 0).collect();
        let Some(&lowest) = productive.first() else {
            return free((worm.at + 1) * self.ports - 1, 0..count);
        };
        let link = |dimension| self.link(worm.at, dimension, worm.way_left[dimension]);
        let wraps = |from, way: &[i64]| {
            let end = coordinates(sides, from)[lowest] as i64 + way[lowest];
            end < 0 || end >= sides[lowest] as i64
        };
        if self.case.switching.routing == Routing::DimensionOrder {
            let lower = wraps(worm.origin, &worm.whole_way);
            return free(link(lowest), if lower { 0..count / 2 } else { count / 2..count });
        }
        let adaptive: Vec<_> = productive.iter().flat_map(|&d| free(link(d), 2..count)).collect();
        let escape = if wraps(worm.at, &worm.way_left) { 0..1 } else { 1..2 };
        if adaptive.is_empty() { free(link(lowest), escape) } else { adaptive }
    }

    fn take(&mut self, id: usize, (channel, lane): (usize, usize)) {
        let (is_link, all_ports, port) =
            (self.is_link(channel), self.all_ports(), channel % self.ports);
        let worm = &mut self.worms[id];
        if is_link {
            let (dimension, sign) = (port / 2, worm.way_left[port / 2].signum());
            let sides = &self.case.sides;
            let mut place = coordinates(sides, worm.at);
            place[dimension] =
                (place[dimension] as i64 + sign).rem_euclid(sides[dimension] as i64) as usize;
            worm.at = place.iter().zip(sides).rev().fold(0, |router, (x, side)| router * side + x);
            worm.way_left[dimension] -= sign;
        }
        let arrived = worm.way_left.iter().all(|&hops| hops == 0);
        worm.routed = if all_ports { arrived } else { port == self.ports - 1 };
        let (owner, credits) = (Some((id, worm.path.len())), self.case.switching.buffer);
        self.channels[channel].lanes[lane] = Lane { owner, credits, ..Lane::default() };
        worm.path.push((channel, lane));
        if all_ports && worm.arm.is_some() {
            self.channels[worm.queue].slots_taken -= 1;
        }
    }

    fn can_send(&self, lane: &Lane, now: u64) -> bool {
        lane.owner.is_some_and(|(id, step)| {
            let worm = &self.worms[id];
            let ready = step.checked_sub(1).map(|before| worm.path[before]).is_none_or(|(c, l)| {
                self.channels[c].lanes[l].buffer.front().is_some_and(|&ready| ready <= now)
            });
            lane.sent < self.case.messages[worm.token].flits && lane.credits > 0 && ready
        })
    }

    fn send(&mut self, number: usize, now: u64) {
        let (channel, switching) = (&self.channels[number], self.case.switching);
        let count = channel.lanes.len();
        let mut turns = (1..=count).map(|turn| (channel.last_served + turn) % count);
        let Some(place) = turns.find(|&place| self.can_send(&channel.lanes[place], now)) else {
            return;
        };
        self.flit_hops += u64::from(self.is_link(number));
        self.channels[number].last_served = place;
        let lane = &mut self.channels[number].lanes[place];
        let (id, step) = lane.owner.unwrap();
        let worm = &self.worms[id];
        lane.sent += 1;
        let tail = lane.sent == self.case.messages[worm.token].flits;
        let consumed = worm.routed && step + 1 == worm.path.len();
        if !consumed {
            lane.credits -= 1;
            lane.buffer.push_back(now + switching.hop_delay);
            assert!(lane.buffer.len() as u64 <= switching.buffer);
        } else if tail {
            lane.owner = None;
        }
        if step > 0 {
            let (channel, lane) = worm.path[step - 1];
            let upstream = &mut self.channels[channel].lanes[lane];
            upstream.buffer.pop_front();
            upstream.returning.push_back((now + switching.credit_delay, tail));
        } else if tail && !self.is_link(worm.queue) {
            self.channels[worm.queue].slots_taken -= 1;
        }
        if consumed && tail {
            self.deliver(id, now + 1);
        }
    }

    fn deliver(&mut self, id: usize, cycle: u64) {
        let Worm { token, at, arm, .. } = self.worms[id];
        self.delivered += 1;
        self.deliveries.push((cycle, token as u32, at));
        if let Some((dimension, sign, to_cover)) = arm {
            self.copy(token, cycle, at, (dimension, sign, to_cover - 1));
            self.open_stages(token, cycle, at, dimension + 1);
        }
    }
}
