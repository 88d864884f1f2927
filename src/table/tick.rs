use super::{StatusTable, Store, TableKey};
use crate::time::{Run, TimeError, step_end};

/// The event buffer of a recurring burst is freed after this many ticks without one.
const SHRINK_DELAY: u16 = 1024;

impl<K: TableKey, S: Store> StatusTable<K, S> {
    /// Lets `dt` pass. Yields the events that were waiting, and then those that fall due: by time,
    /// then by the entity's index.
    ///
    /// All of `dt` passes whatever is read. If the loop is left early, the other events wait for the
    /// next tick. If it is never begun, they are discarded, though a table of sets keeps them for
    /// [`events`](Self::events) until a later tick is read. If `dt` is NaN, negative or too large for the
    /// clock, no time passes.
    ///
    /// ```
    /// use slotmap::SlotMap;
    /// use statusfx::{EffectSet, Rule, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let rules = Rules::builder().effect(Fx::Poison, Rule::lasting(5.0).period(1.0)).build()?;
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&rules);
    /// let mut health = SlotMap::new();
    /// let orc = health.insert(20.0);
    /// table.apply(orc, Fx::Poison);
    ///
    /// for (unit, event) in table.tick(2.0) {
    ///     health[unit] -= event.potency(); // zero unless it is a pulse
    /// }
    /// assert_eq!(health[orc], 18.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[inline]
    pub fn tick(&mut self, dt: S::Time) -> TableTick<'_, K, S> {
        self.tick_to(step_end(self.now, dt).unwrap_or(self.now))
    }

    /// As [`tick`](Self::tick), but says why no time passed.
    ///
    /// ```
    /// use statusfx::{EffectSet, EntityId, Rules, StatusTable, TimeError};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let mut table = StatusTable::<EntityId, EffectSet<Fx>>::with_rules(&Rules::default());
    ///
    /// assert_eq!(table.try_tick(f32::NAN).err(), Some(TimeError::NotANumber));
    /// ```
    pub fn try_tick(&mut self, dt: S::Time) -> Result<TableTick<'_, K, S>, TimeError> {
        Ok(self.tick_to(step_end(self.now, dt)?))
    }

    #[inline]
    fn tick_to(&mut self, target: u64) -> TableTick<'_, K, S> {
        TableTick { run: Run::new(self.now, target, false), table: self, is_read: false }
    }

    /// Lets `dt` pass, and lends the table to `react` with each event. The clock stands at the
    /// event's own time, so what the game does in reply, to this entity or any other, is the same
    /// at any frame rate.
    ///
    /// ```
    /// use slotmap::{DefaultKey, SlotMap};
    /// use statusfx::{EffectSet, Rule, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let rules = Rules::builder().effect(Fx::Poison, Rule::lasting(9.0).period(1.0)).build()?;
    /// let mut table = StatusTable::<DefaultKey, EffectSet<Fx>>::with_rules(&rules);
    /// let mut health = SlotMap::new();
    /// table.apply(health.insert(2.0), Fx::Poison);
    ///
    /// table.step(5.0, |table, unit, event| {
    ///     health[unit] -= event.potency();
    ///     if health[unit] <= 0.0 {
    ///         health.remove(unit);
    ///         table.remove(unit); // it yields nothing further
    ///     }
    /// });
    /// assert!(health.is_empty());
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[inline]
    pub fn step(&mut self, dt: S::Time, mut react: impl FnMut(&mut Self, K, S::Event)) {
        let mut run = Run::new(self.now, step_end(self.now, dt).unwrap_or(self.now), true);
        self.events.discard_ignored();
        while let Some(((index, generation), event)) = S::next_event(self, &mut run) {
            let now = self.now;
            self.events.queue.is_stepping = true;
            react(self, K::from_parts(index, generation), event);
            run.rebase(now, self.now);
        }
        self.end_run(&mut run, false);
    }

    #[inline]
    fn end_run(&mut self, run: &mut Run, is_ignored: bool) {
        self.events.queue.is_stepping = false;
        S::finish(self, run, is_ignored);
        self.now = run.target;
        self.events.trim(1024 + self.len() / 16, SHRINK_DELAY);
    }
}

/// The events of a [`StatusTable::tick`]. Dropping it lets the rest of the time pass.
pub struct TableTick<'a, K: TableKey, S: Store> {
    table: &'a mut StatusTable<K, S>,
    run: Run,
    is_read: bool,
}

impl<K: TableKey, S: Store> Iterator for TableTick<'_, K, S> {
    type Item = (K, S::Event);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if !core::mem::replace(&mut self.is_read, true) {
            self.table.events.discard_ignored();
        }
        let ((index, generation), event) = S::next_event(self.table, &mut self.run)?;
        Some((K::from_parts(index, generation), event))
    }
}

impl<K: TableKey, S: Store> Drop for TableTick<'_, K, S> {
    #[inline]
    fn drop(&mut self) {
        self.table.end_run(&mut self.run, !self.is_read);
    }
}
