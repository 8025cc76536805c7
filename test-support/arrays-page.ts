// The examples of docs/arrays.md, in order.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { projectRoot } from './tools'

const page = readFileSync(join(projectRoot, 'docs/arrays.md'), 'utf8')

export const [nudgeBlock, nudgedPipeline, numpyScript, commands] = [
  ...page.matchAll(/^```\w+\n(.*?)^```/gms),
].map(([, code]) => code)

/** Puts the block and its pipeline into a Whetstone folder. */
export function withNudge(home: string): string {
  mkdirSync(join(home, 'blocks'), { recursive: true })
  writeFileSync(join(home, 'blocks/nudge.block.ts'), nudgeBlock)
  writeFileSync(join(home, 'nudged.json'), nudgedPipeline)
  return home
}
