use core::time::Duration;

use crate::time::GameTime;

/// A time type that a catalog can give as a number: seconds, or whole ticks for the integers.
pub trait CatalogTime: GameTime {
    /// The time that `number` stands for, if the type can hold it.
    fn from_number(number: f64) -> Option<Self>;
}

impl CatalogTime for f32 {
    fn from_number(seconds: f64) -> Option<Self> {
        Some(seconds as f32).filter(|narrow| narrow.is_finite() == seconds.is_finite())
    }
}

impl CatalogTime for f64 {
    fn from_number(seconds: f64) -> Option<Self> {
        Some(seconds)
    }
}

impl CatalogTime for Duration {
    fn from_number(seconds: f64) -> Option<Self> {
        Self::try_from_secs_f64(seconds).ok()
    }
}

impl CatalogTime for u32 {
    fn from_number(ticks: f64) -> Option<Self> {
        u64::from_number(ticks)?.try_into().ok()
    }
}

impl CatalogTime for u64 {
    fn from_number(ticks: f64) -> Option<Self> {
        Some(ticks as u64).filter(|&integer| integer as f64 == ticks)
    }
}
