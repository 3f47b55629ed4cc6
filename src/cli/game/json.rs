//! A solved game as JSON.

use makespan_game::{Deviation, Equilibrium, PathEnd, Profile, Proposition};
use makespan_study::json::merged;
use makespan_study::{Analysis, Cell, Game, Lone, Theoretical};
use serde_json::{Value, json};

use super::claims::CLAIMS;
use super::{value, values};

pub(super) fn json(game: &Game, surface: &[Cell]) -> Value {
    let cell = |cell: &Cell| {
        let mut json = json!({
            "profile": values(game, &cell.profile),
            "finish": cell.costs,
            "unfinished": cell.unfinished,
        });
        if !cell.intervals.is_empty() {
            let all =
                cell.intervals.iter().map(|interval| interval.map(|it| ends((it.low, it.high))));
            json["finish_interval"] = all.collect();
        }
        json
    };
    let lone = |(player, lone): (usize, &Lone)| {
        json!({
            "best": value(&game.strategies[player][lone.best]),
            "finish": lone.costs,
        })
    };
    let head = json!({
        "players": game.players,
        "vary": game.vary,
        "payoff": game.payoff.name(),
        "strategies": game.strategies.iter()
            .map(|choices| choices.iter().map(value).collect::<Value>())
            .collect::<Value>(),
        "replications": game.replications,
        "seeds": game.seeds,
        "sampled_orders": game.sampled_orders,
        "simulated_tasks": game.simulated_tasks,
        "searched": game.table.is_none(),
        "lone": game.lone.iter().enumerate().map(lone).collect::<Value>(),
    });
    let tail = json!({
        "theory": game.theory.as_ref().map_or(json!({}), |theoretical| theory(game, theoretical)),
        "every_profile": game.lists_every_profile(),
        "surface": surface.iter().map(cell).collect::<Value>(),
    });
    merged(merged(head, analysis(game)), tail)
}

/// The equilibria of the simulated game, and what they cost.
pub(in crate::cli) fn analysis(game: &Game) -> Value {
    solved(game, &game.analysis, |equilibrium| game.regret_interval(&equilibrium.mix))
}

fn solved(
    game: &Game,
    analysis: &Analysis,
    interval: impl Fn(&Equilibrium) -> Option<(f64, f64)>,
) -> Value {
    let equilibrium = |found: &Equilibrium| {
        json!({
            "mix": found.mix,
            "finish": found.costs,
            "regret": found.regret,
            "regret_interval": interval(found).map(ends),
            "pure": found.pure,
            "profile": found.profile().map(|profile| values(game, &profile)),
            "pareto_efficient": found.pareto_efficient,
        })
    };
    let (end, cycle_from) = match analysis.path.end {
        PathEnd::Equilibrium => ("equilibrium", None),
        PathEnd::Cycle(from) => ("cycle", Some(from)),
        PathEnd::Unfinished => ("unfinished", None),
    };
    json!({
        "equilibria": analysis.equilibria.iter().map(equilibrium).collect::<Value>(),
        "equilibria_complete": analysis.complete,
        "equilibria_continuum": analysis.continuum,
        "near_equilibrium": analysis.near_miss.as_ref().map(equilibrium),
        "price_of_anarchy": analysis.prices.map(|prices| prices.anarchy),
        "price_of_stability": analysis.prices.map(|prices| prices.stability),
        "price_bounds": {
            "anarchy": analysis.anarchy_bound().name(),
            "stability": analysis.stability_bound().name(),
        },
        "social_optimum": {
            "profile": values(game, &analysis.optimum.profile),
            "finish": analysis.optimum.costs,
        },
        "pareto_front": analysis.front.as_ref().map(|front| profiles(game, front)),
        "best_response_path": {
            "profiles": profiles(game, &analysis.path.profiles),
            "end": end,
            "cycle_from": cycle_from,
        },
    })
}

fn ends((low, high): (f64, f64)) -> Value {
    json!({ "low": low, "high": high })
}

fn profiles(game: &Game, profiles: &[Profile]) -> Value {
    profiles.iter().map(|profile| values(game, profile)).collect()
}

fn theory(game: &Game, theory: &Theoretical) -> Value {
    let size = |&strategy: &usize| value(&game.strategies[0][strategy]);
    let deviation = |&Deviation { player, to, gain }: &Deviation| {
        json!({
            "player": game.players[player],
            "to": size(&to),
            "gain": gain,
        })
    };
    let verdict = |claim: &Proposition| {
        json!({
            "holds": claim.holds,
            "deviation": claim.deviation.as_ref().map(deviation),
        })
    };
    let mut json = json!({
        "source": theory.source.name(),
        "times": theory.times,
        "best": size(&theory.claims.best),
        "best_is_unique": theory.claims.best_is_unique,
        "local_minima": theory.local_minima.iter().map(size).collect::<Value>(),
    });
    for claim in &CLAIMS {
        json[claim.key] = (claim.of)(&theory.claims).map_or(Value::Null, |checked| {
            let stated = json!({
                "premise": claim.premise,
                "premise_holds": checked.premise,
                "claim": claim.claim,
                "profile": values(game, &checked.profile),
                "simulated": theory.simulated_claims.as_ref().and_then(claim.of).map(verdict),
            });
            merged(stated, verdict(checked))
        });
    }
    let note = &theory.claims.pareto_note;
    json["pareto_inefficiency"] = json!({
        "premise": "there is a pure equilibrium",
        "premise_holds": note.premise,
        "claim": "no pure equilibrium is Pareto-efficient",
        "holds": note.holds,
        "efficient": profiles(game, &note.efficient),
    });
    let cell = |profile: Profile| {
        json!({
            "profile": values(game, &profile),
            "finish": theory.table.costs(&profile).ok(),
        })
    };
    let surface = json!({ "surface": game.shape.full_profiles().map(cell).collect::<Value>() });
    merged(merged(json, solved(game, &theory.analysis, |_| None)), surface)
}
