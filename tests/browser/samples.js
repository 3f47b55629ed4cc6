// A small study of each kind. Each function makes its report.

import { report, reportWith } from "./browser.js";

export const MATRICES = `
hosts = [{ name = "xeon", count = 7, speed = "400 Mflop/s" }]
network = { bandwidth = "1 Gbit/s", latency = "500 us" }
scheduler = { policy = "min-min" }
users = [
  { name = "alice", workload = { kind = "matmul", size = 1200, block = 240 } },
  { name = "bob", workload = { kind = "matmul", size = 1200, block = 240 } },
]
game = { strategies = [120, 240, 400] }
`;

/** Identical users in the place of alice and bob. */
export function users(count) {
  const workload = `{ kind = "matmul", size = 1200, block = 240 }`;
  return ["--set", `users=[{ name = "user", count = ${count}, workload = ${workload} }]`];
}

/** Tasks of hours, so that neither a table nor a plot is in seconds. */
export const HOURS = `
hosts = [{ name = "node", speed = "1 Gflop/s", power = { idle = "100 W", full = "300 W" } }]
users = [
  { name = "long", workload = { kind = "random", count = 16, work = "36000 Gflop" } },
  { name = "short", workload = { kind = "random", count = 16, work = "9000 Gflop" } },
]
`;

const TORUS = `torus = { radix = 4, dimensions = 2, message_flits = 8, cycles = 2000 }`;
const MESSAGES = [8, 65536].flatMap((bytes) =>
  Array.from({ length: 40 }, (_, index) => `${bytes},${1e-5 + bytes / 1e9 + ((index * 7) % 40) * 1e-7}\n`),
);
export const TIMES = [
  [120, 1.6],
  [240, 1.55],
  [300, 1.8],
  [400, 2.1],
];

export const SAMPLES = {
  game: () => report("game", MATRICES),
  "game of three": () => report("game", MATRICES, ...users(3)),
  crowd: () => report("game", MATRICES, ...users(4), "--sample"),
  compare: () => report("compare", HOURS, "--policies", "fcfs,min-min", "--by", "mean_wait"),
  sweep: () =>
    report("sweep", HOURS, "--vary", "hosts.node.count=1..16:x2", "--vary", "hosts.node.speed=1..2Gflop/s"),
  audit: () => report("audit", MATRICES),
  tune: () => report("tune", HOURS, "--vary", "hosts.node.speed=1000..1020Mflop/s:10"),
  fit: () => reportWith({ "messages.csv": `bytes,seconds\n${MESSAGES.join("")}` }, "fit", "messages.csv"),
  calibrate: () => {
    const files = { "cluster.toml": MATRICES, "times.csv": `block,seconds\n${TIMES.join("\n")}\n` };
    return reportWith(files, "calibrate", ...Object.keys(files));
  },
  torus: () => report("torus", TORUS, "--model-only"),
};
