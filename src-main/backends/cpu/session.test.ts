// What the back end takes from onnxruntime beyond its documentation.
import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { InferenceSession, Tensor } from 'onnxruntime-node'
import { expect, test } from 'vitest'
import { scratchFolder } from '#test/scratch'
import { OnnxGraph } from './onnx'
import { openSession, runInPlace, stopAfter } from './session'

function negation() {
  const graph = new OnnxGraph()
  const output = graph.output(graph.add('Neg', [graph.input('x', 'float32', [2])]), 'float32')
  return { graph, output }
}

test('a run that is stopped after its outputs has written them into the arrays that it was given', async () => {
  const { graph, output } = negation()
  stopAfter(graph, output)
  const session = await openSession(graph, 1)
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

test('its telemetry is off, so it leaves no device ID in the home folder', () => {
  const home = scratchFolder()
  const script = `
    const { Library } = await import('${import.meta.dirname}/library.ts')
    const one = () => Float32Array.of(1)
    await new Library(1).multiply([one(), one(), one()], { shapes: Array(3).fill([1, 1]), isTurned: [false, false] })`
  execFileSync(process.execPath, ['--import=tsx', '--input-type=module', '--eval', script], {
    env: { HOME: home },
  })
  expect(readdirSync(home)).toEqual([])
})
