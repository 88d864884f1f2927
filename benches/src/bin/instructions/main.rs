//! Counts instructions with callgrind, prints each count beside its limit, and fails past one.
//!
//! It runs itself under `valgrind` once for each case, and leaves each profile beside the executable
//! for `callgrind_annotate`. Most limits are multiples of another count, which the callgrind harness
//! crates cannot express.

mod cases;

use std::error::Error;
use std::process::{Command, ExitCode};

use cases::{CASES, Case, Limit, OPERATION_COUNT};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if let Some(index) =
        pico_args::Arguments::from_env().opt_value_from_str::<_, usize>("--case")?
    {
        let mut run_operations = (CASES.get(index).ok_or("`--case` is out of range")?.prepare)();
        run_operations();
        run_counted(&mut run_operations);
        return Ok(ExitCode::SUCCESS);
    }
    println!("| Operation | Instructions | Limit | Result |\n| --- | ---: | ---: | --- |");
    let mut plain_count = 0.0;
    let mut exit_code = ExitCode::SUCCESS;
    for (index, Case { name, limit, .. }) in CASES.iter().enumerate() {
        let count = count_instructions(index)?;
        if index == 0 {
            plain_count = count;
        }
        let (max_count, note) = match *limit {
            Limit::Absolute(max_count) => (max_count, String::new()),
            Limit::TimesPlain(factor) => (factor * plain_count, format!(" ({factor} × plain)")),
        };
        let verdict = if count <= max_count { "ok" } else { "over" };
        if count > max_count {
            exit_code = ExitCode::FAILURE;
        }
        println!("| {name} | {count:.0} | {max_count:.0}{note} | {verdict} |");
    }
    Ok(exit_code)
}

/// Callgrind collects only inside this function.
#[inline(never)]
fn run_counted(run_operations: &mut dyn FnMut()) {
    run_operations();
    // Prevents a tail call, which would take this function off the stack.
    std::hint::black_box(run_operations);
}

/// The instructions for one operation of the case at `index`.
fn count_instructions(index: usize) -> Result<f64, Box<dyn Error>> {
    let executable = std::env::current_exe()?;
    let profile_path = executable.with_file_name(format!("callgrind.out.{index}"));
    let status = Command::new("valgrind")
        .args(["--quiet", "--tool=callgrind", "--toggle-collect=*run_counted*"])
        .arg(format!("--callgrind-out-file={}", profile_path.display()))
        .arg(&executable)
        .args(["--case", &index.to_string()])
        .status()
        .map_err(|error| format!("cannot run `valgrind`: {error}"))?;
    if !status.success() {
        return Err(format!("case {index} failed under valgrind: {status}").into());
    }
    let profile = std::fs::read_to_string(&profile_path)?;
    let total = profile.lines().find_map(|line| line.strip_prefix("totals: "));
    match total.map(str::parse::<u64>).transpose()? {
        Some(total @ 1..) => Ok(total as f64 / f64::from(OPERATION_COUNT)),
        _ => Err(format!("{} counts no instructions", profile_path.display()).into()),
    }
}
