import type { KillTest } from '#shared/contest/kill-tests'

export const killCriteria: Record<KillTest['criterion'], string> = {
  'worst-decile': 'Worst decile on fresh seeds 2× worse',
  rival: 'A rival ahead by more than truth noise',
}
