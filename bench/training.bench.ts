// What a gradient costs, how soon it fits a chain's gains, and the corrector's step and bill.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { fitRequestSchema } from '#shared/api/experiments'
import { trainRequestSchema } from '#shared/api/training'
import type { NodeId, Program } from '#shared/array/program'
import { builtInBlocks } from '#shared/blocks/index'
import { resolveRound, rounds } from '#shared/contest/rounds'
import { suiteMlps } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { formatPercent } from '#shared/format'
import { bill } from '#shared/meter/bill'
import { compile } from '#shared/pipeline/compile'
import { withParameter } from '#shared/pipeline/overrides'
import { parameterValues } from '#shared/pipeline/parameters'
import { presetNamed } from '#shared/pipeline/presets/index'
import { withStep } from '#test/steps'
import { openBackend, type Inputs } from '../src-main/backends'
import { tutorFor } from '../src-main/experiments/fitting/gradients'
import { knobsOf } from '../src-main/experiments/fitting/knobs'
import { objectiveOf } from '../src-main/experiments/fitting/objective'
import { search } from '../src-main/experiments/fitting/search'
import { openBench } from '../src-main/experiments/runs'
import { truthOf } from '../src-main/experiments/suites'
import { TRUTH, lessonOf } from '../src-main/experiments/training/lesson'
import { train } from '../src-main/experiments/training/train'
import { unwatched } from '../src-main/runtime/jobs'
import { createServices } from '../src-main/runtime/services'
import { newHome } from './commands'
import { fairEnvironment as env, report, timeSideBySide } from './measure'

const pipeline = presetNamed('phase2-best')
const gains = builtInBlocks.get('chain-gains')!.declaration.parameters.filter(({ kind }) => kind === 'number')
const narrow = { round: 'phase2', width: 256, depth: 16 } as const
const seeded = (count: number, seed = '1000'): object => ({ kind: 'seed', seed, count })

async function gradients(): Promise<void> {
  const backend = await openBackend('cpu')
  const paths = gains.map(({ name }) => `gains.${name}`)
  const rows = []
  for (const round of [resolveRound(narrow), rounds.phase2]) {
    const weights = generateWeights(suiteMlps(round, '1000', 1)[0])
    const inputs: Inputs = Object.fromEntries([
      ...paths.map((path) => [path, parameterValues(pipeline, path, round, builtInBlocks).values]),
      [TRUTH, new Float32Array(round.depth * round.width)],
    ])
    const plain = compile(pipeline, round)
    const { program } = lessonOf({ pipeline, round, catalogue: builtInBlocks, paths, loss: 'last' })
    async function secondsOf(each: Program, wanted: NodeId[]): Promise<number> {
      const prepared = await backend.prepare(each, { wanted })
      const run = (): Promise<unknown> => prepared.run({ weights, seed: 0, inputs })
      const { seconds } = await timeSideBySide({ seconds: run }, round.width > 256 ? 1 : 5)
      await prepared.dispose()
      return seconds
    }
    const forward = await secondsOf(plain, [plain.output])
    const slopes = await secondsOf(
      program,
      ['loss', ...paths].map((name) => program.results[name]),
    )
    rows.push({
      shape: `${round.width}×${round.depth}`,
      ...{ 'forward (s)': forward, 'with its gradient (s)': slopes, ratio: slopes / forward },
      'peak memory (GB)': process.resourceUsage().maxRSS * 1024e-9,
    })
  }
  await backend.dispose()
  report(`phase2-best, with the gradient along its ${paths.length} gains`, rows)
}

/** The seconds and the training score after each step. The truth is baked first. */
async function fitCourse(method: 'gradients' | 'differences'): Promise<{ seconds: number; score: number }[]> {
  const request = fitRequestSchema.parse({
    pipeline: gains.reduce((each, gain) => withParameter(each, `gains.${gain.name}`, gain.default), pipeline),
    suite: { round: narrow, mlps: seeded(8) },
    truth: { samples: 500_000 },
    parameters: gains.map(({ name }) => ({ block: 'gains', parameter: name })),
  })
  const services = createServices({ home: newHome() })
  const bench = await openBench(services, request, [], unwatched)
  await truthOf(services, bench.members, request, unwatched)
  const startedAt = performance.now()
  const knobs = knobsOf(request, builtInBlocks)
  const tutor =
    method === 'gradients' ? tutorFor(services, request, bench, knobs, unwatched.signal) : undefined
  const objective = await objectiveOf(services, request, bench, knobs, unwatched, tutor)
  const course = []
  for await (const { score } of search(objective, knobs, request.maxSteps))
    course.push({ seconds: (performance.now() - startedAt) / 1000, score })
  services.close()
  return course
}

async function fits(): Promise<void> {
  const courses = { differences: await fitCourse('differences'), gradients: await fitCourse('gradients') }
  const goal = 1.01 * courses.differences.at(-1)!.score
  report(
    "Fitting phase2-best's gains from 1, on 8 MLPs at 256×16",
    Object.entries(courses).map(([by, course]) => ({
      by,
      steps: course.length - 1,
      'score, over the start': course.at(-1)!.score / course[0].score,
      'to the end (s)': course.at(-1)!.seconds,
      "to within 1% of differences' score (s)": course.find(({ score }) => score <= goal)?.seconds ?? 'never',
    })),
  )
}

async function steps(): Promise<void> {
  const services = createServices({ home: newHome() })
  const { looks } = await train(
    services,
    trainRequestSchema.parse({
      ...{ pipeline, suite: { round: narrow, mlps: seeded(64) }, truth: { samples: 20_000 } },
      ...{ steps: 1000, test: seeded(3, '1001') },
    }),
    unwatched,
  )
  services.close()
  const stepping = looks.filter(({ step }) => step > 0)
  const [first, last] = [stepping[0], stepping.at(-1)!]
  const ours = (last.seconds - first.seconds) / (last.step - first.step)
  const { JAX_PYTHON } = process.env
  const script = [join(import.meta.dirname, 'time_jax.py'), '256', '16', '4']
  const jax = JAX_PYTHON ? Number(execFileSync(JAX_PYTHON, script, { env })) : NaN
  report('A step of a corrector after the chain, on 4 of 64 MLPs at 256×16', [
    { 'JAX (ms)': 1000 * jax, 'Whetstone (ms)': 1000 * ours, 'times faster': jax / ours },
  ])
}

function bills(): void {
  const plain = bill(compile(pipeline, rounds.phase2), rounds.phase2)
  const settings = [{}, { size: 0 }, { features: 'own' }, { place: 'inside' }]
  report(
    "What a corrector adds to phase2-best's bill at 1024×16",
    settings.map((setting) => {
      const program = compile(withStep(pipeline, 'chain', setting, 'corrector'), rounds.phase2)
      const { flops, calls } = bill(program, rounds.phase2)
      return {
        corrector: Object.entries(setting).flat().join('=') || 'the default',
        FLOPs: formatPercent(flops / plain.flops - 1),
        calls: calls - plain.calls,
      }
    }),
  )
}

const parts = { gradients, fits, steps, bills }
for (const name of process.env.PARTS?.split(',') ?? Object.keys(parts))
  await parts[name as keyof typeof parts]()
