/**
 * Gives every buffer its place in the workspace, and turns steps into actions. What a call returns stays outside
 * until a kernel needs it, and what does not fit moves out until then.
 */
import { sameShape } from '#shared/array/infer'
import { sizeOf } from '#shared/array/program'
import { UserError } from '#shared/errors'
import { formatBytes } from '#shared/format'
import type { Data } from '../backend'
import { ELEMENT_WORK } from '../plan/schedule'
import { Heap } from './heap'
import { FOLDS, recordLength } from './kernels'
import { buffersOf, staysInRow, type Step } from './sweeps'
import { isNest, type Access, type Call, type Nest, type Run } from './tasks'
import { BYTES, type Buffer, type View } from './values'
import type { Workspace } from './workspace'

export interface Running extends Run, Workspace {
  /** By buffer. */
  outside: (Data | undefined)[]
}

export interface Action {
  run(running: Running): void | Promise<void>
  /** In FLOPs of a product. */
  work: number
}

export interface Linked {
  /** The start of the workspace: constants, and the kernels' records. */
  image: Uint8Array
  bytes: number
  actions: Action[]
}

export interface Room {
  /** One turn of a sweep has at least this many elements and rows. Shorter runs defeat the processor's prefetching. */
  swept: { elements: number; rows: number }
  bytes: number
}

const LINE = 64
const roundedUp = (bytes: number): number => Math.ceil(bytes / LINE) * LINE

function floatsAt({ bytes }: Running, { type }: Buffer, address: number, length: number): Data {
  return type === 'float32'
    ? new Float32Array(bytes, address, length)
    : new Float64Array(bytes, address, length)
}

class Linker {
  readonly actions: Action[] = []
  readonly image: DataView
  readonly heap: Heap
  private written = 0
  /** By buffer: the steps that touch it, and where it is just now. */
  private readonly uses: number[][]
  private readonly places: ({ address: number; bytes: number } | 'outside' | undefined)[]
  private now = 0

  constructor(
    private readonly buffers: readonly Buffer[],
    steps: readonly Step[],
    private readonly room: Room,
  ) {
    this.uses = buffers.map(() => [])
    this.places = new Array(buffers.length)
    const constants = buffers.filter(({ constant }) => constant !== undefined)
    let bytes = 8 * constants.length
    steps.forEach((step, at) => {
      for (const task of step) {
        if (isNest(task))
          bytes += 4 * (recordLength(task.shape.length, task.arrays.length) + (task.extra?.length ?? 0))
        for (const { id, constant } of buffersOf(task))
          if (constant === undefined && this.uses[id].at(-1) !== at) this.uses[id].push(at)
      }
    })
    this.image = new DataView(new ArrayBuffer(bytes))
    this.heap = new Heap(roundedUp(bytes), room.bytes)
    for (const { id, type, constant } of constants) {
      this.image[type === 'float32' ? 'setFloat32' : 'setFloat64'](this.written, constant!, true)
      this.places[id] = { address: this.written, bytes: 0 }
      this.written += 8
    }
    for (const step of steps) {
      if (isNest(step[0])) this.sweep(step as Nest[])
      else this.call(step[0])
      for (const task of step)
        for (const buffer of buffersOf(task)) if (this.uses[buffer.id].at(-1) === this.now) this.free(buffer)
      this.now++
    }
  }

  private act(run: Action['run'], work = 0): void {
    this.actions.push({ run, work })
  }

  /** Brings it in if it is outside. */
  private addressOf(buffer: Buffer, length = buffer.length): number {
    const { id, type } = buffer
    const place = this.places[id]
    if (typeof place === 'object') return place.address
    // The extra line keeps arrays of a round size from sharing the same few cache sets.
    const bytes = roundedUp(length * BYTES[type]) + LINE
    let address = this.heap.take(bytes)
    for (; address === undefined; address = this.heap.take(bytes)) this.moveOut()
    this.places[id] = { address, bytes }
    if (place === 'outside')
      this.act((running) => {
        floatsAt(running, buffer, address, length).set(running.outside[id]!)
        running.outside[id] = undefined
      })
    return address
  }

  /** The buffer that is needed last. */
  private moveOut(): void {
    let [found, latest]: [Buffer | undefined, number] = [undefined, this.now]
    for (const buffer of this.buffers) {
      const next =
        typeof this.places[buffer.id] === 'object' && this.uses[buffer.id].find((step) => step >= this.now)
      if (next && next > latest) [found, latest] = [buffer, next]
    }
    if (!found)
      throw new UserError(
        `One step of the pipeline needs more than the ${formatBytes(this.room.bytes)} that the CPU back end can address.`,
      )
    const [buffer, address] = [found, this.addressOf(found)]
    this.act(
      (running) =>
        void (running.outside[buffer.id] = floatsAt(running, buffer, address, buffer.length).slice()),
    )
    this.free(buffer)
    this.places[buffer.id] = 'outside'
  }

  private free({ id }: Buffer): void {
    const place = this.places[id]
    if (place === 'outside') this.act(({ outside }) => (outside[id] = undefined))
    else if (place?.bytes) this.heap.give(place.address, place.bytes)
    this.places[id] = undefined
  }

