//! What Linux says of the memory that this process can still use.

use std::path::Path;

/// For each version of control groups: the controller, where it is mounted, the files of a group's
/// limit and use, and the prefix of its figures that include the groups below it.
const CGROUPS: [[&str; 5]; 2] = [
    ["", "/sys/fs/cgroup", "memory.max", "memory.current", ""],
    ["memory", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"],
];

/// The least that the machine, `ulimit`, and a container or batch system leave; none if unknown.
pub(super) fn free_memory() -> Option<u64> {
    free_according_to(&|path| std::fs::read_to_string(path).unwrap_or_default())
}

fn free_according_to(read: &dyn Fn(&Path) -> String) -> Option<u64> {
    let files = ["/proc/meminfo", "/proc/self/limits", "/proc/self/status", "/proc/self/cgroup"];
    let [machine, limits, status, groups] = files.map(|path| read(Path::new(path)));
    let swap = number(&machine, "SwapFree:").unwrap_or(0);
    let mut free = vec![number(&machine, "MemAvailable:").map(|kib| (kib + swap) << 10)];
    for (limit, used) in [("Max address space", "VmSize:"), ("Max data size", "VmData:")] {
        let used = number(&status, used).unwrap_or(0) << 10;
        free.push(number(&limits, limit).map(|limit| limit.saturating_sub(used)));
    }
    for [controller, mount, limit, used, prefix] in CGROUPS {
        let own = groups.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            controllers.split(',').any(|name| name == controller).then_some(path)
        });
        for group in own.into_iter().flat_map(|own| Path::new(own).ancestors()) {
            let folder = Path::new(mount).join(group.strip_prefix("/").unwrap_or(group));
            let Some(limit) = number(&read(&folder.join(limit)), "") else { continue };
            let used = number(&read(&folder.join(used)), "").unwrap_or(0);
            // Cached files count as used, but give way.
            let figures = read(&folder.join("memory.stat"));
            let cached = ["active_file ", "inactive_file "]
                .map(|key| number(&figures, &format!("{prefix}{key}")).unwrap_or(0));
            free.push(Some(limit.saturating_sub(used.saturating_sub(cached.iter().sum()))));
        }
    }
    free.into_iter().flatten().min()
}

/// The number that follows `key` at the start of a line. A word such as `unlimited` is none.
fn number(text: &str, key: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn free_with(files: &[(&str, &str)]) -> Option<u64> {
        let machine = [("/proc/meminfo", "MemFree: 1 kB\nMemAvailable: 90 kB\nSwapFree: 10 kB\n")];
        free_according_to(&|path| {
            let file = files.iter().chain(&machine).find(|(name, _)| Path::new(name) == path);
            file.map(|(_, text)| (*text).to_owned()).unwrap_or_default()
        })
    }

    #[test]
    fn the_tightest_limit_counts() {
        assert_eq!(free_according_to(&|_| String::new()), None);
        assert_eq!(free_with(&[]), Some(102_400));
        let ulimit = [
            ("/proc/self/limits", "Max data size  unlimited\nMax address space  5000  9000  bytes"),
            ("/proc/self/status", "VmSize:\t  2 kB\nVmData:\t  1 kB"),
        ];
        assert_eq!(free_with(&ulimit), Some(5000 - 2048));
        let job = [
            ("/proc/self/cgroup", "0::/job/step\n"),
            ("/sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("/sys/fs/cgroup/job/memory.max", "1000\n"),
            ("/sys/fs/cgroup/job/memory.current", "900\n"),
            ("/sys/fs/cgroup/job/memory.stat", "anon 600\ninactive_file 200\nactive_file 100\n"),
        ];
        assert_eq!(free_with(&job), Some(400));
        let container = [
            ("/proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n"),
            ("/sys/fs/cgroup/memory/memory.usage_in_bytes", "300\n"),
            ("/sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 50\n"),
        ];
        assert_eq!(free_with(&container), Some(750));
    }
}
