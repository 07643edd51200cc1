//! The table of figures. A target that is missed is marked, and fails nothing.

/// What a figure should be.
#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    None,
}

pub fn heading() {
    println!("| measure | measured | figure | target |\n| --- | --- | --- | --- |");
}

/// One figure, with the measurements that it comes from.
pub fn row(measure: &str, measured: &str, figure: f64, unit: &str, target: Target) {
    let (target, met) = match target {
        Target::AtMost(most) => (format!("at most {most}{unit}"), figure <= most),
        Target::AtLeast(least) => (format!("at least {least}{unit}"), figure >= least),
        Target::None => (String::new(), true),
    };
    let missed = if met { "" } else { ": **missed**" };
    println!("| {measure} | {measured} | {}{unit} | {target}{missed} |", rounded(figure));
}

/// The first of two measurements over the second.
pub fn ratio(measure: &str, [first, second]: [f64; 2], show: fn(f64) -> String, target: Target) {
    row(measure, &format!("{} / {}", show(first), show(second)), first / second, "×", target);
}

pub fn time(seconds: f64) -> String {
    scaled(seconds * 1e9, &["ns", "µs", "ms", "s"])
}

pub fn size(bytes: f64) -> String {
    scaled(bytes, &["B", "KB", "MB", "GB"])
}

fn scaled(number: f64, units: &[&str; 4]) -> String {
    let step = ((number.log10() / 3.0) as usize).min(3);
    format!("{} {}", rounded(number / 1e3_f64.powi(step as i32)), units[step])
}

fn rounded(number: f64) -> String {
    let decimals = match number {
        _ if number.fract() == 0.0 => 0,
        ..10.0 => 2,
        ..100.0 => 1,
        _ => 0,
    };
    format!("{number:.decimals$}")
}
