/** A pipeline as the canvas sees it: cards and wires. The pipeline's output is one more card. */
import type { PortDeclaration } from '#shared/blocks/declaration'
import type { Pipeline, PipelineBlock } from '#shared/pipeline/file'
import { splitWire, type Declarations } from '#shared/pipeline/wiring'

/** No block's id can start so. */
export const OUTPUT = '_output'
export const OUTPUT_PORT: PortDeclaration = { name: 'estimate', type: 'estimate', optional: false }

export interface Point {
  x: number
  y: number
}

export interface End {
  block: string
  port: string
}

export type Side = 'inputs' | 'outputs'

export interface Wire {
  from: End
  to: End
}

/** A port of an unknown block, or one that its block does not declare, has no type. */
export type Port = Omit<PortDeclaration, 'type'> & Partial<Pick<PortDeclaration, 'type'>>

export interface Card {
  id: string
  position: Point
  width: number
  height: number
  inputs: Port[]
  outputs: Port[]
}

/** In pixels. Cards are drawn from these, so that a layout needs no measuring. */
export const CARD = { width: 192, header: 47, row: 21, foot: 4, outputWidth: 68, outputHeight: 35 }

export function wireId({ to }: Pick<Wire, 'to'>): string {
  return `${to.block}.${to.port}`
}

/** The wires whose source exists, in the order of each block's ports. */
export function wiresOf(pipeline: Pipeline, declarations: Declarations): Wire[] {
  const byId = new Map(pipeline.blocks.map((block) => [block.id, block]))
  const wire = (text: string | undefined, to: End): Wire[] => {
    const { block, port } = splitWire(text ?? '')
    const source = byId.get(block)
    if (!source) return []
    return [{ from: { block, port: port ?? declarations(source.type)?.outputs[0]?.name ?? 'output' }, to }]
  }
  return [
    ...pipeline.blocks.flatMap((block) =>
      inputsOf(block, declarations).flatMap(({ name }) =>
        wire(block.inputs[name], { block: block.id, port: name }),
      ),
    ),
    ...wire(pipeline.output, { block: OUTPUT, port: OUTPUT_PORT.name }),
  ]
}

function withStrays(declared: readonly Port[] = [], wired: string[]): Port[] {
  const strays = new Set(wired.filter((name) => !declared.some((port) => port.name === name)))
  return [...declared, ...[...strays].map((name) => ({ name, optional: true }))]
}

function inputsOf(block: PipelineBlock, declarations: Declarations): Port[] {
  return withStrays(declarations(block.type)?.inputs, Object.keys(block.inputs))
}

export function cardsOf(pipeline: Pipeline, declarations: Declarations): Card[] {
  const wires = wiresOf(pipeline, declarations)
  const origin = { x: 0, y: 0 }
  const cards = pipeline.blocks.map((block) => {
    const inputs = inputsOf(block, declarations)
    const used = wires.filter(({ from }) => from.block === block.id).map(({ from }) => from.port)
    const outputs = withStrays(declarations(block.type)?.outputs, used)
    const height = CARD.header + CARD.row * Math.max(inputs.length, outputs.length) + CARD.foot
    return { id: block.id, position: block.position ?? origin, width: CARD.width, height, inputs, outputs }
  })
  const size = { width: CARD.outputWidth, height: CARD.outputHeight }
  const position = pipeline.outputPosition ?? origin
  return [...cards, { id: OUTPUT, position, ...size, inputs: [OUTPUT_PORT], outputs: [] }]
}

/** How far below a card's top its first ports lie. */
export function firstRow({ id, height }: Card): number {
  return id === OUTPUT ? height / 2 : CARD.header + CARD.row / 2
}

/** Where a wire meets a port. */
export function portPoint(card: Card, side: Side, port: string): Point {
  const row = card[side].findIndex(({ name }) => name === port)
  return {
    x: card.position.x + (side === 'outputs' ? card.width : 0),
    y: card.position.y + firstRow(card) + CARD.row * row,
  }
}

export function changeBlocks(
  pipeline: Pipeline,
  ids: readonly string[],
  change: (block: PipelineBlock) => PipelineBlock,
): Pipeline {
  return {
    ...pipeline,
    blocks: pipeline.blocks.map((block) => (ids.includes(block.id) ? change(block) : block)),
  }
}

export function moveCards(pipeline: Pipeline, positions: ReadonlyMap<string, Point>): Pipeline {
  const rounded = (id: string): Point | undefined => {
    const position = positions.get(id)
    return position && { x: Math.round(position.x), y: Math.round(position.y) }
  }
  return {
    ...changeBlocks(pipeline, [...positions.keys()], (block) => ({ ...block, position: rounded(block.id) })),
    outputPosition: rounded(OUTPUT) ?? pipeline.outputPosition,
  }
}
