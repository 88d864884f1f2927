//! What criterion cannot measure: interleaved ratios against baselines, frame percentiles, and memory.
//!
//! The optional argument filters rows by id: `ratios/NAME/SIZE/`, `spikes/NAME` or `memory/NAME`.
//! The allocator is that of `allocation-counter`, whose `realloc` always copies.

mod memory;
mod spikes;

use statusfx_benches::{genres, horde, reads, report, timers};

fn main() -> Result<(), pico_args::Error> {
    let filter = report::read_filter()?;
    let mut scenarios = horde::list_scenarios();
    // A frame of 100 timers is too short to time by itself.
    scenarios.extend(timers::list_scenarios().into_iter().filter(|scenario| scenario.size > 100));
    scenarios.extend(reads::list_scenarios());
    scenarios.extend(horde::variations::list_scenarios());
    scenarios.extend(genres::list_scenarios());
    scenarios.extend(timers::churn::list_scenarios());
    report::print_ratios(scenarios, &filter);
    print_table("spikes", spikes::HEADER, spikes::ROWS, &filter);
    print_table("memory", memory::HEADER, memory::ROWS, &filter);
    Ok(())
}

/// A row's name, and the function that measures its other cells.
type Row = (&'static str, fn() -> String);

fn print_table(section: &str, header: &str, rows: &[Row], filter: &str) {
    let selected = rows.iter().filter(|(name, _)| format!("{section}/{name}").contains(filter));
    for (index, (name, measure)) in selected.enumerate() {
        if index == 0 {
            println!("\n{header}");
        }
        println!("| {name} | {} |", measure());
    }
}
