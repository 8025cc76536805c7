/** A pipeline as a graph. It needs only declarations, so the window can use it while a wire is dragged. */
import type { BlockDeclaration, PortDeclaration, PortType } from '../blocks/declaration'
import type { PipelineBlock } from './file'
import { isStep } from './port-types'

export type Declarations = (type: string) => BlockDeclaration | undefined

interface Source {
  block: PipelineBlock
  port: PortDeclaration
}

export function splitWire(wire: string): { block: string; port?: string } {
  const [block, ...rest] = wire.split('.')
  return { block, port: rest.length ? rest.join('.') : undefined }
}

export function freshId(wanted: string, taken: ReadonlySet<string>): string {
  const stem =
    wanted
      .replace(/[^\w-]/g, '-')
      .replace(/^[^A-Za-z]+|-\d+$/g, '')
      .slice(0, 42) || 'block'
  let id = stem
  for (let count = 2; taken.has(id); count++) id = `${stem}-${count}`
  return id
}

export class Wiring {
  private readonly byId: Map<string, PipelineBlock>

  constructor(
    blocks: readonly PipelineBlock[],
    private readonly declarations: Declarations,
  ) {
    this.byId = new Map(blocks.map((block) => [block.id, block]))
  }

  block(id: string): PipelineBlock | undefined {
    return this.byId.get(id)
  }

  declarationOf(id: string): BlockDeclaration | undefined {
    const block = this.byId.get(id)
    return block && this.declarations(block.type)
  }

  /** The output that a wire is attached to. */
  end(wire: string): Source | undefined {
    const named = splitWire(wire)
    const block = this.byId.get(named.block)
    const outputs = this.declarationOf(named.block)?.outputs ?? []
    const port = outputs.find(({ name }) => named.port === undefined || name === named.port)
    return block && port && { block, port }
  }

  /** The output that feeds a wire once bypassed blocks are taken out. The graph must have no cycle. */
  source(wire: string | undefined): Source | undefined {
    const end = wire === undefined ? undefined : this.end(wire)
    if (!end?.block.bypass) return end
    const through = this.declarations(end.block.type)?.inputs.find(({ type }) => type === end.port.type)
    return through && this.source(end.block.inputs[through.name])
  }

  /** What travels on a wire. A plain step hands on the steps before it, so it has their type. */
  typeOn(wire: string | undefined): PortType | undefined {
    const source = this.source(wire)
    if (source?.port.type !== 'step') return source?.port.type
    const before = this.declarations(source.block.type)!.inputs.filter(({ type }) => type === 'step')
    const types = before.map(({ name }) => this.typeOn(source.block.inputs[name]))
    return types.find((type) => isStep(type) && type !== 'step') ?? 'step'
  }

  /** Every block that a wire leads back to, bypassed and unknown ones included. */
  reachable(wire: string): Set<string> {
    const ids = new Set([splitWire(wire).block])
    for (const id of ids)
      for (const from of Object.values(this.block(id)?.inputs ?? {})) ids.add(splitWire(from).block)
    return ids
  }

  /** The ids along a cycle, in the direction of the wires, if there is one. */
  cycle(): string[] | undefined {
    const cleared = new Set<string>()
    const search = (id: string, path: string[]): string[] | undefined => {
      if (path.includes(id)) return [id, ...path.slice(0, path.indexOf(id) + 1)]
      if (cleared.has(id)) return undefined
      for (const wire of Object.values(this.byId.get(id)?.inputs ?? {})) {
        const found = search(splitWire(wire).block, [id, ...path])
        if (found) return found
      }
      cleared.add(id)
      return undefined
    }
    for (const id of this.byId.keys()) {
      const found = search(id, [])
      if (found) return found
    }
    return undefined
  }

  /**
   * The blocks that a wire depends on, each after its inputs. The order follows the ports and not the
   * file, so that rearranging a file never changes the draws.
   */
  upstream(wire: string): PipelineBlock[] {
    const order = new Set<PipelineBlock>()
    const visit = (from: string | undefined): void => {
      const block = this.source(from)?.block
      if (!block || order.has(block)) return
      for (const { name } of this.declarations(block.type)?.inputs ?? []) visit(block.inputs[name])
      order.add(block)
    }
    visit(wire)
    return [...order]
  }
}
