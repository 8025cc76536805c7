import Papa from 'papaparse'
import { describe, expect, test } from 'vitest'
import { rounds } from '#shared/contest/rounds'
import { compare } from '#shared/contest/comparison'
import { pair } from '#shared/contest/pairing'
import { madeUpRun, trickyText } from '#test/runs'
import { csvOf } from './csv'
import { legendOf } from './figure'
import { costByBlock } from './figures/cost-by-block'
import { biasAndVariance, errorByLayer, errorOverlay } from './figures/error-by-layer'
import { frontier, paretoFront } from './figures/frontier'
import { familyOf, ladder, nearest } from './figures/ladder'
import { neuronDistribution } from './figures/neuron'
import { errorHeatmap, residuals } from './figures/neuron-errors'
import { ratioByLayer } from './figures/ratio-by-layer'
import { decisionLooks, pairedRatios } from './figures/ratios'
import { scoreByMlp } from './figures/score-by-mlp'
import { neuronStates, radiusAndAngle, shapeByLayer } from './figures/survey'
import { valueAgainstError, valueAgainstSample, valueByLayer } from './figures/value'
import { errorChanges, errorShares } from './figures/shares'
import { fitHistory, sweepCurves, sweepFigure } from './figures/sweep'
import { tax } from './figures/tax'
import { trainingCurves } from './figures/training'
import { plotBox, targetNear, toPixel } from './layout'
import { runStyle } from './palette'
import { figureSvg } from './svg'

const textsOf = (figure) =>
  [...figureSvg(figure).svg.source.matchAll(/>([^<]*)<\/text>/g)].map(([, text]) => text)
const marked = (figure, legend) => figure.marks.find((mark) => mark.legend === legend)

function sweepOf(values, scores, name = 'champion') {
  const points = values.map((value, at) => ({
    values: [value],
    score: scores[at],
    problem: scores[at] ? null : name,
  }))
  return {
    points,
    best: 0,
    request: { pipeline: { name }, axes: [{ block: 'points', parameter: 'rows', values }] },
  }
}

/** Every kind of figure, for errors of this size and things of this name. */
function everyFigure(size, name) {
  const runs = [1, 2].map((id) =>
    madeUpRun(id, {
      name,
      hypothesis: name,
      parentId: id - 1,
      layerMse: [0, size, size * id],
      floor: size / 100,
    }),
  )
  const neurons = {
    truth: [
      [0, 1],
      [2, 0],
    ],
    errors: [null, [size, -size]],
    draws: 2,
    scales: [null, { scale: 0.9, removed: 0.5 }],
  }
  const layer = {
    skewness: size,
    excessKurtosis: size,
    dead: 1,
    alwaysOn: 0,
    kink: 1,
    variance: 2 * size,
    radialVariance: size,
  }
  const chain = { name, isOwn: true }
  const survey = {
    width: 2,
    samples: 256,
    layers: [layer, layer],
  }
  const moments = { mean: 0, deviation: 1, firing: 0.5, meanAfter: size }
  const neuron = {
    ...moments,
    assumed: moments,
    skewness: 0,
    excessKurtosis: 0,
    meanAfterError: size,
    histogram: { firstBin: -1, binWidth: 1, shares: [0.5, 0.5] },
  }
  const part = { flops: 10, calls: 1, effectiveCompute: 10 }
  const sweep = sweepOf([1, 2, 3], [...runs, null], name)
  const pairing = pair(...runs)
  const shares = [
    null,
    ...[1.2, -0.2].map((share) => ({ mse: share * size, share, interval: [share - 1, share + 1] })),
  ]
  const change = { change: -0.1, interval: null }
  const entries = [size, 1, 0]
  const inspected = {
    ...{ name, entries: 'whole', samples: 256 },
    layers: [null, entries].map((own) => ({
      ...{ own, byNeuron: own, newError: entries, preMean: [1, 0, 0], preVariance: [1, 1, 0] },
      sampled: { entries: entries.toReversed(), noise: size / 9 },
    })),
  }
  return [
    errorByLayer({
      score: runs[1].score,
      run: runs[1],
      previous: runs[0].score,
      block: { name, layerMse: [[null, 0, size]] },
    }),
    errorOverlay(runs),
    costByBlock({ ...part, utilization: size, byBlock: [{ block: 'a', ...part }] }, () => name),
    errorHeatmap(neurons, { sorted: true, perLayer: false }),
    errorHeatmap(neurons, { sorted: false, perLayer: true }),
    biasAndVariance([-size, size].map((biasSquared) => ({ biasSquared, variance: size, luck: size / 2 }))),
    residuals(neurons, 1),
    residuals(neurons, 2),
    scoreByMlp(runs[0].score),
    ...['before', 'after'].map((side) => neuronDistribution(neuron, side, 'Neuron', chain)),
    ...[shapeByLayer, neuronStates, radiusAndAngle].map((draw) => draw(survey)),
    tax({ utilization: 0.3, mse: size }),
    frontier({ roundLabel: runs[0].roundLabel, runs, curves: sweepCurves(sweep, 0) }),
    ladder(compare(runs)),
    pairedRatios(runs[0], [{ run: runs[1], pairing }]),
    decisionLooks({
      looks: [{ ...pairing, added: 'start', mlpCount: 3, repeats: 1, noiseFloor: size, seconds: 1 }],
    }),
    sweepFigure(sweep, 0),
    fitHistory({ history: [size, size / 2] }),
    trainingCurves({
      looks: [null, size].map((training, step) => ({
        seconds: step + 1,
        mlps: 8,
        step,
        training,
        validation: 0.9,
        lastLayer: -size,
      })),
    }),
    ratioByLayer(runs),
    errorShares({ layers: shares, half: { from: 1, to: 2, ...shares[1] }, mse: size, mlpCount: 2 }),
    errorChanges({ name, whole: change, layers: [null, change] }),
    valueByLayer(inspected),
    valueAgainstSample(inspected, 2),
    ...['plain', 'he2'].map((shape) => valueAgainstError(inspected, 2, shape)),
  ]
}

