/** A block's side of the steps: it publishes each layer's values, and gets back those that a step replaced. */
import { Tensor, add, cast, diagonal, maximum, slice, zeros, concatenate, type Value } from '../../array'
import { sameShape } from '../../array/infer'
import { VARIANCE_FLOOR, withSymmetricDiagonal } from '../gaussian'
import { first, piecesWith } from '../spans'
import { arranged, restored, type Basis } from './basis'
import { MOMENTS, SHARED_VALUES, type ValueKind } from './shared-values'
import { StepError, type Layer, type Replacer, type Step, type ValueDescription } from './step'

/** A function is traced only if a step asks for its value. */
type Offered = Tensor | (() => Tensor)

interface Runner {
  step: Step
  state: Layer['state']
}

const lastAxis = ({ shape }: Tensor): number => shape.length - 1

/** A record that makes each entry when it is first read, and names one that it lacks. */
function lazyRecord(
  names: string[],
  make: (name: string) => Tensor,
  lack: (name: string) => Error,
): Layer['values'] {
  const made: Record<string, Tensor> = {}
  const record = {}
  for (const name of names)
    Object.defineProperty(record, name, { enumerable: true, get: () => (made[name] ??= make(name)) })
  return new Proxy(record, {
    get(target, name) {
      if (typeof name === 'string' && !(name in target)) throw lack(name)
      return Reflect.get(target, name)
    },
  })
}

export class PublishedLayer<Name extends string = never> {
  /** How the values that follow are held. */
  basis: Basis = {}
  private readonly offered = new Map<string, Offered>()

  constructor(
    readonly index: number,
    private readonly weights: Tensor,
    private readonly kinds: Record<string, ValueKind>,
    private readonly runners: readonly Runner[],
    /** The names offered at this layer or an earlier one. A later layer may lack some. */
    private readonly replaceable: Set<string>,
  ) {}

  /** Publishes values that steps may read and not replace, or brings published ones up to date. */
  show(values: Partial<Record<Name | keyof typeof SHARED_VALUES, Offered>>): void {
    for (const [name, value] of Object.entries<Offered | undefined>(values)) this.offered.set(name, value!)
  }

  /** Publishes values, and runs the steps that replace them. The result has only those that changed. */
  offer<Given extends Name | keyof typeof SHARED_VALUES>(
    values: Record<Given, Offered>,
  ): Partial<Record<Given, Tensor>> {
    const names = Object.keys(values)
    for (const name of names) {
      this.offered.set(name, values[name as Given])
      this.replaceable.add(name)
    }
    const replaced: Record<string, Tensor> = {}
    for (const { step, state } of this.runners) {
      for (const name of names) {
        for (const form of ['values', 'held'] as const) {
          const replacer = (form === 'values' ? step.replace : step.replaceHeld)?.[name]
          if (replacer) Object.assign(replaced, this.run(replacer, name, form, state))
        }
      }
    }
    return replaced as Partial<Record<Given, Tensor>>
  }

  /** Ends the layer, and gives the means to report. */
  report(estimate = this.value('mean')): Tensor {
    const reported = this.offer({ estimate }).estimate ?? estimate
    for (const { step } of this.runners) {
      const stray = Object.keys({ ...step.replace, ...step.replaceHeld }).find(
        (name) => !this.replaceable.has(name) && !step.ifPublished?.includes(name),
      )
      if (stray === undefined) continue
      const fault = this.offered.has(stray) ? 'lets steps only read' : 'does not publish'
      throw new StepError(
        `A step replaces "${stray}", which this block ${fault}. It can replace: ${[...this.replaceable].join(', ')}.`,
      )
    }
    return reported
  }

  /** In the network's own order and scale. */
  value(name: Name | keyof typeof SHARED_VALUES): Tensor {
    const { neuronAxes, read } = this.kinds[name]
    const scaled = read?.(this.held(name), this.held, this.basis) ?? this.held(name)
    return neuronAxes.reduce((x, axis) => this.restore(x, axis), scaled)
  }

  private readonly held = (name: string): Tensor => {
    const offered = this.offered.get(name)!
    if (offered instanceof Tensor) return offered
    const made = offered()
    this.offered.set(name, made)
    return made
  }

