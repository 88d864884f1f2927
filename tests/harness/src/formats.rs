//! The formats that saves are tested in.

use serde::{Serialize, de::DeserializeOwned};

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Json,
    Ron,
    Postcard,
    Toml,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Json, Self::Ron, Self::Postcard, Self::Toml];

    pub fn extension(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn write(self, value: &impl Serialize) -> Vec<u8> {
        match self {
            Self::Json => serde_json::to_vec(value).unwrap(),
            Self::Ron => ron::to_string(value).unwrap().into_bytes(),
            Self::Postcard => postcard::to_vec(value).unwrap(),
            Self::Toml => toml::to_string(value).unwrap().into_bytes(),
        }
    }

    pub fn read<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, String> {
        match self {
            Self::Json => serde_json::from_slice(bytes).map_err(|error| error.to_string()),
            Self::Ron => ron::de::from_bytes(bytes).map_err(|error| error.to_string()),
            Self::Postcard => postcard::from_bytes_exact(bytes).map_err(|error| error.to_string()),
            Self::Toml => toml::from_slice(bytes).map_err(|error| error.to_string()),
        }
    }

    pub fn round_trip<T: Serialize + DeserializeOwned>(self, value: &T) -> T {
        self.read(&self.write(value)).unwrap()
    }
}
