/** Replays the Phase 1 write-up's climb, from the starter kit to its champion, and on to the best preset. */
import type { Conditions, Run } from '#shared/api/runs'
import { pair } from '#shared/contest/pairing'
import { presets } from '#shared/pipeline/presets/index'
import { scoreAll } from './scoring'
import type { Watcher } from '../runtime/jobs'
import { keepRun, openBench } from './runs'
import type { Services } from '../runtime/services'

/** Each rung's preset, and what it puts to the test. */
const hypotheses: Record<string, string> = {
  'monte-carlo': 'Plain sampling, up to the free 10%, is the figure to beat.',
  'mean-propagation': 'Means and variances alone can be carried through the layers.',
  covariance: 'The correlations between neurons matter.',
  'exact-pairs': 'The error comes from the approximate pair formula.',
  'scale-in-chain': 'A scale at every layer removes the upward bias.',
  'readout-scale': 'The same scale on the last layer alone removes it without compounding.',
  'fixed-blend': 'Samples and the analytic estimate err independently, so a blend beats both.',
  champion: 'A weight for each neuron, and spending the whole free 10%, do better still.',
  'signed-hadamard': 'Any well-spread points on the sphere beat Gaussian ones.',
  'kerdock-prefix': 'Part of a Kerdock design beats Gaussian points.',
  'derived-scale': 'The bias that the scale removes comes from a fluctuating amplitude, and can be derived.',
  'kerdock-full': 'The whole design gains more than its bill costs.',
  'kerdock-pruned': 'Dead neurons and plain products are a waste of the bill.',
  'phase1-best': 'A cumulant chain knows the early layers better than the samples do.',
}

/** A rung is kept when its score is at most this share of its parent's. */
const keptRatio = 0.8

export async function replayLadder(
  services: Services,
  conditions: Conditions,
  watcher: Watcher<{ runIds: number[] }>,
): Promise<Run[]> {
  const rungs = presets.filter(({ pipeline }) => Object.hasOwn(hypotheses, pipeline.name))
  const bench = await openBench(services, conditions, [], watcher)
  const runs: Run[] = []
  for (const { pipeline, parent: parentName } of rungs) {
    const startedAt = performance.now()
    const design = bench.design(pipeline)
    const [score] = await scoreAll(services, [design], bench, {
      signal: watcher.signal,
      progress: ({ fraction, label }) =>
        watcher.progress({
          fraction: (runs.length + (fraction ?? 0)) / rungs.length,
          label: `${pipeline.name}: ${label}`,
        }),
    })
    const parent = runs.find(({ name }) => name === parentName)
    const isKept = parent && score.correctedScore <= keptRatio * parent.correctedScore
    runs.push(
      keepRun(services, { ...bench, startedAt }, design, score, {
        parentId: parent?.id,
        hypothesis: hypotheses[pipeline.name],
        note: parent && pair(parent, { name: pipeline.name, score })?.verdict,
        mark: parent && (isKept ? 'kept' : 'killed'),
      }),
    )
    watcher.partial?.(() => ({ runIds: runs.map(({ id }) => id) }))
  }
  return runs
}
