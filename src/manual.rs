//! The manual. Start with the [guide].
//!
//! This module is only documentation, made from the files in the package's `docs` folder.

/// Makes a module of a page, between anything that goes before and after it.
///
/// A page names its links by their targets in the repository, and defines them at its foot. Of two
/// definitions Markdown takes the first, so the ones here send those links to the modules instead.
macro_rules! page {
    ($name:ident: $summary:literal, $($part:expr),+) => {
        #[doc = $summary]
        #[doc = ""]
        #[doc = "
[bevy.md]: crate::manual::bevy
[catalogs.md]: crate::manual::catalogs
[catalogs.md#format]: crate::manual::catalogs#format
[catalogs.md#swapping]: crate::manual::catalogs#swapping
[guide.md]: crate::manual::guide
[guide.md#an-auras-range]: crate::manual::guide#an-auras-range
[networking.md]: crate::manual::networking
[rules.md]: crate::manual::rules
[rules.md#effect-rules]: crate::manual::rules#effect-rules
[rules.md#replacing-a-state]: crate::manual::rules#replacing-a-state
[rules.md#stats-that-depend-on-stats]: crate::manual::rules#stats-that-depend-on-stats
[rules.md#time]: crate::manual::rules#time
[saving.md]: crate::manual::saving
[speed.md]: crate::manual::speed
[timeline.md]: crate::manual::timeline
[../examples/timeline/duel.toml]: crate::manual::timeline#dueltoml
"]
        $(#[doc = $part])+
        pub mod $name {}
    };
}

/// Draws a chart in place. rustdoc copies no image files, so the page's own link to it is hidden.
macro_rules! chart {
    ($file:literal) => {
        concat!(
            "<style>.docblock img { display: none } .docblock svg { max-width: 100% }</style>\n\n",
            "<div>\n",
            include_str!($file),
            "</div>\n\n",
        )
    };
}

page!(guide: "Which store to use, and recipes.", include_str!("../docs/guide.md"));
page!(rules: "Every rule, the order of events, and limits.", include_str!("../docs/rules.md"));
page!(saving: "Saves and rollback.", include_str!("../docs/saving.md"));
page!(networking: "A server and its clients.", include_str!("../docs/networking.md"));
page!(catalogs: "Effects from TOML, RON or JSON.", include_str!("../docs/catalogs.md"));
page!(bevy: "The Bevy plugin.", include_str!("../docs/bevy.md"));
page!(changelog: "Releases, and how to upgrade.", include_str!("../CHANGELOG.md"));
page!(
    speed: "Measured figures, and their method.",
    chart!("../docs/speed.svg"),
    include_str!("../docs/speed.md")
);
page!(
    timeline: "A chart of a scripted fight, for designers.",
    chart!("../docs/duel.svg"),
    include_str!("../docs/timeline.md"),
    concat!("## duel.toml\n```toml\n", include_str!("../examples/timeline/duel.toml"), "```")
);
