/** Would the grader fail it? Its files are read, and then run as the grader runs them. */
import type { ParsedInput } from '#shared/api'
import type { Rehearsal } from '#shared/api/python'
import { conditionsSchema } from '#shared/api/runs'
import { rounds, type Round } from '#shared/contest/rounds'
import { suiteMlps, type Mlp } from '#shared/contest/seeds'
import { sum } from '#shared/contest/statistics'
import { firstMlpOf } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import type { Finding } from '#shared/meter/call-groups'
import type { Pipeline } from '#shared/pipeline/file'
import { isBarePython } from '#shared/pipeline/python'
import { submissionOf } from '../../interop/export/submission'
import { findGrader, installGrader } from '../../interop/harness/grader'
import { faultFindings, rehearsalFindings } from '../../interop/python/rehearsal-findings'
import type { Rehearsed } from '../../interop/python/rehearse'
import { codeFindings, packageFindings } from '../../interop/python/source-findings'
import { sourceOf } from '../../own-blocks/python/source'
import type { Watcher } from '../../runtime/jobs'
import { pythonIn, refuseUntrusted, type PythonEstimator } from '../../runtime/python/estimator'
import type { Services } from '../../runtime/services'
import { openBench, type Bench } from '../runs'

/** Before any MLP is graded. Neither holds an estimator to its budget. */
const smokeTests = [
  { name: '`whest validate`', width: 4, depth: 2, flopBudget: 100 },
  { name: "the grader's smoke test", width: 256, depth: 32, flopBudget: rounds.phase1.flopBudget },
]

function estimatorOf(bench: Bench, pipeline: Pipeline, asExport: boolean): PythonEstimator {
  const design = bench.design(pipeline)
  refuseUntrusted(design.program)
  if (isBarePython(pipeline) && !asExport) return pythonIn(design.program)[0].supplier
  const { files } = submissionOf(design, bench.catalogueOf(pipeline))
  const source = sourceOf(
    'the export',
    'the export',
    files.map(({ name, data }) => [name, Buffer.from(data)]),
  )
  return { source, round: bench.round, refusal: () => undefined, failure: () => null, spent: () => [] }
}

/** Errors first. Of those on one line with one remedy, the first stands for all. */
function inOrder(findings: readonly Finding[]): Finding[] {
  const sorted = findings.toSorted((a, b) => Number(b.level === 'error') - Number(a.level === 'error'))
  const keys = sorted.map(({ file, line, remedy, message }) =>
    [file, line, line === null ? message : remedy].join(),
  )
  return sorted.filter((_, at) => keys.indexOf(keys[at]) === at)
}

export async function rehearse(
  services: Services,
  { pipeline, suite, asExport, install }: ParsedInput<'startRehearse'>,
  watcher: Watcher,
): Promise<Rehearsal> {
  const { home, pool } = services
  const { signal, progress } = watcher
  const bench = await openBench(services, conditionsSchema.parse({ suite: firstMlpOf(suite) }), [], watcher)
  const { round, evaluator } = bench
  const [{ mlp }] = bench.members
  const estimator = estimatorOf(bench, pipeline, asExport)
  const { source } = estimator
  const grader = (await findGrader(home)) ?? (install ? await installGrader(home, watcher) : null)
  if (!grader)
    throw new UserError(
      "This needs flopscope's client and server, which are not here. Add --install-harness to make a virtual environment for them.",
    )

  const options = { signal, threads: pool.size }
  const attempt = (label: string, rules: Round, on: Mlp): Promise<Rehearsed> => {
    progress({ fraction: null, label })
    const { entry, className, files } = source
    const task = {
      grader,
      entry,
      className,
      files: [...files],
      round: rules,
      mlp: on,
      isBudgetEnforced: rules === round,
    }
    return pool.run('rehearse', task, options)
  }
  const main = await attempt("Through the grader's client and server", round, mlp)
  const isLoaded = main.fault?.stage !== 'setup'
  progress({ fraction: null, label: 'Under the local flopscope' })
  const local =
    isLoaded && main.fault?.type !== 'Hang'
      ? await evaluator.python.profile(estimator, mlp, options).catch((error) => {
          if (error instanceof UserError) return undefined // It may load only on the grader.
          throw error
        })
      : undefined
  const findings = [
    ...packageFindings(source),
    ...codeFindings(source, round, main.library),
    ...rehearsalFindings(main, round, source.entry, local),
  ]
  for (const { name, ...size } of main.fault ? [] : smokeTests) {
    if (size.width === round.width && size.depth === round.depth) continue
    const rules = { ...round, ...size }
    const rehearsed = await attempt(`As ${name}`, rules, suiteMlps(rules, '0', 1)[0])
    const where = `At width ${size.width} and depth ${size.depth}, as in ${name}`
    const remedy = 'Take every size from mlp.width and mlp.depth, or return something cheap for other shapes.'
    findings.push(...faultFindings(rehearsed, rules, where, remedy))
  }
  return {
    round,
    fingerprint: bench.design(pipeline).fingerprint,
    passed: findings.every(({ level }) => level !== 'error'),
    findings: inOrder(findings),
    measured: {
      flops: main.flops,
      calls: main.flops === undefined ? undefined : sum(main.lines.map(({ calls }) => calls)),
      setupSeconds: main.setup?.seconds,
      unmeteredSeconds: main.unmeteredSeconds,
      largestArrayBytes: Math.max(0, ...main.lines.map(({ largestBytes }) => largestBytes)) || undefined,
      peakBytes: main.peakBytes,
    },
  }
}
