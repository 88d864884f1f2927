//! Gives an entity's instances other ids.

use super::{Counters, State};
use crate::call::InstanceId;

impl<E, Src> State<E, Src> {
    /// The entity must have settled. `map` must keep the order of the ids, and stay below `next_id`.
    pub(crate) fn renumber(&mut self, map: impl Fn(InstanceId) -> InstanceId, next_id: u64) {
        self.instances.iter_mut().for_each(|instance| instance.set_id(map(instance.id())));
        for entry in
            self.extension.iter_mut().flat_map(|extension| &mut extension.instance_extensions)
        {
            (entry.id, entry.source_key) = (map(entry.id), None);
        }
        self.counters = Counters::new(next_id.min(InstanceId::LIMIT), self.counters.revision());
    }
}
