/** The official `whest` command, run in a scratch folder that holds all that it writes. */
import { join } from 'node:path'
import type { Harness } from '#shared/api/interop'
import { whestRules } from '#shared/contest/official'
import type { Round } from '#shared/contest/rounds'
import { UserError } from '#shared/errors'
import type { Watcher } from '../../runtime/jobs'
import { readReport } from '../reports/formats'
import type { Report } from '../reports/report'
import { lastWords, type Finished } from './python'
import { withScratch, type Scratch } from './scratch'

/** A round's rules without those on time, which would let a slow or busy machine zero the predictions. */
export function untimedRules(round: Round): string[] {
  const untimed = { ...round, lambdaFlopsPerSecond: 0, residualLimitSeconds: null, wallLimitSeconds: 3600 }
  return [...whestRules(untimed), '--setup-timeout', '120']
}

/** Loads and sets up an estimator as the harness's worker does, and prints the time at which that ends. */
const setupScript = `
import pathlib, sys, time
from whestbench.subprocess_worker import SetupContext, load_estimator_from_path
path = pathlib.Path(sys.argv[1])
width, depth, budget = map(int, sys.argv[2:])
estimator, _ = load_estimator_from_path(path)
estimator.setup(SetupContext(width=width, depth=depth, flop_budget=budget, api_version="1.0", submission_dir=str(path.parent)))
print(f"\\n{time.time()}")
`

export class Whest {
  readonly folder: string

  private constructor(
    private readonly scratch: Scratch,
    private readonly watcher: Watcher,
  ) {
    this.folder = scratch.folder
  }

  static use<Result>(
    harness: Harness,
    watcher: Watcher,
    work: (whest: Whest) => Promise<Result>,
  ): Promise<Result> {
    return withScratch(harness.python, watcher.signal, (scratch) => work(new Whest(scratch, watcher)))
  }

  call(...args: string[]): Promise<Finished> {
    this.watcher.progress({ fraction: null, label: `whest ${args[0]}` })
    // The harness copies each dataset into the Hugging Face cache, which would grow by every run.
    const cache = join(this.folder, 'cache')
    const env = { HF_HOME: cache, HF_DATASETS_CACHE: cache, HF_HUB_OFFLINE: '1' }
    const main = 'import sys; from whestbench.cli import main; sys.exit(main())'
    return this.scratch.run(main, [...args, '--json'], env)
  }

  /** From the start of its process, as the grader counts it. A report does not hold this time. */
  async setupSeconds(estimator: string, { width, depth, flopBudget }: Round): Promise<number> {
    this.watcher.progress({ fraction: null, label: 'Timing setup()' })
    const startedAt = Date.now() / 1000
    const finished = await this.scratch.run(setupScript, [
      estimator,
      ...[width, depth, flopBudget].map(String),
    ])
    if (!finished.ok) throw new UserError(`The estimator's setup() failed: ${lastWords(finished)}`)
    return Number(finished.stdout.trim().split('\n').at(-1)) - startedAt
  }

  /** The status is 1 when an MLP raised, but the report is still whole. */
  async run(...args: string[]): Promise<Report> {
    const finished = await this.call('run', ...args)
    if (!/"(run_config|ok)":/.test(finished.stdout))
      throw new UserError(`whest run stopped without a report: ${lastWords(finished)}`)
    return readReport(finished.stdout, 'whest')
  }
}
