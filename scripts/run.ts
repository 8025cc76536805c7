import { execFileSync, type ExecFileSyncOptions } from 'node:child_process'

/** Runs a program with its output shown, and throws if it fails. */
export function run(program: string, args: string[], options: ExecFileSyncOptions = {}): void {
  execFileSync(program, args, { stdio: 'inherit', ...options })
}

/** Runs a program and gives what it printed. */
export function outputOf(program: string, args: string[]): string {
  return execFileSync(program, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] })
}
