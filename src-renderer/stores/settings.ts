/** What the window remembers between starts. The engine keeps it, so a browser and the desktop app agree. */
import { effectScope, ref, watch, type Ref } from 'vue'
import type { Setting } from '#shared/api/workspace'
import { api } from '../bridge'
import { shelf } from './browser-storage'
import { keep } from './outbox'

let stored: Record<string, unknown> = {}
/** So that a tab which is reloaded comes back as it was, whatever another tab has chosen since. */
const ofThisTab = shelf<unknown>('sessionStorage', 'setting')
const refs = new Map<string, Ref<unknown>>()
// A setting outlives the component that first asked for it.
const scope = effectScope(true)

export async function loadSettings(): Promise<void> {
  stored = { ...(await api.getSettings({})), ...Object.fromEntries(ofThisTab?.entries() ?? []) }
}

/** A ref that survives a restart. All callers with one key share it. Its value must be plain JSON. */
export function useSetting<Value>(key: string, initial: Value): Ref<Value> {
  if (!refs.has(key)) {
    const setting = ref<unknown>(stored[key] ?? initial)
    const save = (): void =>
      keep(`setting ${key}`, { method: 'setSetting', input: { key, value: setting.value as Setting } })
    scope.run(() => {
      watch(setting, save, { deep: true })
      watch(setting, (value) => ofThisTab?.set(key, value), { deep: true, immediate: true })
    })
    refs.set(key, setting)
  }
  return refs.get(key) as Ref<Value>
}
