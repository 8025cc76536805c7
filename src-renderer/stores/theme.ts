import { usePreferredDark } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, watchSyncEffect } from 'vue'
import { useSetting } from './settings'

export const useTheme = defineStore('theme', () => {
  const choice = useSetting<'system' | 'light' | 'dark'>('theme', 'system')
  const prefersDark = usePreferredDark()
  const resolved = computed(() => {
    if (choice.value !== 'system') return choice.value
    return prefersDark.value ? 'dark' : 'light'
  })
  // At once, so that whatever follows `resolved` reads the new colours.
  watchSyncEffect(() => (document.documentElement.dataset.theme = resolved.value))
  return { choice, resolved }
})
