//! The results, as rows of a Markdown table.

pub(super) enum Target {
    None,
    Under(f64),
    /// A reference that explains a figure, and sets no limit.
    Beside(&'static str, f64),
    /// Ours over the reference's figure may be at most this.
    Ratio(&'static str, f64, f64),
}

pub(super) fn header() {
    println!("| Measure | Ours | Reference | Ratio | Target | Met |\n|---|---|---|---|---|---|");
}

pub(super) fn row(measure: &str, ours: f64, unit: &str, target: Target) {
    let met = |met| if met { "yes" } else { "**no**" };
    let rest = match target {
        Target::None => "| | | | |".to_owned(),
        Target::Under(limit) => format!("| | | {limit} | {} |", met(ours <= limit)),
        Target::Beside(name, theirs) => format!("| {} ({name}) | {} | | |", figure(theirs), ratio(ours / theirs)),
        Target::Ratio(name, theirs, most) => {
            format!(
                "| {} ({name}) | {} | {} | {} |",
                figure(theirs),
                ratio(ours / theirs),
                ratio(most),
                met(ours / theirs <= most)
            )
        }
    };
    println!("| {measure} | {} {unit} {rest}", figure(ours));
}

fn figure(value: f64) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    let decimals = [100.0, 10.0, 1.1].iter().take_while(|bound| value < **bound).count();
    format!("{value:.decimals$}")
}

fn ratio(value: f64) -> String {
    let text = if value < 0.5 { format!("1/{:.1}", 1.0 / value) } else { format!("{value:.2} ×") };
    text.trim_end_matches(".0").to_owned()
}
