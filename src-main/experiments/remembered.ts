import type { LRUCache } from 'lru-cache'

export async function remembered<Value extends object>(
  cache: LRUCache<string, Value>,
  key: string,
  make: () => Promise<Value>,
): Promise<Value> {
  const value = cache.get(key) ?? (await make())
  cache.set(key, value)
  return value
}
