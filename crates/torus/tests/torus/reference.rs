//! Values from two independent programs, written from the same rules and equations as this crate:
//! another implementation of the model, and another simulator (`check.json` in their output).
//! Messages have 32 flits, and the routers are the default ones.

use makespan_torus::Config;

use crate::cases::config;

pub(crate) struct Reference {
    /// Radix, dimensions, virtual channels and broadcast share.
    pub(crate) network: (usize, usize, usize, f64),
    pub(crate) model_saturation: f64,
    pub(crate) simulated_saturation: Option<f64>,
    /// The rate; the model's unicast and broadcast latency; the simulated ones. The latency is 0
    /// where there are no broadcasts. The loads are those of `LOADS`.
    pub(crate) points: [(f64, [f64; 2], [f64; 2]); 6],
}

pub(crate) const LOADS: [f64; 6] = [0.1, 0.3, 0.5, 0.7, 0.8, 0.9];

impl Reference {
    pub(crate) fn config(&self, cycles: u64) -> Config {
        config(|s| {
            (s.radix, s.dimensions, s.switching.virtual_channels, s.broadcast_share) = self.network;
            s.rates = Some(self.points.map(|(rate, ..)| rate).to_vec());
            s.cycles = Some(cycles);
        })
    }
}

pub(crate) const REFERENCES: [Reference; 8] = [
    Reference {
        network: (8, 2, 3, 0.0),
        model_saturation: 0.01525,
        simulated_saturation: Some(0.0156),
        points: [
            (0.001525, [37.8044, 0.0], [37.68, 0.0]),
            (0.004576, [44.618, 0.0], [43.99, 0.0]),
            (0.007626, [53.2557, 0.0], [52.27, 0.0]),
            (0.01068, [64.4112, 0.0], [63.06, 0.0]),
            (0.0122, [72.1216, 0.0], [70.39, 0.0]),
            (0.01373, [84.2128, 0.0], [82.3, 0.0]),
        ],
    },
    Reference {
        network: (8, 2, 3, 0.01),
        model_saturation: 0.01381,
        simulated_saturation: Some(0.0136),
        points: [
            (0.001381, [38.3685, 268.2347], [38.05, 270.46]),
            (0.004144, [46.2018, 302.882], [45.16, 305.85]),
            (0.006907, [55.4894, 347.5927], [54.04, 345.9]),
            (0.00967, [67.0525, 402.4635], [66.28, 397.72]),
            (0.01105, [75.0934, 435.9376], [74.36, 429.63]),
            (0.01243, [87.6773, 479.5248], [88.2, 477.9]),
        ],
    },
    Reference {
        network: (8, 2, 3, 0.05),
        model_saturation: 0.01037,
        simulated_saturation: Some(0.0106),
        points: [
            (0.001037, [40.1056, 271.2916], [39.42, 273.27]),
            (0.00311, [50.7435, 313.0961], [48.99, 313.93]),
            (0.005183, [61.617, 364.7465], [59.41, 357.51]),
            (0.007257, [74.9418, 427.7055], [74.48, 418.96]),
            (0.008293, [84.6868, 467.1195], [84.39, 459.0]),
            (0.00933, [100.3792, 520.3042], [101.73, 522.36]),
        ],
    },
    Reference {
        network: (8, 2, 4, 0.0),
        model_saturation: 0.02003,
        simulated_saturation: Some(0.0198),
        points: [
            (0.002003, [40.6957, 0.0], [40.67, 0.0]),
            (0.006008, [51.8923, 0.0], [52.32, 0.0]),
            (0.01001, [63.2157, 0.0], [64.85, 0.0]),
            (0.01402, [78.0844, 0.0], [80.49, 0.0]),
            (0.01602, [89.1872, 0.0], [90.82, 0.0]),
            (0.01802, [107.0665, 0.0], [106.84, 0.0]),
        ],
    },
    Reference {
        network: (8, 2, 4, 0.01),
        model_saturation: 0.01796,
        simulated_saturation: Some(0.018),
        points: [
            (0.001796, [41.2475, 275.8316], [41.13, 278.24]),
            (0.005387, [53.522, 329.5052], [53.38, 334.37]),
            (0.008978, [66.0121, 395.8353], [66.73, 405.43]),
            (0.01257, [82.2276, 483.8245], [84.52, 502.16]),
            (0.01437, [93.9471, 541.0127], [95.26, 557.29]),
            (0.01616, [112.2649, 612.7238], [113.47, 623.63]),
        ],
    },
    Reference {
        network: (8, 2, 4, 0.05),
        model_saturation: 0.013,
        simulated_saturation: Some(0.013),
        points: [
            (0.0013, [42.8926, 278.2042], [42.18, 280.43]),
            (0.003901, [58.462, 338.5662], [56.82, 346.07]),
            (0.006502, [74.4252, 417.1999], [72.17, 429.33]),
            (0.009103, [94.1618, 524.0657], [93.23, 532.21]),
            (0.0104, [107.9134, 592.3334], [105.93, 592.02]),
            (0.0117, [129.7598, 680.0328], [129.52, 694.83]),
        ],
    },
    Reference {
        network: (4, 3, 3, 0.01),
        model_saturation: 0.02882,
        simulated_saturation: Some(0.0305),
        points: [
            (0.002882, [36.879, 201.5226], [36.66, 203.78]),
            (0.008646, [43.6954, 228.7068], [42.92, 232.11]),
            (0.01441, [52.4384, 264.3423], [50.91, 264.7]),
            (0.02017, [65.3585, 309.8449], [63.22, 309.3]),
            (0.02306, [76.7886, 338.8029], [72.18, 332.33]),
            (0.02594, [102.1764, 377.3644], [89.78, 368.84]),
        ],
    },
    Reference {
        network: (16, 2, 4, 0.002),
        model_saturation: 0.008127,
        simulated_saturation: None,
        points: [
            (0.0008127, [47.0149, 546.9231], [46.69, 553.78]),
            (0.002438, [60.5157, 638.0003], [60.4, 653.97]),
            (0.004064, [71.455, 739.4788], [72.23, 751.12]),
            (0.005689, [85.5508, 868.2509], [85.45, 895.19]),
            (0.006502, [95.6887, 951.7833], [92.98, 948.45]),
            (0.007315, [109.9832, 1051.9624], [103.0, 1033.57]),
        ],
    },
];
