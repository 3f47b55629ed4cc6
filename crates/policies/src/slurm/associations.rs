//! The tree of accounts and users, with their usage and their ranks under Fair Tree.

use makespan_broker::{Accounting, Association, UsageLimit};
use rustc_hash::FxHashMap;

const ROOT: usize = 0;

/// An account, or a user within one.
#[derive(Debug)]
pub(super) struct Member {
    pub(super) association: Association,
    pub(super) parent: Option<usize>,
    is_user: bool,
    /// Those that share its fair share. An account without shares passes its own on to its parent.
    rivals: Vec<usize>,
    usage: f64,
    /// A user's factor of fair share.
    factor: f64,
}

#[derive(Debug)]
pub(super) struct Associations {
    /// Each comes after its parent.
    members: Vec<Member>,
    accounts: FxHashMap<String, usize>,
    /// Each user's associations.
    users: FxHashMap<String, Vec<usize>>,
    user_count: usize,
}

/// How far the ranking of users has come.
struct Ranking {
    /// The rank of the last user, and that of the next unless they tie.
    last: usize,
    next: usize,
    /// The children of the accounts on the way down, each with its LevelFS.
    levels: Vec<(f64, usize)>,
}

impl Associations {
    pub(super) fn new(accounting: &Accounting) -> Self {
        let (accounts, users) = Default::default();
        let mut tree = Self { members: Vec::new(), accounts, users, user_count: 0 };
        tree.add(plain("root"), None, false);
        for account in &accounting.accounts {
            let own = account.association.clone();
            let index = if own.name == "root" {
                tree.members[ROOT].association = own;
                ROOT
            } else {
                let parent = tree.account(account.parent.as_deref().unwrap_or_default());
                tree.add(own, Some(parent), false)
            };
            for user in &account.users {
                tree.add(user.clone(), Some(index), true);
            }
        }
        tree.user("root", "root");
        tree
    }

    fn add(&mut self, association: Association, parent: Option<usize>, is_user: bool) -> usize {
        let (index, name) = (self.members.len(), association.name.clone());
        if is_user {
            self.users.entry(name).or_default().push(index);
            self.user_count += 1;
        } else {
            self.accounts.insert(name, index);
        }
        if let Some(parent) = parent.filter(|_| is_user || association.shares.is_some()) {
            let has_shares = |&above: &usize| self.members[above].association.shares.is_some();
            let above = self.upwards(parent).find(has_shares).unwrap_or(ROOT);
            self.members[above].rivals.push(index);
        }
        let rivals = Vec::new();
        self.members.push(Member { association, parent, is_user, rivals, usage: 0.0, factor: 1.0 });
        index
    }

    /// An account that is not listed lies under `root`, with one share.
    fn account(&mut self, name: &str) -> usize {
        match self.accounts.get(name) {
            Some(&index) => index,
            None if name.is_empty() => ROOT,
            None => self.add(plain(name), Some(ROOT), false),
        }
    }

    /// A user within an account; without one, within the first that has the user. One who is not
    /// listed is added with one share.
    pub(super) fn user(&mut self, name: &str, account: &str) -> usize {
        let is_in_account = |&&user: &&usize| {
            let parent = self.members[user].parent.unwrap_or(ROOT);
            account.is_empty() || self.members[parent].association.name == account
        };
        if let Some(&user) = self.users.get(name).and_then(|all| all.iter().find(is_in_account)) {
            return user;
        }
        let account = self.account(account);
        self.add(plain(name), Some(account), true)
    }

    pub(super) fn user_count(&self) -> usize {
        self.user_count
    }

    pub(super) fn member(&self, index: usize) -> &Member {
        &self.members[index]
    }

    /// A member and the accounts above it.
    pub(super) fn upwards(&self, index: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(index), |&index| self.members[index].parent)
    }

    pub(super) fn highest_priority(&self) -> f64 {
        self.members.iter().filter_map(|member| member.association.priority).fold(0.0, f64::max)
    }

    pub(super) fn charge(&mut self, user: usize, usage: f64) {
        self.members[user].usage += usage;
    }

    pub(super) fn decay(&mut self, factor: f64) {
        self.members.iter_mut().for_each(|member| member.usage *= factor);
    }

    /// A user's factor as of the last [`rank`](Self::rank): 1 for the first, and 1/N for the last.
    pub(super) fn fair_share(&self, user: usize) -> f64 {
        self.members[user].factor
    }

    pub(super) fn rank(&mut self) {
        self.members.iter_mut().filter(|member| !member.is_user).for_each(|it| it.usage = 0.0);
        for index in (0..self.members.len()).rev() {
            if let Member { parent: Some(parent), usage, .. } = self.members[index] {
                self.members[parent].usage += usage;
            }
        }
        let (last, next) = (self.user_count, self.user_count);
        self.rank_below(ROOT, false, &mut Ranking { last, next, levels: Vec::new() });
    }

    /// If the account `is_tied` with the one before, so is its first user with that one's last.
    fn rank_below(&mut self, account: usize, is_tied: bool, ranking: &mut Ranking) {
        let (members, from) = (&self.members, ranking.levels.len());
        // The sums over siblings are the same for all of them, so they cannot change the order.
        let level = |member: &Member| match member.association.shares {
            Some(0.0) => 0.0,
            Some(shares) => shares / member.usage,
            None => f64::INFINITY,
        };
        let rivals = members[account].rivals.iter();
        ranking.levels.extend(rivals.map(|&child| (level(&members[child]), child)));
        ranking.levels[from..].sort_by(|a, b| {
            b.0.total_cmp(&a.0).then_with(|| members[b.1].is_user.cmp(&members[a.1].is_user))
        });
        for place in from..ranking.levels.len() {
            let (level, child) = ranking.levels[place];
            let is_tied =
                if place == from { is_tied } else { level == ranking.levels[place - 1].0 };
            if self.members[child].is_user {
                if !is_tied {
                    ranking.last = ranking.next;
                }
                ranking.next -= 1;
                self.members[child].factor = ranking.last as f64 / self.user_count as f64;
            } else {
                self.rank_below(child, is_tied, ranking);
            }
        }
        ranking.levels.truncate(from);
    }
}

fn plain(name: &str) -> Association {
    Association {
        name: name.to_owned(),
        shares: Some(1.0),
        priority: None,
        group: UsageLimit::default(),
        max_jobs: None,
        per_job: UsageLimit::default(),
    }
}
