//! Small dense linear systems.

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(crate) fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

/// The solution of a square system and the sign of its determinant; `None` if it is singular.
pub(crate) fn solve(mut rows: Vec<Vec<f64>>, mut values: Vec<f64>) -> Option<(Vec<f64>, f64)> {
    let size = rows.len();
    let mut sign = 1.0;
    for step in 0..size {
        let largest =
            (step..size).max_by(|&a, &b| rows[a][step].abs().total_cmp(&rows[b][step].abs()))?;
        if largest != step {
            rows.swap(step, largest);
            values.swap(step, largest);
            sign = -sign;
        }
        let (pivot_row, below) = rows[step..].split_first_mut()?;
        sign *= pivot_row[step].signum();
        for (index, row) in (step + 1..).zip(below) {
            let factor = row[step] / pivot_row[step];
            for (entry, above) in row[step..].iter_mut().zip(&pivot_row[step..]) {
                *entry -= factor * above;
            }
            values[index] -= factor * values[step];
        }
    }
    for (step, row) in rows.iter().enumerate().rev() {
        values[step] = (values[step] - dot(&row[step + 1..], &values[step + 1..])) / row[step];
    }
    values.iter().all(|value| value.is_finite()).then_some((values, sign))
}
