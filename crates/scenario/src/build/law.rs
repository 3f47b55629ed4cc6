//! Laws from their keys.

use makespan_stats::{Family, Law, LawError, LawKind, TimeLaw};

use crate::diagnostic::{Error, Result};
use crate::field::{ValueOr, given};
use crate::keys::{Drawn, LawKeys, LawName};
use crate::quantities::Measure;
use crate::scalars::Word;

/// The largest share of draws that may lie beyond the range of their key.
const NEGLIGIBLE: f64 = 1e-6;

pub(super) fn build<M: Measure>(drawn: &Drawn<M>) -> Result<Law> {
    let keys = match drawn {
        ValueOr::Value(value) => return Ok(Law::constant(**value)),
        ValueOr::Table(keys) => keys,
    };
    let law = Law::shifted(
        family(keys)?,
        given(&keys.loc).unwrap_or(0.0),
        given(&keys.min),
        given(&keys.max),
    );
    let law = law.map_err(|error| locate(keys, &error))?;
    if law.cdf(M::RANGE.most) < 1.0 - NEGLIGIBLE {
        let message = format!(
            "this law draws values above {}",
            makespan_model::units::legible(M::RANGE.most)
        );
        return Err(keys.node.place.error(message).help("give it a `max`"));
    }
    Ok(law)
}

fn family<M: Measure>(keys: &LawKeys<M>) -> Result<Family> {
    let wanted = |parameters: &str| {
        let message = format!("the {} law takes {parameters}", keys.law.word());
        Err(keys.node.place.error(message))
    };
    let (mean, sd) = (given(&keys.mean), given(&keys.sd));
    let (shape, scale) = (given(&keys.shape), given(&keys.scale));
    let fitted = |kind, shape, scale| TimeLaw::new(kind, shape, 0.0, scale).map(|law| law.family());
    let family = match *keys.law {
        LawName::Constant => match given(&keys.value) {
            Some(value) => Ok(Family::Constant(value)),
            None => return wanted("`value`"),
        },
        LawName::Uniform => match (given(&keys.min).unwrap_or(0.0), given(&keys.max)) {
            (low, Some(high)) => Ok(Family::Uniform { low, high }),
            _ => return wanted("`max`, and optionally `min`"),
        },
        LawName::Exponential => match (mean, scale) {
            (Some(mean), None) | (None, Some(mean)) => Ok(Family::Exponential { mean }),
            _ => return wanted("either `mean` or `scale`"),
        },
        LawName::Normal => match (mean, sd) {
            (Some(mean), Some(sd)) => Ok(Family::Normal { mean, sd }),
            _ => return wanted("`mean` and `sd`"),
        },
        LawName::Lognormal => match (mean, sd, given(&keys.mu), given(&keys.sigma), shape, scale) {
            (Some(mean), Some(sd), None, None, None, None) => Family::lognormal_with_mean(mean, sd),
            (None, None, Some(mu), Some(sigma), None, None) => Ok(Family::Lognormal { mu, sigma }),
            (None, None, None, None, Some(shape), Some(scale)) => {
                fitted(LawKind::Lognormal, shape, scale)
            }
            _ => {
                return wanted(
                    "either `mean` and `sd`, or `mu` and `sigma`, or `shape` and `scale`",
                );
            }
        },
        law @ (LawName::Erlang | LawName::Pearson5) => match (law, shape, scale) {
            (LawName::Erlang, Some(shape), Some(scale)) => fitted(LawKind::Erlang, shape, scale),
            (_, Some(shape), Some(scale)) => fitted(LawKind::Pearson5, shape, scale),
            _ => return wanted("`shape` and `scale`"),
        },
        LawName::Gamma => match (mean, sd, shape, scale) {
            (Some(mean), Some(sd), None, None) => Family::gamma_with_mean(mean, sd),
            (Some(mean), None, Some(shape), None) => {
                Ok(Family::Gamma { shape, scale: mean / shape })
            }
            (None, None, Some(shape), Some(scale)) => Ok(Family::Gamma { shape, scale }),
            _ => return wanted("`shape` and `scale`, `shape` and `mean`, or `mean` and `sd`"),
        },
        law @ (LawName::Weibull | LawName::Pareto) => match (law, shape, scale, mean) {
            (LawName::Weibull, Some(shape), Some(scale), None) => {
                Ok(Family::Weibull { shape, scale })
            }
            (LawName::Weibull, Some(shape), None, Some(mean)) => {
                Family::weibull_with_mean(mean, shape)
            }
            (_, Some(shape), Some(scale), None) => Ok(Family::Pareto { shape, scale }),
            (_, Some(shape), None, Some(mean)) => Family::pareto_with_mean(mean, shape),
            _ => return wanted("`shape`, and either `scale` or `mean`"),
        },
    };
    family.map_err(|error| locate(keys, &error))
}

fn locate<M: Measure>(keys: &LawKeys<M>, error: &LawError) -> Error {
    let parameter = match error {
        LawError::Parameter { name, .. } => keys.node.get(name),
        LawError::OutOfRange { .. } => None,
    };
    parameter.unwrap_or(&keys.node).place.error(error.to_string())
}
