//! Draws a run: a lane for each effect, and a curve for each stat. The `svg` crate escapes all text.

use svg::node::element::{Circle, Line, Polygon, Polyline, Rectangle, Text};
use svg::{Document, Node};

use crate::formatting::{format_number, truncate};
use crate::lanes::{Lane, Span, SpanStyle, lanes};
use crate::play::Log;
use crate::script::Script;

const WIDTH: f64 = 960.0;
const LEFT: f64 = 150.0;
const RIGHT: f64 = WIDTH - 30.0;
const TOP: f64 = 62.0;
const LANE: f64 = 34.0;
const BAR: f64 = 18.0;
const CURVE: f64 = 100.0;
/// Roughly, at the chart's font size.
const LETTER: f64 = 7.0;

const INK: &str = "#1f2933";
const FAINT: &str = "#616e7c";
const ACTIVE: &str = "#2f6fb3";
const PULSE: &str = "#e07b00";
const TRIGGER: &str = "#8e44ad";
const REMARK: &str = "#c0392b";

struct Chart {
    document: Document,
    until: f64,
}

fn text(caption: &str, x: f64, y: f64, fill: &str) -> Text {
    Text::new(caption).set("x", x).set("y", y).set("fill", fill)
}

fn vertical_line(x: f64, from: f64, to: f64, stroke: &str) -> Line {
    Line::new().set("x1", x).set("x2", x).set("y1", from).set("y2", to).set("stroke", stroke)
}

fn bar(x: f64, y: f64, width: f64, dormant: bool, paused: bool) -> Rectangle {
    let (fill, stroke) = match (dormant, paused) {
        (true, _) => ("#e9eff6", "#8fa9c6"),
        (false, true) => ("#7b8794", "white"),
        (false, false) => (ACTIVE, "white"),
    };
    let bar = Rectangle::new().set("x", x).set("y", y).set("width", width).set("height", BAR);
    bar.set("rx", 2).set("fill", fill).set("stroke", stroke)
}

fn pulse(x: f64, y: f64) -> Circle {
    Circle::new().set("cx", x).set("cy", y).set("r", 3.5).set("fill", PULSE).set("stroke", "white")
}

/// Points down at what a trigger caused.
fn trigger(x: f64, y: f64) -> Polygon {
    let vertices = vec![(x - 5.0, y - 8.0), (x + 5.0, y - 8.0), (x, y)];
    Polygon::new().set("points", vertices).set("fill", TRIGGER).set("stroke", "white")
}

fn signal(x: f64, y: f64) -> Circle {
    pulse(x, y).set("r", 4).set("fill", "white").set("stroke", TRIGGER).set("stroke-width", 2)
}

impl Chart {
    fn x(&self, seconds: f64) -> f64 {
        (10.0 * (LEFT + (RIGHT - LEFT) * seconds / self.until)).round() / 10.0
    }

    fn add(&mut self, node: impl Node) {
        self.document.append(node);
    }

    fn row_label(&mut self, label: &str, y: f64) {
        self.add(text(&truncate(label, 19), LEFT - 12.0, y + 4.0, INK).set("text-anchor", "end"));
    }

    fn header(&mut self, title: &str) {
        self.add(text(title, 16.0, 28.0, INK).set("font-size", 16).set("font-weight", "bold"));
        for (x, name) in [(410.0, "active"), (495.0, "dormant"), (595.0, "paused")] {
            self.add(bar(x, 34.0, 22.0, name == "dormant", name == "paused"));
            self.add(text(name, x + 28.0, 47.0, FAINT));
        }
        self.add(pulse(694.0, 43.0));
        self.add(signal(760.0, 43.0));
        self.add(trigger(830.0, 48.0));
        for (x, name) in [(704.0, "pulse"), (770.0, "signal"), (840.0, "by a trigger")] {
            self.add(text(name, x, 47.0, FAINT));
        }
    }

    fn time_axis(&mut self, bottom: f64) {
        let decade = 10f64.powf((self.until / 10.0).log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|multiplier| multiplier * decade)
            .into_iter()
            .find(|step| self.until / step <= 12.0);
        let step = step.unwrap_or(10.0 * decade);
        for tick in 0..=(self.until / step + 1e-9) as u32 {
            let seconds = f64::from(tick) * step;
            self.add(vertical_line(self.x(seconds), TOP, bottom, "#e4e7eb"));
            self.add(
                text(
                    &format!("{} s", format_number(seconds)),
                    self.x(seconds),
                    bottom + 18.0,
                    FAINT,
                )
                .set("text-anchor", "middle"),
            );
        }
    }

