/** Finds, in a pipeline's program, the Gaussian story that it tells about each layer. */
import type { Chain } from '#shared/api/network'
import { named } from '#shared/array/index'
import type { Frame, NodeId, Program } from '#shared/array/program'
import type { Catalogue } from '#shared/blocks/define'
import type { PropagationStep } from '#shared/blocks/ports'
import type { Round } from '#shared/contest/rounds'
import { compile } from '#shared/pipeline/compile'
import type { Pipeline } from '#shared/pipeline/file'
import { presetNamed } from '#shared/pipeline/presets/index'
import { PipelineError, wiringOf } from '#shared/pipeline/validate'

const CHAIN_TYPE = 'covariance-propagation'
/** Each restart runs the rest of the chain, so a deep network is restarted at every few layers. */
const MOST_RESTARTS = 32

type Found<Parts> = Parts & { name: string; program: Program }

/** What `find` finds in the user's pipeline, or else in the starter kit. */
function ownOrKit<Parts>(
  pipeline: Pipeline,
  find: (pipeline: Pipeline) => Found<Parts> | null,
): Found<Parts> & { chain: Chain } {
  try {
    const own = find(pipeline)
    if (own) return { ...own, chain: { name: own.name, isOwn: true } }
  } catch (error) {
    if (!(error instanceof PipelineError)) throw error
  }
  const kit = find(presetNamed('covariance'))!
  return { ...kit, chain: { name: kit.name, isOwn: false } }
}

function blockFrameOf(frames: readonly Frame[], frame: number): number {
  return frame <= 0 || frames[frame].kind === 'block' ? frame : blockFrameOf(frames, frames[frame].parent)
}

/** For each layer, the nodes of: mean, variance, chance of firing, mean after the ReLU. */
type Gaussians = { layers: NodeId[][] }

/** Those of the first block that calls `reluMoments` once a layer, on every neuron. */
export function assumedGaussians(
  pipeline: Pipeline,
  round: Round,
  catalogue: Catalogue,
): Found<Gaussians> & { chain: Chain } {
  return ownOrKit(pipeline, (candidate) => {
    const program = compile(candidate, round, catalogue)
    const { frames, labels, nodes } = program
    const callsByBlock = new Map<number, (NodeId | undefined)[][]>()
    frames.forEach(({ kind, name }, frame) => {
      if (kind !== 'routine' || name !== 'reluMoments') return
      const own = labels.filter((label) => label.frame === frame)
      const call = ['mu', 'v', 'G1', 'G0'].map((wanted) => own.find((label) => label.name === wanted)?.node)
      const block = blockFrameOf(frames, frame)
      callsByBlock.set(block, [...(callsByBlock.get(block) ?? []), call])
    })
    const isWhole = (id: NodeId | undefined): boolean =>
      id !== undefined && nodes[id].shape.join() === `${round.width}`
    const found = [...callsByBlock].find(
      ([, calls]) => calls.length === round.depth && calls.flat().every(isWhole),
    )
    return found ? { name: frames[found[0]].doc!, program, layers: found[1] as NodeId[][] } : null
  })
}

interface States {
  states: { layer: number; mean: NodeId; covariance: NodeId }[]
  finalMean: NodeId
}

/** A step that changes nothing, and labels the moments that pass. */
const marker: PropagationStep = {
  adjust: (moments, _input, layer) => named(moments, `state${layer}_`),
}

/** The pipeline's covariance chain with its steps, and the nodes at which a back end can be given other moments. */
export function restartableChain(
  pipeline: Pipeline,
  round: Round,
  catalogue: Catalogue,
): Found<States> & { chain: Chain } {
  const chain = catalogue.get(CHAIN_TYPE)!
  const marked: Catalogue = new Map(catalogue).set(CHAIN_TYPE, {
    ...chain,
    body: ({ steps = [], ...inputs }, ...rest) =>
      chain.body({ ...inputs, steps: [...(steps as PropagationStep[]), marker] }, ...rest),
  })
  return ownOrKit(pipeline, (candidate) => {
    const block = wiringOf(candidate, catalogue)
      .upstream(candidate.output)
      .find(({ type }) => type === CHAIN_TYPE)
    if (!block) return null
    const program = compile({ ...candidate, output: block.id }, round, marked)
    const nodeNamed = (name: string): NodeId => program.labels.find((label) => label.name === name)!.node
    const stride = Math.ceil(round.depth / MOST_RESTARTS)
    const layers = Array.from({ length: round.depth - 1 }, (_, layer) => layer).filter(
      (layer) => (layer + 1) % stride === 0,
    )
    const states = layers.map((layer) => ({
      layer,
      mean: nodeNamed(`state${layer}_m`),
      covariance: nodeNamed(`state${layer}_S`),
    }))
    if (states.some(({ mean }) => program.nodes[mean].shape[0] !== round.width)) return null
    return {
      name: block.label ?? chain.declaration.title,
      program,
      states,
      finalMean: nodeNamed(`state${round.depth - 1}_m`),
    }
  })
}
