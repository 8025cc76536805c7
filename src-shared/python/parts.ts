/** Gives each call that makes several views a node of its own, so that every view is a `part` of it. */
import type { NodeId } from '../array/program'
import type { Call, Script } from '../meter/call'

export function withParts(script: Script): Script {
  const nodes: Call[] = []
  const moved: NodeId[] = []
  for (const call of script.nodes) {
    const { fused } = call
    let inputs = call.inputs.map((input) => moved[input])
    if (fused?.kind === 'views') inputs = [nodes.push({ ...call, inputs, shape: nodes[inputs[0]].shape }) - 1]
    if (fused?.kind === 'view') inputs = [...nodes[inputs[0]].inputs]
    const isPart = fused?.kind === 'views' || fused?.kind === 'view'
    const part = isPart && { op: 'part', attributes: { index: fused.index }, fused: undefined }
    moved.push(nodes.push({ ...call, inputs, ...part } as Call) - 1)
  }
  const labels = script.labels.map((label) => ({ ...label, node: moved[label.node] }))
  return { ...script, nodes, labels, output: moved[script.output] }
}
