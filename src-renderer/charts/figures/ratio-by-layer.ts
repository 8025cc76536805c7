import type { Run } from '#shared/api/runs'
import { sharedMlps } from '#shared/contest/pairing'
import type { MlpScore } from '#shared/contest/score-types'
import { mean } from '#shared/contest/statistics'
import { formatNumber, formatRatio } from '#shared/format'
import type { Figure } from '../figure'
import { runStyle } from '../palette'
import { logScale } from '../scales'
import { layerParts } from './by-layer'
import { FAINTEST_SHARE_OF_FLOOR } from './error-by-layer'
import { byLayer, horizontalRule, logLine, runLabel } from './parts'

/** Null where the truth cannot resolve it. */
function errorAt(mlps: MlpScore[], layer: number): number | null {
  const floor = mean(mlps.map(({ layerFloor }) => layerFloor[layer]))
  const error = mean(mlps.map(({ layerMse }) => layerMse[layer])) - floor
  return error > floor * FAINTEST_SHARE_OF_FLOOR ? error : null
}

function ratiosTo(baseline: Run, run: Run): (number | null)[] {
  const [theirs, own] = sharedMlps(baseline, run)
  return baseline.score.layers.floor.map((_, layer) => {
    const [error, reference] = [errorAt(own, layer), errorAt(theirs, layer)]
    return error && reference && error / reference
  })
}

/** At which layers each run gains or loses against the first. */
export function ratioByLayer([baseline, ...others]: readonly Run[]): Figure {
  const curves = others.map((run) => ({
    ...runStyle(run.id),
    name: runLabel(run),
    values: ratiosTo(baseline, run),
  }))
  const parts = layerParts(curves, formatRatio)
  const y = logScale(
    `MSE over that of #${baseline.id}`,
    [0.9, 1.1, ...curves.flatMap(({ values }) => values)],
    (value) => `${formatNumber(value)}×`,
  )
  return {
    title: 'Ratio by layer',
    caption: "Each layer's MSE over the baseline's, on the MLPs that both ran on. Below 1× is a gain.",
    ...parts,
    y,
    marks: [
      horizontalRule(1, parts.x, { ink: 'text', dash: 'dashed', legend: runLabel(baseline) }),
      ...curves.flatMap(({ name, values, ...style }) =>
        logLine(byLayer(values), y, { ...style, legend: name }),
      ),
    ],
  }
}
