/** Which wires may be made, and making them. */
import type { BlockDeclaration, PortDeclaration, PortType } from '#shared/blocks/declaration'
import type { Pipeline } from '#shared/pipeline/file'
import { fits } from '#shared/pipeline/port-types'
import { splitWire, Wiring, type Declarations } from '#shared/pipeline/wiring'
import { portPhrase } from '../components/blocks'
import { changeBlocks, OUTPUT, OUTPUT_PORT, type End, type Side, type Wire } from './graph'

/** The end of a wire that is already attached, while the other is in hand. */
export interface Held extends End {
  side: Side
}

export const opposite = (side: Side): Side => (side === 'inputs' ? 'outputs' : 'inputs')

export function wireBetween(held: Held, other: End): Wire {
  const end = { block: held.block, port: held.port }
  return held.side === 'outputs' ? { from: end, to: other } : { from: other, to: end }
}

/** A wire as the file writes it: a block's first output needs no name. */
function wireText(pipeline: Pipeline, { block, port }: End, declarations: Declarations): string {
  const { type } = pipeline.blocks.find(({ id }) => id === block)!
  return declarations(type)?.outputs[0]?.name === port ? block : `${block}.${port}`
}

function setInput(pipeline: Pipeline, to: End, text: string | undefined): Pipeline {
  if (to.block === OUTPUT) return { ...pipeline, output: text ?? '' }
  return changeBlocks(pipeline, [to.block], (block) => {
    const { [to.port]: replaced, ...others } = block.inputs
    return { ...block, inputs: text === undefined ? others : { ...block.inputs, [to.port]: text } }
  })
}

/** It takes the place of any wire that the input had. */
export function connect(pipeline: Pipeline, { from, to }: Wire, declarations: Declarations): Pipeline {
  return setInput(pipeline, to, wireText(pipeline, from, declarations))
}

export function disconnect(pipeline: Pipeline, ...inputs: End[]): Pipeline {
  return inputs.reduce((changed, to) => setInput(changed, to, undefined), pipeline)
}

/** A block's first port on one side that takes a wire of this type. */
export function portFor(
  block: BlockDeclaration | undefined,
  side: Side,
  type?: PortType,
): PortDeclaration | undefined {
  return block?.[side].find((port) => fits(port.type, type))
}

/** Judges wires in one pipeline. Only a wrong type or a cycle is refused: other faults are flagged afterwards. */
export class WireRules {
  private readonly wiring: Wiring
  private readonly ancestors = new Map<string, Set<string>>()

  constructor(
    pipeline: Pipeline,
    private readonly declarations: Declarations,
  ) {
    this.wiring = new Wiring(pipeline.blocks, declarations)
  }

  typeOf({ block, port }: End, side: Side): PortType | undefined {
    if (block === OUTPUT) return OUTPUT_PORT.type
    const declaration = this.declarations(this.wiring.block(block)?.type ?? '')
    return declaration?.[side].find(({ name }) => name === port)?.type
  }

  /** A block, and all that it is wired from. */
  feeding(id: string): Set<string> {
    let found = this.ancestors.get(id)
    if (found) return found
    this.ancestors.set(id, (found = new Set([id])))
    for (const each of found) {
      for (const wire of Object.values(this.wiring.block(each)?.inputs ?? {}))
        found.add(splitWire(wire).block)
    }
    return found
  }

  /** Why a wire cannot be made, as a sentence. */
  refusal({ from, to }: Wire): string | undefined {
    const [offered, expected] = [this.typeOf(from, 'outputs'), this.typeOf(to, 'inputs')]
    if (!offered || !expected) return 'The type of that port is not known.'
    if (!fits(offered, expected)) {
      return `“${to.port}” expects ${portPhrase(expected)}, but was offered ${portPhrase(offered)}.`
    }
    return this.feeding(from.block).has(to.block) ? 'That wire would make a cycle.' : undefined
  }
}
