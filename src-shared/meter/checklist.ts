/** What the grader will make of a design, before a submission is spent on finding out. */
import { sizeOf, type Node, type Program } from '../array/program'
import { runnerFor, SUBPROCESS_BYTES } from '../contest/official'
import type { Round } from '../contest/rounds'
import type { Failure } from '../contest/score-types'
import {
  formatBytes,
  formatCount,
  formatInteger,
  formatPercent,
  formatScientific,
  formatSeconds,
} from '../format'
import { FREE_SHARE, heaviest, type Bill } from './bill'
import { CLOSE, graderLimits } from './limits'
import { largestArray, processMemory } from './memory'
import { price } from './prices'
import { localUnmeteredSeconds, setupSeconds, tally, wallSeconds } from './time'

export interface Lever {
  block: string
  parameter: string
  title: string
}

export interface Levers {
  /** The nearest parameter, in a block or before it, that its bill grows with. */
  sizing(payer: string | undefined): Lever | undefined
  /** The parameter that trades calls for FLOPs. */
  calls: Lever | undefined
}

export interface CheckItem {
  id:
    | 'budget'
    | 'calls'
    | 'array'
    | 'memory'
    | 'time'
    | 'setup'
    | 'precision'
    | 'imports'
    | 'archive'
    | 'trial'
    | 'python'
  title: string
  /** A failure blocks the export. */
  state: 'pass' | 'warn' | 'fail'
  /** The measurement beside its limit. */
  reading: string
  /** Unless it passes: the block most to blame, where one is, and what to do. */
  block?: string
  remedy?: string
  /** The parameter to change, which is often in another block than the one that pays. */
  lever?: Lever
}

export interface Subject {
  program: Program
  round: Round
  bill: Bill
  levers?: Levers
}

function judged(fails: boolean, warns: boolean, item: Omit<CheckItem, 'state'>): CheckItem {
  const { block, remedy, ...plain } = item
  return fails || warns ? { ...item, state: fails ? 'fail' : 'warn' } : { ...plain, state: 'pass' }
}

function budget({ round, bill }: Subject): CheckItem {
  const room = round.flopBudget - bill.effectiveCompute
  const lacksCast = room < bill.castAllowance
  // The time is an estimate, and some graded runs have taken twice as long.
  const lacksTime = room - bill.castAllowance < bill.effectiveCompute - bill.flops
  const cause =
    room < 0
      ? `It is ${formatInteger(-room)} FLOPs over, so every prediction would be zeroed.`
      : lacksCast
        ? `It leaves less than the ${formatInteger(bill.castAllowance)} FLOPs that float64 weights cost to convert.`
        : 'Unmetered time is billed in this round, and a slow grader would take it over.'
  return judged(room < 0 || (lacksCast && round.name !== 'custom'), lacksTime, {
    id: 'budget',
    title: 'Budget',
    reading: `${formatScientific(bill.effectiveCompute)} of ${formatScientific(round.flopBudget)} FLOPs (${formatPercent(bill.utilization)})`,
    block: heaviest(bill, 'effectiveCompute'),
    remedy: `${cause} Lower a sample count or a rank, or press Fit to budget.`,
  })
}

function calls({ program, round, bill }: Subject): CheckItem {
  const cap = round.residualLimitSeconds ?? Infinity
  const { secondsPerCall } = graderLimits.slowest
  const worst = bill.calls * secondsPerCall
  const local = localUnmeteredSeconds(program)
  const usual = `${formatInteger(bill.calls)}, about ${formatSeconds(bill.unmeteredSeconds)} unmetered`
  return judged(worst > cap, Math.max(worst, local) > CLOSE * cap, {
    id: 'calls',
    title: 'Calls',
    reading:
      cap === Infinity
        ? `${usual} and billed`
        : `${usual}, ${formatSeconds(worst)} at worst, of ${formatSeconds(cap)}`,
    block: heaviest(bill, 'calls'),
    remedy:
      worst > CLOSE * cap
        ? `On the grader's slowest day, MLPs fail from ${formatInteger(Math.ceil(cap / secondsPerCall))} calls. Use fewer Strassen levels, chunks or iterations, or raise Strassen's price of a call.`
        : `That fits the grader, but a local \`whest run\` takes about ${formatSeconds(local)}, and may zero an MLP. Raise Strassen's price of a call, or add --no-residual-wall-time-limit there.`,
  })
}

function array({ program }: Subject): CheckItem {
  const { bytes, block } = largestArray(program)
  const limits = graderLimits.arrayBytes
  return judged(bytes > limits.block, bytes > limits.warn, {
    id: 'array',
    title: 'Largest array',
    reading: `${formatBytes(bytes)} of ${formatBytes(limits.block)}`,
    block,
    remedy: `The grader refuses an array over its limit, and has failed on ones over ${formatBytes(limits.warn)}. Use fewer rows, or share them between two samplers.`,
  })
}

