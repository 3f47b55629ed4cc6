//! Internal to `makespan`: payoff tables, equilibria and their efficiency.
//!
//! Payoffs are *costs*: smaller is better, and `+∞` marks a player whose work never ends. Players
//! and strategies are indices. A [`Shape`] says which players are interchangeable, so that a
//! [`Table`] stores each combination of choices once. [`solve`] takes a full table; [`search`] asks
//! for only the profiles that it needs; a [`crowd`] is sampled.
//! Costs within [`TOLERANCE`] of each other are equal, and
//! every budget is counted in work, so the same table always gives the same answer.
//!
//! ```
//! use makespan_game::{Shape, Table, solve};
//!
//! // Two identical players, each of whom gains by being the only one to pick strategy 1.
//! let shape = Shape::symmetric(2, 2)?;
//! assert!(shape.profiles().eq([[0, 0], [0, 1], [1, 1]]));
//! let table = Table::new(shape, vec![vec![2.0, 2.0], vec![3.0, 1.0], vec![4.0, 4.0]])?;
//!
//! let solution = solve(&table);
//! assert_eq!(solution.equilibria[0].mix, [[0.5, 0.5], [0.5, 0.5]]);
//! assert_eq!(solution.equilibria[0].costs, [2.5, 2.5]);
//! # Ok::<(), makespan_game::Error>(())
//! ```

mod bimatrix;
mod cost;
pub mod crowd;
mod dominance;
mod efficiency;
mod equilibrium;
mod error;
mod expectation;
mod linear;
mod logit;
mod nfg;
mod pareto;
mod response;
mod search;
mod shape;
mod solve;
mod subgame;
mod supports;
mod table;
mod theory;
mod work;

pub use cost::TOLERANCE;
pub use efficiency::{Outcome, Prices, prices, social_optimum};
pub use equilibrium::Equilibrium;
pub use error::Error;
pub use expectation::{deviation_gains, mixed_costs};
pub use nfg::write_nfg;
pub use pareto::pareto_front;
pub use response::{Deviation, Path, PathEnd, best_response_path, best_responses, pure_equilibria};
pub use search::{Search, SearchError, search};
pub use shape::{MAX_PLAYERS, MOST_TABULATED, Profile, Shape};
pub use solve::{Solution, solve, solve_quickly};
pub use table::Table;
pub use theory::{ParetoNote, Proposition, Theory, local_minima, theoretical_table};
