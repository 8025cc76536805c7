/** Writes a loop: each run of turns as one `for`, with its first turn standing for all, and the rest singly. */
import type { NodeId } from '../array/program'
import type { Body } from './body'
import { list } from './expressions'
import { varyingColumns } from './functions'
import type { Span } from './outline'
import { splitIntoRuns, type Run } from './runs'
import { identifier, kindOfLiteral, oneLine } from './text'

const shifted = (counter: string, by: number): string =>
  by === 0 ? counter : `${counter} ${by < 0 ? '-' : '+'} ${Math.abs(by)}`

function writeRun(
  body: Body,
  { turns, feeds, collected, surviving }: Run,
  writeTurn: (turn: Span) => void,
): void {
  const { outline } = body.module
  const [first, last] = [turns[0], turns.at(-1)!]
  const { name: counterName, index: from = 0 } = outline.program.frames[first.frame]
  const at = (offset: number, turn = first): NodeId => outline.steps[turn.start + offset]
  /** A variable that the whole loop keeps. */
  const reserve = (name: string, until = last.end - 1): string =>
    body.variables.claim(name, first.start - 1, { until })
  const counter = reserve(identifier(counterName))

  /** The expression that gives each turn its own one of `texts`. */
  const perTurn = (texts: string[], name: string): string => {
    const [, owner, index] = /^([\w.]+)\[(\d+)\]$/.exec(texts[0]) ?? []
    if (owner && texts.every((text, turn) => text === `${owner}[${Number(index) + turn}]`)) {
      return `${owner}[${shifted(counter, Number(index) - from)}]`
    }
    if (texts.every((text, turn) => text === String(from + turn))) return counter
    const table = reserve(`${name}_by_${counterName}`.replace(/\W/g, '_'))
    body.emit(`${table} = ${list(texts)}`)
    return `${table}[${shifted(counter, -from)}]`
  }

  const literals = turns.map((turn) => outline.literalsOf(turn).map((index) => body.literal(index)))
  for (const offsets of varyingColumns(literals)) {
    const texts = literals.map((row) => row[offsets[0]])
    const text = perTurn(texts, kindOfLiteral(texts[0]))
    for (const offset of offsets) body.literals.set(outline.firstLiteral[first.start] + offset, text)
  }

  const inputs = outline.pattern(first).inputs
  const inside = new Map<NodeId, string>()
  const carried: { offset: number; names: string[] }[] = []
  feeds.forEach((feed, slot) => {
    const read = (id: NodeId): string => body.read(id).text
    if (feed.kind === 'listed')
      inside.set(inputs[slot], perTurn(feed.values.map(read), body.label(inputs[slot]) ?? 'array'))
    if (feed.kind !== 'carried') return
    const wanted = body.label(at(feed.offset)) ?? 'state'
    const names = feed.initial.map((id) => {
      const text = read(id)
      // The variable that holds the starting value can carry on, if no other turn or later step reads it.
      const isOwn = feed.initial.length === 1 && text === wanted && body.neededUntil(id) < first.end
      const name = isOwn ? body.variables.hold(text, { until: last.end - 1 }) : reserve(wanted)
      if (name !== text) body.emit(`${name} = ${text}`)
      return name
    })
    inside.set(inputs[slot], names[0])
    carried.push({ offset: feed.offset, names })
    if (names.length === 1 && body.neededUntil(inputs[slot]) < first.end) {
      body.successors.set(at(feed.offset), { name: names[0], previous: inputs[slot] })
    }
  })

  const lists = collected.map((offset) => {
    const until = Math.max(...turns.map((turn) => body.neededUntil(at(offset, turn))))
    const name = reserve(`${body.label(at(offset)) ?? 'term'}_list`, until)
    body.emit(`${name} = []`)
    return { offset, name }
  })

  const outside = new Map([...inside.keys()].map((id) => [id, body.read(id).text]))
  const survivors = surviving.map((offset) => ({ offset, until: body.neededUntil(at(offset, last)) }))
  const kept = [...collected, ...surviving, ...carried.map(({ offset }) => offset)].map((offset) =>
    at(offset),
  )
  for (const [id, text] of inside) body.texts.set(id, text)

  body.emit(`for ${counter} in range(${from ? `${from}, ` : ''}${from + turns.length}):`)
  body.depth++
  body.pinning(kept, () => writeTurn(first))
  const valueAt = (offset: number): string => body.read(at(offset)).text
  for (const { offset, name } of lists) body.emit(`${name}.append(${valueAt(offset)})`)
  const moves = carried
    .flatMap(({ offset, names }) => names.map((name, age) => [name, names[age + 1] ?? valueAt(offset)]))
    .filter(([name, value]) => name !== value)
  if (moves.length)
    body.emit(`${moves.map(([name]) => name).join(', ')} = ${moves.map(([, value]) => value).join(', ')}`)
  body.depth--

  for (const [id, text] of outside) body.texts.set(id, text)
  const finalTexts = survivors.map(({ offset }) => valueAt(offset))
  for (const id of kept) body.adopt(id, body.read(id).text, last.end - 1)
  survivors.forEach(({ offset, until }, index) => body.adopt(at(offset, last), finalTexts[index], until))
  for (const { offset, name } of lists) {
    turns.forEach((turn, index) => body.texts.set(at(offset, turn), `${name}[${index}]`))
  }
}

export function writeLoop(body: Body, loop: Span): void {
  const { outline } = body.module
  const turns = loop.items as Span[]
  body.flush()
  const stacks = outline.stacksOver(loop).map((step) => {
    const { inputs } = outline.node(step)
    const name = body.variables.claim(`${body.label(inputs[0]) ?? 'term'}_list`, loop.start - 1, {
      until: step,
    })
    body.stackLists.set(step, name)
    body.emit(`${name} = []`)
    return { name, inputs }
  })
  const stacked = (turn: Span): NodeId[] => stacks.map(({ inputs }) => inputs[turns.indexOf(turn)])
  const writeTurn = (turn: Span): void => {
    body.pinning(stacked(turn), () => body.write(turn))
    stacked(turn).forEach((id, index) => {
      const { text } = body.read(id)
      body.emit(`${stacks[index].name}.append(${text})`)
      if (body.variables.isPinned(text)) body.adopt(id, text)
    })
  }

  const parts = splitIntoRuns(outline, turns, (id, step) => body.neededUntil(id) >= step, stacked)
  for (const part of parts) {
    if ('turns' in part) writeRun(body, part, writeTurn)
    else {
      const { name, index } = outline.program.frames[part.frame]
      if (parts.length > 1) body.emit(`# ${oneLine(name)} ${index}`)
      writeTurn(part)
    }
  }
}
