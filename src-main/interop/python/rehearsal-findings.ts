/** What a rehearsal shows, held against the grader's limits. */
import { limitFailure, nonFiniteFailure } from '#shared/contest/mlp-score'
import type { Round } from '#shared/contest/rounds'
import { sum } from '#shared/contest/statistics'
import {
  formatBytes,
  formatCount,
  formatInteger,
  formatPercent,
  formatScientific,
  formatSeconds,
} from '#shared/format'
import { chargeOf } from '#shared/meter/bill'
import { billByLine } from '#shared/meter/by-line'
import { lineLabel, type Finding, type Line } from '#shared/meter/call-groups'
import { CLOSE, graderLimits } from '#shared/meter/limits'
import { measuredGraderSeconds, SLOW_SECONDS_PER_CALL } from '#shared/meter/time'
import type { Profile, Reading } from '../../runtime/python/estimator'
import { meansOf } from '../../runtime/python/readings'
import type { Mishap, Rehearsed } from './rehearse'

/** The same MLP under the local flopscope, with float32 weights. */
export type Local = Profile & { reading: Reading }

/** A graded entry with 166 failed one MLP in ten, and none once they were gone. The kit's example has 32. */
const manyConversions = 100

const castRemedy = 'Convert each matrix once, with fnp.asarray(W, dtype=fnp.float32).'

const shipRemedy = "Ship the file in the submission's folder, and find it from ctx.submission_dir."
const memoryRemedy =
  'Work in chunks, and delete large arrays. An einsum with three operands, or one twice, also takes a float64 copy of each.'

const remedies: [cause: RegExp, remedy: string][] = [
  [/'shape'/, 'Use x = x.reshape(…).'],
  [/immutable/, 'Build a new array, as with x = x + y, fnp.where or fnp.stack.'],
  [
    /'list' object cannot be interpreted as an integer/,
    'A tuple axis does not survive the trip to the server. Take one axis at a time.',
  ],
  [
    /\.namespace'/,
    "The grader's client has no flops.namespace. Take the labels out, or get it with getattr and a fallback.",
  ],
  [/too large/, 'Work in chunks of rows.'],
  [/memory/i, memoryRemedy],
  [
    /over the budget/,
    `Spend less. The grader's weights are float64, which doubles the price of all that they touch. ${castRemedy}`,
  ],
  [/FileNotFoundError/, shipRemedy],
  [/ModuleNotFoundError/, 'If it is a module of yours, ship it in the folder.'],
  [/callback/i, 'The server cannot call Python. Use whole-array operations.'],
  [/PosixPath|WindowsPath/, 'Give fnp.load a str, and not a Path.'],
]

function remedyFor({ deed }: Mishap, otherwise: string): string {
  return remedies.find(([cause]) => cause.test(deed))?.[1] ?? otherwise
}

const placed = (at: Line | null | undefined): Pick<Finding, 'file' | 'line'> => ({
  file: at?.file ?? null,
  line: at?.line ?? null,
})

function most<Row>(rows: readonly Row[], read: (row: Row) => number): Row | undefined {
  return rows.toSorted((a, b) => read(b) - read(a))[0]
}

function judged(
  fails: boolean,
  warns: boolean,
  at: Line | null | undefined,
  message: string,
  remedy: string,
): Finding[] {
  return fails || warns ? [{ level: fails ? 'error' : 'warning', ...placed(at), message, remedy }] : []
}

/** `where` begins each sentence. `otherwise` is the remedy for a fault that has none of its own. */
export function faultFindings(
  rehearsed: Rehearsed,
  { width }: Round,
  where: string,
  otherwise: string,
): Finding[] {
  const { fault, means, entry } = rehearsed
  const nonFinite = means && nonFiniteFailure(meansOf({ means }), width)
  if (nonFinite)
    return judged(
      true,
      false,
      entry,
      `${where}, ${nonFinite.message}.`,
      'Look for a square root, logarithm or division that needs a guard.',
    )
  if (!fault) return []
  const outcome =
    fault.stage === 'setup' ? ' That is before setup() ends, which fails the whole submission.' : ''
  return judged(true, false, fault.at, `${where}, it ${fault.deed}.${outcome}`, remedyFor(fault, otherwise))
}

function caughtFindings({ caught }: Rehearsed): Finding[] {
  return caught.flatMap((mishap) => {
    // These follow from the values or the budget, and a fallback for them may be meant.
    const isExpected = /BudgetExhausted|LinAlg|Symmetry/.test(mishap.type + mishap.deed)
    return judged(
      mishap.isClients && !isExpected,
      mishap.isClients || mishap.type === 'FileNotFoundError',
      mishap.at,
      `On the grader it ${mishap.deed}. The file catches that, so its fallback would be scored without a word.`,
      remedyFor(mishap, "Write it in a way that the grader's client takes."),
    )
  })
}

function setupFindings({ setup, tooNew }: Rehearsed, entry: string): Finding[] {
  const { warn, block } = graderLimits.setupSeconds
  const seconds = setup?.seconds ?? 0
  return [
    ...tooNew.flatMap(({ at, deed }) =>
      judged(
        true,
        false,
        at,
        `The grader runs Python 3.10, where it ${deed}.`,
        'Write it without that syntax.',
      ),
    ),
    ...judged(
      seconds > block,
      seconds >= warn,
      setup?.at ?? { file: entry, line: 1 },
      `Starting, importing and setup() took ${formatSeconds(seconds)}. The grader allows ${block} s and starts several at once, so ${warn} s here has failed whole submissions.`,
      'Compute large tables beforehand, and ship them in an .npz.',
    ),
  ]
}

