//! Mechanics of games that take turns. Their phases are signals, and no time ever passes.

use statusfx::Modifier::{Add, Multiply};
use statusfx::{
    Change, Do, Effect, EndReason, Merge, Refusal, Rule, Rules, RulesBuilder, Signal, When,
};

use crate::sim::{Sim, Source, for_each_backend_unsliced};

statusfx::effects! {
    enum Fx {
        Artifact, Block, Dodge, DodgeFades, Frail, Poison, Ritual, Spikes, Strength, Venom,
        Vulnerable, Weak,
    }
    enum StatusTag: Tag { Debuff }
    enum Attr: Stat { Dealt, Taken }
    enum Phase: Signal { TurnStart, TurnEnd, RoundEnd, Attacked, Wounds }
}

/// But for dodging, these mechanics are known from Slay the Spire.
fn rules() -> RulesBuilder<Fx> {
    let lasting = Rule::until_removed;
    let debuff = |limit| lasting().is(StatusTag::Debuff).stacks(limit);
    let for_rounds = |limit| debuff(limit).on(When::signal(Phase::RoundEnd), [Do::add_stacks(-1)]);
    let summed = || lasting().merge(Merge::Sum);
    let turn_start = || When::signal(Phase::TurnStart);
    let turn_end = || When::signal(Phase::TurnEnd);

    let artifact = lasting().stacks(99).blocks(StatusTag::Debuff);
    let dodge = lasting()
        .on(When::applied(), [Do::remove(Fx::DodgeFades)])
        .on(turn_start(), [Do::apply(Fx::DodgeFades)]);
    Rules::builder()
        .effect(Fx::Block, summed().charges(1.0).on(turn_start(), [Do::end()]))
        .effect(Fx::Strength, summed().signed().modifies(Attr::Dealt, Add(1.0)))
        .effect(Fx::Ritual, summed().on(turn_end(), [Do::apply(Fx::Strength).times_strength()]))
        .effect(Fx::Spikes, summed().on(When::signal(Phase::Attacked), [Do::pulse()]))
        .effect(Fx::Venom, lasting().on(When::signal(Phase::Wounds), [Do::aim(Fx::Poison)]))
        .effect(Fx::Poison, debuff(999).on(turn_start(), [Do::pulse(), Do::add_stacks(-1)]))
        .effect(Fx::Weak, for_rounds(99).modifies(Attr::Dealt, Multiply(0.75).fixed()))
        .effect(Fx::Vulnerable, for_rounds(99).modifies(Attr::Taken, Multiply(1.5).fixed()))
        .effect(Fx::Frail, for_rounds(5))
        .effect(Fx::Artifact, artifact.on(When::blocked(), [Do::add_stacks(-1)]))
        .effect(Fx::Dodge, dodge)
        .effect(Fx::DodgeFades, lasting().on(turn_end(), [Do::remove(Fx::Dodge), Do::end()]))
}

#[test]
fn several_stacks_at_once_stop_at_the_limit() {
    for_each_backend_unsliced(rules(), |sim| {
        let stacks = [(); 2].map(|()| sim.apply(Fx::Frail.stacks(3)).view().stacks(Fx::Frail));
        assert_eq!(stacks, [3, 5]);
    });
}

#[test]
fn block_adds_up_and_goes_when_the_turn_starts() {
    for_each_backend_unsliced(rules(), |sim| {
        sim.apply(Fx::Block.strength(5.0)).apply(Fx::Block.strength(5.0));
        assert_eq!(sim.edit(|hero| hero.spend(Fx::Block, 12)), 2);
        sim.apply(Fx::Block.strength(5.0)).signal(Phase::TurnStart);
        assert_eq!(sim.edit(|hero| hero.spend(Fx::Block, 12)), 12);
    });
}

#[test]
fn strength_adds_up_with_its_sign_and_is_gone_at_zero() {
    for_each_backend_unsliced(rules(), |sim| {
        let damage = [2.0, -3.0, 1.0]
            .map(|gain| sim.apply(Fx::Strength.strength(gain)).view().stat(Attr::Dealt, 6));
        assert_eq!((damage, sim.view().len()), ([8, 5, 6], 0));
    });
}

#[test]
fn poison_and_weakness_count_down_in_their_own_phases() {
    for_each_backend_unsliced(rules(), |sim| {
        sim.apply(Fx::Poison.stacks(5)).apply(Fx::Weak.stacks(2));
        let damage = [(); 6].map(|()| {
            sim.signal(Phase::TurnStart);
            let damage = sim.view().stat(Attr::Dealt, 8);
            sim.signal(Phase::RoundEnd);
            damage
        });
        assert_eq!(damage, [6, 6, 8, 8, 8, 8]);
        assert_eq!(sim.flush().potencies(), [5.0, 4.0, 3.0, 2.0, 1.0]);
        assert!(sim.view().is_empty());
    });
}

#[test]
fn each_artifact_blocks_one_debuff() {
    for_each_backend_unsliced(rules(), |sim| {
        sim.apply(Fx::Artifact).apply(Fx::Artifact);
        let answers = [Fx::Weak, Fx::Poison, Fx::Frail]
            .map(|debuff| (sim.try_apply(debuff.stacks(3)), sim.view().stacks(Fx::Artifact)));
        assert_eq!(answers, [(Err(Refusal::Immune), 1), (Err(Refusal::Immune), 0), (Ok(()), 0)]);
        assert_eq!(sim.flush().times(Fx::Artifact, |change| change == Change::Blocked).len(), 2);
        assert_eq!(sim.ends(Fx::Artifact, EndReason::Depleted).len(), 1);
    });
}

