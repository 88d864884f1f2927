use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use core::sync::atomic::{AtomicU32, Ordering};
use core::{fmt, hash};

use spin::RwLock;

use super::Kind;
use crate::hash::StateHasher;

/// The name of something that a file adds. It is four bytes and `Copy`, prints as its text, and
/// means the same in every catalog.
///
/// ```
/// use statusfx::Name;
///
/// let rot = Name::new("rot").unwrap();
/// assert_eq!(Name::new("rot"), Some(rot));
/// assert_eq!(rot.to_string(), "rot");
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name(u32);

/// Each distinct name is kept once, for the life of the process.
struct Interner {
    texts: Vec<&'static str>,
    /// By hash first, which spares most comparisons of text.
    indices: BTreeMap<(u64, &'static str), u32>,
}

impl Interner {
    fn index(&self, text: &str) -> Option<u32> {
        self.indices.get(&(StateHasher::of(text), text)).copied()
    }
}

static INTERNER: RwLock<Interner> =
    RwLock::new(Interner { texts: Vec::new(), indices: BTreeMap::new() });

/// How many there are, so that checking a kind takes no lock.
static COUNT: AtomicU32 = AtomicU32::new(0);

const MAX_NAMES: u32 = 1 << 20;

/// How many may come from saves and packets, so that those never use up the room for catalogs.
const MAX_STRAYS: u32 = 1 << 16;

static STRAYS: AtomicU32 = AtomicU32::new(0);

/// Far from any kind that a game would count up to.
const FIRST_KIND: u64 = 0xf11e << 48;

impl Name {
    pub(crate) const MAX_BYTES: usize = 256;

    /// The name with this text: 1 to 256 bytes with no control character. A process can know
    /// 1,048,576 different ones.
    pub fn new(text: &str) -> Option<Self> {
        if !(1..=Self::MAX_BYTES).contains(&text.len()) || text.contains(char::is_control) {
            return None;
        }
        Self::known(text).or_else(|| Self::add(text))
    }

    /// The name with this text, if anything has made it.
    pub(crate) fn known(text: &str) -> Option<Self> {
        INTERNER.read().index(text).map(Self)
    }

    /// As [`new`](Self::new), for a text that is untrusted.
    pub(crate) fn stray(text: &str) -> Option<Self> {
        Self::known(text).or_else(|| {
            let name = (STRAYS.load(Ordering::Relaxed) < MAX_STRAYS).then(|| Self::new(text))??;
            STRAYS.fetch_add(1, Ordering::Relaxed);
            Some(name)
        })
    }

    fn add(text: &str) -> Option<Self> {
        let mut interner = INTERNER.write();
        if let Some(index) = interner.index(text) {
            return Some(Self(index));
        }
        let index = Some(interner.texts.len() as u32).filter(|&index| index < MAX_NAMES)?;
        let text: &str = Box::leak(text.into());
        interner.texts.push(text);
        interner.indices.insert((StateHasher::of(text), text), index);
        COUNT.store(index + 1, Ordering::Release);
        Some(Self(index))
    }

    /// Its text.
    pub fn as_str(self) -> &'static str {
        INTERNER.read().texts[self.0 as usize]
    }
}

impl Kind for Name {
    const OPEN: bool = true;

    #[inline]
    fn kind(&self) -> u64 {
        FIRST_KIND + u64::from(self.0)
    }

    #[inline]
    fn from_kind(kind: u64) -> Option<Self> {
        let index = u32::try_from(kind.checked_sub(FIRST_KIND)?).ok()?;
        (index < COUNT.load(Ordering::Acquire)).then_some(Self(index))
    }
}

/// By its text, since indices differ between processes.
impl hash::Hash for Name {
    fn hash<H: hash::Hasher>(&self, hasher: &mut H) {
        self.as_str().hash(hasher);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl serde::Serialize for Name {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> serde::Deserialize<'de> for Name {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let constraint = "a name must be 1 to 256 bytes with no control character, and a process \
                       takes in at most 65536 that no catalog has";
        let text = alloc::string::String::deserialize(deserializer)?;
        Self::stray(&text).ok_or_else(|| serde::de::Error::custom(constraint))
    }
}
