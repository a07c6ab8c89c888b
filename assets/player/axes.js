// What an axis shows, from the values that are drawn on it.

const LEAST_SPAN = 0.02; // of an axis, against the size of its values

/** Settings for Plotly's x or y axis. Whatever `axis` itself says comes first. */
export function fitted(axis, letter, traces, mostTicks) {
  const isLog = axis.type === "log";
  const own = traces.filter((trace) => !trace.z && (trace[`${letter}axis`] ?? letter) === letter);
  let [low, high] = [Infinity, -Infinity];
  for (const value of own.flatMap((trace) => trace[letter] ?? []))
    if (Number.isFinite(value) && (value > 0 || !isLog)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (low > high) return axis;
  low = Math.max(low, axis.autorangeoptions?.clipmin ?? low);
  const ofBars = isLog && letter === "y" && own.some((trace) => trace.type === "bar");
  const hasTicks = ["dtick", "nticks", "tickvals", "tickformat", "range"].some((key) => axis[key] != null);
  const reach = ofBars ? rangeOfLogBars(low, high) : leastRange(low, high, isLog);
  const decades = reach.range ? reach.range[1] - reach.range[0] : Math.log10(high / low);
  return { ...reach, ...axis, ...(isLog && !hasTicks && logTicks(decades, mostTicks)) };
}

/** Left alone, an axis stretches values that differ only by rounding over its whole length. */
function leastRange(low, high, isLog) {
  const [middle, half] = [(low + high) / 2, (LEAST_SPAN / 2) * Math.max(-low, high)];
  if (high - low >= 2 * half) return {};
  // Plotly's `include` leaves the axis automatic, but it misreads a logarithmic one.
  if (isLog) return { range: [Math.log10(middle - 2 * half), Math.log10(middle + 2 * half)] };
  return { autorangeoptions: { include: [middle - half, middle + half] } };
}

/** A bar's length is read as its size, and on a logarithmic axis it has no zero to start from. */
function rangeOfLogBars(low, high) {
  const top = Math.ceil(4 * Math.log10(1.2 * high)) / 4; // in steps, so that it seldom moves
  return high < 10 * low ? { range: [top - 1.5, top] } : {};
}

/** Plotly would write 0.02 as a small "2", between the powers of ten. */
function logTicks(decades, most) {
  if (decades > Math.min(Math.max(most / 3, 1.5), 2.5)) return { minorloglabels: "none", nticks: Math.round(most) };
  return { dtick: decades < 0.4 ? undefined : "D2", minorloglabels: "complete", tickformat: ".3~g" };
}
