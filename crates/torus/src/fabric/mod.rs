//! The flit-level simulator: its clock, and the three phases of a cycle.

mod delay;
mod messages;
mod period;
mod route;

mod datapath;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::mem::{replace, swap, take};

use makespan_kernel::Stream;
use slab::Slab;

pub use self::messages::Delivery;
pub(crate) use self::messages::MessageSpec;
use self::messages::{Message, SourceQueue, Worm};
use self::period::PeriodFinder;

use self::datapath::{Datapath, Upstream};
use crate::shape::Shape;
use crate::switching::Switching;
use crate::tree::Arm;

/// The clock stops here, far enough from overflow that delays and lengths can be added to it.
pub(crate) const LAST_CYCLE: u64 = 1 << 62;
/// The most memory that one fabric may be expected to need.
pub(crate) const MAX_BYTES: u64 = 2 << 30;
/// No worm, or no lane.
const NONE: u32 = u32::MAX;

/// A worm that waits its turn. Earlier cycles go first, then older worms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    cycle: u64,
    serial: u64,
    worm: u32,
}

/// All routers and channels, and the worms in them.
#[derive(Clone, Debug)]
pub(crate) struct Fabric {
    shape: Shape,
    switching: Switching,
    stream: Stream,
    /// The next cycle to be simulated.
    now: u64,
    datapath: Datapath,
    periods: PeriodFinder,
    messages: Slab<Message>,
    worms: Slab<Worm>,
    worms_created: u64,
    /// The worms that have yet to enter their queue, by the cycle in which they do.
    future_worms: BinaryHeap<Reverse<Turn>>,
    /// One for each channel. Unicasts start at the injection channel's, even in an all-port node.
    queues: Vec<SourceQueue>,
    /// The headers that try for a lane in the next allocation.
    contenders: Vec<Turn>,
    /// For each router, the first of the headers that wait for one of its lanes to be freed.
    blocked: Vec<u32>,
    pub(crate) deliveries: VecDeque<Delivery>,
    /// The flit-hops of lanes that have sent their tail.
    finished_hops: u64,
    /// A measure of computing time: the lanes held, summed over the cycles that were not skipped.
    /// `advance` stops when it reaches `effort_limit`.
    pub(crate) effort: u64,
    pub(crate) effort_limit: u64,
    scratch: Scratch,
}

/// Lists that are empty between uses, kept for their memory.
#[derive(Clone, Debug, Default)]
struct Scratch {
    headers: Vec<u32>,
    drained: Vec<u32>,
    tails: Vec<u32>,
    turns: Vec<Turn>,
    arms: Vec<Arm>,
}

impl Fabric {
    /// The caller has checked `switching`, and that `bytes` is within `MAX_BYTES`.
    pub(crate) fn new(shape: Shape, switching: Switching, seed: u64) -> Self {
        Self {
            switching,
            stream: Stream::new(seed, "torus routing"),
            now: 0,
            datapath: Datapath::new(shape.channels(), switching),
            periods: PeriodFinder::new(&switching),
            messages: Slab::new(),
            worms: Slab::new(),
            worms_created: 0,
            future_worms: BinaryHeap::new(),
            queues: vec![SourceQueue::EMPTY; shape.channels()],
            contenders: Vec::new(),
            blocked: vec![NONE; shape.routers() as usize],
            deliveries: VecDeque::new(),
            finished_hops: 0,
            effort: 0,
            effort_limit: u64::MAX,
            scratch: Scratch::default(),
            shape,
        }
    }

    /// About the memory needed with `signals` on their way on each channel, and `worms` in all.
    pub(crate) fn bytes(shape: &Shape, switching: &Switching, signals: u64, worms: u64) -> u64 {
        let channel = Datapath::channel_bytes(switching, signals) + size_of::<SourceQueue>() as u64;
        let worm = (size_of::<Worm>() + size_of::<Message>()) as u64;
        shape.channels() as u64 * channel + worms * worm
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
    }

    pub(crate) fn now(&self) -> u64 {
        self.now
    }

    /// The unicasts and broadcast copies that exist, born or not.
    pub(crate) fn worms(&self) -> u64 {
        self.worms.len() as u64
    }

    /// How often a flit has crossed a channel between routers.
    pub(crate) fn flit_hops(&self) -> u64 {
        let links = self.datapath.held().iter().filter(|&&lane| self.is_link(lane));
        let unfinished = links.map(|&lane| self.datapath.lane(lane)).filter(|l| l.sent < l.flits);
        unfinished.fold(self.finished_hops, |hops, lane| hops.saturating_add(lane.sent))
    }

    pub(crate) fn skipped_cycles(&self) -> u64 {
        self.periods.skipped_cycles
    }