test('the ratio by layer is taken on shared MLPs, and leaves out what the truth cannot resolve', () => {
  const [baseline, run] = [
    madeUpRun(1, { layerMse: [0, 1e-6, 4e-6] }),
    madeUpRun(2, { layerMse: [1e-6, 2e-6, 1e-6] }),
  ]
  run.score.mlps.pop()
  expect(ratioByLayer(compare([baseline, run]).runs).table().rows).toEqual([
    [1, null],
    [2, expect.closeTo(2)],
    [3, expect.closeTo(0.25)],
  ])
})

test('200 blocks make a dozen bars that add up, and 10,000 runs make a small picture', () => {
  const part = { flops: 1, calls: 1, effectiveCompute: 1 }
  const byBlock = Array.from({ length: 200 }, (_, at) => ({ block: `b${at}`, ...part }))
  const cost = costByBlock({ effectiveCompute: 200, utilization: 0.2, byBlock })
  expect(textsOf(cost)).toEqual(expect.arrayContaining(['189 others', '18.9%']))
  expect(cost.table().rows.at(-1)!.slice(0, 2)).toEqual(['189 others', 189])

  const run = madeUpRun(1)
  const others = Array.from({ length: 10_000 }, (_, id) => ({ ...run, id, utilization: 0.01 + id / 1e4 }))
  const { source } = figureSvg(frontier({ roundLabel: run.roundLabel, runs: [], others })).svg
  expect(source).toContain('stroke-linecap="round"')
  expect(source.length).toBeLessThan(50_000)
})

