/** What the real flopscope tells of a Python estimator's calls. */

export interface Line {
  /** Within the estimator's folder. */
  file: string
  line: number
}

export interface Operand {
  shape: number[]
  dtype: string
  /** `untagged` is a symmetric matrix that flopscope does not know to be one. `mirror` is the last operand, transposed. */
  symmetry: 'none' | 'tagged' | 'untagged' | 'mirror'
}

/** Alike calls from one line, on one MLP. */
export interface CallGroup {
  /** The line, then those that led to it. */
  stack: (Line & { function: string })[]
  namespace: string | null
  operation: string
  /** The one that it is priced at. */
  dtype: string | null
  operands: Operand[]
  flops: number
  calls: number
  /** Of a sample of the operands' values. */
  checksum: number
}

export const lineLabel = ({ file, line }: Line): string => `${file}:${line}`

/** Something to know about a Python estimator. An error would fail it on the grader. */
export interface Finding {
  level: 'error' | 'warning' | 'note'
  /** Both are null where it is about the submission as a whole. */
  file: string | null
  line: number | null
  message: string
  remedy: string
  /** Roughly what the remedy would take off the bill. */
  saving?: number
}

export const isProduct = ({ operation }: CallGroup): boolean =>
  /^(linalg\.)?(matmul|dot|einsum|tensordot|inner|multi_dot)$/.test(operation)
