/** The CPU back end: generated WebAssembly kernels and onnxruntime's products, at work in one memory. */
import type { Backend } from '../backend'
import { Matrix, multiply as multiplyPlainly, type Multiply } from '../host/matrix'
import { prepare, type Runner } from '../plan/prepare'
import type { Schedule } from '../plan/schedule'
import { progressOver } from '../plan/steps'
import type { TileSize } from '../plan/tile-store'
import type { Sizes } from './builder'
import { Library } from './library'
import { link, type Room } from './link'
import { lower } from './rules'
import { stepsOf } from './sweeps'
import { inWorkspace } from './workspace'

export interface Tuning extends Sizes, Room {
  tileSize: TileSize
}

const TUNING: Tuning = {
  tileSize: { elements: 2 ** 19, rows: 2048, stacks: 2 ** 26 },
  large: 2 ** 14,
  smallProduct: 150_000,
  swept: { elements: 2 ** 14, rows: 16 },
  bytes: 2 ** 32 - 2 ** 16,
}

function compile(schedule: Schedule, library: Library, tuning: Tuning): Runner {
  const { tasks, buffers } = lower(schedule, tuning)
  const { image, bytes, actions } = link(buffers, stepsOf(tasks, buffers.length, tuning.bytes), tuning)
  const progressTo = progressOver(actions.map(({ work }) => work))
  return {
    run: (values, context, onProgress) =>
      inWorkspace(bytes, async (workspace) => {
        new Uint8Array(workspace.bytes).set(image)
        const running = { ...context, ...workspace, values, library, outside: new Array(buffers.length) }
        const reach = progressTo(onProgress)
        for (let at = 0; at < actions.length; at++) {
          const pending = actions[at].run(running)
          if (pending) await pending
          reach(at)
        }
        return values
      }),
    dispose: async () => {},
  }
}

/** Tests pass a `tuning` under which small arrays take every path. */
export async function openCpu(threads: number, change: Partial<Tuning> = {}): Promise<Backend> {
  const tuning = { ...TUNING, ...change }
  const library = new Library(threads)
  const multiply: Multiply = async (a, b, isTurned = false) => {
    if (a.rows * b.data.length < tuning.smallProduct / 3) return multiplyPlainly(a, b, isTurned)
    const matrices = [a, b, new Matrix(a.rows, isTurned ? b.rows : b.columns)]
    const shapes = matrices.map(({ rows, columns }) => [rows, columns])
    await library.multiply(
      matrices.map(({ data }) => data),
      { shapes, isTurned: [false, isTurned] },
    )
    return matrices[2]
  }
  const device = {
    isExact: false,
    tileSize: tuning.tileSize,
    multiply,
    compile: async (schedule: Schedule) => compile(schedule, library, tuning),
  }
  return {
    name: 'cpu',
    prepare: (program, request) => prepare(program, request, device),
    dispose: () => library.dispose(),
  }
}