describe('every figure', () => {
  test.each([1e-7, 1e-20, 0])(
    'exports as SVG and CSV, and answers the pointer, with errors of %s',
    (size) => {
      for (const figure of everyFigure(size, 'champion')) {
        expect(figureSvg(figure).svg.source, figure.title).not.toMatch(/NaN|Infinity|undefined/)
        expect(textsOf(figure), figure.title).toEqual(
          expect.arrayContaining([figure.x.ticks[0].label, figure.y.ticks[0].label]),
        )
        const { columns, rows } = figure.table()
        expect(new Set(rows.map(({ length }) => length)), figure.title).toEqual(
          new Set(rows.length ? [columns.length] : []),
        )
        const tips = [
          figure.tipAt?.([figure.x.min, figure.y.min]),
          figure.tipAt?.([figure.x.max, figure.y.max]),
          figure.targets?.map(({ tip }) => tip),
        ]
        expect(JSON.stringify([tips.filter(Boolean), figure.caption]), figure.title).not.toMatch(
          /NaN|undefined/,
        )
      }
    },
  )

  test('keeps HTML and formulas in a name as text, in its SVG and its CSV', () => {
    const figures = everyFigure(1e-7, trickyText)
    for (const figure of figures) {
      const { source } = figureSvg(figure).svg
      expect(source, figure.title).not.toContain('<img')
      expect(source.split('</text>').length).toBe(source.split('<text').length)
      for (const cell of Papa.parse(csvOf(figure.table()), { delimiter: ',' }).data.flat())
        expect(cell).not.toMatch(/^[=@+]/)
    }
    expect(textsOf(figures[1])).toContain(
      '#1 =1+1&lt;img src=x onerror=&quot;document.title=1&quot;&gt;{b}&amp;amp;&lt;/text&gt;',
    )
  })

  test('that shows a run gives it its own colour and a legend entry or a row', () => {
    const figures = everyFigure(1e-7, 'champion').filter(({ marks }) =>
      marks.some(({ runId }) => runId === 2),
    )
    expect(figures.map(({ title }) => title)).toEqual([
      'Error by layer',
      'Error by layer',
      'Cost and error',
      'Ladder',
      'Paired by MLP',
      'Ratio by layer',
    ])
    for (const figure of figures) {
      const inks = figure.marks
        .filter(({ runId, kind }) => runId === 2 && kind !== 'labels')
        .map(({ ink }) => ink)
      expect(new Set(inks)).toEqual(new Set([runStyle(2).ink]))
      expect([
        ...legendOf(figure).map(({ legend }) => legend),
        ...figure.y.ticks.map(({ label }) => label),
      ]).toContain('#2 champion')
    }
  })
})

test('CSV keeps numbers exact and negative, and disarms only text', () => {
  const rows = [[-1.2345678901234567e-14, '-1+2', ' =x', '@a\n=b', 'a;=1', 'é "q"', NaN, null]]
  expect(csvOf({ columns: ['=a'], rows })).toBe(
    `\ufeff"'=a"\r\n-1.2345678901234567e-14,"'-1+2","' =x","'@a\n'=b","a;'=1","é ""q""",,\r\n`,
  )
})

test('error by layer is on a log axis over the noise floor, and shows zero, NaN and 1e-14 sensibly', () => {
  const { score } = madeUpRun(1, { layerMse: [1, 1, 1, 1, 1], floor: 1e-16 })
  score.layers = { ...score.layers, corrected: [0, NaN, 1e-14, -1e-17, 1e-11], sampling: null }
  const figure = errorByLayer({ score: { ...score, mlps: score.mlps.slice(0, 1) } })
  expect(figure.y.log).toBe(true)
  expect(textsOf(figure)).toEqual(expect.arrayContaining(['1e-14', '1e-12', 'Too small to resolve']))
  expect(marked(figure, "Truth's noise floor").outline).toContainEqual([3, 1e-16])
  const dots = figure.marks.filter(({ kind, points }) => kind === 'dots' && points.length)
  expect(dots.map(({ glyph, points }) => [glyph, points])).toEqual([
    [
      undefined,
      [
        [3, 1e-14],
        [5, 1e-11],
      ],
    ],
    [
      'below',
      [
        [1, figure.y.min],
        [4, figure.y.min],
      ],
    ],
  ])
  expect([1, 2, 3].map((layer) => figure.tipAt([layer, 0]).rows[0].value)).toEqual(['0', '–', '1.00e-14'])
})

test('the band runs from the 10th to the 90th percentile of the MLPs', () => {
  const [, , , low, high] = errorByLayer({ score: madeUpRun(1).score }).table().rows[2]
  expect([low / 1e-5, high / 1e-5]).toEqual([expect.closeTo(1.02, 9), expect.closeTo(1.18, 9)])
})

test('the heatmap ranks neurons by true mean, and colours by sign', () => {
  const figure = errorHeatmap(
    { truth: [[3, 1, 2]], errors: [[0.1, -0.1, 0]] },
    { sorted: true, perLayer: false },
  )
  expect(figure.tipAt([1, 1]).title).toBe('Layer 1, neuron 2')
  const coloured = figure.marks.filter(({ ink, corners }) => ink && corners.length)
  expect(coloured.map(({ ink, corners }) => [ink, corners[0][0][0] + 0.5])).toEqual([
    [-1, 1],
    [1, 3],
  ])
})

