import { computed, onActivated, onDeactivated, onScopeDispose, ref, shallowRef, watch, type Ref } from 'vue'
import { messageOf } from '#shared/errors'
import { onConnection } from '../bridge'
import { oneAtATime } from './one-at-a-time'

/** Whether the calling component's screen is the one shown. */
export function useIsShown(): Ref<boolean> {
  const isShown = ref(true)
  onActivated(() => (isShown.value = true))
  onDeactivated(() => (isShown.value = false))
  return isShown
}

export interface Answer<Result> {
  /** The latest answer, which stays while the next is awaited. */
  answer: Readonly<Ref<Result | null>>
  error: Readonly<Ref<string | null>>
  isPending: Readonly<Ref<boolean>>
}

/** The engine's answer to a question of plain JSON. It is asked again when it changes, while its screen is shown. */
export function useAnswer<Question, Result>(
  question: () => Question | null,
  ask: (question: Question) => Promise<Result>,
): Answer<Result> {
  const isShown = useIsShown()
  const key = computed(() => JSON.stringify(question()))
  const latest = shallowRef<{ key: string; answer: Result | null; error: string | null }>()
  const isPending = computed(() => latest.value?.key !== key.value)

  const refresh = oneAtATime(async () => {
    if (!isShown.value || (!isPending.value && !latest.value!.error)) return
    const [asked, current] = [key.value, question()]
    try {
      latest.value = { key: asked, answer: current === null ? null : await ask(current), error: null }
    } catch (error) {
      latest.value = { key: asked, answer: null, error: messageOf(error) }
    }
  })
  watch([key, isShown], refresh, { immediate: true })
  onScopeDispose(onConnection((state) => state === 'restored' && refresh()))

  return {
    answer: computed(() => latest.value?.answer ?? null),
    error: computed(() => (isPending.value ? null : latest.value!.error)),
    isPending,
  }
}
