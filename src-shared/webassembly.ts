/** WebAssembly from its text form. */
import compile from 'watr/compile'

export interface Memory {
  buffer: ArrayBuffer
  grow(pages: number): void
}

/** TypeScript declares it only together with a browser's globals. */
declare const WebAssembly: {
  Memory: new (limits: { initial: number }) => Memory
  Module: new (bytes: Uint8Array) => object
  Instance: new (module: object, imports: object) => { exports: unknown }
}

export const PAGE_BYTES = 2 ** 16

export const newMemory = (pages: number): Memory => new WebAssembly.Memory({ initial: pages })

/** Gives a way to make the module's exports, from what it imports under the name `host`. */
export function assemble<Exports>(text: string): (host: { memory: Memory }) => Exports {
  const module = new WebAssembly.Module(compile(text))
  return (host) => new WebAssembly.Instance(module, { host }).exports as Exports
}
