import type { Page } from '@playwright/test'
import type { Input, MethodName, Output } from '#shared/api'
import type { Desktop } from '#shared/desktop'

declare global {
  var desktop: Desktop
}

/** Calls the engine from inside the Electron window, over the page's own transport but past its screens. */
export function callEngine<Name extends MethodName>(
  window: Page,
  method: Name,
  input: Input<Name>,
): Promise<Output<Name>> {
  return window.evaluate(
    ([method, input]) =>
      new Promise((resolve, reject) => {
        const id = crypto.randomUUID()
        desktop.onEngineMessage((text) => {
          const { i, r, e } = JSON.parse(text)
          if (i === id) return e ? reject(new Error(e.message)) : resolve(r)
        })
        desktop.sendToEngine(JSON.stringify({ t: 'q', i: id, m: 'call', a: [method, input] }))
      }),
    [method, input],
  )
}
