import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { runRequestSchema } from '#shared/api/runs'
import { builtInBlocks } from '#shared/blocks/index'
import { miniSeeds } from '#shared/contest/mini'
import { officialDataset } from '#shared/contest/official'
import { resolveRound } from '#shared/contest/rounds'
import { mlpKey } from '#shared/contest/seeds'
import { withParameter } from '#shared/pipeline/overrides'
import { presetNamed } from '#shared/pipeline/presets/index'
import { altered, seeded, unlessRefused } from '#test/fuzz'
import { serveDataset } from '#test/hub'
import { scratchFolder } from '#test/scratch'
import { runScript, whestAll } from '#test/whest'
import { bytesOf } from '../../files/arrays'
import { digestOfWeights } from '../../files/digest'
import { pagesOf } from '../../files/parquet/pages'
import { openShardAt } from '../../files/parquet/shard'
import { designOf } from '../../runtime/design'
import { runPipeline } from '../../experiments/runs'
import { unwatched } from '../../runtime/jobs'
import { createServices } from '../../runtime/services'
import { resolveSuite, truthOf } from '../../experiments/suites'
import { weightsOf } from '../../runtime/weights'
import { submissionOf } from '../export/submission'
import { writeSubmission } from '../export/write'
import { importReport } from '../reports/import'
import { forgetDataset, listDatasets, openDataset } from './library'
import { loadDataset } from './load'
import { referenceOf } from './reference'
import { writeDataset } from './write'

const root = mkdtempSync(join(tmpdir(), 'whetstone-test-'))
const at = (...names: string[]) => join(root, ...names)
const services = createServices({ home: at('home'), cores: 1 })
const shard = 'data/public-00000-of-00001.parquet'
const load = (source: string, rest = {}, home = services.home) =>
  loadDataset({ source, ...rest }, { ...services, ...unwatched, home })

beforeAll(() => void runScript('make_datasets.py', root))
afterEach(() => vi.unstubAllEnvs())
afterAll(() => {
  services.close()
  rmSync(root, { recursive: true, force: true })
})

function copyOf(name: string, change: (folder: string) => void) {
  const folder = join(scratchFolder(), 'copy')
  cpSync(at(name), folder, { recursive: true })
  change(folder)
  return folder
}

const withMetadata = (name: string, change: object) =>
  copyOf(name, (folder) => {
    const path = join(folder, 'metadata.json')
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), ...change }))
  })

test("the harness's datasets and ours give the same figures here and there, under every seed protocol", async () => {
  // It draws, so a wrong mlp.seed shows as plainly as wrong weights do.
  const pipeline = withParameter(presetNamed('champion'), 'points.rows', 64)
  const round = { width: 8, depth: 3 }
  await writeSubmission(
    submissionOf(designOf(pipeline, resolveRound(round), builtInBlocks)),
    at('export'),
    false,
  )
  const request = (mlps: object) =>
    runRequestSchema.parse({ pipeline, suite: { round, mlps }, backend: 'cpu', truth: { kind: 'official' } })
  const ours = {
    'ours-seed': { kind: 'seed', seed: '9007199254740993', count: 2 },
    'ours-list': { kind: 'list', seeds: ['5', '9223372036854775807'] },
    'ours-keyed': { kind: 'dataset', source: at('keyed') },
  }
  for (const [name, mlps] of Object.entries(ours)) {
    const conditions = request(mlps)
    const { members } = await resolveSuite(services, conditions.suite, unwatched)
    const truths = await truthOf(
      services,
      members,
      { ...conditions, truth: { kind: 'fast', samples: 3000 } },
      unwatched,
    )
    await writeDataset(services, at(name), members, truths, unwatched)
    const { rows } = await load(at(name))
    expect(rows.map(({ mlp }) => mlp.seed)).toEqual(members.map(({ mlp }) => mlp.seed))
    if (name !== 'ours-keyed')
      expect(rows.map(({ mlp }) => mlpKey(mlp))).toEqual(members.map(({ mlp }) => mlpKey(mlp)))
    rows.forEach((row, index) =>
      expect(referenceOf(row)!.noiseFloors[2] / truths[index].noiseFloors[2]).toBeCloseTo(1, 9),
    )
  }

  const choices = [
    ...['plain', 'keyed', 'legacy', 'splits', ...Object.keys(ours)].map((name) => ({
      source: at(name),
      split: undefined,
    })),
    { source: at('splits'), split: 'full' },
  ]
  const run = [
    'run',
    '--estimator',
    at('export', 'estimator.py'),
    '--no-residual-wall-time-limit',
    '--dataset',
  ]
  const answers = whestAll(
    Object.fromEntries(
      choices.map(({ source, split }, index) => [
        index,
        [...run, source, ...(split ? ['--split', split] : [])],
      ]),
    ),
  )
  for (const [index, choice] of choices.entries()) {
    const { results } = JSON.parse(answers[index].stdout)
    const here = await runPipeline(services, request({ kind: 'dataset', ...choice }), unwatched)
    expect(here.officialScore / results.adjusted_final_layer_score, choice.source).toBeCloseTo(1, 3)
    expect(here.score.mlps.map(({ name, flops }) => [name, flops])).toEqual(
      results.per_mlp.map((mlp: Record<string, unknown>) => [mlp.mlp_name, mlp.flops_used]),
    )
    here.score.layers.official.forEach((mse, layer) =>
      expect(mse / results.per_layer_mse[layer]).toBeCloseTo(1, 3),
    )
    // Its report finds the dataset again, so the two runs pair up and share a noise floor.
    const imported = await importReport(
      services,
      { fileName: 'report.json', text: answers[index].stdout },
      unwatched,
    )
    expect(imported.score.mlps.map(({ key }) => key)).toEqual(here.score.mlps.map(({ key }) => key))
    expect(imported.noiseFloor).toBe(here.noiseFloor)
  }
})