  readonly restore = (x: Tensor, axis = lastAxis(x)): Tensor =>
    restored(x, axis, this.weights.shape[1], this.basis)

  private readonly arrange = (x: Tensor, axis = lastAxis(x)): Tensor => arranged(x, axis, this.basis)

  private layerFor(replacing: string, state: Layer['state']): Layer {
    const names = [...this.offered.keys()]
    const lack = (name: string): Error =>
      new StepError(
        `It reads "${name}" to replace "${replacing}", and the block that it is wired into has published only ` +
          `${names.join(', ')} by then.`,
      )
    const describe = (name: string): [string, ValueDescription] => [
      name,
      { meaning: this.kinds[name].meaning, isReplaceable: this.replaceable.has(name) },
    ]
    const { index, weights, restore, arrange } = this
    return {
      ...{ index, weights, restore, arrange, state },
      values: lazyRecord(names, (name) => this.value(name as Name), lack),
      held: lazyRecord(names, this.held, lack),
      about: Object.fromEntries(names.map(describe)),
    }
  }

  private run(
    replacer: Replacer,
    name: string,
    form: 'values' | 'held',
    state: Layer['state'],
  ): Record<string, Tensor> {
    const layer = this.layerFor(name, state)
    const given = replacer(layer)
    if (given === undefined || given === layer[form][name]) return {}
    const fitted = this.fitted(given, layer[form][name], name)
    const changes = this.withPartner(name, form === 'held' ? fitted : this.toHeld(name, fitted))
    for (const [changed, value] of Object.entries(changes)) this.offered.set(changed, value)
    return changes
  }

  private fitted(given: Value, { shape }: Tensor, name: string): Tensor {
    if (!(given instanceof Tensor) || given.shape.length === 0) return add(zeros(shape), given)
    if (sameShape(given.shape, shape)) return given.dtype === 'float64' ? given : cast(given, 'float32')
    throw new StepError(
      `A step replaces "${name}" at layer ${this.index + 1} with shape (${given.shape.join(', ')}), not (${shape.join(', ')}).`,
    )
  }

  private toHeld(name: string, value: Tensor): Tensor {
    const { neuronAxes, write } = this.kinds[name]
    const { shape } = this.held(name)
    const sorted = neuronAxes.reduce((x, axis) => this.arrange(x, axis), value)
    const scaled = write?.(sorted, this.held, this.basis) ?? sorted
    return neuronAxes.reduce((x, axis) => slice(x, axis, 0, shape[axis]), scaled)
  }

  /** A variance is its covariance's diagonal, so a change to one is a change to both. */
  private withPartner(name: string, value: Tensor): Record<string, Tensor> {
    const names = MOMENTS.find(({ variance, covariance }) => name === variance || name === covariance)
    if (!names) return { [name]: value }
    const { variance, covariance } = names
    // Blocks divide by the variance before the ReLU.
    const floored = (v: Tensor): Tensor => (variance === 'preVariance' ? maximum(v, VARIANCE_FLOOR) : v)
    if (name === covariance) {
      const v = concatenate(piecesWith(this.held(variance), 0, diagonal(value)))
      return { [covariance]: value, [variance]: floored(v) }
    }
    const v = floored(value)
    if (!this.replaceable.has(covariance)) return { [variance]: v }
    const S = this.held(covariance)
    return { [variance]: v, [covariance]: withSymmetricDiagonal(S, first(v, S.shape[0])) }
  }
}

/**
 * Starts one run of a block with these steps. Call the result at each layer. `own` declares what the block
 * publishes beside the shared values.
 */
export function publisher<Name extends string = never>(
  steps: readonly Step[],
  own?: Record<Name, ValueKind>,
): (index: number, weights: Tensor) => PublishedLayer<Name> {
  const runners = steps.map((step) => ({ step, state: {} }))
  const [kinds, replaceable] = [{ ...SHARED_VALUES, ...own }, new Set<string>()]
  return (index, weights) => new PublishedLayer(index, weights, kinds, runners, replaceable)
}
