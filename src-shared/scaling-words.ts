/** What the window and the command line say of a scaling study. */
import type { ScaledMeasure, ScalingPoint } from './api/studies'
import type { PowerLaw } from './contest/power-law'

export const measureTitles: Record<ScaledMeasure, string> = {
  mse: 'MSE',
  score: 'Score',
  flops: 'FLOPs',
  sampling: "Plain sampling's MSE",
}

/** `-1.96 (-2.21 to -1.71)`. A bill is the same on every MLP, so its exponent stands alone. */
export function exponentText({ exponent, interval }: PowerLaw): string {
  const [value, low, high] = [exponent, ...(interval ?? [])].map((each) =>
    (Math.round(100 * each) / 100).toFixed(2),
  )
  return !interval
    ? `${value} (one MLP gives no interval)`
    : low === high
      ? value
      : `${value} (${low} to ${high})`
}

/** Why the exponents pass it over, if they do. */
export function omissionOf({ problem, score }: ScalingPoint): string | null {
  if (!score) return problem
  if (score.failedMlps > 0) return 'left out: it fails, or is over a limit'
  return score.resolved && score.correctedMse > 0 ? null : 'left out: it needs finer truth'
}