test('weights are read from the file only where no seed gives them', async () => {
  const [plain, legacy] = [await load(at('plain')), await load(at('legacy'))]
  expect(plain.rows.map(({ mlp }) => mlp.source)).toEqual(
    ['9223372036854775807', '7', '9007199254740993'].map((seed) => ({ kind: 'root', seed })),
  )
  expect(legacy.rows.map(({ mlp }) => [mlp.source.kind, mlp.seed])).toEqual([
    ['file', '11'],
    ['file', '12'],
    ['file', '13'],
  ])
  for (const row of [2, 0, 1])
    expect(await weightsOf(legacy.rows[row].mlp)).toEqual(await weightsOf(plain.rows[row].mlp))
})

test('under protocol 2.0, an MLP with an edited layer has the weights of the file, and a key of its own', async () => {
  const [kept, edited] = [await load(at('suite')), await load(at('suite-last-layer'))]
  expect([kept.notice, kept.rows.map(({ mlp }) => mlpKey(mlp))]).toEqual([
    undefined,
    ['256x8/suite/3.0', '256x8/suite/3.1'],
  ])
  expect(edited.rows.map(({ mlp }) => mlp.source.kind)).toEqual(['suite', 'file'])
  expect(edited.notice).toContain(
    "the weights of 1 MLP are not those that its seed gives, so the file's own are used",
  )
  const expected = (await weightsOf(kept.rows[1].mlp)).map((layer, index) =>
    layer.map((weight) => (index === 7 ? 2 * weight : weight)),
  )
  expect(edited.rows[1].mlp.source.digest).toBe(digestOfWeights(expected))
  expect(digestOfWeights(await weightsOf(edited.rows[1].mlp))).toBe(digestOfWeights(expected))
})

test('each edit to stored weights gives another key, and an MLP from before the edit is refused', async () => {
  const folder = copyOf('suite-last-layer', () => {})
  const mlps = [(await load(folder)).rows[1].mlp]
  const bytes = readFileSync(join(folder, shard))
  const lastLayer = (await weightsOf(mlps[0]))[7]
  for (const start of [1000, 2000]) {
    const place = bytes.indexOf(bytesOf(lastLayer.subarray(start, start + 25)))
    writeFileSync(join(folder, shard), bytes.fill(0, place, place + 100))
    mlps.push((await load(folder)).rows[1].mlp)
  }
  expect(new Set(mlps.map(mlpKey)).size).toBe(3)
  await expect(weightsOf(mlps[1])).rejects.toThrow('changed while it was in use')
})

test.for(['split', 'checksums', 'doubles', '1.0-none', '1.0-snappy', '2.0-none', '2.0-snappy'])(
  'every weight is read right from the layout large-%s',
  async (name) => expect((await load(at(`large-${name}`))).rows).toEqual((await load(at('large'))).rows),
)