    fn lane(&mut self, lane: &Lane, y: f64) {
        self.row_label(&lane.label, y + BAR / 2.0);
        for Span { from, to, style: SpanStyle { dormant, paused, level, stacks, charges } } in
            &lane.spans
        {
            let (x, width) = (self.x(*from), self.x(*to) - self.x(*from));
            if width > 0.0 {
                self.add(bar(x, y, width, *dormant, *paused));
            }
            let caption = [
                (*level > 1).then(|| format!("level {level}")),
                (*stacks > 1).then(|| format!("×{stacks}")),
                charges.as_ref().map(|amount| format!("{amount} left")),
            ];
            let caption = caption.into_iter().flatten().collect::<Vec<_>>().join(", ");
            if !caption.is_empty() && caption.chars().count() as f64 * LETTER + 6.0 < width {
                self.add(text(&caption, x + 5.0, y + 13.0, if *dormant { FAINT } else { "white" }));
            }
        }
        for &at in &lane.pulses {
            self.add(pulse(self.x(at), y + BAR + 2.0));
        }
        for &at in &lane.signals {
            self.add(signal(self.x(at), y + BAR / 2.0));
        }
        for &at in &lane.triggered {
            self.add(trigger(self.x(at), y));
        }
        for (at, remark) in &lane.remarks {
            let x = self.x(*at);
            self.add(vertical_line(x, y - 2.0, y + BAR + 2.0, REMARK).set("stroke-width", 2));
            // Beside the mark if that space is free, and otherwise below it.
            let end = x + remark.len() as f64 * LETTER;
            let next = lane.spans.get(lane.spans.partition_point(|span| self.x(span.to) <= x));
            let is_free = end < WIDTH && next.is_none_or(|span| self.x(span.from) > end);
            let caption = if is_free {
                text(remark, x + 6.0, y + 13.0, REMARK)
            } else {
                text(remark, x, y + BAR + 12.0, REMARK).set("text-anchor", "end")
            };
            self.add(caption.set("font-size", 11));
        }
    }

    /// `steps` holds each value, with the time from which it stands.
    fn curve(&mut self, name: &str, steps: &[(f64, f64)], top: f64) {
        let (low, high) = steps
            .iter()
            .fold((0f64, 0f64), |(low, high), step| (low.min(step.1), high.max(step.1)));
        let height = CURVE - 30.0;
        let y =
            |value: f64| (top + 20.0 + height * (high - value) / (high - low).max(1e-9)).round();
        self.row_label(name, top + 20.0 + height / 2.0);
        let mut points = vec![(LEFT, y(0.0))];
        for (index, &(from, value)) in steps.iter().enumerate() {
            let (from, to) =
                (self.x(from), self.x(steps.get(index + 1).map_or(self.until, |next| next.0)));
            points.extend([(from, y(value)), (to, y(value))]);
            if format_number(value).len() as f64 * LETTER + 3.0 < to - from {
                self.add(
                    text(&format_number(value), (from + to) / 2.0, y(value) - 5.0, INK)
                        .set("text-anchor", "middle")
                        .set("font-size", 11),
                );
            }
        }
        points.push((RIGHT, y(0.0)));
        self.add(
            Polyline::new()
                .set("points", points.clone())
                .set("fill", ACTIVE)
                .set("fill-opacity", 0.12),
        );
        let line = Polyline::new().set("points", points[1..points.len() - 1].to_vec());
        self.add(line.set("fill", "none").set("stroke", ACTIVE).set("stroke-width", 2));
    }
}

pub fn draw(script: &Script, log: &Log) -> Document {
    let until = script.until.as_secs_f64();
    let lanes = lanes(log, until);
    let curves_top = TOP + 8.0 + LANE * lanes.len() as f64;
    let bottom = curves_top + CURVE * script.stats.len() as f64;
    let document =
        Document::new().set("viewBox", (0.0, 0.0, WIDTH, bottom + 32.0)).set("width", WIDTH);
    let mut chart =
        Chart { document: document.set("font-family", "sans-serif").set("font-size", 12), until };
    chart.add(Rectangle::new().set("width", "100%").set("height", "100%").set("fill", "white"));
    chart.header(&script.title);
    chart.time_axis(bottom);
    for (row, lane) in lanes.iter().enumerate() {
        chart.lane(lane, TOP + 8.0 + LANE * row as f64);
    }
    for (stat, (name, ..)) in script.stats.iter().enumerate() {
        let mut steps = vec![(0.0, log.first_stats[stat])];
        for entry in &log.entries {
            let at = entry.at.as_secs_f64();
            steps.pop_if(|last| last.0 == at);
            steps.push((at, entry.stats[stat]));
        }
        steps.dedup_by_key(|step| step.1);
        chart.curve(name, &steps, curves_top + CURVE * stat as f64);
    }
    chart.document
}
