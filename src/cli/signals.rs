//! Ctrl-C and its like, which remove the drafts before they end the process.

/// From here on, a signal that ends the process leaves no drafts.
#[cfg(unix)]
pub(super) fn discard_drafts_on_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        // What `nohup` or a shell has told the process to ignore must not end it. Where the system
        // does not say what that is, hang-ups are left alone.
        let ignored = ignored_signals().unwrap_or(1 << (SIGHUP - 1));
        let heeded =
            [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|signal| ignored & 1 << (signal - 1) == 0);
        // If any of this fails, a later command removes the drafts.
        let Ok(mut signals) = Signals::new::<_, i32>([]) else { return };
        let handle = signals.handle();
        let watcher = std::thread::Builder::new().spawn(move || {
            for signal in signals.forever() {
                makespan_report::output::discard_drafts(|| _ = emulate_default_handler(signal));
            }
        });
        if watcher.is_ok() {
            heeded.for_each(|signal| _ = handle.add_signal(signal));
        }
    });
}

#[cfg(not(unix))]
pub(super) fn discard_drafts_on_signals() {}

/// The mask in which Linux sets bit N − 1 if signal N is ignored.
#[cfg(unix)]
fn ignored_signals() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(mask.trim(), 16).ok()
}
