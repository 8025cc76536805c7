import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { weightsFor } from '#test/backends'
import { whetstone } from '#test/commands'
import { scratchFolder } from '#test/scratch'
import { npzBytes } from '../files/npz'

test('weights whose variances float32 cannot hold are refused, where the pipeline needs those', async () => {
  const home = scratchFolder()
  const predict = (preset, k) => {
    const data = Float32Array.from(
      weightsFor({ width: 16, depth: 32 }).flatMap((W) => [...W]),
      (x) => k * x,
    )
    const file = join(home, `${k}.npz`)
    writeFileSync(file, npzBytes({ weights: { shape: [32, 16, 16], data } }))
    return whetstone(['predict', preset, '--weights', file], home).ended
  }
  expect((await predict('covariance', 0.25)).stderr).toContain(
    'float32 cannot hold the variances of layer 29',
  )
  expect((await predict('covariance', 0.41)).status).toBe(0)
  expect((await predict('monte-carlo', 0.25)).status).toBe(0)
})
