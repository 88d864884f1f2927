//! The bytes of a packed record.
//!
//! The record's derived `Serialize` would not do: in a binary format it cannot leave a field out, and
//! a table's save in postcard would be over twice as large.

use alloc::{borrow::Cow, vec::Vec};

use super::label::Label;
use crate::event::StatRecord;
use crate::rules::TriggerKey;
use crate::state::{
    BaseRecord, CooldownRecord, EffectRecord, EndlessBy, LadderRecord, MagnitudeRecord,
    PulseRecord, Record, StackRecord, TagRecord, TriggerRecord,
};
use crate::time::{NEVER, Span, Speed};

/// Only serde can write a source, so sources go beside the bytes, in the order that they are met.
pub(super) struct Writer<Src> {
    pub bytes: Vec<u8>,
    pub sources: Vec<Src>,
}

impl<Src> Writer<Src> {
    /// Seven bits to a byte, lowest first.
    #[inline]
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }
}

pub(super) struct Reader<'a, 's, Src> {
    pub bytes: &'a [u8],
    pub sources: &'s mut dyn Iterator<Item = Src>,
}

impl<'a, Src> Reader<'a, '_, Src> {
    #[inline]
    fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = u64::from(*self.bytes.split_off_first()?);
            number |= (byte & 0x7f) << shift;
            if byte < 0x80 {
                return (byte << shift >> shift == byte).then_some(number);
            }
        }
        None
    }

    #[inline]
    fn text(&mut self, length: u64) -> Option<Cow<'a, str>> {
        str::from_utf8(self.bytes.split_off(..length.try_into().ok()?)?).ok().map(Cow::Borrowed)
    }
}

pub(super) trait Pack<'a, Src>: Sized {
    /// It takes the sources out, and leaves the rest as it is.
    fn pack(&mut self, to: &mut Writer<Src>);
    fn unpack(from: &mut Reader<'a, '_, Src>) -> Option<Self>;
}

macro_rules! as_number {
    ($($type:ty: |$value:pat_param| $write:expr, |$number:ident| $read:expr;)*) => {$(
        impl<Src> Pack<'_, Src> for $type {
            #[inline]
            fn pack(&mut self, to: &mut Writer<Src>) {
                let $value = *self;
                to.number($write);
            }

            fn unpack(from: &mut Reader<'_, '_, Src>) -> Option<Self> {
                from.number().and_then(|$number| $read)
            }
        }
    )*};
}

// A round float has its bits at the high end, so reversed it is a small number.
as_number! {
    u64: |value| value, |number| Some(number);
    u32: |value| value.into(), |number| number.try_into().ok();
    u8: |value| value.into(), |number| number.try_into().ok();
    f64: |value| value.to_bits().reverse_bits(), |number| Some(f64::from_bits(number.reverse_bits()));
    f32: |value| value.to_bits().reverse_bits().into(),
        |number| Some(f32::from_bits(u32::try_from(number).ok()?.reverse_bits()));
    Speed: |Speed(raw)| raw, |number| Some(Speed(number));
    TriggerKey: |TriggerKey(bits)| bits, |number| Some(TriggerKey(number));
    EndlessBy: |origin| origin as u64,
        |number| [EndlessBy::None, EndlessBy::Rule, EndlessBy::Application].get(number as usize).copied();
    Span: |span| span_code(span), |code| span_of(code);
}

const MILLISECOND: u64 = 1_000_000;
const QUARTER_SECOND: u64 = 250 * MILLISECOND;

/// The low bits give the unit, since most durations and periods are round.
#[inline]
fn span_code(span: Span) -> u64 {
    match span.ticks() {
        0 => 0,
        NEVER => 1,
        ticks if ticks % QUARTER_SECOND == 0 => (ticks / QUARTER_SECOND) << 2 | 3,
        ticks if ticks % MILLISECOND == 0 => (ticks / MILLISECOND) << 2 | 1,
        // Only a span that loading refuses is this long.
        ticks => ticks.min(NEVER >> 1) << 1,
    }
}

#[inline]
fn span_of(code: u64) -> Option<Span> {
    let ticks = match code & 3 {
        _ if code == 1 => NEVER,
        1 => (code >> 2).checked_mul(MILLISECOND)?,
        3 => (code >> 2).checked_mul(QUARTER_SECOND)?,
        _ => code >> 1,
    };
    Some(Span::between(0, ticks))
}

/// Packed only where it is set, so that says it all.
impl<Src> Pack<'_, Src> for bool {
    fn pack(&mut self, _: &mut Writer<Src>) {}

    fn unpack(_: &mut Reader<'_, '_, Src>) -> Option<Self> {
        Some(true)
    }
}

/// Likewise packed only where it is `Some`.
impl<'a, Src, T: Pack<'a, Src>> Pack<'a, Src> for Option<T> {
    fn pack(&mut self, to: &mut Writer<Src>) {
        self.iter_mut().for_each(|value| value.pack(to));
    }

    fn unpack(from: &mut Reader<'a, '_, Src>) -> Option<Self> {
        T::unpack(from).map(Some)
    }
}

