import type { Ref } from 'vue'
import type { ScreenId } from '../screens'
import { useSetting } from './settings'

export function useCurrentScreen(): Ref<ScreenId> {
  return useSetting<ScreenId>('screen', 'build')
}

export function navigate(screen: ScreenId): void {
  useCurrentScreen().value = screen
}
