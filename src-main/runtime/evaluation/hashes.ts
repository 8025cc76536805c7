import { hash } from 'node:crypto'
import type { Program } from '#shared/array/program'
import { planOf } from '#shared/meter/strassen'

/** By node. */
export interface NodeHashes {
  /**
   * Of the node and everything before it, so equal digests and inputs mean equal values, in any program. Copies
   * and Strassen's levels are left out: they serve the export, and follow from what comes after a node.
   */
  digests: string[]
  /** Whether the value depends on a draw. */
  random: boolean[]
  /** The inputs that the value depends on: bit i stands for `inputNames[i]`. */
  inputMasks: bigint[]
  inputNames: string[]
}

const bulkDigests = new WeakMap<Float32Array, string>()

/** Not JSON throughout, which writes both infinities as null. Neither tells −0 from 0. */
function attributeText(value: unknown): string {
  if (value instanceof Float32Array)
    return bulkDigests.get(value) ?? bulkDigests.set(value, hash('sha1', value)).get(value)!
  if (Array.isArray(value) && typeof value[0] !== 'object') return value.map(attributeText).join()
  if (typeof value === 'object') return JSON.stringify(value)
  return Object.is(value, -0) ? '-0' : String(value)
}

export function hashNodes({ nodes }: Program): NodeHashes {
  const digests: string[] = []
  const random: boolean[] = []
  const inputMasks: bigint[] = []
  const inputNames: string[] = []
  for (const { op, attributes, inputs } of nodes) {
    let text: string = op
    if (op !== 'matmul' && op !== 'gram')
      for (const value of Object.values(attributes)) text += ` ${attributeText(value)}`
    for (const input of inputs) text += `|${digests[input]}`
    const isCopy = op === 'cast' && nodes[inputs[0]].dtype === attributes.dtype
    digests.push(isCopy ? digests[inputs[0]] : hash('sha1', text, 'base64url'))
    random.push(op === 'normal' || inputs.some((input) => random[input]))
    let mask = op === 'input' ? 1n << BigInt(inputNames.push(attributes.name) - 1) : 0n
    for (const input of inputs) if (inputMasks[input]) mask |= inputMasks[input]
    inputMasks.push(mask)
  }
  return { digests, random, inputMasks, inputNames }
}

/** Equal for programs that compute the same thing in the same way, so Strassen's levels count here. */
export function fingerprintOf({ nodes, output }: Program, { digests }: NodeHashes): string {
  const marks = nodes.flatMap((node, id) => {
    const plan = planOf(node)
    return plan ? [`${digests[id]} ${plan.levels} ${plan.leaves}`] : []
  })
  return marks.length === 0 ? digests[output] : hash('sha1', [digests[output], ...marks].join(), 'base64url')
}
