// What the back end takes from onnxruntime beyond its documentation. cpu.test.ts holds it to its order.
import { InferenceSession, Tensor } from 'onnxruntime-node'
import { expect, test } from 'vitest'
import { OnnxGraph } from './onnx'
import { openSession, runInPlace, stopAfter } from './session'

function negation() {
  const graph = new OnnxGraph()
  const output = graph.output(graph.add('Neg', [graph.input('x', 'float32', [2])]), 'float32')
  return { graph, output }
}

test('a run that is stopped after its outputs has written them into the arrays that it was given', async () => {
  const { graph, output } = negation()
  stopAfter(graph, [output])
  const session = await openSession(graph, { threads: 1, optimise: false })
  const [x, result] = [Float32Array.of(1, 2), new Float32Array(2)]
  await expect(session.run({ x: new Tensor(x) })).rejects.toThrow('Range')
  await runInPlace(session, { x: new Tensor(x) }, { [output]: new Tensor(result) })
  expect([...result]).toEqual([-1, -2])
  await expect(
    runInPlace(session, { x: new Tensor(new Float32Array(3)) }, { [output]: new Tensor(result) }),
  ).rejects.toThrow()
})

test('the Node binding reads the `extra` options, which are documented for WebAssembly alone', async () => {
  const extra = { session: { force_spinning_stop: 1 } }
  await expect(InferenceSession.create(negation().graph.encode(), { extra })).rejects.toThrow('extra')
})
