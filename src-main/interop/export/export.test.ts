import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { parseTar } from 'nanotar'
import { expect, test } from 'vitest'
import { add, cast, constant, slice } from '#shared/array/index'
import { trace } from '#shared/array/trace'
import { builtInBlocks } from '#shared/blocks/index'
import { resolveRound, rounds } from '#shared/contest/rounds'
import { bill } from '#shared/meter/bill'
import { checkArchive } from '#shared/meter/checklist'
import { exportMemory } from '#shared/meter/memory'
import { parsePipeline, type Pipeline } from '#shared/pipeline/file'
import { withParameter } from '#shared/pipeline/overrides'
import { presetNamed } from '#shared/pipeline/presets/index'
import { withRound } from '#shared/pipeline/round'
import { scratchFolder } from '#test/scratch'
import { runScript, whestAll } from '#test/whest'
import { designOf } from '../../runtime/design'
import { membersOf, packArchive, unpackArchive } from './archive'
import { entriesOf, submissionOf } from './submission'
import { writeSubmission } from './write'

const round = resolveRound({ width: 32, depth: 32 })
const submission = (pipeline: Pipeline, where = round) =>
  submissionOf(designOf(pipeline, where, builtInBlocks))
const covariance = presetNamed('covariance')
const namesIn = (folder: string) =>
  parseTar(new Uint8Array(gunzipSync(readFileSync(join(folder, 'submission.tar.gz'))))).map(
    ({ name, type }) => `${type} ${name}`,
  )

/** Its prediction is a weight matrix plus a table of each dtype. */
function withTables() {
  const values = (scale: number) => Array.from({ length: 1024 }, (_, index) => (index % 2) * scale)
  const program = trace(round, ([W]) => {
    const tables = (['float32', 'float64', 'int64', 'bool'] as const).map((dtype, index) =>
      cast(constant(values([0.25, 0.5, 2, 1][index]), [32, 32], dtype), 'float32'),
    )
    return { output: tables.reduce((total, table) => add(total, table), slice(W, 0, 0, 32)) }
  })
  return { ...designOf(covariance, round, builtInBlocks), program, bill: bill(program, round) }
}

test('an export holds the pipeline, and an archive of the estimator alone, whatever lies beside it', async () => {
  const folder = scratchFolder()
  mkdirSync(join(folder, '.venv'))
  for (const name of ['.env', '.venv/key.pem', 'helper.py']) writeFileSync(join(folder, name), 'secret')
  await writeSubmission(submission(covariance), folder, false)
  expect(namesIn(folder)).toEqual(['file estimator.py', 'file manifest.json'])
  expect(parsePipeline(readFileSync(join(folder, 'pipeline.json'), 'utf8'))).toEqual(
    withRound(covariance, round),
  )
})

test('an export replaces its own files, and never an edited one unasked', async () => {
  const folder = scratchFolder()
  const estimator = join(folder, 'estimator.py')
  await writeSubmission(submissionOf(withTables()), folder, false)
  expect(await writeSubmission(submission(covariance), folder, false)).toMatchObject({ state: 'written' })
  expect(existsSync(join(folder, 'tables.npz'))).toBe(false)

  appendFileSync(estimator, '# mine\n')
  const contents = () => readdirSync(folder).map((name) => readFileSync(join(folder, name)))
  const before = contents()
  const champion = submission(presetNamed('champion'))
  expect(await writeSubmission(champion, folder, false)).toEqual({
    state: 'edited',
    folder,
    edited: ['estimator.py'],
  })
  expect(contents()).toEqual(before)
  await writeSubmission(champion, folder, true)
  expect(readFileSync(estimator, 'utf8')).toBe(champion.source)

  const project = scratchFolder()
  writeFileSync(join(project, 'estimator.py'), 'my own')
  expect(await writeSubmission(champion, project, false)).toMatchObject({ edited: ['estimator.py'] })
  await expect(writeSubmission(champion, join(project, 'estimator.py'), false)).rejects.toThrow(
    'Cannot write to',
  )
})

