import type { Catalogue } from './define'
import network from './network/weights'
import pythonEstimator from './network/python-estimator'
import gaussianPoints from './points/gaussian'
import hadamardPoints from './points/signed-hadamard'
import kerdockPoints from './points/kerdock'
import whiten from './points/whiten'
import forward from './sampling/forward'
import prune from './sampling/prune'
import foldLastLayer from './sampling/fold'
import firstLayerMoments from './sampling/first-layer'
import controlVariate from './sampling/control-variate'
import matchMoments from './sampling/match-moments'
import meanPropagation from './propagation/mean'
import covariancePropagation from './propagation/covariance'
import mehlerPairs from './propagation/mehler-pairs'
import exactPairs from './propagation/exact-pairs'
import k3 from './propagation/k3'
import cumulantChain from './propagation/cumulant-chain'
import chainShortcuts from './propagation/chain-shortcuts'
import chainPruning from './propagation/chain-pruning'
import sharedBasis from './propagation/shared-basis'
import chainGains from './propagation/chain-gains'
import furtherTerms from './propagation/further-terms'
import readoutScale from './correction/readout-scale'
import chainScale from './correction/chain-scale'
import amplitude from './correction/amplitude'
import formulaStep from './correction/formula-step'
import givenMeans from './correction/given-means'
import corrector from './correction/corrector'
import strassen from './correction/strassen'
import fixedBlend from './blend/fixed'
import adaptiveBlend from './blend/adaptive'
import formula from './blend/formula'

/** In the palette's order. */
const blocks = [
  network,
  pythonEstimator,
  gaussianPoints,
  hadamardPoints,
  kerdockPoints,
  whiten,
  forward,
  prune,
  foldLastLayer,
  firstLayerMoments,
  controlVariate,
  matchMoments,
  meanPropagation,
  covariancePropagation,
  mehlerPairs,
  exactPairs,
  k3,
  cumulantChain,
  chainShortcuts,
  chainPruning,
  sharedBasis,
  chainGains,
  furtherTerms,
  readoutScale,
  chainScale,
  amplitude,
  formulaStep,
  givenMeans,
  corrector,
  strassen,
  fixedBlend,
  adaptiveBlend,
  formula,
]

export const builtInBlocks: Catalogue = new Map(blocks.map((block) => [block.declaration.type, block]))
