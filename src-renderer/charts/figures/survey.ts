/** How an MLP's neurons change with depth. */
import { RARE_SHARE, type LayerSurvey, type NetworkSurvey } from '#shared/api/network'
import { formatInteger, formatNumber, formatPercent, formatScientific } from '#shared/format'
import type { Figure, Mark, Point } from '../figure'
import { seriesStyle } from '../palette'
import { fixedScale, linearScale, logScale } from '../scales'
import { layerParts, type Column } from './by-layer'
import { byLayer, noiseZone } from './parts'

function columnsOf(
  { layers }: NetworkSurvey,
  readers: Record<string, (layer: LayerSurvey) => number>,
): (Omit<Column, 'values'> & { values: number[] })[] {
  return Object.entries(readers).map(([name, read], index) => ({
    name,
    values: layers.map(read),
    ink: seriesStyle(index).ink,
  }))
}

function lines(columns: Column[]): Mark[] {
  return columns.map(({ name, values }, index) => ({
    kind: 'line',
    points: byLayer(values),
    ...seriesStyle(index),
    legend: name,
  }))
}

export function shapeByLayer(survey: NetworkSurvey): Figure {
  const columns = columnsOf(survey, {
    Skewness: (layer) => layer.skewness,
    'Excess kurtosis': (layer) => layer.excessKurtosis,
  })
  const parts = layerParts(columns, (value) => formatNumber(value, 3))
  // The standard errors of a Gaussian sample's skewness and kurtosis.
  const [skewNoise, kurtosisNoise] = [Math.sqrt(6 / survey.samples), Math.sqrt(24 / survey.samples)]
  const first = survey.layers.findIndex(
    ({ skewness, excessKurtosis }) => skewness > 2 * skewNoise || excessKurtosis > 2 * kurtosisNoise,
  )
  const y = linearScale('Typical size (rms)', [0, ...columns.flatMap(({ values }) => values)])
  return {
    title: 'Where the Gaussian story stops',
    caption: `A Gaussian pre-activation has no skewness or excess kurtosis. ${first < 0 ? 'No layer shows any at this many samples.' : `Here they stand clear of the noise from layer ${first + 1}.`}`,
    ...parts,
    y,
    marks: [
      ...noiseZone(byLayer(survey.layers.map(() => kurtosisNoise)), parts.x, y, 'Sampling noise'),
      ...lines(columns),
    ],
  }
}

export function neuronStates(survey: NetworkSurvey): Figure {
  const columns = columnsOf(survey, {
    Kink: (layer) => layer.kink,
    'Always on': (layer) => layer.alwaysOn,
    Dead: (layer) => layer.dead,
  })
  columns[2].ink = 'rule'
  const { kink } = survey.layers.at(-1)!
  const marks = columns.map(({ name, values, ink }, index): Mark => {
    const corners = values.map((count, layer): [Point, Point] => {
      const foot = columns.slice(0, index).reduce((sum, below) => sum + below.values[layer], 0)
      return [
        [layer + 0.62, foot],
        [layer + 1.38, foot + count],
      ]
    })
    return {
      kind: 'boxes',
      corners: corners.filter((_, layer) => values[layer] > 0),
      ink: ink!,
      legend: name,
    }
  })
  return {
    title: 'Dead, always-on and kink neurons',
    caption: `Dead ones fire on under ${formatPercent(RARE_SHARE)} of inputs and can be dropped; always-on ones are linear. ${formatInteger(kink)} of the last layer's ${formatInteger(survey.width)} sit at the kink.`,
    ...layerParts(columns, formatInteger),
    y: fixedScale('Neurons', 0, survey.width),
    marks,
  }
}

export function radiusAndAngle(survey: NetworkSurvey): Figure {
  const columns = columnsOf(survey, {
    Angle: (layer) => layer.variance - layer.radialVariance,
    Radius: (layer) => layer.radialVariance,
  })
  const { variance, radialVariance } = survey.layers.at(-1)!
  const share = variance ? formatPercent(radialVariance / variance) : 'none'
  return {
    title: 'Radius or angle?',
    caption: `Giving every input the mean radius removes ${share} of the last layer's sampling variance. The rest lies in the directions.`,
    ...layerParts(
      [...columns, { name: 'Both', values: survey.layers.map((layer) => layer.variance) }],
      formatScientific,
    ),
    y: logScale(
      'Variance of a neuron',
      columns.flatMap(({ values }) => values),
    ),
    marks: lines(columns),
  }
}
