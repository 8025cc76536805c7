import type { CheckItem } from '#shared/meter/checklist'
import type { Tone } from '../../components/tone'

export const states: Record<CheckItem['state'], { tone: Tone; word: string }> = {
  pass: { tone: 'good', word: 'Passes' },
  warn: { tone: 'warning', word: 'Warning' },
  fail: { tone: 'danger', word: 'Fails' },
}
