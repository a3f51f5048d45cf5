/// A probability's log odds, kept finite.
pub(super) fn log_odds(probability: f32) -> f64 {
    let probability = f64::from(probability).clamp(1e-7, 1.0 - 1e-7);
    (probability / (1.0 - probability)).ln()
}

/// Platt scaling by Newton's method, pulled towards no change so that a few links cannot run it off.
/// Each case's numbers are its log odds, then 1 for the intercept, then any others.
pub(super) fn calibrate<const N: usize>(cases: &[([f64; N], bool)]) -> [f32; N] {
    use nalgebra::{SMatrix, SVector};
    const PULL: f64 = 5.0;
    let (unchanged, mut fitted) = (SMatrix::<f64, N, 1>::identity(), SVector::<f64, N>::zeros());
    for _ in 0..30 {
        let mut gradient = PULL * (fitted - unchanged);
        let mut hessian = PULL * SMatrix::<f64, N, N>::identity();
        for &(input, right) in cases {
            let input = SVector::from(input);
            let probability: f64 = 1.0 / (1.0 + (-input.dot(&fitted)).exp());
            gradient += (probability - f64::from(right)) * input;
            hessian += probability * (1.0 - probability) * input * input.transpose();
        }
        fitted -= hessian.try_inverse().unwrap_or_else(SMatrix::zeros) * gradient;
    }
    std::array::from_fn(|at| fitted[at].clamp(if at == 0 { 0.01 } else { -100.0 }, 100.0) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calibration_finds_the_true_curve_and_leaves_no_evidence_alone() {
        let mut links = Vec::new();
        for log_odds in (-4..8).map(f64::from) {
            let right = (1000.0 / (1.0 + (-(0.5 * log_odds - 1.0)).exp())).round() as usize;
            links.extend((0..1000).map(|at| ([log_odds, 1.0], at < right)));
        }
        let [slope, intercept] = calibrate(&links);
        assert!(
            (slope - 0.5).abs() < 0.01 && (intercept + 1.0).abs() < 0.02,
            "{slope} {intercept}"
        );
        assert_eq!(calibrate(&[]), [1.0, 0.0, 0.0]);
    }
}
