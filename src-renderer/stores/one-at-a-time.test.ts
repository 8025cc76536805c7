import { expect, test } from 'vitest'
import { oneAtATime } from './one-at-a-time'

test('a burst of calls makes two runs, and the last sees the latest state', async () => {
  const seen = []
  let state = 0
  const call = oneAtATime(async () => seen.push(state))
  await Promise.all([1, 2, 3, 4].map((value) => ((state = value), call())))
  expect(seen).toEqual([1, 4])
})

test('a failure reaches the caller and does not stop later calls', async () => {
  let runs = 0
  const call = oneAtATime(async () => ++runs === 1 && Promise.reject(new Error('lost')))
  await expect(call()).rejects.toThrow('lost')
  await call()
  expect(runs).toBe(2)
})
