import { readFileSync } from 'node:fs'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'

const MOST_KEPT = 10

/** The files or folders that were last used, newest first. */
export class RecentFiles {
  paths: string[]

  constructor(
    private readonly file: string,
    private readonly onChange = (): void => {},
  ) {
    try {
      this.paths = z.array(z.string()).parse(JSON.parse(readFileSync(file, 'utf8')))
    } catch {
      this.paths = []
    }
  }

  add(path: string): void {
    this.replace([path, ...this.paths.filter((other) => other !== path)].slice(0, MOST_KEPT))
  }

  clear(): void {
    this.replace([])
  }

  private replace(paths: string[]): void {
    this.paths = paths
    // A full disk must not stop a file from opening, nor make a save elsewhere look failed.
    writeFileAtomic(this.file, JSON.stringify(paths)).catch(console.error)
    this.onChange()
  }
}
