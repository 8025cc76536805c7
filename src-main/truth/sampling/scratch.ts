/** A WebAssembly memory of its own, with some kernels that work on it. */
import { PAGE_BYTES, assemble, newMemory } from '#shared/webassembly'

export interface Scratch<Kernels, Part extends string> {
  kernels: Kernels
  bytes: ArrayBuffer
  /** Where each part starts. */
  at: Record<Part, number>
}

const LINE = 64

export const roundedUp = (count: number, block: number): number => Math.ceil(count / block) * block

/** In the `functions`, `$x` alone reads a local. They are compiled when first used. `sizes` are in bytes. */
export function scratchFor<Kernels>(
  functions: string,
): <Part extends string>(sizes: Record<Part, number>) => Scratch<Kernels, Part> {
  const text = functions.replace(/(?<!(?:param|local|local\.set|local\.tee) )\$\w+/g, '(local.get $&)')
  let open: ReturnType<typeof assemble<Kernels>> | undefined
  return <Part extends string>(sizes: Record<Part, number>) => {
    const at = {} as Record<Part, number>
    let end = 0
    for (const part in sizes) [at[part], end] = [end, end + roundedUp(sizes[part], LINE)]
    const memory = newMemory(Math.ceil(end / PAGE_BYTES))
    open ??= assemble(`(module (import "host" "memory" (memory 0)) ${text})`)
    return { kernels: open({ memory }), bytes: memory.buffer, at }
  }
}

/** Runs the body at least once, with the local `name` going from 0 up to `stop`. */
export function loop(name: string, stop: string, step: string | number, body: string): string {
  const next = `(i32.add $${name} ${typeof step === 'number' ? `(i32.const ${step})` : step})`
  return `(local.set $${name} (i32.const 0))
    (loop ${body} (br_if 0 (i32.lt_u (local.tee $${name} ${next}) ${stop})))`
}

export const four = (line: (index: number) => string): string => [0, 1, 2, 3].map(line).join('\n')

export const declare = (kind: 'param' | 'local', type: string, names: string): string =>
  names.replace(/\w+/g, (name) => `(${kind} $${name} ${type})`)
