//! How sure a pass rate is, and whether two of them differ by more than chance.

/// The normal quantile for 95%.
const Z: f64 = 1.959_963_984_540_054;
/// Sums that are less likely than this are dropped, which keeps their list short.
const NEGLIGIBLE: f64 = 1e-30;

/// How many trials passed, of how many.
pub(super) type Count = (usize, usize);

/// The Wilson score interval, at 95%.
pub(super) fn interval((passed, total): Count) -> [f64; 2] {
    let lower = |passed: usize| {
        let (k, n) = (passed as f64, total as f64);
        let spread = Z * (k * (n - k) / n + Z * Z / 4.0).sqrt();
        if passed == 0 { 0.0 } else { (k + Z * Z / 2.0 - spread) / (n + Z * Z) }
    };
    [lower(passed), 1.0 - lower(total - passed)]
}

/// The two-sided p-value of Fisher's exact test, stratified by case.
///
/// If the sides are alike, each case's passes fall on them at random, so the first side's are a sum of
/// hypergeometric variables. The p-value is twice the smaller tail of that sum.
pub(super) fn p_value(cases: impl Iterator<Item = [Count; 2]>) -> f64 {
    // `chances[i]` is that of the sum `least + i`.
    let (mut chances, mut least, mut observed) = (vec![1.0], 0, 0);
    for [(passed, total), (other_passed, other_total)] in cases {
        let (fewest, own) = hypergeometric(total, other_total, passed + other_passed);
        let mut sums = vec![0.0; chances.len() + own.len() - 1];
        for (at, before) in chances.iter().enumerate() {
            sums[at..].iter_mut().zip(&own).for_each(|(sum, chance)| *sum += before * chance);
        }
        let dropped = sums.iter().take_while(|&&chance| chance < NEGLIGIBLE).count();
        chances =
            sums.into_iter().skip(dropped).take_while(|&chance| chance >= NEGLIGIBLE).collect();
        (least, observed) = (least + fewest + dropped, observed + passed);
    }
    let tail = |is_in: fn(&usize, &usize) -> bool| {
        let sums = (least..).zip(&chances).filter(|(sum, _)| is_in(sum, &observed));
        sums.fold(0.0, |tail, (_, chance)| tail + chance)
    };
    (2.0 * tail(usize::le).min(tail(usize::ge))).min(1.0)
}

/// The fewest of `passes` that can fall on `own` trials and not on the `others`, and the chance of each count
/// from there.
fn hypergeometric(own: usize, others: usize, passes: usize) -> (usize, Vec<f64>) {
    let fewest = passes.saturating_sub(others);
    // As logarithms, since the binomials overflow from about a thousand trials.
    let mut logs = vec![0.0];
    for k in fewest..passes.min(own) {
        let up = (own - k) as f64 * (passes - k) as f64;
        let down = (k + 1) as f64 * (others + k + 1 - passes) as f64;
        logs.push(logs[k - fewest] + (up / down).ln());
    }
    let top = logs.iter().copied().fold(0.0, f64::max);
    let weights = Vec::from_iter(logs.iter().map(|log| (log - top).exp()));
    let sum: f64 = weights.iter().sum();
    (fewest, weights.iter().map(|weight| weight / sum).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(found: f64, expected: f64) {
        assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
    }

    #[test]
    fn each_end_of_an_interval_is_a_rate_that_the_score_test_just_accepts() {
        for (passed, total) in [(1, 2), (8, 10), (3, 1000)] {
            let (rate, [lower, upper]) = (passed as f64 / total as f64, interval((passed, total)));
            let score = |end: f64| (rate - end) / (end * (1.0 - end) / total as f64).sqrt();
            assert_near(score(lower), Z);
            assert_near(score(upper), -Z);
        }
        assert_eq!(
            (interval((0, 0)), interval((0, 5))[0], interval((5, 5))[1]),
            ([0.0, 1.0], 0.0, 1.0)
        );
    }

    /// Tries every way to deal each case's passes to its trials.
    fn by_enumeration(cases: &[[Count; 2]]) -> f64 {
        let mut sums = vec![0];
        for &[(passed, total), (other_passed, other_total)] in cases {
            let deals = (0..1_usize << (total + other_total))
                .filter(|deal| deal.count_ones() as usize == passed + other_passed)
                .map(|deal| (deal % (1 << total)).count_ones() as usize);
            sums = deals.flat_map(|own| sums.iter().map(move |sum| sum + own)).collect();
        }
        let observed: usize = cases.iter().map(|case| case[0].0).sum();
        let below = sums.iter().filter(|&&sum| sum <= observed).count();
        let above = sums.iter().filter(|&&sum| sum >= observed).count();
        (2.0 * below.min(above) as f64 / sums.len() as f64).min(1.0)
    }

    #[test]
    fn the_p_value_is_that_of_every_deal() {
        let counts = || (0..=3).flat_map(|total| (0..=total).map(move |passed| (passed, total)));
        let cases = || counts().flat_map(move |base| counts().map(move |against| [base, against]));
        for (first, second) in cases().flat_map(|first| cases().map(move |second| (first, second)))
        {
            assert_near(p_value([first, second].into_iter()), by_enumeration(&[first, second]));
        }
    }

    #[test]
    fn one_trial_of_each_case_gives_the_sign_test() {
        let flipped = std::iter::repeat_n([(0, 1), (1, 1)], 6);
        assert_near(p_value(flipped.chain([[(1, 1), (1, 1)], [(0, 1), (0, 1)]])), 2.0 / 64.0);
    }

    #[test]
    fn many_trials_neither_overflow_nor_vanish() {
        assert_near(p_value(std::iter::repeat_n([(2_500, 5_000); 2], 3)), 1.0);
        assert_near(p_value(std::iter::repeat_n([(0, 5), (5, 5)], 2_000)), 0.0);
    }
}