test('weights are checked once, until the file changes', async () => {
  const folder = copyOf('large', () => {})
  const run = vi.spyOn(services.pool, 'run')
  onTestFinished(() => run.mockRestore())
  for (const source of [folder, at('plain'), folder]) await load(source)
  expect(run).toHaveBeenCalledTimes(1)
  cpSync(at('large-last-layer', shard), join(folder, shard))
  await expect(load(folder)).rejects.toThrow('not those that its seed gives')
})

test("inner layers' variances, which a dataset leaves out, come within 30% of the sampled ones", async () => {
  const [row] = (await load(at('large'))).rows
  const [truth] = await truthOf(
    services,
    [{ mlp: row.mlp, name: '' }],
    { backend: 'cpu', truth: { kind: 'fast', samples: 4000 } },
    unwatched,
  )
  referenceOf(row)!.variances!.forEach((variance, layer) =>
    expect(Math.abs(variance / truth.variances![layer] - 1)).toBeLessThan(0.3),
  )
})

test('a withheld salt comes from the environment, and must be the right one', async () => {
  await expect(load(at('withheld'))).rejects.toThrow('WHEST_SEED_SALT')
  vi.stubEnv('WHEST_SEED_SALT', 'cd'.repeat(32))
  await expect(load(at('withheld'))).rejects.toThrow('not the one')
  vi.stubEnv('WHEST_SEED_SALT', 'ab'.repeat(32))
  expect((await load(at('withheld'))).rows).toEqual((await load(at('keyed'))).rows)
})

test('a count takes the first rows, across shards', async () => {
  const { rows } = await load(at('splits'))
  expect(rows).toHaveLength(3)
  for (const count of [1, 2, 3])
    expect((await load(at('splits'), { count })).rows).toEqual(rows.slice(0, count))
})

test.for<[string, () => string, string, object?]>([
  [
    'a truncated file',
    () => copyOf('plain', (folder) => truncateSync(join(folder, shard), 3000)),
    'truncated',
  ],
  ['an empty file', () => copyOf('plain', (folder) => truncateSync(join(folder, shard))), 'Git LFS pointer'],
  ['a partial bake', () => at('partial'), 'partial dataset: MLPs 0 to 1 of 3'],
  [
    'a missing shard',
    () => copyOf('splits', (folder) => rmSync(join(folder, 'data/mini-00001-of-00002.parquet'))),
    'mini-00001-of-00002.parquet is missing',
  ],
  ['too few rows', () => withMetadata('plain', { n_mlps: 4 }), 'states 4 MLPs, and its files hold 3'],
  ['a wrong shape', () => withMetadata('plain', { width: 9 }), 'width and depth'],
  ['another schema', () => withMetadata('plain', { schema_version: '2.4' }), 'only schema 3.0'],
  [
    'an unknown protocol',
    () => withMetadata('plain', { seed_protocol: { version: '5.0' } }),
    'seed protocol must be',
  ],
  [
    'no default split',
    () => withMetadata('splits', { default_split: undefined }),
    'several splits and no default',
  ],
  ['an unknown split', () => at('splits'), 'no split "test". Choose one of: mini, full', { split: 'test' }],
  ['too high a count', () => at('plain'), 'only 3 MLPs', { count: 4 }],
  ['a changed seed', () => at('edited'), 'not those that its seed gives'],
  ['a changed seed in a large file', () => at('large-edited'), 'not those that its seed gives'],
  ['a changed last layer in a large file', () => at('large-last-layer'), 'not those that its seed gives'],
  ['a column of biases', () => at('biases'), 'has a column "biases"'],
  ['another compression', () => at('zstd'), 'compressed with ZSTD'],
  ['a folder that is no dataset', () => at('plain', 'data'), 'no metadata.json'],
  ['a repository without hf://', () => 'owner/name', 'write hf://owner/name'],
])('%s is refused, with its cause', async ([, source, cause, rest]) => {
  await expect(load(source(), rest)).rejects.toMatchObject({
    name: 'UserError',
    message: expect.stringContaining(cause),
  })
})

