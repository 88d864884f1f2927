//! Times the implementations of a scenario interleaved, and prints their ratios as Markdown.

use std::time::{Duration, Instant};

use crate::{Role, Scenario, Simulation};

const ROUND_COUNT: usize = 11;
const ROUND_DURATION: Duration = Duration::from_millis(50);
const MIN_FRAMES_PER_ROUND: usize = 10;

/// Statistics of one list of frame times, in microseconds.
pub struct FrameTimes {
    pub mean: f64,
    pub percentile_99: f64,
    pub max: f64,
}

impl FrameTimes {
    pub fn new(mut frames: Vec<f64>) -> Self {
        Self {
            mean: compute_mean(&frames),
            percentile_99: select_percentile(&mut frames, 99),
            max: select_percentile(&mut frames, 100),
        }
    }

    pub fn to_cells(&self) -> String {
        [self.mean, self.percentile_99, self.max].map(format_figure).join(" | ")
    }
}

fn compute_mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// By the nearest-rank method.
fn select_percentile(values: &mut [f64], percent: usize) -> f64 {
    let rank = (values.len() * percent).div_ceil(100);
    *values.select_nth_unstable_by(rank - 1, f64::total_cmp).1
}

/// Runs one iteration, and returns its time in microseconds.
pub fn time_iteration(simulation: &mut dyn Simulation) -> f64 {
    let start = Instant::now();
    simulation.run_iteration();
    start.elapsed().as_secs_f64() * 1e6
}

/// Rounds to three significant digits.
pub fn format_figure(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize)
}

/// The frame times of each round.
type Rounds = Vec<Vec<f64>>;

fn time_interleaved(scenario: &Scenario) -> Vec<Rounds> {
    let implementations = scenario.implementations.iter();
    let mut simulations: Vec<_> =
        implementations.map(|implementation| scenario.prepare(implementation)).collect();
    let mut timings = vec![Rounds::new(); simulations.len()];
    for _ in 0..ROUND_COUNT {
        for (simulation, rounds) in simulations.iter_mut().zip(&mut timings) {
            // The previous implementation has evicted this one from the cache.
            simulation.run_iteration();
            let start = Instant::now();
            let frames = rounds.push_mut(Vec::new());
            while frames.len() < MIN_FRAMES_PER_ROUND || start.elapsed() < ROUND_DURATION {
                frames.push(time_iteration(&mut **simulation));
            }
        }
    }
    timings
}

/// The median of the per-round ratios, in which slow drift of the machine cancels.
fn compute_ratio(library: &Rounds, baseline: &Rounds) -> f64 {
    let rounds = library.iter().zip(baseline);
    let mut ratios: Vec<_> =
        rounds.map(|(library, baseline)| compute_mean(baseline) / compute_mean(library)).collect();
    select_percentile(&mut ratios, 50)
}

fn print_scenario(scenario: &Scenario) {
    let timings = time_interleaved(scenario);
    let timed: Vec<_> = scenario.implementations.iter().zip(&timings).collect();
    let mut families: Vec<_> =
        timed.iter().map(|(implementation, _)| implementation.role).collect();
    families.dedup();
    families.retain(|role| matches!(role, Role::Baseline { .. }));
    for &(library, library_rounds) in &timed {
        let Role::Library { mut goal } = library.role else { continue };
        for &role in &families {
            let Role::Baseline { family } = role else { continue };
            let members = timed.iter().filter(|(baseline, _)| baseline.role == role);
            let (ratio, baseline_rounds) = members
                .map(|&(_, rounds)| (compute_ratio(library_rounds, rounds), rounds))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .expect("a family has a member");
            let verdict = goal.take().map_or(String::new(), |goal| {
                format!("{goal}×, {}", if ratio >= goal { "met" } else { "short" })
            });
            println!(
                "| {}, {} | {} | {family} | {} | {} | {}× | {verdict} |",
                scenario.name,
                library.name,
                scenario.size,
                FrameTimes::new(library_rounds.concat()).to_cells(),
                format_figure(compute_mean(&baseline_rounds.concat())),
                format_figure(ratio),
            );
        }
    }
}

/// The first command-line argument. A row runs if its id contains this text.
pub fn read_filter() -> Result<String, pico_args::Error> {
    Ok(pico_args::Arguments::from_env().opt_free_from_str()?.unwrap_or_default())
}

/// Prints a table of the scenarios whose id, `ratios/name/size/`, contains `filter`.
pub fn print_ratios(mut scenarios: Vec<Scenario>, filter: &str) {
    scenarios
        .retain(|scenario| format!("ratios/{}/{}/", scenario.name, scenario.size).contains(filter));
    if scenarios.is_empty() {
        return;
    }
    println!(
        "| Workload | Entities | Baseline | Mean, µs | 99th percentile | Maximum | Baseline mean, µs | Ratio | Goal |"
    );
    println!("| --- | ---: | --- | ---: | ---: | ---: | ---: | ---: | --- |");
    scenarios.iter().for_each(print_scenario);
}
