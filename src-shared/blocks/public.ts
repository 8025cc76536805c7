/** What a user's own block gets from `import … from 'whetstone'`. */
export { z } from 'zod'
export * from '../array'
export * from '../maths/gaussian'
export * from '../maths/hadamard'
export * from '../maths/sample-moments'
export { defineBlock } from './define'
export type * from './ports'