test('what would fail on the grader is not written, and the refusal names the block and the remedy', async () => {
  const folder = scratchFolder()
  const greedy = submission(withParameter(presetNamed('champion'), 'points.rows', 100_000), rounds.phase1)
  await expect(writeSubmission(greedy, folder, true)).rejects.toThrow(
    /Budget: .* block "forward"\. .* Lower a sample count/,
  )
  expect(readdirSync(folder)).toEqual([])
})

test('a table is shipped and loads, and an archive without it is blocked; a faulty archive is caught as whest catches it', async () => {
  const folder = scratchFolder()
  const made = submissionOf(withTables())
  await writeSubmission(made, folder, false)
  expect(namesIn(folder)).toEqual(['file estimator.py', 'file tables.npz', 'file manifest.json'])
  expect(checkArchive(made.source, entriesOf(made.files.slice(0, 1)))).toMatchObject({
    state: 'fail',
    remedy: expect.stringContaining('tables.npz'),
  })

  const zeros = Array.from({ length: 32 }, () => Array.from({ length: 32 }, () => Array<number>(32).fill(0)))
  const [{ means }] = runScript<{ means: string[] }[]>('run_estimators.py', [
    { folder, weights: zeros, seed: 0 },
  ])
  expect(means.map(Number)).toEqual(Array.from({ length: 1024 }, (_, index) => (index % 2) * 3.75))

  const changed = membersOf(made.files).with(0, {
    name: 'estimator.py',
    data: Buffer.from(made.source.replace('import', 'imporT')),
  })
  const faulty = {
    directory_entry: membersOf([...made.files, { name: 'tools/', data: new Uint8Array() }]),
    sha256_mismatch: changed,
  }
  for (const [code, members] of Object.entries(faulty)) {
    expect(() => unpackArchive(packArchive(members))).toThrow(code)
    writeFileSync(join(folder, code), packArchive(members))
  }
  const answers = whestAll(
    Object.fromEntries(
      ['submission.tar.gz', ...Object.keys(faulty)].map((name) => [
        name,
        ['validate-package', join(folder, name)],
      ]),
    ),
  )
  expect(answers['submission.tar.gz'].status).toBe(0)
  for (const code of Object.keys(faulty)) expect(answers[code].stdout).toContain(`"${code}"`)
})

test('the estimate of memory covers what flopscope really holds, with little to spare', async () => {
  const folder = scratchFolder()
  const made = submission(covariance, resolveRound({ width: 2048, depth: 2 }))
  await writeSubmission(made, folder, false)
  const measured = runScript<number>('peak_memory.py', { folder, width: 2048, depth: 2 })
  // tracemalloc also counts Python's own objects, which the checklist allows for apart from the arrays.
  const objects = 2 ** 20
  expect((exportMemory(made.design.program).bytes + objects) / measured).toSatisfy(
    (ratio) => ratio >= 1 && ratio < 1.3,
  )
})

test('names, notes and paths stay text', async () => {
  const hostile = `a""" + 1/0 + """ ''' {mlp} {{x}} \\N{DASH} \\\nimport numpy\r raise SystemExit # é\u2028\0 \\`
  const pipeline = {
    ...covariance,
    name: hostile,
    note: `# coding: ascii\n\n${hostile}`,
    blocks: covariance.blocks.map((block) => ({ ...block, label: hostile })),
  }
  const folder = join(scratchFolder(), process.platform === 'win32' ? "it's {a} b" : `it's "{a}"\nb`)
  await writeSubmission(submission(pipeline), folder, false)
  const { flops } = designOf(pipeline, round, builtInBlocks).bill
  const [findings] = runScript<{ docstring: string }[]>('inspect_exports.py', [
    { folder, width: 32, depth: 32, bill: flops },
  ])
  expect(findings).toMatchObject({
    imports: ['flopscope', 'whestbench'],
    float32: { flops, sound: true, fellBack: false },
  })
  expect(findings.docstring).toContain(
    `a""" + 1/0 + """ ''' {mlp} {{x}} \\N{DASH} \\ import numpy raise SystemExit # é \\`,
  )
})
