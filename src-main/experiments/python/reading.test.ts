import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { sum } from '#shared/contest/statistics'
import { jsonOf, whetstone } from '#test/commands'
import { preset, testEngine } from '#test/engine'
import { estimator, firstLine, sampler, writeEstimator } from '#test/estimators'
import { scratchFolder } from '#test/scratch'
import { python } from '#test/tools'
import { membersOf, packArchive } from '../../interop/export/archive'

vi.stubEnv('WHETSTONE_PYTHON', python)
const engine = testEngine()
const suiteOf = (round, count = 2) => ({ round, mlps: { kind: 'seed', seed: '1', count } })
const open = (files) =>
  engine.call('openPython', { path: typeof files === 'string' ? files : writeEstimator(files) })

describe('the bill by line', () => {
  async function notesOn(body, round = { width: 64, depth: 4 }, more = {}) {
    const pipeline = await open({ 'mine.py': estimator(body, more) })
    const { estimators } = await engine.finish(
      engine.call('startMeasure', { pipeline, suite: suiteOf(round) }),
    )
    return { ...estimators[0], flops: estimators[0].mlps[0].flops }
  }

  test('every split adds up to the meter, on the command line', async () => {
    const path = writeEstimator({
      'mine.py': estimator(
        'with flops.namespace("square"):\n    rows = [helper.square(W)[0] for W in mlp.weights]\nreturn fnp.stack(rows).astype(fnp.float64)',
        { imports: 'helper' },
      ),
      'helper.py': 'def square(W):\n    return W @ W\n',
    })
    const bill = await jsonOf(whetstone(['cost', path, '--width', '8', '--depth', '3', '--n-mlps', '1']))
    const [products, stack, cast] = [3 * 15 * 64, 24, 2 * 24]
    expect(bill.flops).toBe(products + stack + 2 * cast)
    expect(bill.by_line).toMatchObject([
      { file: 'helper.py', line: 2, function: 'square', flops: products, calls: 3 },
      { file: 'mine.py', line: firstLine - 1, flops: cast, calls: 1 },
      {
        file: 'mine.py',
        line: firstLine + 1,
        function: 'predict',
        flops: 0,
        calls: 3,
        flops_with_called: products,
      },
      { file: 'mine.py', line: firstLine + 2, flops: stack + cast, calls: 2 },
    ])
    expect(bill.by_namespace[0]).toMatchObject({ namespace: 'square', flops: products })
    for (const split of ['by_line', 'by_function', 'by_file', 'by_namespace'])
      for (const key of ['flops', 'calls']) expect(sum(bill[split].map((row) => row[key]))).toBe(bill[key])
  })

  // Each note's saving is held against the bill of the file that follows its remedy.
  const start =
    'S = flops.as_symmetric(fnp.einsum("si,sj->ij", mlp.weights[0], mlp.weights[0]), symmetry=(0, 1))'
  test.for([
    [
      'float64',
      'p = flops.stats.norm.cdf(mlp.weights[0][0]).astype(fnp.float32)\nh = flops.stats.norm.pdf(p)FIX\nfor W in mlp.weights * 40: h = h @ W * 0.5',
      ['', '.astype(fnp.float32)'],
      1,
    ],
    [
      'fill_diagonal drops the symmetry tag',
      `${start}\nfnp.fill_diagonal(S, 3.0)FIX\nfor W in mlp.weights: fnp.einsum("ij,ia,jb->ab", S, W, W)`,
      ['', '; S = flops.as_symmetric(S, symmetry=(0, 1))'],
      1,
    ],
    [
      'Two products',
      `${start}\nfor W in mlp.weights: FIX`,
      ['W.T @ S @ W', 'fnp.einsum("ij,ia,jb->ab", S, W, W)'],
      1,
    ],
    ['its own transpose', 'for X in mlp.weights: FIX', ['X.T @ X', 'fnp.einsum("si,sj->ij", X, X)'], 0],
    [
      'the same on every MLP',
      'h = mlp.weights[0] @ self.K\nFIX\nh = h @ mlp.weights[1]',
      ['Q = fnp.linalg.qr(self.K)', 'pass'],
      1,
    ],
  ])('%s is noted at its line', async ([words, body, [before, after], offset]) => {
    const setup = 'self.K = fnp.random.default_rng(0).standard_normal((64, 64), dtype=fnp.float32)'
    const [wasteful, mended] = await Promise.all(
      [before, after].map((fix) => notesOn(body.replace('FIX', fix), undefined, { setup })),
    )
    const others = ({ findings }) => findings.filter(({ message }) => !message.includes('Strassen'))
    expect(others(wasteful)).toMatchObject([
      { line: firstLine + offset, message: expect.stringContaining(words) },
    ])
    expect(others(mended)).toEqual([])
    expect(others(wasteful)[0].saving / (wasteful.flops - mended.flops)).toBeCloseTo(1, 0.6)
  })

  test("Strassen's saving is that of our own block", async () => {
    const round = { width: 256, depth: 2 }
    const { findings } = await notesOn(sampler('512'), round)
    const plain = preset('monte-carlo', 'points.rows=512')
    const strassen = {
      id: 'fast',
      type: 'strassen',
      parameters: { levels: 5, callPrice: 0 },
      inputs: { estimate: plain.output },
    }
    const pipeline = { ...plain, blocks: [...plain.blocks, strassen], output: 'fast' }
    const [saved] = await engine.call('savings', { pipeline, round })
    expect(findings).toMatchObject([{ line: firstLine + 3, saving: saved.flops }])
  })
})

