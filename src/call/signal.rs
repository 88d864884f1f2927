use crate::kinds::Kind;

/// One of the game's own words, such as "hit", with how much and who else was involved.
///
/// The word alone will do where neither matters.
///
/// ```
/// use statusfx::{Do, EffectSet, Rule, Rules, Signal, When};
///
/// statusfx::effects! {
///     enum Fx { Leech }
///     enum Word: Signal { Hit }
/// }
/// let leech = Rule::until_removed().on(When::signal(Word::Hit), [Do::pulse().times_amount()]);
/// let mut hero = EffectSet::with_rules(&Rules::builder().effect(Fx::Leech, leech).build()?);
/// hero.apply(Fx::Leech);
///
/// hero.signal(Signal::new(Word::Hit).amount(12.0).party("orc"));
/// assert_eq!(hero.events().map(|event| event.potency()).sum::<f32>(), 12.0);
/// # Ok::<(), statusfx::RuleError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(bound(
        serialize = "Word: Kind, Src: serde::Serialize",
        deserialize = "Word: Kind, Src: serde::Deserialize<'de>"
    ))
)]
#[must_use = "a signal does nothing until it is passed to `signal`"]
pub struct Signal<Word, Src = ()> {
    #[cfg_attr(feature = "serde", serde(with = "crate::encoding::by_name", rename = "word"))]
    pub(crate) kind: Word,
    #[cfg_attr(feature = "serde", serde(with = "crate::encoding::exact"))]
    pub(crate) amount: f32,
    #[cfg_attr(feature = "serde", serde(with = "crate::encoding::any_option"))]
    pub(crate) party: Option<Src>,
}

impl<Word: Kind, Src> Signal<Word, Src> {
    /// The word, with an amount of 1 and no other party.
    pub fn new(kind: Word) -> Self {
        Self { kind, amount: 1.0, party: None }
    }

    /// Sets the amount, for actions that go [`times_amount`](crate::Do::times_amount).
    pub fn amount(self, amount: f32) -> Self {
        Self { amount, ..self }
    }

    /// Sets the other party. Actions can [`aim`](crate::Do::aim) at it, and the events that the signal
    /// causes [name it](crate::Event::party).
    pub fn party(self, party: Src) -> Self {
        Self { party: Some(party), ..self }
    }
}

impl<Word: Kind, Src> From<Word> for Signal<Word, Src> {
    fn from(kind: Word) -> Self {
        Self::new(kind)
    }
}
