// Time to an equal noise floor: `whetstone bake` beside `whest dataset bake`, whole commands on all cores.
// TORCH_WHEST may name the `whest` of an environment that has PyTorch, to time that back end too.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { rounds } from '#shared/contest/rounds'
import { formatInteger } from '#shared/format'
import { projectRoot, whest } from '#test/tools'
import { fairEnvironment as env, report, timeOnce } from './measure'

const bin = join(projectRoot, 'bin/whetstone.js')
const torchWhest = process.env.TORCH_WHEST

/** In a new folder, which is also the home, so that nothing is at hand. */
function secondsOf(program: string, args: string[]): Promise<number> {
  const cwd = mkdtempSync(join(process.env.WHETSTONE_HOME!, 'bake-'))
  writeFileSync(join(cwd, 'seeds.json'), '[2718]')
  return timeOnce(() =>
    execFileSync(program, args, { cwd, env: { ...env, WHETSTONE_HOME: cwd }, stdio: 'pipe' }),
  )
}

// These build and load what they need, which is not timed.
await secondsOf(process.execPath, [bin, '--version'])
await secondsOf(whest, ['version'])

const rows: Record<string, string | number>[] = []
for (const [{ width, depth }, samples] of [
  [rounds.phase1, 2e6],
  [rounds.phase2, 5e5],
] as const) {
  const size = ['--width', width, '--depth', depth, '--n-samples', samples, '--n-mlps', 1].map(String)
  const theirs = ['dataset', 'bake', ...size, '--mlp-seeds', 'seeds.json', '--output', 'dataset']
  const ours = [bin, 'bake', ...size, '--mlp-seeds', '2718', '--backend', 'cpu']
  const numpy = await secondsOf(whest, theirs)
  const torch = torchWhest
    ? await secondsOf(torchWhest, [...theirs, '--torch', '--device', 'cpu'])
    : undefined
  const chosen = await secondsOf(process.execPath, ours)
  const float32 = await secondsOf(process.execPath, [...ours, '--method', 'float32'])
  const fastest = Math.min(numpy, torch ?? Infinity)
  rows.push({
    shape: `${width}×${depth}`,
    'plain samples': formatInteger(samples),
    'whest, s': numpy,
    'whest --torch, s': torch ?? 'not run',
    'Whetstone, s': chosen,
    'times faster': fastest / chosen,
    'float32 only, s': float32,
    'float32 only, times faster': fastest / float32,
  })
}
report('Ground truth of equal precision for one MLP', rows)
