// Small Python estimators for tests.
import { join } from 'node:path'
import { writeFiles } from '../src-main/files/write-files'
import { scratchFolder } from './scratch'

/** The line on which `body` begins, where there is no `setup`. */
export const firstLine = 6

/** `body` is that of `predict`. Unless it returns, the means are zeros. */
export function estimator(body: string, { setup = '', imports = '' } = {}): string {
  const indented = (code: string): string => code.replace(/^/gm, '        ')
  return `import flopscope as flops, flopscope.numpy as fnp${imports && `, ${imports}`}
from whestbench import BaseEstimator

class Estimator(BaseEstimator):
    def predict(self, mlp, budget):
${indented(body)}
        return fnp.zeros((mlp.depth, mlp.width), dtype=fnp.float32)
${setup && `    def setup(self, ctx):\n${indented(setup)}\n`}`
}

/** Plain sampling. With `rows` that depend on the weights, its bill differs by MLP. */
export const sampler = (rows = '200', scale = '1.0'): string =>
  `h = fnp.random.default_rng(mlp.seed).standard_normal((${rows}, mlp.width), dtype=fnp.float32)
means = []
for W in mlp.weights:
    h = fnp.maximum(h @ fnp.asarray(W, dtype=fnp.float32), 0.0)
    means.append(fnp.mean(h, axis=0) * ${scale})
return fnp.stack(means)`

/** Gives the path of the first. */
export function writeEstimator(files: Record<string, string | Uint8Array>, folder = scratchFolder()): string {
  return join(writeFiles(folder, Object.entries(files)), Object.keys(files)[0])
}
