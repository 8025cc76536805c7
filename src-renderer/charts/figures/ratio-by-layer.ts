import type { Run } from '#shared/api/runs'
import { formatNumber, formatRatio } from '#shared/format'
import type { Figure } from '../figure'
import { runStyle } from '../palette'
import { logScale } from '../scales'
import { layerParts } from './by-layer'
import { isResolved } from './error-by-layer'
import { byLayer, horizontalRule, logLine, runLabel } from './parts'

/** Null where the truth cannot resolve it. */
function errorsOf({ score: { layers } }: Run): (number | null)[] {
  return layers.corrected.map((error, layer) => (isResolved(error, layers.floor?.[layer]) ? error : null))
}

function ratiosTo(baseline: Run, run: Run): (number | null)[] {
  const references = errorsOf(baseline)
  return errorsOf(run).map((error, layer) => error && references[layer] && error / references[layer])
}

/** At which layers each run gains or loses against the first. They are on one basis. */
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
    caption: "Each layer's MSE over the baseline's, on the MLPs that the runs share. Below 1× is a gain.",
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