/// From tabletop rules.
#[test]
fn until_the_end_of_my_next_turn_is_the_next_that_i_start() {
    let [start, end] = [Some(Phase::TurnStart), Some(Phase::TurnEnd)];
    let gain = None;
    for script in [
        &[start, gain, end, start, end][..],
        &[start, end, gain, start, end],
        &[gain, start, gain, end, start, end],
    ] {
        for_each_backend_unsliced(rules(), |sim| {
            let mut gained = false;
            for &step in script {
                assert_eq!(sim.view().has(Fx::Dodge), gained);
                match step {
                    Some(phase) => _ = sim.signal(phase),
                    None => gained = sim.apply(Fx::Dodge).view().has(Fx::Dodge),
                }
            }
            assert!(gained && sim.view().is_empty());
        });
    }
}

/// All that the game itself has to know: health, and what an attack is.
struct Fight<'a> {
    sim: &'a mut Sim<Fx>,
    health: [i32; 2],
    log_lengths: [usize; 2],
}

const HERO: usize = 0;
const CULTIST: usize = 1;

impl Fight<'_> {
    fn unit(&self, fighter: usize) -> Source {
        self.sim.units[fighter]
    }

    fn on(&mut self, fighter: usize) -> &mut Sim<Fx> {
        let unit = self.unit(fighter);
        self.sim.on(unit)
    }

    fn send_signal(&mut self, fighter: usize, phase: Phase) {
        let (other, log_lengths) = (1 - fighter, self.log_lengths[fighter]);
        let signal = Signal::new(phase).party(self.unit(other));
        self.on(fighter).signal(signal);
        self.sim.flush();
        for event in &self.sim.log()[log_lengths..] {
            let victim = if event.effect == Fx::Spikes { other } else { fighter };
            self.health[victim] -= event.potency() as i32;
        }
        self.log_lengths[fighter] = self.sim.log().len();
    }

    fn attack(&mut self, fighter: usize, base: i32) {
        let dealt = self.on(fighter).view().stat(Attr::Dealt, base);
        let taken = self.on(1 - fighter).view().stat(Attr::Taken, dealt);
        let wound = self.sim.edit(|target| target.spend(Fx::Block, taken));
        self.health[1 - fighter] -= wound;
        self.send_signal(1 - fighter, Phase::Attacked);
        if wound > 0 {
            self.send_signal(fighter, Phase::Wounds);
        }
    }

    /// The hero plays, and the cultist attacks for 6.
    fn play_round(&mut self, play: impl FnOnce(&mut Self)) -> [i32; 2] {
        self.send_signal(HERO, Phase::TurnStart);
        play(self);
        self.send_signal(HERO, Phase::TurnEnd);
        self.send_signal(CULTIST, Phase::TurnStart);
        self.attack(CULTIST, 6);
        self.send_signal(CULTIST, Phase::TurnEnd);
        [HERO, CULTIST].into_iter().for_each(|fighter| self.send_signal(fighter, Phase::RoundEnd));
        self.health
    }
}

#[test]
fn a_whole_fight_runs_on_signals_alone() {
    for_each_backend_unsliced(rules(), |sim| {
        let mut fight = Fight { sim, health: [50, 60], log_lengths: [0; 2] };
        fight.on(HERO).apply(Fx::Venom).apply(Fx::Spikes.strength(3.0));
        fight.on(CULTIST).apply(Fx::Artifact).apply(Fx::Ritual.strength(2.0));

        // The artifact takes the venom's poison. Spikes deal 3, and block takes 5 of 6.
        let health = fight.play_round(|fight| {
            fight.attack(HERO, 6);
            fight.on(HERO).apply(Fx::Block.strength(5.0));
        });
        assert_eq!(health, [49, 60 - 6 - 3]);

        // 8 × 1.5, then poison 3 + 1. The cultist deals (6 + 2) × 0.75.
        let health = fight.play_round(|fight| {
            let cultist = fight.on(CULTIST);
            cultist.apply(Fx::Vulnerable.stacks(2)).apply(Fx::Weak).apply(Fx::Poison.stacks(3));
            fight.attack(HERO, 8);
        });
        assert_eq!(health, [49 - 6, 51 - 12 - 4 - 3]);

        // (6 + 1) × 1.5 rounds up. Block takes all of 6 + 4, with 2 to spare.
        let health = fight.play_round(|fight| {
            fight.on(HERO).apply(Fx::Strength).apply(Fx::Block.strength(12.0));
            fight.attack(HERO, 6);
        });
        assert_eq!(health, [43, 32 - 11 - 4 - 3]);

        // The spare block is gone, and so is the cultist's vulnerability.
        let health = fight.play_round(|fight| fight.attack(HERO, 6));
        assert_eq!(health, [43 - 12, 14 - 7 - 4 - 3]);
        assert!(fight.sim.log().iter().all(|event| event.at.ticks() == 0));
    });
}