describe('check', () => {
  const round = { round: 'phase2', width: 256, depth: 32 }
  const check = async (files, on = round) =>
    engine.finish(engine.call('startRehearse', { pipeline: await open(files), suite: suiteOf(on, 1) }))
  const found = ({ findings }) => findings.map(({ level, line, message }) => `${level} ${line} ${message}`)

  test('each fault is found at its line, even where the file catches it', async () => {
    const body = `x = fnp.ones(4)
try: fnp.sum(mlp.weights[0], axis=(0, 1))
except Exception: pass
try: fnp.ones(4).shape = (2, 2)
except Exception: pass
mlp.weights[0] @ mlp.weights[1] @ mlp.weights[1]
big = fnp.zeros((2**14, 2**14 + 1), dtype=fnp.float32)
for _ in range(120): float(x[0])
mlp.weights[15]
if budget < 0: import numpy, threading, helper`
    const rehearsal = await check({
      'mine.py': estimator(body, {
        imports: 'time',
        setup: 'time.sleep(2.8 * (ctx.width > 4 and "Remote" in fnp.ndarray.__name__))',
      }),
      'helper.py': '',
    })
    const at = (offset) => firstLine + offset
    expect(rehearsal.passed).toBe(false)
    const expected = [
      `error ${at(1)} .*list.*catches`,
      `error ${at(3)} .*shape.*catches`,
      `warning ${at(5)} .*float64, which raises the bill`,
      `warning ${at(6)} .*array of 1.07 GB`,
      `warning ${at(7)} .*Python values 120 times`,
      `error ${at(8)} At width 4 and depth 2.*IndexError`,
      `error ${at(9)} It imports numpy`,
      `error ${at(9)} It needs helper.py`,
      `error ${at(9)} Phase 2's rules forbid threading`,
      `\\w+ ${at(11)} Starting, importing and setup`,
    ]
    for (const pattern of expected)
      expect(found(rehearsal).join('\n')).toMatch(new RegExp(`^${pattern}`, 'm'))
    expect(rehearsal.findings).toHaveLength(expected.length)
  })

  test.for([
    ['fnp.zeros((16, 65_537, 1024), dtype=fnp.float32)', 'too large'],
    ['held = [fnp.zeros(2**29, dtype=fnp.float32) for _ in range(5)]', 'MemoryError'],
  ])('%s is past the limits on memory', async ([body, words]) => {
    const { findings } = await check({ 'mine.py': estimator(body) }, { width: 4, depth: 2 })
    expect(findings[0]).toMatchObject({
      level: 'error',
      line: firstLine,
      message: expect.stringContaining(words),
    })
  })

  test("an archive's faults fail the command", async () => {
    const data = Buffer.from(estimator('raise ValueError'))
    const members = membersOf([{ name: 'estimator.py', data }]).with(0, {
      name: 'estimator.py',
      data: Buffer.from(`${data} `),
    })
    const { status, stdout } = await whetstone([
      'check',
      writeEstimator({ 'a.tar.gz': packArchive(members) }),
      '--width',
      '4',
    ]).ended
    expect(status).toBe(1)
    expect(JSON.parse(stdout).findings).toMatchObject([
      { level: 'error', line: null, message: expect.stringContaining('sha256_mismatch') },
      { level: 'error', line: firstLine, message: expect.stringContaining('ValueError') },
    ])
  })

  test('an estimator with a block after it is exported whole, verifies, and gets no false alarm', async () => {
    const small = { round: 'phase2', width: 16, depth: 4, flopBudget: 2e8 }
    const path = writeEstimator({
      'estimator.py': estimator(sampler('size.ROWS + int(40 * abs(mlp.weights[0][0, 0]))', 'self.scale'), {
        imports: 'size',
        setup: 'self.scale = float(open(ctx.submission_dir + "/scale.txt").read())',
      }),
      'size.py': 'ROWS = 100',
      'scale.txt': '1.01',
      '.env': 'TOKEN=secret',
    })
    const bare = await open(dirname(path))
    const ours = preset('fixed-blend', 'points.rows=64')
    const blend = {
      id: 'both',
      type: 'fixed-blend',
      parameters: {},
      inputs: { analytic: ours.output, sampled: 'python' },
    }
    const pipeline = { ...ours, blocks: [...ours.blocks, bare.blocks[1], blend], output: 'both' }
    const folder = scratchFolder()
    const request = { pipeline, suite: suiteOf(small), truth: { samples: 20_000 }, folder, verify: true }
    const { archive, source, verification } = await engine.finish(engine.call('startExport', request))
    expect(archive.map(({ name }) => name)).toEqual([
      'estimator.py',
      ...['estimator.py', 'scale.txt', 'size.py'].map((name) => `own_python/${name}`),
      'manifest.json',
    ])
    expect(verification.readings.filter(({ state }) => state === 'fail')).toEqual([])
    expect(new Set(verification.mlps.map(({ whest }) => whest.flops)).size).toBe(2)
    expect(source).not.toContain(dirname(path))
    expect(readFileSync(join(folder, 'pipeline.json'), 'utf8')).toContain('"file": "own_python"')
    expect(await check(join(folder, 'submission.tar.gz'), small)).toMatchObject({
      passed: true,
      findings: [],
    })
  })
})
