/** How block families and port types look. Each has an icon or a shape as well as a colour. */
import { ChartScatter, Dices, Merge, Network, Waves, Wrench } from '@lucide/vue'
import type { Component } from 'vue'
import type { Family, PortType } from '#shared/blocks/declaration'

export const families: Record<Family, { title: string; icon: Component }> = {
  network: { title: 'Network', icon: Network },
  points: { title: 'Points', icon: ChartScatter },
  sampling: { title: 'Sampling', icon: Dices },
  propagation: { title: 'Propagation', icon: Waves },
  correction: { title: 'Correction', icon: Wrench },
  blend: { title: 'Blend', icon: Merge },
}

export function familyColour(family: Family | undefined): string {
  return family ? `var(--family-${family})` : 'var(--text-muted)'
}

/** `outline` is an SVG path in a 12 × 12 box. */
export const portTypes: Record<PortType, { title: string; family: Family; outline: string }> = {
  network: { title: 'network', family: 'network', outline: 'M2 2h8v8H2z' },
  points: { title: 'points', family: 'points', outline: 'M6 1l5 5-5 5-5-5z' },
  samples: {
    title: 'samples',
    family: 'sampling',
    outline: 'M4.7 1.2h2.6v3.5h3.5v2.6H7.3v3.5H4.7V7.3H1.2V4.7h3.5z',
  },
  estimate: { title: 'estimate', family: 'blend', outline: 'M1.5 6a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z' },
  propagationStep: { title: 'propagation step', family: 'propagation', outline: 'M2 1.2L11 6l-9 4.8z' },
  chainOptions: {
    title: 'chain options',
    family: 'propagation',
    outline: 'M3.5 1.5h5L11 6l-2.5 4.5h-5L1 6z',
  },
  samplingStep: { title: 'sampling step', family: 'correction', outline: 'M1 1.5h6L11 6l-4 4.5H1L4 6z' },
  step: { title: 'step', family: 'correction', outline: 'M2 1.2L11 6l-9 4.8z' },
}

/** As a sentence has it: `an estimate`, `points`. */
export function portPhrase(type: PortType): string {
  const { title } = portTypes[type]
  return title.endsWith('s') ? title : `${/^[aeiou]/.test(title) ? 'an' : 'a'} ${title}`
}

export function portColour(type: PortType | undefined): string {
  return familyColour(type && portTypes[type].family)
}