test('a dataset is never written over anything', async () => {
  const { members } = await resolveSuite(
    services,
    { round: {}, mlps: { kind: 'dataset', source: at('plain') } },
    unwatched,
  )
  const truths = members.map(({ truth }) => truth!)
  await expect(writeDataset(services, at('keyed'), members, truths, unwatched)).rejects.toThrow(
    'exists already',
  )
  const folder = scratchFolder()
  await expect(
    writeDataset(services, join(folder, 'stopped'), members, truths, {
      ...unwatched,
      signal: AbortSignal.abort(),
    }),
  ).rejects.toThrow()
  expect(readdirSync(folder)).toEqual([])
})

test('a report made elsewhere pairs with a copy of its dataset that has been opened here', async () => {
  const own = createServices({ home: scratchFolder(), cores: 1 })
  onTestFinished(own.close)
  const { sha256, width, depth, rows } = await load(at('plain'))
  const figures = { adjusted_final_layer_score: 0.1, final_layer_mse: 1 }
  const mlp = { ...figures, mlp_index: 0, mlp_name: rows[0].name, per_layer_mse: Array(depth).fill(1) }
  const text = JSON.stringify({
    results: { ...figures, n_failed_mlps: 0, per_mlp: [{ ...mlp, flops_used: 1, effective_compute: 1 }] },
    run_config: { width, depth, n_mlps: 1, flop_budget: 100, dataset: { path: at('elsewhere'), sha256 } },
  })
  const key = async () => (await importReport(own, { fileName: 'r.json', text }, unwatched)).score.mlps[0].key
  expect(await key()).not.toBe(mlpKey(rows[0].mlp))
  for (const name of ['legacy', 'plain']) await openDataset(own, { source: at(name) }, unwatched)
  expect(await key()).toBe(mlpKey(rows[0].mlp))
})

test('altered metadata is refused, or gives rows of the same file', async () => {
  for (const name of ['plain', 'legacy']) {
    const folder = copyOf(name, () => {})
    const path = join(folder, 'metadata.json')
    const { hardware, ...metadata } = JSON.parse(readFileSync(path, 'utf8'))
    const { rows } = await load(folder)
    await fc.assert(
      fc.asyncProperty(altered(metadata), async (value) => {
        writeFileSync(path, JSON.stringify(value))
        const dataset = await unlessRefused(() => load(folder, {}, JSON.stringify(value)))
        if (dataset) expect(dataset.rows[0].means).toEqual(rows[0].means)
      }),
      seeded(100),
    )
  }
})

test('damage to a page header, the footer or the last layer is refused, or changes nothing', async () => {
  const folder = copyOf('plain', () => {})
  const bytes = readFileSync(join(folder, shard))
  const means = ({ rows }) => rows.map((row) => row.means)
  const expected = means(await load(folder))
  const damaged = (place: number) => {
    writeFileSync(join(folder, shard), bytes.with(place, 0))
    return load(folder, {}, String(place))
  }
  for (let place = 4; place < 60; place++) {
    const dataset = await unlessRefused(() => damaged(place))
    if (dataset) expect(means(dataset)).toEqual(expected)
  }
  const mean = Buffer.from(Float32Array.of(expected[0].findLast((value) => value > 0.01)).buffer)
  await expect(damaged(bytes.indexOf(mean) + 3)).rejects.toThrow('final_means is not the last layer')
  await expect(damaged(bytes.indexOf('\x07weights\x04list') + 1)).rejects.toThrow(/may be damaged/)
})

/** Fills each stretch of a shard in turn, and gives each dataset that still opens. */
async function* openedAfterDamage(folder: string, length: number, fill: number, step: number) {
  const bytes = readFileSync(join(folder, shard))
  for (let place = 0; place + length <= bytes.length; place += step) {
    writeFileSync(join(folder, shard), Buffer.from(bytes).fill(fill, place, place + length))
    const dataset = await unlessRefused(() => load(folder, {}, `${place} ${fill}`))
    if (dataset) yield dataset
  }
  writeFileSync(join(folder, shard), bytes)
}

test('damage anywhere in a file that we wrote is refused, or changes nothing', async () => {
  const suite = { round: { width: 8, depth: 3 }, mlps: { kind: 'seed', seed: '5', count: 2 } } as const
  const { members } = await resolveSuite(services, suite, unwatched)
  const truths = (await load(at('plain'))).rows.map(referenceOf)
  const folder = await writeDataset(services, join(scratchFolder(), 'ours'), members, truths, unwatched)
  const { rows } = await load(folder)
  for (const [length, fill, step] of [
    [100, 0, 50],
    [2, 0x7f, 17],
  ])
    for await (const dataset of openedAfterDamage(folder, length, fill, step))
      expect(dataset.rows).toEqual(rows)
})

