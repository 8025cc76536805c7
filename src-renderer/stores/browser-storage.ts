/** What a browser holds for one profile, as JSON. The desktop app has one window and one engine, and needs none. */
import { browserProfile } from '../bridge'

interface Shelf<Value> {
  entries(): [key: string, value: Value][]
  set(key: string, value: Value): void
  delete(key: string): void
}

export function shelf<Value>(
  storage: 'localStorage' | 'sessionStorage',
  name: string,
): Shelf<Value> | undefined {
  if (browserProfile === undefined) return undefined
  const prefix = `${browserProfile} ${name} `
  return {
    entries: () =>
      Object.entries<string>(window[storage])
        .filter(([key]) => key.startsWith(prefix))
        .map(([key, text]) => [key.slice(prefix.length), JSON.parse(text)]),
    set(key, value) {
      try {
        window[storage].setItem(prefix + key, JSON.stringify(value))
      } catch {
        // Past the browser's quota. The page still has the value.
      }
    },
    delete: (key) => window[storage].removeItem(prefix + key),
  }
}
