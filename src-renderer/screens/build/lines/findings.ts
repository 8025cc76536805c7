import type { Finding } from '#shared/meter/call-groups'
import type { Tone } from '../../../components/tone'

export const findingTones: Record<Finding['level'], Tone> = {
  error: 'danger',
  warning: 'warning',
  note: 'accent',
}
