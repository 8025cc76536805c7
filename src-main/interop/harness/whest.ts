/** The official `whest` command, run in a scratch folder that holds all that it writes. */
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Harness } from '#shared/api/interop'
import { whestRules } from '#shared/contest/official'
import type { Round } from '#shared/contest/rounds'
import { UserError } from '#shared/errors'
import type { Watcher } from '../../runtime/jobs'
import { readReport } from '../reports/formats'
import type { Report } from '../reports/report'
import { lastWords, runPython, type Finished } from './python'

/** A round's rules without those on time, which would let a slow or busy machine zero the predictions. */
export function untimedRules(round: Round): string[] {
  const untimed = { ...round, lambdaFlopsPerSecond: 0, residualLimitSeconds: null, wallLimitSeconds: 3600 }
  return [...whestRules(untimed), '--setup-timeout', '120']
}

export class Whest {
  private constructor(
    private readonly harness: Harness,
    readonly folder: string,
    private readonly watcher: Watcher,
  ) {}

  static async use<Result>(
    harness: Harness,
    watcher: Watcher,
    work: (whest: Whest) => Promise<Result>,
  ): Promise<Result> {
    const folder = await mkdtemp(join(tmpdir(), 'whetstone-'))
    try {
      return await work(new Whest(harness, folder, watcher))
    } finally {
      await rm(folder, { recursive: true, force: true, maxRetries: 5 })
    }
  }

  call(...args: string[]): Promise<Finished> {
    this.watcher.progress({ fraction: null, label: `whest ${args[0]}` })
    // The harness copies each dataset into the Hugging Face cache, which would grow by every run.
    const cache = join(this.folder, 'cache')
    const env = { HF_HOME: cache, HF_DATASETS_CACHE: cache, HF_HUB_OFFLINE: '1' }
    const main = 'import sys; from whestbench.cli import main; sys.exit(main())'
    return runPython(this.harness.python, ['-c', main, ...args, '--json'], {
      signal: this.watcher.signal,
      cwd: this.folder,
      env,
    })
  }

  /** The status is 1 when an MLP raised, but the report is still whole. */
  async run(...args: string[]): Promise<Report> {
    const finished = await this.call('run', ...args)
    if (!/"(run_config|ok)":/.test(finished.stdout))
      throw new UserError(`whest run stopped without a report: ${lastWords(finished)}`)
    return readReport(finished.stdout, 'whest')
  }
}