function billFindings(
  { flops, lines, fault, means, entry }: Rehearsed,
  round: Round,
  local: Local | undefined,
): Finding[] {
  if (flops === undefined || fault) return []
  const calls = sum(lines.map((line) => line.calls))
  const charge = chargeOf({ flops, calls, outsideSeconds: local?.reading.outsideSeconds }, round)
  const breach = limitFailure(charge, { ...round, residualLimitSeconds: null })
  const findings = judged(
    breach !== null,
    false,
    most(lines, (line) => line.flops),
    `On the grader, ${breach?.message}.`,
    'Spend less.',
  )
  if (!local?.reading.means) return findings
  const { byLine } = billByLine(local.groups, local.reading.flops)
  const before = new Map(byLine.map((line) => [lineLabel(line), line.flops]))
  const rise = (line: Rehearsed['lines'][number]): number => line.flops - (before.get(lineLabel(line)) ?? 0)
  const castFlops = 2 * round.width ** 2 * round.depth
  const [here, there] = [meansOf(local.reading), meansOf({ means })]
  const gap = Math.sqrt(
    sum([...here].map((value, at) => (value - there[at]) ** 2)) / sum([...here].map((value) => value ** 2)),
  )
  return [
    ...findings,
    ...judged(
      false,
      flops > 1.01 * local.reading.flops + castFlops,
      most(lines, rise),
      `The grader's weights are float64, which raises the bill from ${formatScientific(local.reading.flops)} to ${formatScientific(flops)} FLOPs.`,
      castRemedy,
    ),
    ...judged(
      false,
      gap > 0.1,
      entry,
      `Its means on the grader differ by ${formatPercent(gap)} from those that it gives here.`,
      'Look for a fallback, a draw that is not seeded from mlp.seed, or a file that is not shipped.',
    ),
  ]
}

function timeFindings(
  { lines, unmeteredSeconds = 0, entry }: Rehearsed,
  round: Round,
  local: Local | undefined,
): Finding[] {
  const cap = round.residualLimitSeconds ?? Infinity
  const { secondsPerCall, wallFactor } = graderLimits.slowest
  const [calls, conversions] = (['calls', 'conversions'] as const).map((key) =>
    sum(lines.map((line) => line[key])),
  )
  const worst = calls * secondsPerCall
  const outside = local?.reading.outsideSeconds ?? 0
  const wall = measuredGraderSeconds(calls, local?.groups ?? [])
  return [
    ...judged(
      worst > cap,
      worst > CLOSE * cap,
      most(lines, (line) => line.calls),
      `Its ${formatInteger(calls)} calls take ${formatSeconds(worst)} of unmetered time on the grader's slowest day, and the limit is ${cap} s. This line makes the most.`,
      'Batch small operations into larger ones. A slice or a transpose is a call too.',
    ),
    ...judged(
      false,
      cap < Infinity && conversions >= manyConversions,
      most(lines, (line) => line.conversions),
      `It turns arrays into Python values ${formatCount(conversions, 'time')}, most often here. 166 such have put graded MLPs over the limit on unmetered time.`,
      'Keep the values in arrays, and choose with fnp.where in place of `if`.',
    ),
    ...judged(
      outside > cap,
      // Waiting takes no processor time, but a busy machine looks the same, so that only warns.
      outside > cap / 2 || unmeteredSeconds - SLOW_SECONDS_PER_CALL * calls > cap,
      entry,
      `It spends ${formatSeconds(Math.max(outside, unmeteredSeconds))} outside flopscope here, and the limit is ${cap} s.`,
      'Move that work into flopscope operations, or into setup().',
    ),
    ...judged(
      wall * wallFactor > round.wallLimitSeconds,
      wall * wallFactor > CLOSE * round.wallLimitSeconds,
      entry,
      `One MLP takes about ${formatSeconds(wall)} at the grader's rates, ${formatSeconds(wall * wallFactor)} at worst, and the limit is ${round.wallLimitSeconds} s.`,
      'Make fewer calls, and put more of the FLOPs into large products.',
    ),
  ]
}

function memoryFindings({ lines, peakBytes = 0, fault }: Rehearsed, { memoryLimitBytes }: Round): Finding[] {
  const largest = most(lines, (line) => line.largestBytes)
  const { warn } = graderLimits.arrayBytes
  return [
    ...judged(
      false,
      (largest?.largestBytes ?? 0) > warn,
      largest,
      `It makes an array of ${formatBytes(largest?.largestBytes)}. Graded runs have failed, unexplained, on arrays over ${formatBytes(warn)}.`,
      'Work in chunks of rows.',
    ),
    ...judged(
      false,
      !fault && peakBytes > CLOSE * (memoryLimitBytes ?? Infinity),
      largest,
      `Its memory peaks at ${formatBytes(peakBytes)} of address space, and the limit is ${formatBytes(memoryLimitBytes)}. Its largest array is made here.`,
      memoryRemedy,
    ),
  ]
}

/** Of the rehearsal at the round's own shape. */
export function rehearsalFindings(
  rehearsed: Rehearsed,
  round: Round,
  entry: string,
  local: Local | undefined,
): Finding[] {
  const otherwise = local?.reading.means
    ? "It works here, so write it in a way that the grader's client takes."
    : 'It fails here too. `whetstone run` tries it again after each edit.'
  return [
    ...faultFindings(rehearsed, round, 'On the grader', otherwise),
    ...caughtFindings(rehearsed),
    ...Object.keys(local?.reading.strays ?? {}).flatMap((path) =>
      judged(true, false, null, `It reads ${path}, which is not among its files.`, shipRemedy),
    ),
    ...setupFindings(rehearsed, entry),
    ...billFindings(rehearsed, round, local),
    ...timeFindings(rehearsed, round, local),
    ...memoryFindings(rehearsed, round),
  ]
}
