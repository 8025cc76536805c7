/** Programs as bytes, for this machine's workers. Bytes cost next to nothing to send again with every MLP. */
import { deserialize, serialize } from 'node:v8'
import type { Program } from '#shared/array/program'
import { parseOrExplain } from '#shared/explain'
import { programSchema } from './program-schema'

const packs = new WeakMap<Program, Uint8Array<ArrayBuffer>>()

export function packed(program: Program): Uint8Array<ArrayBuffer> {
  if (!packs.has(program)) packs.set(program, serialize(program))
  return packs.get(program)!
}

export function unpacked(program: Program | Uint8Array): Program {
  return program instanceof Uint8Array
    ? parseOrExplain(programSchema, deserialize(program), 'Bad task')
    : program
}
