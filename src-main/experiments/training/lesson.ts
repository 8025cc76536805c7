/** A pipeline as one program of its parameters and an MLP's truth, with a loss and its slopes. */
import type { Loss } from '#shared/api/training'
import { withRecomputing } from '#shared/array/gradient/recompute'
import {
  concatenate,
  expand,
  formula,
  grad,
  gram,
  multiply,
  reshape,
  stack,
  transpose,
} from '#shared/array/index'
import { ancestry, withInputs } from '#shared/array/passes'
import type { NodeId, Program } from '#shared/array/program'
import { input, originOf, traceOnto, weightMatrices, type Tensor } from '#shared/array/trace'
import type { Catalogue } from '#shared/blocks/define'
import type { Round } from '#shared/contest/rounds'
import { taughtBy, type Teacher } from '#shared/maths/learning'
import { compile } from '#shared/pipeline/compile'
import type { Pipeline } from '#shared/pipeline/file'
import { hashNodes } from '../../runtime/evaluation/hashes'
import { frozenIn, frozenInput, weightsInput, type Frozen } from './frozen'
import { lossOf } from './losses'

/** A row of an array that is set from data, and the result that holds one MLP's share of those data. */
export interface Tally {
  path: string
  row: number
  result: string
}

export interface Lesson {
  /** Its results are `loss`, `errors`, `lastLayer` (its MSE), the slope along each of `stepped` under its path, and the tallies. */
  program: Program
  loss: Loss
  isRandom: boolean
  /** The parameters that the output depends on, and those of them that follow their slopes. */
  paths: string[]
  stepped: string[]
  /** Each is the mean and the mean square of each feature. */
  scalings: Tally[]
  /** Each is the Gram matrix of the design, with the target as its last column. */
  regressions: Tally[]
  /** What the program takes as inputs in place of computing it at each step. */
  frozen?: Frozen
}

export interface Syllabus {
  pipeline: Pipeline
  round: Round
  catalogue: Catalogue
  paths: readonly string[]
  loss?: Loss
}

export const TRUTH = 'the truth'

const inputsOf = ({ nodes }: Program): Map<string, NodeId> =>
  new Map(nodes.flatMap(({ op, attributes }, id) => (op === 'input' ? [[attributes.name, id]] : [])))

function withTallies({
  pipeline,
  round,
  catalogue,
  paths,
}: Syllabus): Pick<Lesson, 'program' | 'scalings' | 'regressions'> {
  const results: Record<string, Tensor> = {}
  const [scalings, regressions]: Tally[][] = [[], []]
  function note(tallies: Tally[], array: Tensor, row: number, features: Tensor, data: () => Tensor): void {
    const { node } = originOf(array)
    if (node.op !== 'input') return
    const result = `tally ${scalings.length + regressions.length}`
    tallies.push({ path: node.attributes.name, row, result })
    Object.assign(results, { [result]: data(), [`${result} reads`]: features })
  }
  const teacher: Teacher = {
    scaling: (table, row, x) =>
      note(scalings, table, row, x, () =>
        stack(
          ['rs(x) / count', 'rs(x^2) / count'].map((text) =>
            formula(text, { x: formula('float64(x)', { x }), count: x.shape[1] }),
          ),
        ),
      ),
    regression: ({ weights, row, features, basis }, miss) =>
      note(regressions, weights, row, features, () => {
        const [count, neurons] = features.shape
        const design = reshape(multiply(expand(basis, 1), features), [basis.shape[0] * count, neurons])
        const target = expand(miss(input(TRUTH, [round.depth, round.width])), 0)
        return gram(transpose(concatenate([design, target])))
      }),
  }
  const program = taughtBy(teacher, () => compile(pipeline, round, catalogue, { inputs: paths, results }))
  // An anchor's later layers are never run.
  const isUsed = ancestry(program.nodes, [program.output])
  const used = (tallies: Tally[]): Tally[] =>
    tallies.filter(({ result }) => isUsed[program.results[`${result} reads`]])
  return { program, scalings: used(scalings), regressions: used(regressions) }
}

/** Drops what the output and the results no longer need. */
function pruned(program: Program): Program {
  return traceOnto(program, (tensorAt) => ({
    output: tensorAt(program.output),
    results: Object.fromEntries(Object.entries(program.results).map(([name, id]) => [name, tensorAt(id)])),
  }))
}

function withFrozenInputs(program: Program, { nodes: frozen }: Frozen): Program {
  const weights = program.nodes.flatMap(({ op, attributes }, id) =>
    op === 'weights' ? [[weightsInput(attributes.layer), id]] : [],
  )
  return pruned(
    withInputs(program, Object.fromEntries([...frozen.map((id, at) => [frozenInput(at), id]), ...weights])),
  )
}

export function lessonOf(syllabus: Syllabus): Lesson {
  const { width, depth } = syllabus.round
  const { program: base, scalings, regressions } = withTallies(syllabus)
  const [inputs, isUsed] = [inputsOf(base), ancestry(base.nodes, [base.output])]
  const paths = syllabus.paths.filter((path) => isUsed[inputs.get(path)!])
  const stepped = paths.filter((path) => !scalings.some((tally) => tally.path === path))
  const isRandom = hashNodes(base).random[base.output]
  const loss = syllabus.loss ?? (regressions.length > 0 && !isRandom ? 'new-errors' : 'last')

  const whole = traceOnto(base, (tensorAt) => {
    const [estimate, truth] = [tensorAt(base.output), input(TRUTH, [depth, width])]
    const figures = lossOf(loss, { estimate, truth }, weightMatrices(width, depth))
    const slopes = grad(
      figures.loss,
      stepped.map((path) => tensorAt(inputs.get(path)!)),
    )
    const further = [
      ...stepped.map((path, at) => [path, slopes[at]]),
      ...[...scalings, ...regressions].map(({ result }) => [result, tensorAt(base.results[result])]),
    ]
    return {
      output: estimate,
      results: { ...figures, ...Object.fromEntries(further) },
    }
  })
  const frozen = frozenIn(whole, [...syllabus.paths, TRUTH])
  const lean = frozen ? withFrozenInputs(whole, frozen) : whole
  const forward = Object.entries(lean.results).flatMap(([name, id]) => (stepped.includes(name) ? [] : id))
  return {
    program: withRecomputing(lean, forward),
    loss,
    isRandom,
    paths,
    stepped,
    scalings,
    regressions,
    frozen,
  }
}
