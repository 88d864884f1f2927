//! Sorts a log into the lanes of a chart.

use std::collections::HashMap;

use statusfx::{Change, EndReason, Event};

use crate::files::Fx;
use crate::formatting::format_number;
use crate::play::{EntryKind, Log};

#[derive(Clone, Default, PartialEq)]
pub struct SpanStyle {
    pub dormant: bool,
    pub paused: bool,
    pub level: u8,
    pub stacks: u32,
    pub charges: Option<String>,
}

pub struct Span {
    pub from: f64,
    pub to: f64,
    pub style: SpanStyle,
}

#[derive(Default)]
pub struct Lane {
    pub label: String,
    pub spans: Vec<Span>,
    pub pulses: Vec<f64>,
    /// When a trigger caused something.
    pub triggered: Vec<f64>,
    pub signals: Vec<f64>,
    /// Refusals, and endings other than by time.
    pub remarks: Vec<(f64, String)>,
    busy: bool,
}

impl Lane {
    fn update_spans(&mut self, event: &Event<Fx, String>, at: f64, until: f64) {
        let current = self.spans.last().filter(|_| self.busy).map(|span| span.style.clone());
        let (level, stacks) = (event.level, event.stacks);
        let mut style = SpanStyle { level, stacks, ..current.clone().unwrap_or_default() };
        match event.change {
            Change::Started => (self.busy, style.dormant) = (true, event.dormant),
            Change::WentDormant | Change::Resumed => style.dormant = event.dormant,
            Change::Paused | Change::Unpaused => style.paused = event.change == Change::Paused,
            Change::ChargesChanged { left } => style.charges = Some(format_number(left)),
            Change::StacksChanged { .. } | Change::Reapplied | Change::Weakened => {}
            Change::Ended(_) => self.busy = false,
            // The rest leave the bar alone, and some come after its end.
            _ => return,
        }
        let next = self.busy.then_some(style);
        if next != current {
            if let Some(span) = self.spans.last_mut().filter(|_| current.is_some()) {
                span.to = at;
            }
            self.spans.extend(next.map(|style| Span { from: at, to: until, style }));
        }
    }

    fn add_markers(&mut self, event: &Event<Fx, String>, at: f64) {
        let mut remark = |text: String| self.remarks.push((at, text.to_lowercase()));
        match event.change {
            Change::Pulsed { .. } => self.pulses.push(at),
            Change::Ended(EndReason::Expired) => {}
            Change::Ended(reason) => remark(format!("{reason:?}")),
            Change::Refused(reason) => remark(format!("refused: {reason:?}")),
            Change::Weakened => remark("weaker".into()),
            Change::Aimed => remark("aimed".into()),
            Change::ChainCut => remark("chain cut".into()),
            _ => {}
        }
        // These only follow from another event, which has the mark.
        let follows = matches!(event.change, Change::TagGained(_) | Change::TagLost(_));
        if event.triggered && !follows && self.triggered.last() != Some(&at) {
            self.triggered.push(at);
        }
    }
}

/// One lane for each effect and source, and more where their instances overlap.
pub fn lanes(log: &Log, until: f64) -> Vec<Lane> {
    let (mut lanes, mut by_label) = (Vec::<Lane>::new(), HashMap::<_, Vec<usize>>::new());
    let mut lane_of = HashMap::new();
    for entry in &log.entries {
        let at = entry.at.as_secs_f64();
        let mut lane_for_label = |must_be_free: bool| {
            let own = by_label.entry(&entry.label).or_default();
            let found = own.iter().copied().find(|&lane| !(must_be_free && lanes[lane].busy));
            found.unwrap_or_else(|| {
                lanes.push(Lane { label: entry.label.clone(), ..Lane::default() });
                own.push(lanes.len() - 1);
                lanes.len() - 1
            })
        };
        match &entry.kind {
            // The stat's own curve shows it.
            EntryKind::Event(event) if event.change == Change::StatChanged => {}
            EntryKind::Event(event) => {
                let lane = match event.id {
                    Some(id) => *lane_of.entry(id).or_insert_with(|| lane_for_label(true)),
                    None => lane_for_label(false),
                };
                lanes[lane].update_spans(event, at, until);
                lanes[lane].add_markers(event, at);
            }
            EntryKind::Signal => {
                let lane = lane_for_label(false);
                lanes[lane].signals.push(at);
            }
            EntryKind::Rate(rate) => {
                let lane = lane_for_label(false);
                lanes[lane].remarks.push((at, format!("×{}", format_number(*rate))));
            }
            EntryKind::Overflow(_) | EntryKind::Nothing(_) => {}
        }
    }
    lanes
}
