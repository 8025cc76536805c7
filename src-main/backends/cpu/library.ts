/** Matrix products on onnxruntime, written in place. A few tiny graphs serve every shape and program. */
import { Tensor, type InferenceSession } from 'onnxruntime-node'
import type { Shape } from '#shared/array/program'
import type { Data } from '../backend'
import { OnnxGraph } from './onnx'
import { openSession, runInPlace, stopAfter } from './session'

export interface ProductLayout {
  /** Of the two factors as they lie in memory, and of the result. */
  shapes: readonly Shape[]
  /** For each factor, whether its transpose is meant. Never in a stack. */
  isTurned: readonly boolean[]
}

export class Library {
  private readonly sessions = new Map<string, Promise<InferenceSession>>()

  constructor(private readonly threads: number) {}

  /** `arrays` are the two factors and the place for the result. */
  async multiply(arrays: readonly Data[], { shapes, isTurned }: ProductLayout): Promise<void> {
    const [a, b, result] = arrays.map((data, at) => new Tensor(data as Float32Array, shapes[at]))
    const session = await this.sessionFor(a.type as 'float32' | 'float64', shapes[2].length > 2, isTurned)
    await runInPlace(session, { a, b }, { [session.outputNames[0]]: result })
  }

  async dispose(): Promise<void> {
    for (const session of this.sessions.values()) await (await session).release()
    this.sessions.clear()
  }

  private sessionFor(
    type: 'float32' | 'float64',
    isStack: boolean,
    isTurned: readonly boolean[],
  ): Promise<InferenceSession> {
    const key = `${type} ${isStack} ${isTurned}`
    if (!this.sessions.has(key)) {
      const graph = new OnnxGraph()
      const factors = [graph.input('a', type), graph.input('b', type)]
      const [transA, transB] = isTurned.map(Number)
      const product = isStack ? graph.add('MatMul', factors) : graph.add('Gemm', factors, { transA, transB })
      stopAfter(graph, graph.output(product, type))
      this.sessions.set(key, openSession(graph, this.threads))
    }
    return this.sessions.get(key)!
  }
}
