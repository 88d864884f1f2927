//! The backends that store sets, behind one trait.

use statusfx::{
    Answer, Application, EffectSet, Effects, EffectsMut, EntityId, Event, InstanceId, Rules,
    StatusTable,
};

use super::{Logs, Reaction, Simulated, UNITS};

#[cfg(feature = "bevy")]
pub type Source = bevy_ecs::entity::Entity;
#[cfg(not(feature = "bevy"))]
pub type Source = u32;

pub fn source(number: u32) -> Source {
    #[cfg(feature = "bevy")]
    let number = Source::from_raw_u32(number).unwrap();
    number
}

pub type Edit<'a, E> = &'a mut dyn FnMut(&mut EffectsMut<'_, E, Source>);

pub trait Backend<E: Simulated> {
    fn units(&self) -> [Source; UNITS] {
        std::array::from_fn(|unit| source(unit as u32))
    }

    fn view(&self, unit: usize) -> Effects<'_, E, Source>;
    fn edit(&mut self, unit: usize, edit: Edit<'_, E>);
    /// Applies through the store's own method, and not through `edit`.
    fn apply(&mut self, unit: usize, application: Application<E, Source>) -> Answer<InstanceId>;
    /// Applies as a batch of one, where the store has batches. Says whether it was accepted.
    fn apply_batch(&mut self, unit: usize, application: Application<E, Source>) -> bool {
        self.apply(unit, application).is_done()
    }

    /// Also applies what triggers have aimed at another unit.
    fn step(&mut self, dt: f32, reaction: Option<Reaction<E>>, logs: &mut Logs<E>);
    fn set_rules(&mut self, rules: &Rules<E>);
    /// Also ends what ends with this unit as its source.
    fn despawn(&mut self, unit: usize);
}

pub fn create_backends<E: Simulated>(rules: &Rules<E>) -> Vec<(&'static str, Box<dyn Backend<E>>)> {
    let sets = [(); UNITS].map(|()| EffectSet::with_rules(rules));
    vec![
        ("own sets", Box::new(sets)),
        ("a table", Box::new(StatusTable::with_rules(rules))),
        #[cfg(feature = "bevy")]
        ("Bevy", Box::new(super::plugin::BevyBackend::new(rules))),
    ]
}

impl<E: Simulated> Backend<E> for [EffectSet<E, Source>; UNITS] {
    fn view(&self, unit: usize) -> Effects<'_, E, Source> {
        self[unit].view()
    }

    fn edit(&mut self, unit: usize, edit: Edit<'_, E>) {
        self[unit].edit(edit);
    }

    fn apply(&mut self, unit: usize, application: Application<E, Source>) -> Answer<InstanceId> {
        self[unit].apply(application)
    }

    fn step(&mut self, dt: f32, reaction: Option<Reaction<E>>, logs: &mut Logs<E>) {
        let log_lengths = logs.each_ref().map(Vec::len);
        for (set, log) in self.iter_mut().zip(&mut *logs) {
            match reaction {
                None => log.extend(set.tick(dt)),
                Some(react) => set.step(dt, |set, event| {
                    set.edit(|effects| react(&event, effects));
                    log.push(event);
                }),
            }
        }
        if deliver_aimed(self, logs, log_lengths) {
            self.step(0.0, reaction, logs);
        }
    }

    fn set_rules(&mut self, rules: &Rules<E>) {
        self.iter_mut().for_each(|set| set.set_rules(rules));
    }

    fn despawn(&mut self, unit: usize) {
        let source = self.units()[unit];
        self[unit] = EffectSet::with_rules(self[unit].rules());
        self.iter_mut().for_each(|set| _ = set.end_source(source));
    }
}

fn key(unit: usize) -> EntityId {
    EntityId { index: unit as u32, generation: 0 }
}

impl<E: Simulated> Backend<E> for StatusTable<EntityId, EffectSet<E, Source>> {
    fn view(&self, unit: usize) -> Effects<'_, E, Source> {
        self.get(key(unit))
    }

    fn edit(&mut self, unit: usize, edit: Edit<'_, E>) {
        self.edit(key(unit), edit);
    }

    fn apply(&mut self, unit: usize, application: Application<E, Source>) -> Answer<InstanceId> {
        self.apply(key(unit), application)
    }

    fn apply_batch(&mut self, unit: usize, application: Application<E, Source>) -> bool {
        self.apply_all([(key(unit), application)]) == 1
    }

    fn step(&mut self, dt: f32, reaction: Option<Reaction<E>>, logs: &mut Logs<E>) {
        let log_lengths = logs.each_ref().map(Vec::len);
        match reaction {
            None => self.tick(dt).for_each(|(key, event)| logs[key.index as usize].push(event)),
            Some(react) => self.step(dt, |table, key, event| {
                table.edit(key, |effects| react(&event, effects));
                logs[key.index as usize].push(event);
            }),
        }
        if deliver_aimed(self, logs, log_lengths) {
            Backend::step(self, 0.0, reaction, logs);
        }
    }

    fn set_rules(&mut self, rules: &Rules<E>) {
        self.set_rules(rules);
    }

    fn despawn(&mut self, unit: usize) {
        self.remove(key(unit));
        self.end_source(self.units()[unit]);
    }
}

/// Applies what the events after `log_lengths` aim at other units. Returns whether there was any.
fn deliver_aimed<E: Simulated>(
    backend: &mut dyn Backend<E>,
    logs: &Logs<E>,
    log_lengths: [usize; UNITS],
) -> bool {
    let (units, mut any) = (backend.units(), false);
    for (from, log) in logs.iter().enumerate() {
        for (party, application) in log[log_lengths[from]..].iter().filter_map(Event::aimed) {
            let to = units.iter().position(|unit| unit == party).unwrap();
            backend.apply(to, application.by(units[from]));
            any = true;
        }
    }
    any
}
