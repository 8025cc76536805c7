/** The CPU back end: onnxruntime runs the stretches between host operations. */
import { Tensor } from 'onnxruntime-node'
import type { Backend, Data } from '../backend'
import { Matrix, multiply as multiplyPlainly, type Multiply } from '../host/matrix'
import { hostStep } from '../host/run'
import { prepare, type Device } from '../plan/prepare'
import { readersOf } from '../plan/schedule'
import { sequence, type Step } from '../plan/steps'
import type { TileSize } from '../plan/tile-store'
import { OnnxGraph } from './onnx'
import { Pool } from './pool'
import { openSession } from './session'
import { compileStretch, partition } from './stretch'

const TILE_SIZE: TileSize = { elements: 2 ** 19, rows: 2048 }

/** Below this many multiplications, the call into onnxruntime costs more than the product. */
const SMALL_PRODUCT = 50_000

export async function openCpu(threads: number, tileSize = TILE_SIZE): Promise<Backend> {
  const graph = new OnnxGraph()
  const product = graph.add('MatMul', [graph.input('a', 'float64'), graph.input('b', 'float64')])
  graph.output(product, 'float64')
  const products = await openSession(graph, { threads })
  const tensor = ({ data, rows, columns }: Matrix): Tensor => new Tensor(data, [rows, columns])
  const multiply: Multiply = async (a, b) => {
    if (a.data.length * b.columns < SMALL_PRODUCT) return multiplyPlainly(a, b)
    const results = await products.run({ a: tensor(a), b: tensor(b) })
    return new Matrix(a.rows, b.columns, results[product].data as Float64Array<ArrayBuffer>)
  }

  const device: Device = {
    isExact: false,
    tileSize,
    multiply,
    async compile(schedule) {
      const pool = new Pool()
      const readers = readersOf(schedule)
      const steps: (Step<Data> & { dispose?(): Promise<void> })[] = []
      for (const part of partition(schedule)) {
        const isHost = typeof part === 'number'
        steps.push(
          isHost
            ? hostStep(schedule.nodes, part, false)
            : await compileStretch(schedule, readers, part, { threads, pool }),
        )
      }
      return {
        run: sequence(schedule, steps, (data) => pool.giveBack(data)),
        async dispose() {
          pool.clear()
          for (const step of steps) await step.dispose?.()
        },
      }
    },
  }
  return {
    name: 'cpu',
    prepare: (program, request) => prepare(program, request, device),
    dispose: () => products.release(),
  }
}
