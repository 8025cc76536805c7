import { computed, type ComputedRef } from 'vue'
import type { RoundChoice } from '#shared/contest/suite'
import type { Change } from '#shared/pipeline/changes'
import type { Pipeline } from '#shared/pipeline/file'
import { roundChoiceOf } from '#shared/pipeline/round'
import { useConditions } from '../../stores/conditions'
import { useDocument } from '../../stores/document'
import { navigate } from '../../stores/navigation'
import { toast } from '../../stores/toasts'
import { applied, isSameApartFrom } from './parameters'

interface Finding {
  /** The pipeline that the experiment ran on. */
  origin: Pipeline
  /** The round that it ran in, if `origin` does not say. */
  round?: RoundChoice
  settings: readonly Change[]
  /** It was started from the document that is open, whatever edits came since. */
  isOwn: boolean
}

interface Applying {
  /** False where the editor holds another pipeline, which is left alone: the result opens by itself. */
  isInPlace: ComputedRef<boolean>
  apply(): void
}

/** Puts what an experiment found into its pipeline, as one step of undo. */
export function useApply(finding: () => Finding): Applying {
  const document = useDocument()
  const edited = computed(() => {
    const { origin, settings, isOwn } = finding()
    const isOrigin = isOwn || isSameApartFrom(document.pipeline, origin, settings)
    return isOrigin ? applied(document.pipeline, origin, settings) : null
  })

  function apply(): void {
    const { origin, round, settings } = finding()
    const next = edited.value
    if (next) document.edit(next)
    else {
      document.begin(origin, {})
      useConditions().follow(round ?? roundChoiceOf(origin), origin.name)
      document.edit(applied(document.pipeline, origin, settings)!)
    }
    toast(next ? `Applied to ${next.name}.` : `Opened ${origin.name} with these values.`, {
      tone: 'good',
      action: { title: 'Show', run: () => navigate('build') },
    })
  }

  return { isInPlace: computed(() => edited.value !== null), apply }
}