impl<'a, Src, T: Pack<'a, Src>> Pack<'a, Src> for Vec<T> {
    fn pack(&mut self, to: &mut Writer<Src>) {
        to.number(self.len() as u64);
        self.iter_mut().for_each(|value| value.pack(to));
    }

    fn unpack(from: &mut Reader<'a, '_, Src>) -> Option<Self> {
        let count = from.number()?;
        let mut list = Vec::with_capacity(count.min(16) as usize);
        for _ in 0..count {
            list.push(T::unpack(from)?);
        }
        Some(list)
    }
}

impl<Src> Pack<'_, Src> for Cow<'static, str> {
    fn pack(&mut self, to: &mut Writer<Src>) {
        to.number(self.len() as u64);
        to.bytes.extend(self.as_bytes());
    }

    fn unpack(from: &mut Reader<'_, '_, Src>) -> Option<Self> {
        let length = from.number()?;
        Some(from.text(length)?.into_owned().into())
    }
}

impl<'a, Src> Pack<'a, Src> for Label<'a> {
    #[inline]
    fn pack(&mut self, to: &mut Writer<Src>) {
        to.number((self.name.len() as u64) << 1 | u64::from(!self.fields.is_empty()));
        to.bytes.extend(self.name.as_bytes());
        if !self.fields.is_empty() {
            to.number(self.fields.len() as u64);
            to.bytes.extend(self.fields.as_bytes());
        }
    }

    #[inline]
    fn unpack(from: &mut Reader<'a, '_, Src>) -> Option<Self> {
        let code = from.number()?;
        let mut label = Self::named(from.text(code >> 1)?);
        if code & 1 == 1 {
            label.fields = from.number().and_then(|length| from.text(length))?;
        }
        Some(label)
    }
}

/// A record is a bit for each field that is not as usual, the fields that it always has, and then
/// those others. A source has the lowest bit. The usual value of a list is written `[]`.
macro_rules! layouts {
    (@usual []) => { Vec::new() };
    (@usual $usual:expr) => { $usual };
    (@differs $value:expr, []) => { !$value.is_empty() };
    (@differs $value:expr, $usual:expr) => { $value != $usual };
    ($(
        $type:ty { $($always:ident),*; $($field:ident = $usual:tt$(::$name:ident)?),* $(; $source:ident)? }
    )*) => {$(
        impl<'a, Src> Pack<'a, Src> for $type {
            #[inline(always)]
            fn pack(&mut self, to: &mut Writer<Src>) {
                let unusual = [
                    $(self.$source.is_some(),)?
                    $(layouts!(@differs self.$field, $usual$(::$name)?)),*
                ];
                to.number(unusual.iter().rev().fold(0, |bits, &bit| bits << 1 | u64::from(bit)));
                $(to.sources.extend(self.$source.take());)?
                $(self.$always.pack(to);)*
                $(if layouts!(@differs self.$field, $usual$(::$name)?) {
                    self.$field.pack(to);
                })*
            }

            #[inline(always)]
            fn unpack(from: &mut Reader<'a, '_, Src>) -> Option<Self> {
                let mut bits = u64::unpack(from)?;
                let mut is_unusual = || (bits & 1 == 1, bits >>= 1).0;
                let record = Self {
                    $($source: if is_unusual() { Some(from.sources.next()?) } else { None },)?
                    $($always: Pack::unpack(from)?,)*
                    $($field: match is_unusual() {
                        true => Pack::unpack(from)?,
                        false => layouts!(@usual $usual$(::$name)?),
                    },)*
                };
                (bits == 0).then_some(record)
            }
        }
    )*};
}

pub(super) use layouts;

// A later format adds its fields at the end of a list, so the bytes of format 3 read unchanged.
layouts! {
    Record<Label<'a>, Src> {
        next_id, revision, effects;
        halted = false, rate = Speed::NORMAL, tick_fraction = 0, ladders = [], tags = [], stats = [],
        cooldowns = [], untold = false, bases = []
    }
    EffectRecord<Label<'a>, Src> {
        id, effect, remaining, peak;
        strength = 1.0, stacks = 1, pulse = None, level = 1, potency = None, dormant = false,
        charges = None, stack_list = [], magnitudes = [], stack_duration = None, triggers = [],
        paused = false, speed_set_by_game = false, endless_by = EndlessBy::None;
        source
    }
    StackRecord<Src> {
        remaining; strength = 1.0, potency = None, level = None, repeats = 0, endless_by = EndlessBy::None;
        source
    }
    MagnitudeRecord<Label<'a>, Src> {
        effect, remaining; level = 1, strength = 1.0, potency = None, pulse_speed = Speed::NORMAL,
        charges = None, endless_by = EndlessBy::None;
        source
    }
    TriggerRecord { ; key = None, cooldown_left = Span::ZERO, count = 0 }
    CooldownRecord<Label<'a>, Src> { effect; triggers = []; source }
    BaseRecord { stat, base; is_default = false, is_unreported = false }
    TagRecord { tag; granted_by = 0 }
    StatRecord { stat; factor = 1.0, offset = 0.0, min = f64::NEG_INFINITY, max = f64::INFINITY }
    // Version 2 uses these two as well. Copy one to there before you change it.
    PulseRecord { remaining, period; set_by_game = false, speed = Speed::NORMAL, late = 0 }
    LadderRecord<Label<'a>> { effect, steps; window_left = Span::ZERO }
}