test('the tax is flat to 10% and then in proportion', () => {
  const { rows } = tax({ utilization: 0.2, mse: 1 }).table()
  expect([rows[0], rows[10], rows[50], rows[100]]).toEqual([
    [0, 0.1],
    [0.1, 0.1],
    [0.5, 0.5],
    [1, 1],
  ])
})

describe('the frontier', () => {
  const at = (id, share, mse) => madeUpRun(id, { round: rounds.phase1, share, layerMse: [mse] })
  const runs = [at(1, 0.01, 1e-4), at(2, 0.1, 1e-6), at(3, 0.5, 1e-5)]

  test('joins the runs that none beats on both cost and error, and finds the run under the pointer', () => {
    expect(
      paretoFront([
        [3, 1],
        [1, 5],
        [2, 6],
        [1, 4],
        [4, 1],
      ]),
    ).toEqual([
      [1, 4],
      [3, 1],
    ])
    const figure = frontier({ roundLabel: 'phase1', runs: [...runs, madeUpRun(4)] })
    expect(marked(figure, 'Pareto front').points.map(([share]) => share)).toEqual(
      [0.01, 0.1, 0.1, 1].map((share) => expect.closeTo(share, 9)),
    )
    const box = plotBox(figure, { width: 800, height: 500 })
    expect(targetNear(figure, box, toPixel(figure, box, [0.51, 1.1e-5])).runId).toBe(3)
    expect(figure.marks.some(({ runId }) => runId === 4)).toBe(false)
  })

  test("marks its own round's published scores as measured on other MLPs", () => {
    expect(
      marked(frontier({ roundLabel: 'phase1', runs }), 'Published, on other MLPs').points,
    ).toContainEqual([0.508, 3.63e-8])
    expect(marked(frontier({ roundLabel: 'warmup', runs }), 'Published, on other MLPs')).toBeUndefined()
  })

  test('draws a sweep as one connected curve, in the order of its values', () => {
    const curves = sweepCurves(sweepOf([500, 10, 100], [runs[2], runs[0], runs[1]]), 0)
    const line = marked(frontier({ roundLabel: 'phase1', runs: [], curves }), 'champion')
    expect([line.kind, line.points]).toEqual(['line', runs.map((run) => [run.utilization, run.correctedMse])])
  })
})

test('a sweep takes a log axis only for values in even ratios', () => {
  const isLog = (values) =>
    sweepFigure(
      sweepOf(
        values,
        values.map(() => madeUpRun(1)),
      ),
      0,
    ).x.log
  expect(
    [
      [1e-6, 1e-5, 1e-4],
      [1, 25, 50, 75, 100],
      [0.98, 0.99, 1],
      ['a', 'b'],
    ].map(isLog),
  ).toEqual([true, false, false, false])
})

test('a paired ratio whose interval covers 1 says that there is no clear difference', () => {
  const [baseline, run] = [madeUpRun(1), madeUpRun(2)]
  const shown = (outcome, interval) =>
    textsOf(pairedRatios(baseline, [{ run, pairing: { ratio: 0.5, outcome, interval, mlps: [] } }]))
  expect(shown('too-close', [0.2, 1.3])).toContain('no clear difference')
  expect(shown('better', [0.4, 0.6])).toContain('2.0× lower')
})

test("a ladder holds a run's whole family, and links each child to its parent", () => {
  const all = [null, 1, null, 2, 1, 3].map((parentId, at) =>
    madeUpRun(at + 1, { parentId, layerMse: [10 ** -(at + 1)] }),
  )
  const family = nearest(all[3], familyOf(all[3], all), 10)
  expect(family.map(({ id }) => id)).toEqual([1, 2, 4, 5])
  expect(nearest(all[3], family, 2).map(({ id }) => id)).toEqual([4, 5])
  const drops = marked(ladder(compare(family)), 'From its parent').segments.filter(
    ([from, to]) => from[1] !== to[1],
  )
  expect(drops.map(([from, to]) => [from[1], to[1]])).toEqual([
    [0, 1],
    [1, 2],
    [0, 3],
  ])
})
