import { InferenceSession, type Tensor } from 'onnxruntime-node'
import type { OnnxGraph } from './onnx'

export interface SessionOptions {
  threads: number
  /** Whether onnxruntime may rewrite the graph, which takes long on a large one. */
  optimise?: boolean
}

export function openSession(
  graph: OnnxGraph,
  { threads, optimise = true }: SessionOptions,
): Promise<InferenceSession> {
  return InferenceSession.create(graph.encode(), {
    intraOpNumThreads: threads,
    graphOptimizationLevel: optimise ? 'all' : 'disabled',
    // Both ask for memory in huge blocks, at which Electron's allocator ends the process.
    enableCpuMemArena: false,
    enableMemPattern: false,
    logSeverityLevel: 4,
    // Each session has threads of its own, which would otherwise spin while the next one loads or works.
    extra: { session: { force_spinning_stop: '1', intra_op: { spin_duration_us: '300' } } },
  })
}

/**
 * onnxruntime writes into output arrays that it is given, but its Node binding then copies each to a new
 * one, gigabytes for the larger estimators, unless the run fails. So a graph for `runInPlace` ends in a
 * node that depends on every output and cannot run: a range with a step of zero.
 */
export function stopAfter(graph: OnnxGraph, outputs: readonly string[]): void {
  const zero = graph.constant(BigInt64Array.of(0n), [])
  const sizes = outputs.map((name) => graph.add('Size', [name]))
  graph.add('Range', [zero, graph.add('Max', sizes), zero])
}

export async function runInPlace(
  session: InferenceSession,
  inputs: Record<string, Tensor>,
  outputs: Record<string, Tensor>,
): Promise<void> {
  await session.run(inputs, outputs).catch((error: Error) => {
    if (!error.message.includes('delta in Range operator can not be zero')) throw error
  })
}
