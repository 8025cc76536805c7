import { expect, test, vi } from 'vitest'
import { preferFastest } from './adapter'
import { Machine } from './machine'

test('gpu.js too asks for the high-performance adapter', async () => {
  const requestAdapter = vi.fn(async () => null)
  vi.stubGlobal('navigator', { gpu: preferFastest({ requestAdapter }) })
  await expect(Machine.acquire()).rejects.toThrow('no adapter')
  expect(requestAdapter).toHaveBeenCalledExactlyOnceWith({ powerPreference: 'high-performance' })
})