function memory({ program, round }: Subject): CheckItem {
  const { bytes, block } = processMemory(program)
  const limit = round.memoryLimitBytes ?? Infinity
  const isClose = bytes > CLOSE * limit
  return judged(bytes > limit, isClose || runnerFor(bytes) === 'local', {
    id: 'memory',
    title: 'Peak memory',
    reading: `about ${formatBytes(bytes)}${limit < Infinity ? ` of ${formatBytes(limit)}` : ', with no limit'}`,
    block,
    remedy: isClose
      ? 'An MLP that runs out of memory fails. Use fewer rows or a lower rank, or keep samples at fewer layers.'
      : `That fits the round, but \`whest run --runner subprocess\` allows ${formatBytes(SUBPROCESS_BYTES)} in every round. Use --runner local.`,
  })
}

function time({ program, round }: Subject): CheckItem {
  const { total, block } = wallSeconds(program)
  const [worst, limit] = [total * graderLimits.slowest.wallFactor, round.wallLimitSeconds]
  return judged(worst > limit, worst > CLOSE * limit, {
    id: 'time',
    title: 'Time for one MLP',
    reading: `about ${formatSeconds(total)}, ${formatSeconds(worst)} at worst, of ${limit} s`,
    block,
    remedy: 'An MLP that runs out of time fails. Use fewer rows, a lower rank or fewer Strassen levels.',
  })
}

function setup({ program }: Subject): CheckItem {
  const { total, block } = setupSeconds(program)
  const limits = graderLimits.setupSeconds
  return judged(total * graderLimits.slowest.wallFactor > limits.block, total >= limits.warn, {
    id: 'setup',
    title: 'Set-up time',
    reading: `about ${formatSeconds(total)} of ${limits.block} s`,
    block,
    remedy: `A slow setup() fails the whole submission, as ${limits.warn} s has done when several started together. Make the fixed tables smaller.`,
  })
}

/** One float64 value doubles the price of all that it touches. */
function precision({ program, bill }: Subject): CheckItem {
  const isWide = (node: Node): boolean => !node.setup && node.dtype === 'float64' && sizeOf(node.shape) > 1
  const { total, block } = tally(program, isWide, price)
  const share = total / Math.max(1, bill.flops)
  const first = program.nodes.find((node) => isWide(node) && node.block === block)
  return judged(false, share > 0.1 && bill.utilization > FREE_SHARE, {
    id: 'precision',
    title: 'Float64 work',
    reading: `${formatPercent(share)} of the FLOPs`,
    block,
    remedy: `Float64 costs double, starting here with ${first?.op}. Cast to float32 where the digits are not needed.`,
  })
}

export function checkProgram(subject: Subject): CheckItem[] {
  return [budget, calls, array, memory, time, setup, precision].map((check) => {
    const item = check(subject)
    if (item.state === 'pass' || item.id === 'precision') return item
    return {
      ...item,
      lever: item.id === 'calls' ? subject.levers?.calls : subject.levers?.sizing(item.block),
    }
  })
}

/** Python's strings and comments, in which users' own words stand. */
const prose = /"""(?:[^\\]|\\.)*?"""|"(?:[^"\\\n]|\\.)*"|#[^\n]*/gs

export function checkImports(source: string): CheckItem {
  const statements = source.replace(prose, '').matchAll(/^\s*(?:import|from) (\w+)/gm)
  const modules = [...new Set(Array.from(statements, ([, module]) => module))]
  const foreign = modules.filter((module) => !graderLimits.modules.some((allowed) => allowed === module))
  return judged(foreign.length > 0, false, {
    id: 'imports',
    title: 'Imports',
    reading: modules.join(', '),
    remedy: `The grader does not allow ${foreign.join(', ')}. Use flopscope's own operations.`,
  })
}

/** `files` are all that the archive holds, beside its manifest. */
export function checkArchive(source: string, files: readonly { name: string; bytes: number }[]): CheckItem {
  const bytes = files.reduce((total, file) => total + file.bytes, 0)
  const loaded = Array.from(source.matchAll(/^ *[\w.]+ = fnp\.load\(.*"([\w.]+)"\)+$/gm), ([, name]) => name)
  const missing = loaded.find((name) => !files.some((file) => file.name === name))
  return judged(
    missing !== undefined || bytes > graderLimits.archiveBytes || files.length > graderLimits.archiveFiles,
    false,
    {
      id: 'archive',
      title: 'Archive size',
      reading: `${formatCount(files.length, 'file')}, ${formatBytes(bytes)} of ${formatBytes(graderLimits.archiveBytes)}`,
      remedy: missing
        ? `estimator.py loads ${missing}, which is not in the archive.`
        : 'Make the fixed tables smaller.',
    },
  )
}

/** `mlps` names what the design was run on. */
export function checkTrial(mlps: string, failure: Failure | null): CheckItem {
  return judged(failure !== null, false, {
    id: 'trial',
    title: 'Trial',
    reading: `${failure ? 'fails' : 'runs'} on ${mlps}`,
    remedy: `The grader would score that MLP as zeros: ${failure?.message}. Look for a square root, logarithm or division that needs a guard.`,
  })
}

export function describeProblem({ title, reading, block, remedy, lever }: CheckItem): string {
  return `${title}: ${reading}${block ? `, most of all in block "${block}"` : ''}. ${remedy}${lever ? ` Start with ${lever.block}.${lever.parameter}.` : ''}`
}
