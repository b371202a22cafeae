// From one family to another with the same mean and standard deviation. A family of one parameter keeps the mean.

const { PI, sqrt, exp, log } = Math;
const EULER = 0.5772156649015329;

/** A family whose mean is location + shift × scale, and whose SD is spread × scale. */
const locationScale = (spread, shift = 0) => ({
  moments: ({ location, scale }) => [location + shift * scale, spread * scale],
  from: (mean, sd) => ({ location: mean - (shift * sd) / spread, scale: sd / spread }),
});

/** Γ(x), by Stirling's series at x + 8. */
function gamma(x) {
  const z = x + 8;
  const above = sqrt((2 * PI) / z) * (z / Math.E) ** z * exp(1 / (12 * z) - 1 / (360 * z ** 3) + 1 / (1260 * z ** 5));
  return [0, 1, 2, 3, 4, 5, 6, 7].reduce((value, step) => value / (x + step), above);
}

const weibullVariation = (shape) => sqrt(gamma(1 + 2 / shape) / gamma(1 + 1 / shape) ** 2 - 1);

function weibull(mean, sd) {
  let [low, high] = [0.1, 1e5];
  while (high / low > 1 + 1e-9) {
    const middle = sqrt(low * high);
    if (weibullVariation(middle) > sd / mean) low = middle;
    else high = middle;
  }
  return { shape: low, scale: mean / gamma(1 + 1 / low) };
}

/** `from` gives nothing where the family cannot have that mean and SD. */
const FAMILIES = {
  normal: { moments: ({ mean, sd }) => [mean, sd], from: (mean, sd) => ({ mean, sd }) },
  laplace: locationScale(Math.SQRT2),
  logistic: locationScale(PI / sqrt(3)),
  gumbel: locationScale(PI / sqrt(6), EULER),
  // It has no moments, so its centre and scale stand in.
  cauchy: locationScale(1),
  student_t: {
    moments: ({ location, scale, df }) => [location, df > 2 ? scale * sqrt(df / (df - 2)) : scale],
    from: (mean, sd) => ({ location: mean, scale: sd * sqrt(3 / 5), df: 5 }),
  },
  uniform: {
    moments: ({ lower, upper }) => [(lower + upper) / 2, (upper - lower) / sqrt(12)],
    from: (mean, sd) => ({ lower: mean - sqrt(3) * sd, upper: mean + sqrt(3) * sd }),
  },
  triangular: {
    moments: ({ lower: a, mode: c, upper: b }) => [(a + b + c) / 3, Math.hypot(a - b, a - c, b - c) / 6],
    from: (mean, sd) => ({ lower: mean - sqrt(6) * sd, mode: mean, upper: mean + sqrt(6) * sd }),
  },
  lognormal: {
    moments: ({ log_mean, log_sd }) =>
      [1, sqrt(Math.expm1(log_sd ** 2))].map((each) => each * exp(log_mean + log_sd ** 2 / 2)),
    from: (mean, sd, variance = Math.log1p((sd / mean) ** 2)) =>
      mean > 0 && { log_mean: log(mean) - variance / 2, log_sd: sqrt(variance) },
  },
  gamma: {
    moments: ({ shape, rate, scale = 1 / rate }) => [shape * scale, sqrt(shape) * scale],
    from: (mean, sd) => mean > 0 && { shape: (mean / sd) ** 2, rate: mean / sd ** 2 },
  },
  weibull: {
    moments: ({ shape, scale }) => [1, weibullVariation(shape)].map((each) => each * scale * gamma(1 + 1 / shape)),
    from: (mean, sd) => mean > 0 && weibull(mean, sd),
  },
  beta: {
    moments: ({ alpha: a, beta: b }) => [a / (a + b), sqrt((a * b) / (a + b + 1)) / (a + b)],
    from: (mean, sd, size = (mean * (1 - mean)) / sd ** 2 - 1) =>
      size > 0 && { alpha: mean * size, beta: (1 - mean) * size },
  },
  exponential: {
    moments: ({ rate, scale = 1 / rate }) => [scale, scale],
    from: (mean) => mean > 0 && { rate: 1 / mean },
  },
  rayleigh: {
    moments: ({ scale }) => [scale * sqrt(PI / 2), scale * sqrt(2 - PI / 2)],
    from: (mean) => mean > 0 && { scale: mean / sqrt(PI / 2) },
  },
  poisson: { moments: ({ mean }) => [mean, sqrt(mean)], from: (mean) => mean > 0 && { mean } },
};

/** @returns {number[] | undefined} The mean and SD, before any truncation. */
export function momentsOf(distribution) {
  const moments = FAMILIES[distribution?.family]?.moments(distribution);
  return moments?.every(Number.isFinite) && moments[1] > 0 ? moments : undefined;
}

/** The member of `family` that is like the distribution, if there is one. */
export function alike(distribution, family) {
  const [mean, sd] = momentsOf(distribution) ?? [];
  const parameters = sd && FAMILIES[family]?.from(mean, sd);
  if (!parameters) return undefined;
  const digits = Math.min(15, 4 + Math.ceil(Math.log10(Math.max(1, Math.abs(mean) / sd))));
  const rounded = Object.entries(parameters).map(([key, value]) => [key, Number(value.toPrecision(digits))]);
  return { family, ...Object.fromEntries(rounded), truncate: family === "poisson" ? undefined : distribution.truncate };
}

/** A length on which a continuous distribution's density changes; 0 for any other, and for one with a pole away from 0. */
export function smoothScale(distribution) {
  const { family, noise_sd, components, truncate } = distribution;
  if (family === "poisson" || (family === "beta" && distribution.beta < 1)) return 0;
  const own = components ? Math.min(...components.map((each) => smoothScale(each.distribution))) : noise_sd;
  const width = (truncate?.upper ?? Infinity) - (truncate?.lower ?? -Infinity);
  return Math.min(width, own ?? momentsOf(distribution)?.[1] ?? 0);
}
