/** What the harness answered, set beside our own figures and judged. */
import type { Reading } from '#shared/api/interop'
import type { Program } from '#shared/array/program'
import type { Score } from '#shared/contest/score-types'
import { mean } from '#shared/contest/statistics'
import { formatInteger, formatScientific, formatSeconds, missing } from '#shared/format'
import { graderLimits } from '#shared/meter/limits'
import { suppliedIn } from '#shared/meter/measured'
import { FLOPSCOPE_VERSION } from '#shared/meter/prices'
import { planOf } from '#shared/meter/strassen'
import { setupSeconds, wallSeconds } from '#shared/meter/time'
import type { Design } from '../../runtime/design'
import { failureOf, nameOf } from '../reports/audit'
import { extractJson } from '../reports/extract'
import type { Report } from '../reports/report'
import { lastWords, type Finished } from './python'

/** Whether rounding can change a choice, or is amplified, so that two right results differ by more than it. */
export function isSensitive({ nodes }: Program): boolean {
  return nodes.some((node) => node.op === 'argsort' || node.op === 'eigh' || planOf(node))
}

/** Rounding moves a prediction by about 1e-6, and so its MSE by twice that times its error. */
export function mseAgrees(ours: number, theirs: number, sensitive: boolean, slack = 0): boolean {
  return Math.abs(ours - theirs) <= (sensitive ? 0.03 : 1e-3) * ours + 2e-6 * Math.sqrt(ours) + 1e-12 + slack
}

export function validation(title: string, finished: Finished): Reading {
  const reading = { title, ours: missing, theirs: finished.ok ? 'passes' : 'fails' }
  if (!finished.stdout.includes('"ok"')) return { ...reading, state: 'fail', note: lastWords(finished) }
  type Finding = { message?: string; detail?: string; status?: string }
  const {
    error,
    issues = [],
    checks = [],
  } = extractJson(finished.stdout, title, /"ok":/) as {
    error?: Finding
    issues?: Finding[]
    checks?: Finding[]
  }
  const faults = [...(error ? [error] : []), ...issues, ...checks.filter(({ status }) => status === 'fail')]
  if (finished.ok && faults.length === 0) return { ...reading, state: 'pass' }
  return {
    ...reading,
    theirs: 'fails',
    state: 'fail',
    note: faults.map(({ message, detail }) => message ?? detail).join(' '),
  }
}

interface TimeLimit {
  seconds: number
  /** The option of `whest run` that lifts it. */
  lift: string
}

/** Where unmetered time is billed and not capped, the budget that the FLOPs leave is its limit. */
function unmeteredLimit({ round, bill }: Design): TimeLimit {
  return round.residualLimitSeconds === null
    ? {
        seconds: (round.flopBudget - bill.flops) / round.lambdaFlopsPerSecond,
        lift: '--lambda-flops-per-second 0',
      }
    : { seconds: round.residualLimitSeconds, lift: '--no-residual-wall-time-limit' }
}

/** Times vary from run to run, so one above this share of its limit may be over it the next time. */
const close = 0.8

/** A Python estimator's time on the grader is not estimated here. */
function timing(
  title: string,
  estimate: number | null,
  measured: number[],
  { seconds, lift }: TimeLimit,
): Reading {
  const longest = Math.max(...measured)
  const reading = {
    title,
    ours: estimate === null ? missing : `about ${formatSeconds(estimate)}`,
    theirs: formatSeconds(longest),
  }
  if (longest <= close * seconds) return { ...reading, state: 'pass' }
  const [where, outcome] = longest > seconds ? ['over', 'would'] : ['near', 'may']
  return {
    ...reading,
    state: 'warn',
    note: `On this machine it is ${where} the limit of ${formatSeconds(seconds)}, so a plain \`whest run\` here ${outcome} zero the MLP; add ${lift} to score it. Whetstone's figure is the estimate for the grader.`,
  }
}

export function setupTiming(program: Program, measured: number): Reading {
  const { warn, block } = graderLimits.setupSeconds
  const reading = {
    title: 'Set-up time',
    ours: suppliedIn(program).length > 0 ? missing : `about ${formatSeconds(setupSeconds(program).total)}`,
    theirs: formatSeconds(measured),
  }
  if (measured < warn) return { ...reading, state: 'pass' }
  return {
    ...reading,
    state: 'warn',
    note: `The grader allows ${block} s from the start of the process, and starts several at once. Submissions that took ${warn} s locally have failed whole. If this machine was idle, make the fixed tables smaller.`,
  }
}

export function measurements(design: Design, score: Score, report: Report): Reading[] {
  const { program, round, bill } = design
  const { mlps, meter } = report
  const failed = mlps.filter((mlp) => failureOf(mlp, round, report))
  const misbilled = mlps.findIndex((mlp, index) => mlp.flops_used !== score.mlps[index].flops)
  const shown = Math.max(0, misbilled)
  const differs = mlps.some(
    (mlp, index) => !mseAgrees(score.mlps[index].drawMse[0], mlp.final_layer_mse, isSensitive(program)),
  )
  const verdict = (note: string | false | undefined): Pick<Reading, 'state' | 'note'> =>
    note ? { state: 'fail', note } : { state: 'pass' }
  return [
    {
      title: 'Failed MLPs',
      ours: `${score.failedMlps} of ${mlps.length}`,
      theirs: `${failed.length} of ${mlps.length}`,
      ...verdict(
        failed.length > 0 && `On ${nameOf(failed[0])}, ${failureOf(failed[0], round, report)!.message}.`,
      ),
    },
    {
      title: 'FLOPs',
      ours: formatInteger(score.mlps[shown].flops),
      theirs: formatInteger(mlps[shown].flops_used),
      ...verdict(
        misbilled >= 0 &&
          `They must be equal. Ours are the prices of flopscope ${FLOPSCOPE_VERSION}, and this is ${meter}.`,
      ),
    },
    {
      title: 'Final-layer MSE',
      ours: formatScientific(score.officialMse, 5),
      theirs: formatScientific(mean(mlps.map((mlp) => mlp.final_layer_mse)), 5),
      ...verdict(differs && 'They differ by more than rounding.'),
    },
    timing(
      'Unmetered time',
      bill.unmeteredSeconds,
      mlps.map((mlp) => mlp.residual_wall_time_s),
      unmeteredLimit(design),
    ),
    timing(
      'Time for one MLP',
      bill.measured ? null : wallSeconds(program).total,
      mlps.map((mlp) => mlp.wall_time_s),
      { seconds: round.wallLimitSeconds, lift: '--wall-time-limit 3600' },
    ),
  ]
}