test('a page whose run of levels is billions long is refused, and not followed', async () => {
  const folder = copyOf('large-1.0-none', () => {})
  const bytes = readFileSync(join(folder, shard))
  const { file, groups } = await openShardAt(join(folder, shard))
  for (const column of groups[0].columns) {
    const { start } = (await pagesOf(file, column).next()).value
    const damaged = Buffer.from(bytes)
    damaged.set([0xfe, 0xff, 0xff, 0xff, 0x07], start + 4)
    writeFileSync(join(folder, shard), damaged)
    await expect(load(folder)).rejects.toThrow(`a page of ${column.path_in_schema[0]} is faulty`)
  }
})

describe('on the Hub', () => {
  const source = 'hf://me/mlps@v1'
  async function serve(name: string, repo = 'me/mlps') {
    const hub = await serveDataset(at(name), repo, 'v1')
    onTestFinished(hub.close)
    vi.stubEnv('HF_ENDPOINT', hub.url)
    vi.stubEnv('HF_TOKEN', '')
    vi.stubEnv('HF_HUB_OFFLINE', '')
    for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined)
    return hub
  }

  test.for(['large', 'large-1.0-none', 'large-1.0-snappy', 'large-2.0-none', 'large-2.0-snappy'])(
    'opening %s reads its small columns, and a few of its weights to check them',
    async (name) => {
      const hub = await serve(name)
      const labels: string[] = []
      const { rows, notice } = await loadDataset(
        { source },
        { ...services, ...unwatched, home: scratchFolder(), progress: ({ label }) => labels.push(label) },
      )
      expect(rows).toEqual((await load(at('large'))).rows)
      expect(notice).toContain('only the first 256 of each row group were compared')
      expect(labels.at(-1)).toBe(`Reading ${source}: 2 of 2 MLPs`)
      expect(hub.bytesSent).toBeLessThan(0.06 * statSync(at(name, shard)).size)
    },
  )

  test('a dropped download names its file, resumes, and then opens offline', async () => {
    const [hub, home] = [await serve('large'), scratchFolder()]
    hub.dropAfter = 100_000
    await expect(load(source, {}, home)).rejects.toThrow(
      /download of data\/public-00000-of-00001.parquet .* broke off/,
    )
    Object.assign(hub, { dropAfter: Infinity, bytesSent: 0 })
    const { rows } = await load(source, {}, home)
    expect(hub.bytesSent).toBeLessThan(70_000)
    hub.close()
    expect((await load(source, { count: 2 }, home)).rows).toEqual(rows)
    await expect(load(source, {}, scratchFolder())).rejects.toThrow(/Cannot reach Hugging Face.*ECONNREFUSED/)
  })

  test('a busy Hub is asked again, after the wait that it names', async () => {
    const hub = await serve('plain')
    hub.refusals = [[408], [503], [429, { ratelimit: '"resolvers";r=0;t=2' }]]
    const labels: string[] = []
    const progress = ({ label }) => labels.push(label)
    const { rows } = await loadDataset(
      { source },
      { ...services, ...unwatched, home: scratchFolder(), progress },
    )
    expect(rows).toEqual((await load(at('plain'))).rows)
    expect(hub.askedAt[3] - hub.askedAt[2]).toBeGreaterThanOrEqual(2000)
    expect(labels[0]).toMatch(/^Hugging Face limits requests: going on in/)
  })

  test('a wait can be stopped, and one of hours is not begun', async () => {
    const hub = await serve('plain')
    hub.refusals = [
      [429, { 'retry-after': '7200' }],
      [429, { 'retry-after': '300' }],
    ]
    await expect(load(source, {}, scratchFolder())).rejects.toThrow(/asks for a wait of .* \(status 429\)/)
    const stop = new AbortController()
    const options = { ...services, home: scratchFolder(), signal: stop.signal, progress: () => stop.abort() }
    await expect(loadDataset({ source }, options)).rejects.toMatchObject({ name: 'AbortError' })
  })

  test('a gated dataset, whose files alone are refused, names HF_TOKEN', async () => {
    const hub = await serve('plain')
    hub.refusals = [[401], [401]]
    await expect(load(source, {}, scratchFolder())).rejects.toThrow(/status 401.*set HF_TOKEN/)
    vi.stubEnv('HF_TOKEN', 'hf_old')
    await expect(load(source, {}, scratchFolder())).rejects.toThrow('the token in HF_TOKEN is valid')
    expect(hub.askedAt).toHaveLength(2)
  })

  test.for([
    ['HTTP_PROXY', '', true],
    ['all_proxy', '', true],
    ['http_proxy', '127.0.0.1', false],
  ])('%s is honoured, with NO_PROXY=%s', async ([name, exempt, isUsed]) => {
    const hub = await serve('plain')
    vi.stubEnv(name, hub.proxy.url)
    vi.stubEnv('NO_PROXY', exempt)
    expect((await load(source, {}, scratchFolder())).rows).toHaveLength(3)
    expect(hub.proxy.tunnels >= 2).toBe(isUsed)
  })

  test('a saved range that is damaged is downloaded again', async () => {
    const [, home] = [await serve('large'), scratchFolder()]
    const { rows } = await load(source, {}, home)
    for (const name of readdirSync(home, { recursive: true }).filter((name) => /\d-\d+$/.test(name)))
      writeFileSync(join(home, name), readFileSync(join(home, name)).fill(0, 20, 36))
    expect((await load(source, { count: 2 }, home)).rows).toEqual(rows)
  })

  test('under protocol 2.0 every weight is compared, in a download that has been checked', async () => {
    const [, home] = [await serve('suite-last-layer'), scratchFolder()]
    const { rows } = await load(source, {}, home)
    expect(mlpKey(rows[1].mlp)).toBe(mlpKey((await load(at('suite-last-layer'))).rows[1].mlp))
    writeFileSync(rows[1].mlp.source.path, Buffer.alloc(100))
    await expect(load(source, {}, home)).rejects.toThrow('was damaged, and is deleted')
    expect((await load(source, {}, home)).rows).toEqual(rows)
  })

  test('a wrong revision or name is told apart', async () => {
    await serve('plain')
    await expect(load('hf://me/mlps@v9')).rejects.toThrow('has no revision "v9"')
    await expect(load('hf://me/other@v1')).rejects.toThrow('has no dataset me/other')
  })

  test('stored weights are downloaded whole, and forgetting the dataset deletes them', async () => {
    await serve('legacy')
    expect(await openDataset(services, { source }, unwatched)).toMatchObject({ protocol: '2.0', mlpCount: 3 })
    const { mlp } = (await load(source)).rows[2]
    const { path } = mlp.source as { path: string }
    expect(readFileSync(path).equals(readFileSync(at('legacy', shard)))).toBe(true)
    await openDataset(services, { source: at('plain') }, unwatched)
    for (const entry of listDatasets(services.store)) forgetDataset(services, entry.source, entry.split)
    expect([listDatasets(services.store), existsSync(path), existsSync(at('plain', shard))]).toEqual([
      [],
      false,
      true,
    ])
  })

  test('the official mini split opens from its built-in seeds when the Hub cannot be reached', async () => {
    ;(await serve('plain')).close()
    const { rows, notice } = await load(officialDataset('phase2'))
    expect(rows.map(({ mlp }) => mlp.source)).toEqual(miniSeeds.map((seed) => ({ kind: 'root', seed })))
    expect(notice).toContain("Whetstone's own truth")
    await expect(load(officialDataset('phase2'), { split: 'full' })).rejects.toThrow('Cannot reach')
  })

  test('pages and redirects are followed, and the token goes to the Hub alone', async () => {
    const hub = await serve('large')
    vi.stubEnv('HF_TOKEN', 'hf_test\r\n')
    expect((await load(source, {}, scratchFolder())).rows).toHaveLength(2)
    expect(hub.tokens).toEqual({ hub: new Set(['Bearer hf_test']), storage: new Set([undefined]) })
  })

  test('HF_HUB_OFFLINE downloads nothing, even of a dataset that is partly here', async () => {
    const [hub, home] = [await serve('large'), scratchFolder()]
    hub.dropAfter = 100_000
    await expect(load(source, {}, home)).rejects.toThrow('broke off')
    Object.assign(hub, { dropAfter: Infinity, bytesSent: 0 })
    vi.stubEnv('HF_HUB_OFFLINE', '1')
    await expect(load(source, {}, home)).rejects.toThrow('HF_HUB_OFFLINE is set')
    expect(hub.bytesSent).toBe(0)
  })
})
