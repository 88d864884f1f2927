//! Every scenario as a criterion group. A benchmark's id is `scenario/implementation/size`.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};
use statusfx_benches::{calls, genres, horde, reads, saves, timers};

/// A scenario with more takes minutes to reach its steady state, and is left to the report.
const MAX_WARM_UP_WORK: usize = 100_000_000;

fn bench_scenarios(criterion: &mut Criterion) {
    let scenarios = [
        timers::list_scenarios(),
        horde::list_scenarios(),
        horde::variations::list_scenarios(),
        genres::list_scenarios(),
        timers::churn::list_scenarios(),
        calls::list_scenarios(),
        reads::list_scenarios(),
        saves::list_scenarios(),
    ];
    for same_name in scenarios.iter().flat_map(|list| list.chunk_by(|a, b| a.name == b.name)) {
        let mut group = criterion.benchmark_group(&same_name[0].name);
        group.sampling_mode(SamplingMode::Flat);
        for scenario in
            same_name.iter().filter(|scenario| scenario.get_warm_up_work() <= MAX_WARM_UP_WORK)
        {
            for implementation in &scenario.implementations {
                // Lazy, so that a filter or `--list` builds nothing that it skips.
                let mut simulation = LazyCell::new(|| scenario.prepare(implementation));
                let id = BenchmarkId::new(implementation.name, scenario.size);
                group.bench_function(id, |bencher| {
                    let simulation = &mut **simulation;
                    bencher.iter(|| simulation.run_iteration());
                });
            }
        }
    }
}

/// Each case at two sizes ten times apart, to show how the time grows.
fn bench_crowded_entity(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("crowded entity");
    group.sampling_mode(SamplingMode::Flat);
    for &(name, max_size, build) in calls::crowded::CASES {
        for size in [max_size / 10, max_size] {
            let full_set = LazyCell::new(|| build(size));
            group.bench_function(BenchmarkId::new(name, size), |bencher| {
                let expire_all = calls::crowded::expire_all;
                bencher.iter_batched_ref(|| full_set.clone(), expire_all, BatchSize::PerIteration);
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(700))
        .sample_size(10)
        .nresamples(10_000);
    targets = bench_scenarios, bench_crowded_entity
}
criterion_main!(benches);
