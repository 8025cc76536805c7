// Whetstone's built command line, as benchmarks run it. `npm run bench` gives each a scratch folder as its home.
import { execFile, execFileSync, type PromiseWithChild } from 'node:child_process'
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'

const bin = join(import.meta.dirname, '../bin/whetstone.js')
export const scratch = process.env.WHETSTONE_HOME!
export const newHome = (): string => mkdtempSync(join(scratch, 'home-'))

/** In a new home by default, so that nothing is cached. */
export function whetstone(line: string, home = newHome()): PromiseWithChild<{ stdout: string }> {
  return promisify(execFile)(process.execPath, [bin, ...line.split(' ')], {
    cwd: scratch,
    env: { ...process.env, WHETSTONE_HOME: home },
    maxBuffer: 1e9,
  })
}

/** The most that the command and its workers hold at one time. */
export async function peakMegabytes(line: string): Promise<number> {
  const running = whetstone(line)
  let peak = 0
  const timer = setInterval(() => {
    const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' }).trim().split('\n')
    const family = rows
      .map((row) => row.trim().split(/\s+/).map(Number))
      .filter((ids) => ids.slice(0, 2).includes(running.child.pid!))
    peak = Math.max(
      peak,
      family.reduce((total, [, , kibibytes]) => total + kibibytes * 1024e-6, 0),
    )
  }, 100)
  await running.finally(() => clearInterval(timer))
  return Math.round(peak)
}