    /// Returns the next delivery, or none once the clock has reached `until`.
    pub(crate) fn advance(&mut self, until: u64) -> Option<Delivery> {
        let until = until.min(LAST_CYCLE);
        while self.deliveries.is_empty() && self.effort < self.effort_limit {
            self.skip_uneventful_cycles(until);
            // New worms come before the check, so that a message that needs no channel takes no
            // time.
            self.enqueue_due_worms();
            if self.now >= until || !self.deliveries.is_empty() {
                break;
            }
            self.receive();
            self.allocate();
            self.transmit();
            self.now += 1;
            self.effort += self.datapath.held().len() as u64;
        }
        self.deliveries.pop_front()
    }

    fn skip_uneventful_cycles(&mut self, until: u64) {
        let horizon = self.future_worms.peek().map_or(until, |Reverse(next)| next.cycle.min(until));
        if self.contenders.is_empty() && self.now < horizon {
            self.now += self.periods.skip(&mut self.datapath, self.now, horizon);
            let idle = self.datapath.idle_cycles().min(horizon - self.now);
            self.datapath.wait(idle);
            self.now += idle;
        }
    }

    fn enqueue_due_worms(&mut self) {
        while let Some(&Reverse(Turn { cycle, worm, .. })) = self.future_worms.peek()
            && cycle <= self.now
        {
            self.future_worms.pop();
            self.enqueue(worm);
        }
    }

    /// The first phase: flits and credits that are due take effect.
    fn receive(&mut self) {
        self.datapath.receive(&mut self.scratch.headers, &mut self.scratch.drained);
        while let Some(worm) = self.scratch.headers.pop() {
            self.contend(worm, self.now);
        }
        while let Some(lane) = self.scratch.drained.pop() {
            self.free(lane);
        }
    }

    /// The second phase: headers try for a lane, the longest-waiting first.
    fn allocate(&mut self) {
        if self.contenders.is_empty() {
            return;
        }
        self.periods.reset(self.now);
        let mut turns = take(&mut self.scratch.turns);
        swap(&mut turns, &mut self.contenders);
        turns.sort_unstable();
        for Turn { worm, .. } in turns.drain(..) {
            self.try_for_lane(worm);
        }
        self.scratch.turns = turns;
    }

    fn try_for_lane(&mut self, number: u32) {
        let Self { shape, switching, datapath, stream, .. } = self;
        let worm = &mut self.worms[number as usize];
        let at_source = worm.head == NONE;
        let queue = worm.queue;
        let fed_by = if at_source {
            let message = &self.messages[worm.message as usize];
            if message.cancelled {
                self.retire(number);
                return self.leave_slot(queue);
            }
            Upstream::Source { flits: message.spec.flits }
        } else {
            Upstream::Lane(worm.head)
        };
        let Some(choice) = worm.route.choose(shape, switching, datapath, at_source, stream) else {
            worm.behind = replace(&mut self.blocked[worm.route.at as usize], number);
            return;
        };
        let last = worm.route.cross(shape, choice.port, switching.ports);
        worm.head = datapath.take(choice.channel, choice.place, number, fed_by, last);
        // A broadcast's copy frees its slot at once. Other worms keep theirs until the tail leaves.
        if at_source && shape.is_link(queue) {
            self.leave_slot(queue);
        }
    }

    /// The third phase: each channel sends a flit.
    fn transmit(&mut self) {
        self.datapath.transmit(&mut self.scratch.tails);
        // The order in which channels became active must not show: skipping periods changes it.
        self.scratch.tails.sort_unstable_by_key(|&lane| Reverse(lane));
        while let Some(lane) = self.scratch.tails.pop() {
            self.finish_lane(lane);
        }
    }

    fn finish_lane(&mut self, number: u32) {
        self.periods.reset(self.now);
        let lane = *self.datapath.lane(number);
        if self.is_link(number) {
            self.finished_hops = self.finished_hops.saturating_add(lane.flits);
        }
        if lane.is_first() && !self.shape.is_link(self.worms[lane.worm as usize].queue) {
            self.leave_slot(self.worms[lane.worm as usize].queue);
        }
        if lane.is_last() {
            self.free(number);
            self.deliver(lane.worm, self.now + 1);
        }
    }

    fn free(&mut self, lane: u32) {
        self.periods.reset(self.now);
        self.datapath.free(lane);
        self.wake(self.shape.router_of(self.datapath.channel_of(lane)));
    }

    /// Lets the headers that are blocked at `router` try for a lane again.
    fn wake(&mut self, router: u32) {
        let mut worm = replace(&mut self.blocked[router as usize], NONE);
        while worm != NONE {
            self.contend(worm, self.worms[worm as usize].waiting_since);
            worm = self.worms[worm as usize].behind;
        }
    }

    fn contend(&mut self, number: u32, waiting_since: u64) {
        let worm = &mut self.worms[number as usize];
        worm.waiting_since = waiting_since;
        self.contenders.push(Turn { cycle: waiting_since, serial: worm.serial, worm: number });
    }

    fn is_link(&self, lane: u32) -> bool {
        self.shape.is_link(self.datapath.channel_of(lane))
    }
}
