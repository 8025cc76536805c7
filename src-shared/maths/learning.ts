/**
 * Uses of an array that `train` can set from data at once, where gradients would take many steps. At any other
 * time they are plain arithmetic.
 */
import { add, column, matmul, multiply, select, sum, type Tensor } from '../array'

export interface Regression {
  /** [rows][outputs][features] */
  weights: Tensor
  row: number
  /** [features][neurons] */
  features: Tensor
  /** [outputs][neurons] */
  basis: Tensor
}

/** What a change to the regression's result should be, given the true [depth][width] means. */
export type Miss = (truth: Tensor) => Tensor

export interface Teacher {
  scaling(table: Tensor, row: number, features: Tensor): void
  regression(regression: Regression, miss: Miss): void
}

let teacher: Teacher | undefined

/** Tells `listening` of each such use while `trace` runs. */
export function taughtBy<Result>(listening: Teacher, trace: () => Result): Result {
  teacher = listening
  try {
    return trace()
  } finally {
    teacher = undefined
  }
}

/**
 * Gives each row of `features` a mean of 0 and a spread of `spread`, over the MLPs of the first training. A constant
 * row becomes `spread`. `table` is [rows][2][features], and starts as zeros.
 */
export function standardised(features: Tensor, table: Tensor, row: number, spread = 1): Tensor {
  teacher?.scaling(table, row, features)
  const [scale, shift] = [0, 1].map((part) =>
    select(select(column(multiply(table, spread)), 1, part), 0, row),
  )
  return add(multiply(features, scale), shift)
}

/** For each neuron, the sum over the outputs of basis × (weights @ features + others). */
export function regressed({ weights, row, features, basis }: Regression, others: Tensor | 0 = 0): Tensor {
  return sum(multiply(add(matmul(select(weights, 0, row), features), others), basis), 0)
}

/** Lets `train` solve for a regression's weights by least squares. */
export function solvable(regression: Regression, miss: Miss): void {
  teacher?.regression(regression, miss)
}
