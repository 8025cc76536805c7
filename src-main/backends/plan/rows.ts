/** Which operations work on each row by itself, a row being one index of an array's first axis. */
import { ELEMENTWISE_OPS, type Node } from '#shared/array/program'

/**
 * If each row of the result needs only that row of some operands, and all of the others, this says which
 * operands are the first kind. Otherwise, and for any operation not named here, it says none.
 */
export function rowOperands(node: Node, operands: readonly Node[]): boolean[] {
  const sharesRows = ({ shape }: Node): boolean =>
    shape.length === node.shape.length && shape[0] === node.shape[0]
  const firstIf = (condition: boolean): boolean[] => operands.map((_, at) => condition && at === 0)
  if (ELEMENTWISE_OPS.has(node.op)) return operands.map(sharesRows)
  switch (node.op) {
    case 'matmul': {
      const [left, right] = operands.map(({ shape }) => shape.length)
      if (right <= 2) return firstIf(left >= 2)
      return left === 1 ? [false, true] : operands.map(sharesRows)
    }
    case 'outer':
      return firstIf(true)
    case 'transpose':
      return firstIf(node.attributes.axes[0] === 0)
    case 'concatenate':
      return operands.map(() => node.attributes.axis > 0)
    case 'sum':
    case 'mean':
    case 'max':
    case 'slice':
    case 'select':
    case 'expand':
    case 'take':
      return firstIf((node.attributes.axis ?? 0) > 0)
    default:
      return firstIf(false)
  }
}
