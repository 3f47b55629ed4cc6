//! The paper's claims, with their wording.

use makespan_game::{Proposition, Theory};

/// A claim that some profile is an equilibrium.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// Its key in the JSON.
    pub key: &'static str,
    /// Its name for people.
    pub name: &'static str,
    /// What it assumes.
    pub premise: &'static str,
    /// What it says.
    pub claim: &'static str,
    /// Finds it among the checked claims, unless it has no meaning there.
    pub of: fn(&Theory) -> Option<&Proposition>,
}

/// The paper's two propositions, and their corrected forms.
pub const CLAIMS: [Claim; 4] = [
    Claim {
        key: "proposition_5",
        name: "Proposition 5",
        premise: "2·T(j*) ≤ T(j*−1)",
        claim: "(j*, j*) is an equilibrium",
        of: |theory| Some(&theory.proposition_5),
    },
    Claim {
        key: "proposition_6",
        name: "Proposition 6",
        premise: "2·T(j*) > T(j*−1)",
        claim: "(j*−1, j*−1) is an equilibrium",
        of: |theory| theory.proposition_6.as_ref(),
    },
    Claim {
        key: "corrected_5",
        name: "Proposition 5, corrected",
        premise: "2·T(j*) ≤ T(j) for every j < j*",
        claim: "(j*, j*) is an equilibrium",
        of: |theory| Some(&theory.corrected_5),
    },
    Claim {
        key: "corrected_6",
        name: "Proposition 6, corrected",
        premise: "2·T(j*) > T(j*−1), and T(j) ≥ T(j*−1) + T(j*) for every j < j*−1",
        claim: "(j*−1, j*) is an equilibrium",
        of: |theory| theory.corrected_6.as_ref(),
    },
];
