//! Plays a file of timed inputs under a catalog, prints its log, and can draw it.

mod chart;
mod files;
mod formatting;
mod input;
mod lanes;
mod play;
mod script;
mod table;
#[cfg(test)]
mod tests;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

const USAGE: &str = "usage: timeline FILE.toml [--hz 1..=1000] [--svg OUT.svg]";

fn main() -> ExitCode {
    let Err(message) = run() else { return ExitCode::SUCCESS };
    // A message may quote the file, which must not get to drive the terminal.
    eprintln!(
        "error: {}",
        message.lines().map(formatting::sanitize).collect::<Vec<_>>().join("\n")
    );
    ExitCode::FAILURE
}

fn run() -> Result<(), String> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let misuse = |error: pico_args::Error| format!("{error}; {USAGE}");
    let hz: Option<u32> = arguments.opt_value_from_str("--hz").map_err(misuse)?;
    let svg: Option<PathBuf> = arguments.opt_value_from_str("--svg").map_err(misuse)?;
    let path: PathBuf = arguments.free_from_str().map_err(misuse)?;
    if !arguments.finish().is_empty() || hz.is_some_and(|hz| !(1..=1000).contains(&hz)) {
        return Err(USAGE.into());
    }

    let in_file = |cause| format!("{}: {cause}", path.display());
    let script = script::read(&path).map_err(in_file)?;
    let log = play::play(&script, hz).map_err(in_file)?;
    if let Some(out) = svg {
        let mut sources = script.catalog_files.iter().chain([&path]);
        if out.canonicalize().is_ok_and(|out| {
            sources.any(|source| source.canonicalize().is_ok_and(|canonical| canonical == out))
        }) {
            return Err(format!("{}: the chart would overwrite this file", out.display()));
        }
        svg::save(&out, &chart::draw(&script, &log))
            .map_err(|error| format!("{}: {error}", out.display()))?;
    }
    match table::write(&script, &log, &mut io::BufWriter::new(io::stdout())) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.to_string()),
        _ => Ok(()),
    }
}
