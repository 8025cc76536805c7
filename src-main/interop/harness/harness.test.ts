import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { runRequestSchema } from '#shared/api/runs'
import { builtInBlocks } from '#shared/blocks/index'
import { resolveRound } from '#shared/contest/rounds'
import { withParameter } from '#shared/pipeline/overrides'
import { presetNamed } from '#shared/pipeline/presets/index'
import { patience, whetstone } from '#test/commands'
import { scratchFolder } from '#test/scratch'
import { python } from '#test/tools'
import { designOf } from '../../runtime/design'
import { unwatched } from '../../runtime/jobs'
import { createServices } from '../../runtime/services'
import { archiveOf, submissionOf } from '../export/submission'
import { requireHarness, systemPython } from './python'
import { verify } from '../../experiments/verify'

const round = { round: 'phase1', width: 16, depth: 4 } as const
const pipeline = withParameter(presetNamed('champion'), 'points.rows', 100)
const request = runRequestSchema.parse({
  pipeline,
  suite: { round, mlps: { kind: 'seed', seed: '1', count: 2 } },
  truth: { samples: 20_000 },
  backend: 'cpu',
})
const submission = (rows: number) =>
  submissionOf(designOf(withParameter(pipeline, 'points.rows', rows), resolveRound(round), builtInBlocks))

function open() {
  const services = createServices({ home: scratchFolder(), cores: 1 })
  onTestFinished(services.close)
  vi.stubEnv('WHETSTONE_PYTHON', python)
  return services
}

afterEach(() => vi.unstubAllEnvs())

test("Verify fails an archive that is not the pipeline's own, and warns of a slow setup()", async () => {
  const other = submission(50)
  const slow = `${other.source}\n    def setup(self, ctx, first=setup):\n        __import__("time").sleep(3 * ("whestbench.subprocess_worker" in sys.modules))\n        first(self, ctx)\n`
  const archive = archiveOf({ ...other, files: [{ name: 'estimator.py', data: Buffer.from(slow) }] })
  const { passed, readings } = await verify(open(), request, submission(100), archive, unwatched)
  expect(passed).toBe(false)
  expect(readings.filter(({ state }) => state === 'fail').map(({ title }) => title)).toEqual([
    'FLOPs',
    'Final-layer MSE',
  ])
  expect(readings.at(-1)).toMatchObject({ title: 'Set-up time', state: 'warn' })
})

test.for(['SIGKILL', 'SIGTERM'])('%s leaves nothing of a running estimator.py behind', async (signal) => {
  const [home, temporary] = [scratchFolder(), scratchFolder()]
  const [path, pids] = [join(home, 'hangs.py'), join(home, 'pids')]
  writeFileSync(
    path,
    `import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
with open(${JSON.stringify(pids)}, "w") as file: file.write(f"{os.getpid()} {child.pid}")
time.sleep(100)`,
  )
  vi.stubEnv('WHETSTONE_PYTHON', python)
  vi.stubEnv('TMPDIR', temporary)
  const command = whetstone(
    ['run', path, ...'--width 4 --depth 2 --n-mlps 1 --n-samples 1000'.split(' ')],
    home,
  )
  await vi.waitFor(() => expect(readFileSync(pids, 'utf8')).toContain(' '), patience)
  const left = () => readdirSync(temporary).filter((name) => name.startsWith('whetstone-'))
  expect(left()).toHaveLength(1)
  command.kill(signal)
  await vi.waitFor(
    () => {
      // One that has ended but is not yet reaped shows as Z.
      const states = spawnSync('ps', ['-o', 'stat=', '-p', readFileSync(pids, 'utf8')], {
        encoding: 'utf8',
      }).stdout
      expect([states.replaceAll(/Z\S*/g, '').trim(), left()]).toEqual(['', []])
    },
    { timeout: 20_000 },
  )
})

test('a python3 that is too old is passed over for a newer one', async () => {
  const folder = scratchFolder()
  const pretend = (name, version) =>
    writeFileSync(
      join(folder, name),
      `#!/bin/sh\nexec ${python} -c "import sys; sys.version_info = ${version}; $2"\n`,
      { mode: 0o755 },
    )
  vi.stubEnv('PATH', folder)
  pretend('python3', '(3, 9)')
  await expect(systemPython()).rejects.toThrow('needs Python 3.10')
  pretend('python3.12', '(3, 12)')
  expect(await systemPython()).toBe(join(folder, 'python3.12'))
})

test('a missing Python is named', async () => {
  const home = scratchFolder()
  vi.stubEnv('PATH', home)
  vi.stubEnv('WHETSTONE_PYTHON', '')
  await expect(requireHarness(home)).rejects.toThrow('needs Python 3.10 or later, and there is none')
  vi.stubEnv('WHETSTONE_PYTHON', join(home, 'python'))
  await expect(requireHarness(home)).rejects.toThrow('there is no such program')
  vi.stubEnv('WHETSTONE_PYTHON', process.execPath)
  await expect(requireHarness(home)).rejects.toThrow('has no whestbench')
})
