/** Splits a loop's turns into runs that can each be one `for`. */
import type { NodeId } from '../array/program'
import type { Outline, Span } from './outline'

/** How one of a turn's inputs is reached from inside the `for`. */
export type Feed =
  /** The same value on every turn. */
  | { kind: 'fixed' }
  /** Each turn's own value, all made before the loop. */
  | { kind: 'listed'; values: NodeId[] }
  /** The step at `offset` of an earlier turn. The first turns take `initial`, one value each. */
  | { kind: 'carried'; offset: number; initial: NodeId[] }

export interface Run {
  turns: Span[]
  feeds: Feed[]
  /** The steps, by offset, whose values from most turns are read after the loop. */
  collected: number[]
  /** The steps, by offset, whose value from the last turn alone is read after the loop. */
  surviving: number[]
}

function feedOf(outline: Outline, turns: Span[], values: NodeId[]): Feed | undefined {
  const lag = values.findIndex((id) => outline.stepOf(id) >= turns[0].start)
  if (lag < 0) return values.every((id) => id === values[0]) ? { kind: 'fixed' } : { kind: 'listed', values }
  const offset = outline.stepOf(values[lag]) - turns[0].start
  const follows = values.slice(lag).every((id, turn) => outline.stepOf(id) === turns[turn].start + offset)
  return follows && turns[0].start + offset < turns[0].end
    ? { kind: 'carried', offset, initial: values.slice(0, lag) }
    : undefined
}

type IsReadFrom = (id: NodeId, step: number) => boolean

function asRun(outline: Outline, turns: Span[], isReadFrom: IsReadFrom): Run | undefined {
  const run: Run = { turns, feeds: [], collected: [], surviving: [] }
  const inputs = turns.map((turn) => outline.pattern(turn).inputs)
  for (const slot of inputs[0].keys()) {
    const values = inputs.map((ids) => ids[slot])
    const feed = feedOf(outline, turns, values)
    if (!feed) return undefined
    run.feeds.push(feed)
  }
  const { start, end } = turns.at(-1)!
  for (let offset = 0; offset < end - start; offset++) {
    const read = turns.filter((turn) => isReadFrom(outline.steps[turn.start + offset], end))
    if (read.length === 1 && read[0].start === start) run.surviving.push(offset)
    else if (2 * read.length >= turns.length) run.collected.push(offset)
    // A list would keep every turn's array alive for the sake of a few. A shorter run ends at the first.
    else if (read.length > 0) return undefined
  }
  return run
}

/** Each result is a run of two turns or more, or one turn that stands alone. */
export function splitIntoRuns(
  outline: Outline,
  turns: Span[],
  isReadFrom: IsReadFrom,
  stacked: (turn: Span) => NodeId[],
): (Run | Span)[] {
  const offsetsStacked = (turn: Span): string =>
    stacked(turn)
      .map((id) => outline.stepOf(id) - turn.start)
      .join()
  const indexOf = ({ frame }: Span): number => outline.program.frames[frame].index!
  const parts: (Run | Span)[] = []
  for (let first = 0; first < turns.length;) {
    const isAlike = (turn: Span, at: number): boolean =>
      indexOf(turn) - at === indexOf(turns[first]) - first &&
      offsetsStacked(turn) === offsetsStacked(turns[first]) &&
      outline.pattern(turn).signature === outline.pattern(turns[first]).signature
    let stop = first + 1
    while (stop < turns.length && isAlike(turns[stop], stop)) stop++
    let run: Run | undefined
    while (stop > first + 1 && !(run = asRun(outline, turns.slice(first, stop), isReadFrom))) stop--
    parts.push(run ?? turns[first])
    first = stop
  }
  return parts
}
