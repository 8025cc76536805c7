/** flopscope's client and server, through which the grader runs an estimator. The client has flopscope's own name, so it lies apart. */
import { existsSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { WHESTBENCH_VERSION } from '#shared/contest/official'
import { FLOPSCOPE_VERSION } from '#shared/meter/prices'
import type { Watcher } from '../../runtime/jobs'
import { makeEnvironment, pythonOf, requireHarness } from './python'

export interface Grader {
  /** It has the server. */
  python: string
  client: string
}

const clientIn = (environment: string): string => join(environment, 'grader-client')
const ownEnvironment = (home: string): string => join(home, `grader-${FLOPSCOPE_VERSION}`)

/** In an environment of its own, unless the harness's has it. */
export async function findGrader(home: string): Promise<Grader | null> {
  const { python } = await requireHarness(home)
  const found = [ownEnvironment(home), dirname(dirname(python))].find((folder) =>
    existsSync(clientIn(folder)),
  )
  return found ? { python: pythonOf(found), client: clientIn(found) } : null
}

export async function installGrader(home: string, watcher: Watcher): Promise<Grader> {
  const environment = ownEnvironment(home)
  const [client, unfinished] = [clientIn(environment), join(environment, 'unfinished')]
  rmSync(unfinished, { recursive: true, force: true })
  await makeEnvironment(environment, "the grader's client and server", watcher, [
    [`flopscope-server==${FLOPSCOPE_VERSION}`],
    // For the contract's types alone.
    ['--no-deps', `whestbench==${WHESTBENCH_VERSION}`],
    ['--target', unfinished, `flopscope-client==${FLOPSCOPE_VERSION}`],
  ])
  renameSync(unfinished, client)
  return { python: pythonOf(environment), client }
}
