/** The terms that the settings switch on. Each call starts them afresh. */
import { multiply } from '../../../array'
import { present } from '../../spans'
import type { Replacer, Step } from '../../steps/step'
import { gainsAt, type Gains } from '../gains'
import type { Settings } from '../settings'
import { bendTerms } from './bends'
import { coreFeedback } from './feedback'
import { treeFeed } from './feeds'
import type { Term } from './term'
import { singleNeuronTerm, treeTerms } from './trees'

/** The gains on whole values. Each of the others is folded into a vector of its own term, which costs less. */
function gainsOnValues({ gains }: Settings, depth: number): Step {
  const times =
    (name: string, gain: keyof Gains, from: number): Replacer =>
    ({ index, held }) =>
      index < from ? undefined : multiply(gainsAt(index, gains)[gain], held[name])
  // The first layer's cumulants are exact, and the last layer has no star.
  const cumulants = { z3: times('z3', 'skew', 1), z4: times('z4', 'kurtosis', 1) }
  return { replaceHeld: depth > 1 ? { ...cumulants, star: times('star', 'star', 0) } : {} }
}

export function termsFor(settings: Settings, depth: number): Term[] {
  return present([
    settings.coreFeedback ? coreFeedback(settings) : undefined,
    settings.treeTerms ? treeTerms(settings) : undefined,
    settings.treeTerms ? singleNeuronTerm(settings) : undefined,
    settings.bendTerms ? bendTerms(settings) : undefined,
    Object.values(settings.gains ?? {}).some((gains) => gains.treeFeed !== 0)
      ? treeFeed(settings)
      : undefined,
    gainsOnValues(settings, depth),
  ])
}
