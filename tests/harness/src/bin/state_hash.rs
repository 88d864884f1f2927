//! Prints one hash of long seeded runs, for comparing platforms. `wasm-check` runs it on two.

use fastrand::Rng;
use statusfx::EntityId;
use statusfx_harness::effect::{Label, Table, TimeScale};
use statusfx_harness::ops::Op;
use statusfx_harness::run::Run;
use statusfx_harness::spec::Specs;

/// WebAssembly has no standard output, so Node calls this by name.
#[unsafe(no_mangle)]
pub extern "C" fn state_hash() -> u64 {
    let mut hash = 0u64;
    let mut mix =
        |value: u64| hash = (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
    for seed in 0..40 {
        let mut run = Run::<u64>::new(seed, TimeScale::turns());
        mix(run.play(1000));
        mix(run.backend.state_hash());

        // Again in float seconds, with a crowd, and with every bit of the potencies and stats.
        let (mut rng, scale) = (Rng::with_seed(seed), TimeScale::seconds());
        let mut table = Table::<f32>::with_rules(&Specs::random(&mut rng, &scale).rules());
        for _ in 0..10_000 {
            let key = EntityId { index: rng.u32(..50), generation: 0 };
            let op = Op::random(&mut rng, &scale);
            table.edit(key, |effects| op.perform(effects));
            for (_, event) in table.tick(1.0 / 144.0) {
                mix(event.at.ticks() ^ u64::from(event.potency().to_bits()));
            }
            mix(table.get(key).stat(Label(1), 100f64).to_bits());
        }
        mix(table.state_hash());
    }
    hash
}

fn main() {
    println!("{}", state_hash());
}
