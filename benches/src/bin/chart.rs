//! Draws the ratios of a report, read from standard input, as an SVG on standard output.

use svg::Node;
use svg::node::element::{Line, Rectangle, Text};

const WIDTH: f64 = 1030.0;
const LEFT: f64 = 550.0;
const TOP: f64 = 64.0;
const ROW: f64 = 22.0;

struct Row {
    label: String,
    ratio: f64,
}

fn parse_row(line: &str) -> Option<Row> {
    let [_, work, count, baseline, _, _, _, _, ratio, ..] =
        line.split('|').map(str::trim).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    Some(Row {
        label: format!("{work}; {count}; against {baseline}"),
        ratio: ratio.strip_suffix('×')?.parse().ok()?,
    })
}

/// On a log scale from 0.1 to 100.
fn x(ratio: f64) -> f64 {
    (LEFT + 145.0 * (ratio.log10() + 1.0)).round()
}

fn text(words: &str, x: f64, y: f64) -> Text {
    Text::new(words).set("x", x).set("y", y).set("fill", "#1f2933")
}

fn upright(x: f64, from: f64, to: f64, stroke: &str) -> Line {
    Line::new().set("x1", x).set("x2", x).set("y1", from).set("y2", to).set("stroke", stroke)
}

fn main() -> std::io::Result<()> {
    let rows: Vec<_> =
        std::io::read_to_string(std::io::stdin())?.lines().filter_map(parse_row).collect();
    if rows.is_empty() {
        return Err(std::io::Error::other("standard input holds no row of a report"));
    }
    let bottom = TOP + ROW * rows.len() as f64;
    let chart =
        svg::Document::new().set("viewBox", (0.0, 0.0, WIDTH, bottom + 30.0)).set("width", WIDTH);
    let mut chart = chart.set("font-family", "sans-serif").set("font-size", 12);
    chart.append(Rectangle::new().set("width", "100%").set("height", "100%").set("fill", "white"));
    chart.append(
        text("How many times as fast statusfx is", 16.0, 26.0)
            .set("font-size", 16)
            .set("font-weight", "bold"),
    );
    chart.append(text(
        "Log scale. An orange bar, to the left, is a row that it loses.",
        16.0,
        46.0,
    ));
    for ratio in [0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0] {
        chart.append(upright(
            x(ratio),
            TOP - 4.0,
            bottom,
            if ratio == 1.0 { "#616e7c" } else { "#e4e7eb" },
        ));
        chart.append(
            text(&format!("{ratio}×"), x(ratio), bottom + 18.0).set("text-anchor", "middle"),
        );
    }
    for (index, Row { label, ratio }) in rows.into_iter().enumerate() {
        let y = TOP + ROW * index as f64;
        let bar = Rectangle::new().set("x", x(ratio.min(1.0))).set("y", y).set("height", 14);
        chart.append(
            bar.set("width", (x(ratio) - x(1.0)).abs())
                .set("fill", if ratio >= 1.0 { "#2f6fb3" } else { "#e07b00" }),
        );
        chart.append(text(&label, LEFT - 6.0, y + 11.0).set("text-anchor", "end"));
        chart.append(text(&format!("{ratio}×"), x(ratio.max(1.0)) + 6.0, y + 11.0));
    }
    svg::write(std::io::stdout(), &chart)
}
