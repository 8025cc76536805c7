/** The public array language: all that a block's body needs. */
export * from './operations'
export { equations, formula } from './formula'
export { grad } from './gradient/grad'
export { together } from './polynomials'
export type { DType, FloatDType, Shape } from './program'
export { symmetricProduct } from './symmetric-product'
export { Tensor, loop, named, routine } from './trace'
