//! Shows a download's progress on standard error.

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use coref::Download;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A line for each file and each pause, and a bar where standard error is a terminal.
pub fn progress() -> impl Fn(Download<'_>) + Send + Sync {
    let shown = Mutex::new((String::new(), ProgressBar::hidden()));
    move |Download { file, bytes, total, pause, pause_cause, .. }| {
        let (name, bar) = &mut *shown.lock().unwrap_or_else(PoisonError::into_inner);
        if let (Some(pause), Some(cause)) = (pause, pause_cause) {
            let (cause, seconds) = (cause.replace(char::is_control, " "), pause.as_secs_f64());
            let line = format!("{file}: {cause}; trying again in {seconds:.0} s");
            let _ = bar.suspend(|| writeln!(std::io::stderr(), "{line}"));
            return;
        }
        if name != file {
            bar.finish_and_clear();
            let _ = writeln!(std::io::stderr(), "downloading {file}");
            let style =
                ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left");
            *name = file.to_owned();
            *bar = (total.map_or_else(ProgressBar::no_length, ProgressBar::new))
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                .with_finish(ProgressFinish::AndClear);
        }
        bar.set_position(bytes);
        if total == Some(bytes) {
            bar.finish_and_clear();
        }
    }
}
