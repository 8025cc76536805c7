import { UserError } from '../../errors'
import type { RoundName } from '../../contest/rounds'
import { pipelineSchema, type Pipeline } from '../file'
import { withParameter } from '../overrides'
import monteCarlo from './monte-carlo.json'
import meanPropagation from './mean-propagation.json'
import covariance from './covariance.json'
import exactPairs from './exact-pairs.json'
import scaleInChain from './scale-in-chain.json'
import readoutScale from './readout-scale.json'
import fixedBlend from './fixed-blend.json'
import champion from './champion.json'
import signedHadamard from './signed-hadamard.json'
import kerdockPrefix from './kerdock-prefix.json'
import derivedScale from './derived-scale.json'
import kerdockFull from './kerdock-full.json'
import kerdockPruned from './kerdock-pruned.json'
import phase1Best from './phase1-best.json'
import warmupBest from './warmup-best.json'
import k3 from './k3.json'
import cumulantChain from './cumulant-chain.json'
import phase2Best from './phase2-best.json'

export interface Preset {
  /** Its `name` is the preset's, and its `note` says what it is. */
  pipeline: Pipeline
  /** The round that it was made for. It runs in the others too, budget allowing. */
  round: RoundName
  /** The rung of the ladder that it tries to improve on. */
  parent?: string
}

function preset(file: unknown, round: RoundName, parent?: string): Preset {
  return { pipeline: pipelineSchema.parse(file), round, parent }
}

/** One that is of no use in another round, so its file names this one. */
function presetFor(file: object, round: RoundName, parent: string): Preset {
  return preset({ ...file, round }, round, parent)
}

const phase2Local = {
  ...withParameter(pipelineSchema.parse(phase2Best), 'strassen.callPrice', 8e7),
  name: 'phase2-local',
  note: 'phase2-best with fewer calls, for a wider margin on unmetered time in a local `whest run`.',
}

/** In the order of the ladder. */
export const presets: readonly Preset[] = [
  preset(monteCarlo, 'phase1'),
  preset(meanPropagation, 'phase1'),
  preset(covariance, 'phase1', 'mean-propagation'),
  preset(exactPairs, 'phase1', 'covariance'),
  preset(scaleInChain, 'phase1', 'covariance'),
  preset(readoutScale, 'phase1', 'covariance'),
  preset(fixedBlend, 'phase1', 'readout-scale'),
  preset(champion, 'phase1', 'fixed-blend'),
  preset(signedHadamard, 'phase1', 'champion'),
  preset(kerdockPrefix, 'phase1', 'champion'),
  preset(derivedScale, 'phase1', 'readout-scale'),
  presetFor(kerdockFull, 'phase1', 'champion'),
  presetFor(kerdockPruned, 'phase1', 'kerdock-full'),
  presetFor(phase1Best, 'phase1', 'kerdock-pruned'),
  presetFor(warmupBest, 'warmup', 'covariance'),
  preset(k3, 'phase2', 'covariance'),
  preset(cumulantChain, 'phase2', 'k3'),
  presetFor(phase2Local, 'phase2', 'cumulant-chain'),
  presetFor(phase2Best, 'phase2', 'phase2-local'),
]

export function presetNamed(name: string): Pipeline {
  const found = presets.find(({ pipeline }) => pipeline.name === name)
  if (found) return found.pipeline
  const names = presets.map(({ pipeline }) => pipeline.name).join(', ')
  throw new UserError(`There is no preset "${name}". The presets are: ${names}.`)
}
