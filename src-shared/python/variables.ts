/** The variables of one Python function. A name is used again once its value has been read for the last time. */
import type { NodeId, Program } from '../array/program'
import { firstFree, identifier } from './text'

/** What the source called each node: within each routine's frame, and anywhere. */
export class Labels {
  private readonly names = new Map<string, string>()

  constructor({ frames, labels }: Program) {
    for (const { frame, node, name } of labels) {
      let owner = frame
      while (owner > 0 && frames[owner].kind !== 'routine') owner = frames[owner].parent
      for (const key of [`${owner}:${node}`, `${node}`])
        if (!this.names.has(key)) this.names.set(key, identifier(name))
    }
  }

  within(routineFrame: number, id: NodeId): string | undefined {
    return this.names.get(`${routineFrame}:${id}`)
  }

  anywhere(id: NodeId): string | undefined {
    return this.names.get(`${id}`)
  }
}

export interface Holder {
  /** The last step that reads it. */
  until: number
  /** How many loops deep it was assigned, if it is large enough to be worth a `del`. */
  deleteAtDepth?: number
}

export class Variables {
  private readonly holders = new Map<string, Holder>()

  constructor(private readonly globals: ReadonlySet<string>) {}

  isFree(name: string, step: number): boolean {
    return !this.globals.has(name) && (this.holders.get(name)?.until ?? -1) <= step
  }

  isPinned(name: string): boolean {
    return this.holders.get(name)?.until === Infinity
  }

  /** A name like `wanted` that no step after `step` still reads. */
  claim(wanted: string, step: number, holder: Holder): string {
    return this.hold(
      firstFree(wanted, (name) => this.isFree(name, step)),
      holder,
    )
  }

  hold(name: string, holder: Holder): string {
    this.holders.set(name, holder)
    return name
  }

  /** Forgets, and returns, the large variables of this loop depth that no step after `step` reads. */
  sweep(step: number, depth: number): string[] {
    const spent = [...this.holders].filter(
      ([, { until, deleteAtDepth }]) => deleteAtDepth === depth && until <= step,
    )
    for (const [name] of spent) this.holders.delete(name)
    return spent.map(([name]) => name)
  }
}
