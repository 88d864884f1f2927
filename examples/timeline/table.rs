//! Writes a log as text.

use std::io::{self, Write};
use std::time::Duration;

use statusfx::{Change, Event};
use unicode_width::UnicodeWidthStr;

use crate::files::Fx;
use crate::formatting::{format_number, sanitize, truncate};
use crate::play::{Entry, EntryKind, Log};
use crate::script::Script;

fn describe_event(script: &Script, event: &Event<Fx, String>, cause: Option<&str>) -> String {
    let is_instant =
        script.catalog.rules().get(&event.effect).is_some_and(|rule| rule.is_instant());
    let detail = match event.remaining() {
        _ if is_instant => "instant".into(),
        Duration::MAX => "until removed".into(),
        remaining => format!("{} s left", format_number(remaining.as_secs_f64())),
    };
    let detail = match event.strength {
        1.0 => detail,
        strength => format!("strength {}, {detail}", format_number(strength.into())),
    };
    let detail = if event.level > 1 { format!("level {}, {detail}", event.level) } else { detail };
    match event.change {
        Change::Started if event.stacks > 1 => {
            format!("starts with {} stacks, {detail}", event.stacks)
        }
        Change::Started => format!("starts, {detail}"),
        Change::Reapplied => format!("re-applied, {detail}"),
        Change::StacksChanged { from } => format!("stacks {from} -> {}", event.stacks),
        Change::Pulsed { .. } => format!("pulses x{}", format_number(event.potency().into())),
        Change::Weakened => format!("falls to a weaker magnitude, {detail}"),
        Change::StatChanged => "the stat changes".into(),
        Change::WentDormant => "goes dormant".into(),
        Change::ChargesChanged { left } => format!("holds {}", format_number(left)),
        Change::Ended(reason) => format!("ends: {reason:?}").to_lowercase(),
        Change::Refused(_) if let Some(cause) = cause => format!("refused: {cause}"),
        Change::Refused(reason) => format!("refused: {reason}"),
        Change::Blocked => "blocks it".into(),
        Change::TagGained(tag) => format!("tag gained: {}", sanitize(tag.name())),
        Change::TagLost(tag) => format!("tag lost: {}", sanitize(tag.name())),
        Change::Aimed => "is aimed at that party".into(),
        Change::ChainCut => "its chain of triggers is cut".into(),
        Change::Dropped { count } => format!("{count} events are left out"),
        other => format!("{other:?}, {detail}").to_lowercase(),
    }
}

fn describe(script: &Script, kind: &EntryKind, cause: Option<&str>) -> String {
    match kind {
        EntryKind::Event(event) if event.triggered => {
            format!("> {}", describe_event(script, event, cause))
        }
        EntryKind::Event(event) => describe_event(script, event, cause),
        EntryKind::Signal => "signal".into(),
        EntryKind::Rate(rate) => format!("runs at x{}", format_number(*rate)),
        EntryKind::Overflow(amount) => format!("{} gets through", format_number(*amount)),
        EntryKind::Nothing(reason) => format!("does nothing: {reason}"),
    }
}

pub fn write(script: &Script, log: &Log, out: &mut impl Write) -> io::Result<()> {
    let header = ["time", "effect", "event"].map(String::from).into_iter();
    let header: Vec<_> =
        header.chain(script.stats.iter().map(|stat| truncate(&stat.0, 24))).collect();
    let row = |Entry { at, label, kind, cause, stats }: &Entry| {
        let cells = [
            format!("{:.3}", at.as_secs_f64()),
            label.clone(),
            describe(script, kind, cause.as_deref()),
        ];
        cells.into_iter().chain(stats.iter().map(|&stat| format_number(stat))).collect()
    };
    // Made twice rather than kept, since a log may be long and wide.
    let rows = || [header.clone()].into_iter().chain(log.entries.iter().map(row));
    let mut widths = vec![0; header.len()];
    for row in rows() {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    for row in rows() {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.width());
            if matches!(column, 1 | 2) { cell.clone() + &padding } else { padding + cell }
        });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    out.flush()
}
