// Each view reads one basis, and claims no more than its runs show.
import { resolveRound } from '#shared/contest/rounds'
import { report } from '#test/reports'
import { callEngine, jobEnd, presetNamed, runPreset } from './engine'
import { expect, test as base } from './fixtures'
import { Workbench } from './workbench'

// A worker fixture of its own gives this file its own worker, and so an empty profile.
const test = base.extend<object, { verdicts: true }>({ verdicts: [true, { scope: 'worker' }] })
test.describe.configure({ mode: 'serial' })

const round = { round: 'phase1', width: 32, depth: 4, flopBudget: 4e9 } as const
const on = (count, seed = '42') =>
  ({
    suite: { round, mlps: { kind: 'seed', seed, count } },
    truth: { samples: 200_000 },
    backend: 'cpu',
  }) as const

let bench: Workbench
let page: Workbench['page']
test.beforeEach(({ shared }) => void (bench = new Workbench((page = shared.window))))

const main = () => page.getByRole('main')
const button = (name) => main().getByRole('button', { name, exact: true })
const chart = (name) => main().getByRole('figure', { name })
const verdict = () => page.getByTestId('verdict').first()
const cards = () => main().getByRole('list', { name: 'Compared runs' }).locator('.score')

async function select(...ids) {
  await bench.goTo('Runs')
  const row = (id) =>
    main()
      .getByRole('row')
      .filter({ has: page.getByLabel(`Select run ${id}`, { exact: true }) })
  await row(ids[0]).getByRole('gridcell').nth(1).click()
  for (const id of ids.slice(1)) await row(id).getByRole('checkbox').click()
}

async function compare(...ids) {
  await select(...ids)
  await button('Compare').click()
}

async function imported(fileName, options) {
  const text = JSON.stringify(
    report({ round: resolveRound(round), mses: [1e-6, 3e-6, 2e-6], flops: 8e8, ...options }),
  )
  return (await callEngine(page, 'importReport', { fileName, text })).id
}

test('two imports are compared as measured, cards and verdict alike, and a failure comes first', async () => {
  await Workbench.under(page, on(4))
  const quick = await imported('quick.json', { residual: 4e-4, calls: 400 })
  await compare(quick, await imported('slow.json', { residual: 8e-4, calls: 40 }))
  await expect(verdict()).toContainText('slow is 1.05× worse than quick')
  await expect(cards()).toHaveText(['4.20e-7', '4.40e-7'])
  await expect(page.getByTestId('basis')).toContainText(/left in.*as measured/)
  await expect(main().getByRole('region', { name: 'Settings' })).toContainText('unknown')
  await main().getByRole('radio', { name: 'Estimated from calls' }).click()
  await expect(verdict()).toContainText('slow is 1.5× better than quick')
  await expect(cards()).toHaveText(['6.20e-7', '4.22e-7'])

  const first = { error_code: 'ValueError', final_layer_mse: 1, adjusted_final_layer_score: 1 }
  await compare(quick, await imported('broken.json', { residual: 4e-4, first }))
  await expect(verdict()).toContainText(/^broken failed on 1 of 3 MLPs\..*worse/)
})

test('twins on 8 MLPs and on 3 stand level in Compare and on the ladder, which leaves out a run that shares none', async () => {
  const { id: parentId, correctedScore: onEight } = await runPreset(page, 'covariance', on(8))
  const twin = await runPreset(page, 'covariance', { ...on(3), parentId })
  await runPreset(page, 'covariance', { ...on(3, '5'), parentId })
  const score = twin.correctedScore.toExponential(2)
  await select(twin.id)
  const ladder = chart(/2 of 3 runs, on 3 shared MLPs/)
  await expect(ladder).toContainText(score)
  await expect(ladder).not.toContainText(onEight.toExponential(2))
  await compare(parentId, twin.id)
  await expect(verdict()).toContainText('score the same on 3 MLPs')
  await expect(cards()).toHaveText([score, score])
})

test("a sweep's best wins only on fresh MLPs, and a decision stays with its own comparison", async () => {
  const poor = await presetNamed(page, 'readout-scale')
  poor.blocks.at(-1)!.parameters.scale = 0.5
  const started = await callEngine(page, 'startRun', { ...on(4), pipeline: poor })
  const { runId } = (await jobEnd(page, started.id)).result
  const axes = [{ block: 'readout', parameter: 'scale', values: [0.5, 1] }]
  const sweep = await callEngine(page, 'startSweep', { ...on(4), pipeline: poor, axes })
  await compare(runId, (await jobEnd(page, sweep.id)).result.bestRunId)
  await expect(verdict()).toContainText(/^No verdict.*chose its numbers/)

  await button('Run until decided…').click()
  await page.getByRole('button', { name: 'Start' }).click()
  const decision = main().getByRole('region', { name: 'Run until decided' })
  await expect(decision.getByRole('button', { name: 'Compare its two runs' })).toBeVisible({
    timeout: 60_000,
  })
  await button('Judge on fresh MLPs').click()
  await expect(verdict()).toContainText(/scale=1 is .* better/)
  await expect(decision).toHaveCount(0)

  await bench.goTo('Experiments')
  await button('Judge on fresh MLPs').click()
  await expect(main().getByRole('heading', { name: 'Compare', exact: true })).toBeVisible()
  await expect(verdict()).toContainText(/scale=1 is .* better/)
})

test("Inspect tells a sampler's luck from bias and follows a new run", async () => {
  const repeated = await runPreset(page, 'monte-carlo', { ...on(3), repeats: 4 })
  await select(repeated.id)
  await button('Inspect').last().click()
  await expect(chart('Bias and variance')).toContainText('consistent with 0')
  await expect(chart('Residuals')).toContainText('luck of these 4 draws')

  await bench.goTo('Build')
  await bench.openPreset('monte-carlo')
  const id = await bench.runAndWait()
  await bench.goTo('Inspect')
  await expect(chart('Error by layer')).toContainText(`#${id} monte-carlo`)
  await expect(chart('Residuals')).toContainText('One random draw cannot tell a bias from luck')
  await expect(chart('Bias and variance')).toHaveCount(0)
})
