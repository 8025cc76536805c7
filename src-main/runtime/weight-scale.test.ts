import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { resolveRound } from '#shared/contest/rounds'
import { compile } from '#shared/pipeline/compile'
import { presetNamed } from '#shared/pipeline/presets/index'
import { weightsFor } from '#test/backends'
import { whetstone } from '#test/commands'
import { scratchFolder } from '#test/scratch'
import { npzBytes } from '../files/npz'
import { refuseFadingWeights } from './weight-scale'

const shape = { width: 16, depth: 32 }
const scaled = (k) => weightsFor(shape).map((W) => W.map((x) => k * x))

test('weights whose variances float32 cannot hold are refused', async () => {
  const file = join(scratchFolder(), 'small.npz')
  const data = Float32Array.from(scaled(0.25).flatMap((W) => [...W]))
  writeFileSync(file, npzBytes({ weights: { shape: [32, 16, 16], data } }))
  const { stderr } = await whetstone(['predict', 'covariance', '--weights', file]).ended
  expect(stderr).toContain('float32 cannot hold the variances of layer')
})

test.for([
  ['covariance', 0.41],
  ['monte-carlo', 0.25],
])('%s takes weights times %d', ([name, k]) => {
  const program = compile(presetNamed(name), resolveRound(shape))
  expect(() => refuseFadingWeights(program, scaled(k))).not.toThrow()
})
