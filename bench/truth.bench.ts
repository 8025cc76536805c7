// Time to an equal noise floor: `whetstone bake` beside `whest dataset bake`, whole commands on all cores.
// TORCH_WHEST may name the `whest` of an environment that has PyTorch, to time that back end too.
// SCALE=0.02 takes that share of the samples, to try the benchmark itself.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { rounds, type Shape } from '#shared/contest/rounds'
import { formatInteger } from '#shared/format'
import { projectRoot, whest } from '#test/tools'
import { fairEnvironment, report, timeOnce } from './measure'

const home = process.env.WHETSTONE_HOME!
const bin = join(projectRoot, 'bin/whetstone.js')
const torchWhest = process.env.TORCH_WHEST
const scale = Number(process.env.SCALE ?? 1)

/** In a new folder, which is also the home, so that nothing is at hand. */
function secondsOf(program: string, args: (string | number)[], settings = {}): Promise<number> {
  const cwd = mkdtempSync(join(home, 'bake-'))
  writeFileSync(join(cwd, 'seeds.json'), '[2718]')
  const env = { ...fairEnvironment, ...settings, WHETSTONE_HOME: cwd }
  return timeOnce(() => execFileSync(program, args.map(String), { cwd, env, stdio: 'pipe' }))
}

const shapeOptions = ({ width, depth }: Shape): (string | number)[] => ['--width', width, '--depth', depth]
const bake = (shape: Shape, args: (string | number)[], settings = {}): Promise<number> =>
  secondsOf(process.execPath, [bin, 'bake', ...shapeOptions(shape), '--backend', 'cpu', ...args], settings)

/** The environment for each instruction set that this machine can show to both sides. */
function instructionSets(): Record<string, object> {
  const flags = existsSync('/proc/cpuinfo') ? readFileSync('/proc/cpuinfo', 'utf8') : ''
  if (!/avx(512)?_vnni/.test(flags)) return { "this machine's": {} }
  if (!flags.includes('cpuid_fault')) return { VNNI: {} }
  const library = join(home, 'hide_vnni.so')
  execFileSync('cc', ['-O2', '-shared', '-fPIC', '-o', library, join(projectRoot, 'bench/hide_vnni.c')])
  return { VNNI: {}, 'AVX2 alone': { LD_PRELOAD: library } }
}

// These build and load what they need, which is not timed.
await secondsOf(process.execPath, [bin, '--version'])
await secondsOf(whest, ['version'])

const rows: Record<string, string | number>[] = []
for (const [instructions, settings] of Object.entries(instructionSets()))
  for (const [shape, samples] of [
    [rounds.phase1, 2e6 * scale],
    [rounds.phase2, 5e5 * scale],
  ] as const) {
    const theirs = (program: string, count: number, ...more: string[]): Promise<number> =>
      secondsOf(
        program,
        [
          'dataset',
          'bake',
          ...shapeOptions(shape),
          '--n-samples',
          count,
          '--n-mlps',
          1,
          '--mlp-seeds',
          'seeds.json',
          '--output',
          'dataset',
          ...more,
        ],
        settings,
      )
    const numpy = await theirs(whest, samples)
    const torch = torchWhest ? await theirs(torchWhest, samples, '--torch', '--device', 'cpu') : undefined
    const ours = await bake(shape, ['--n-samples', samples, '--mlp-seeds', 2718], settings)
    // Ours keeps the MLP's set-up, which theirs loses with its start-up.
    const theirStart = await theirs(whest, 8)
    const ourStart = await bake({ width: 4, depth: 2 }, ['--n-samples', 8, '--mlp-seeds', 2718], settings)
    rows.push({
      instructions,
      shape: `${shape.width}×${shape.depth}`,
      'plain samples': formatInteger(samples),
      'whest, s': numpy,
      'whest --torch, s': torch ?? 'not run',
      'Whetstone, s': ours,
      'times faster': Math.min(numpy, torch ?? Infinity) / ours,
      'start-up left out': (numpy - theirStart) / (ours - ourStart),
    })
  }
report('Ground truth of equal precision for one MLP', rows)

const batches: Record<string, string | number>[] = []
for (const [width, depth, floor, mlps] of [
  [256, 8, 1e-7, 32],
  [256, 16, 1e-7, 32],
  [256, 32, 1e-7, 32],
  [300, 20, 1e-7, 16],
  [1024, 16, 1e-7, 4],
  [1024, 16, 2e-8, 2],
  [2048, 4, 1e-6, 2],
]) {
  const count = Math.ceil(mlps * scale)
  const seconds = await bake({ width, depth }, [
    '--noise-floor',
    floor / scale,
    '--seed',
    2718,
    '--n-mlps',
    count,
  ])
  batches.push({
    shape: `${width}×${depth}`,
    'noise floor': (floor / scale).toExponential(0),
    MLPs: count,
    's for each': seconds / count,
    'MLPs an hour': Math.round((3600 * count) / seconds),
  })
}
report('Coarse truth for many MLPs', batches)
