/** From a program, which the back ends run, to the calls that the bill counts and the export makes. */
import { ancestry } from '../array/passes'
import type { Node, NodeId, Program, StrassenPlan } from '../array/program'
import { asSymmetricProduct } from '../array/symmetric-product'
import { UNUSED, fusedCall, type Call, type Script } from './call'
import { fuse } from './fusions'
import { shareViews } from './shared-views'
import { planOf } from './strassen'

/** A product of two matrices that Strassen's method could take. */
export interface Candidate {
  operands: readonly NodeId[]
  /** Rows, inner length and columns. */
  sides: number[]
  isSymmetric: boolean
  /** The node that holds its plan. */
  marked: NodeId
}

export function candidateAt(nodes: readonly Node[], id: NodeId): Candidate | undefined {
  const { op, inputs, shape, symmetric, setup } = nodes[id]
  if (setup || (op !== 'matmul' && op !== 'gram' && op !== 'concatenate')) return undefined
  const strips = asSymmetricProduct(nodes, id)
  const operands = strips?.operands ?? inputs
  const isOfMatrices = op === 'matmul' && !symmetric && inputs.every((at) => nodes[at].shape.length === 2)
  if (!strips && op !== 'gram' && !isOfMatrices) return undefined
  const sides = [shape[0], nodes[operands.at(-1)!].shape[0], shape[1]]
  return { operands, sides, isSymmetric: !!strips || op === 'gram', marked: strips?.lastStrip ?? id }
}

function asStrassen(nodes: readonly Node[], id: NodeId): Call | undefined {
  const { op, inputs } = nodes[id]
  const plan = planOf(nodes[op === 'concatenate' ? inputs.at(-1)! : id])
  const candidate = plan && candidateAt(nodes, id)
  if (!candidate || candidate.isSymmetric !== (typeof plan.leaves === 'number')) return undefined
  const { operands, sides, marked } = candidate
  const product = { levels: plan.levels, leaves: plan.leaves, sides, dtype: nodes[id].dtype }
  return fusedCall({ ...nodes[id], op: nodes[marked].op } as Node, operands, { kind: 'strassen', product })
}

function write(program: Program, fused: readonly Call[]): Script {
  const calls = fused.map((call, id) => asStrassen(program.nodes, id) ?? call)
  ancestry(calls, [program.output, ...Object.values(program.results)]).forEach((isNeeded, id) => {
    if (!isNeeded) calls[id] = UNUSED
  })
  shareViews(calls)
  return { ...program, nodes: calls }
}

const scripts = new WeakMap<Program, Script>()

export function scriptOf(program: Program): Script {
  // Without Strassen's method, a program's FLOPs are those of its operations as they were written.
  if (!scripts.has(program)) scripts.set(program, write(program, fuse(program, program.nodes.some(planOf))))
  return scripts.get(program)!
}

/** The program with the plans that `choose` gives by node, having seen the calls that it makes with none. */
export function withPlans(program: Program, choose: (plain: Script) => Map<NodeId, StrassenPlan>): Program {
  const fused = fuse(program, true)
  const plans = choose(write(program, fused))
  if (plans.size === 0) return program
  const nodes = [...program.nodes]
  for (const [id, strassen] of plans)
    nodes[id] = { ...nodes[id], attributes: { ...nodes[id].attributes, strassen } } as Node
  const marked = { ...program, nodes }
  scripts.set(marked, write(marked, fused))
  return marked
}
