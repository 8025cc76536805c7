import { InferenceSession, type Tensor } from 'onnxruntime-node'
import type { OnnxGraph } from './onnx'

// onnxruntime would otherwise keep a device ID and report its use to Microsoft. It looks when the first session opens.
process.env.ORT_DISABLE_TELEMETRY = '1'

export function openSession(graph: OnnxGraph, threads: number): Promise<InferenceSession> {
  return InferenceSession.create(graph.encode(), {
    intraOpNumThreads: threads,
    graphOptimizationLevel: 'disabled',
    // Both ask for memory in huge blocks, at which Electron's allocator ends the process.
    enableCpuMemArena: false,
    enableMemPattern: false,
    logSeverityLevel: 4,
    // Each session has threads of its own, which would otherwise spin while another works.
    extra: { session: { force_spinning_stop: '1', intra_op: { spin_duration_us: '300' } } },
  })
}

/**
 * onnxruntime writes into an output array that it is given, but its Node binding then copies that to a new
 * one, unless the run fails. The copy adds up to 70% to a product's time. So a graph for `runInPlace` ends in
 * a node that depends on the output and cannot run: a range with a step of zero.
 */
export function stopAfter(graph: OnnxGraph, output: string): void {
  const zero = graph.constant(BigInt64Array.of(0n), [])
  graph.add('Range', [zero, graph.add('Size', [output]), zero])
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
