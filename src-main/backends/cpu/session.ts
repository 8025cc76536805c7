import { InferenceSession } from 'onnxruntime-node'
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
    // Each session has threads of its own, which would otherwise spin while the next session works.
    extra: { session: { force_spinning_stop: '1' } },
  })
}