  private reader({ buffer, offset, shape }: View): (running: Running) => Data {
    const length = sizeOf(shape)
    if (this.places[buffer.id] === 'outside')
      return ({ outside }) => outside[buffer.id]!.subarray(offset, offset + length)
    const address = this.addressOf(buffer) + offset * BYTES[buffer.type]
    return (running) => floatsAt(running, buffer, address, length)
  }

  private call({ reads, result, isInPlace, run, work }: Call): void {
    const address = isInPlace ? this.addressOf(result!) : 0
    const readers = reads.map((view) => this.reader(view))
    if (result && !isInPlace) this.places[result.id] = 'outside'
    this.act(async (running) => {
      const place = isInPlace ? floatsAt(running, result!, address, result!.length) : undefined
      const data = await run(
        readers.map((read) => read(running)),
        place!,
        running,
      )
      if (data) running.outside[result!.id] = data
    }, work)
  }

  /**
   * The buffers that the sweep goes through row by row and for the last time, with the last nest to touch each.
   * One that also starts in it is only passing, and holds one turn's rows.
   */
  private endingIn(nests: readonly Nest[]): Map<Buffer, Nest> {
    const [ending, kept] = [new Map<Buffer, Nest>(), new Set<Buffer>()]
    for (const nest of nests)
      nest.arrays.forEach((access, at) => {
        const { buffer } = access
        const isLast = this.uses[buffer.id].at(-1) === this.now
        if (isLast && staysInRow(nest, access) && !(at === 0 && nest.fold)) ending.set(buffer, nest)
        else kept.add(buffer)
      })
    for (const buffer of kept) ending.delete(buffer)
    return ending
  }

  /** Puts a new target in the place of a spent operand that lies just as it will, whose lines are in the cache. */
  private overwrite(
    { arrays: [target, ...operands], fold, extra }: Nest,
    isSpent: (buffer: Buffer) => boolean,
  ): void {
    if (fold || extra || this.places[target.buffer.id]) return
    const liesAlike = ({ buffer, offset, strides }: Access): boolean =>
      buffer.type === target.buffer.type &&
      buffer.length === target.buffer.length &&
      offset === target.offset &&
      sameShape(strides, target.strides)
    const spent = operands.find(
      ({ buffer }) =>
        isSpent(buffer) && operands.every((other) => other.buffer !== buffer || liesAlike(other)),
    )
    if (!spent) return
    const { id } = spent.buffer
    this.places[target.buffer.id] = this.places[id]
    this.places[id] = { address: this.addressOf(spent.buffer), bytes: 0 }
  }

  private sweep(nests: readonly Nest[]): void {
    const [rows] = nests[0].shape
    const elements = nests.map(({ shape }) => sizeOf(shape))
    const { swept } = this.room
    const stride = Math.min(
      rows,
      Math.max(swept.rows, Math.ceil((swept.elements * rows) / Math.max(...elements))),
    )
    const ending = nests[0].isLarge ? this.endingIn(nests) : undefined
    const isPassing = (buffer: Buffer): boolean =>
      Boolean(ending?.has(buffer)) && this.uses[buffer.id].length === 1
    for (const nest of nests) {
      for (const { buffer } of nest.arrays.slice(1)) if (!isPassing(buffer)) this.addressOf(buffer)
      if (isPassing(nest.arrays[0].buffer)) continue
      this.overwrite(nest, (buffer) => ending?.get(buffer) === nest && !isPassing(buffer))
      this.addressOf(nest.arrays[0].buffer)
    }
    const records = nests.map((nest) => {
      const record = this.record(nest, stride, isPassing)
      for (const { buffer } of nest.arrays)
        if (isPassing(buffer) && ending!.get(buffer) === nest) this.free(buffer)
      return record
    })
    for (const { fold, arrays } of nests) {
      if (!fold) continue
      const [{ buffer }] = arrays
      const address = this.addressOf(buffer)
      this.act((running) => void floatsAt(running, buffer, address, buffer.length).fill(FOLDS[fold]))
    }
    const numbers = nests.map(({ kernel }) => kernel)
    this.act(
      ({ kernels }) => {
        for (let first = 0; first < rows; first += stride)
          for (let at = 0; at < records.length; at++) kernels[numbers[at]](records[at], first, first + stride)
      },
      ELEMENT_WORK * elements.reduce((total, count) => total + count),
    )
  }

  private record(
    { shape, arrays, extra }: Nest,
    stride: number,
    isPassing: (buffer: Buffer) => boolean,
  ): number {
    const record = this.written
    const put = (value: number): void => this.image.setInt32((this.written += 4) - 4, value, true)
    shape.forEach(put)
    for (const { buffer, offset, strides } of arrays) {
      const size = BYTES[buffer.type]
      const pitch = isPassing(buffer) ? buffer.length / shape[0] : 0
      put(this.addressOf(buffer, pitch ? stride * pitch : buffer.length) + offset * size)
      put((strides[0] - pitch) * size)
      // The loop within has moved it already, unless that is the innermost.
      for (let axis = 1; axis < shape.length; axis++)
        put((strides[axis - 1] - (axis < shape.length - 1 ? shape[axis] * strides[axis] : 0)) * size)
    }
    extra?.forEach(put)
    return record
  }
}

export function link(buffers: readonly Buffer[], steps: readonly Step[], room: Room): Linked {
  const { image, heap, actions } = new Linker(buffers, steps, room)
  return { image: new Uint8Array(image.buffer), bytes: heap.top, actions }
}
