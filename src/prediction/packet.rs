use derive_where::derive_where;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::call::Effect;
use crate::save::SavedSet;
use crate::set::Effects;
use crate::state::State;

/// One entity's effects on their way to a client's [`reconcile`](crate::PredictedSet::reconcile), in any
/// serde format. Each packet is complete, so any may be lost.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[derive_where(PartialEq; Src)]
#[serde(
    deny_unknown_fields,
    bound(
        serialize = "Src: Clone + Serialize",
        deserialize = "E: Effect + Serialize + DeserializeOwned, Src: Clone + Deserialize<'de>"
    )
)]
pub struct Packet<E, Src = ()> {
    pub(super) sequence_number: u64,
    #[serde(default)]
    pub(super) acknowledged: Option<u64>,
    pub(super) rules_hash: u32,
    pub(super) state: SavedSet<E, Src>,
}

impl<E: Effect + Serialize, Src: Clone + PartialEq> Packet<E, Src> {
    /// `effects` is `set.view()` or `table.get(key)`. `sequence_number` rises with each packet to this
    /// client, across zones too. `acknowledged` is the sequence number of the last of the client's predicted
    /// calls that the server has accepted or refused.
    pub fn new(
        effects: Effects<'_, E, Src>,
        sequence_number: u64,
        acknowledged: Option<u64>,
    ) -> Self {
        let (rules, blank) = (effects.rules.compiled(), State::default());
        let state = SavedSet::new(
            effects.state.unwrap_or(&blank),
            core::iter::empty(),
            0,
            rules,
            effects.now,
        );
        Self { sequence_number, acknowledged, rules_hash: rules.hash, state }
    }
}
