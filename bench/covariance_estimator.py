"""Covariance propagation, with the operations of the starter kit's example and so with its bill."""

import flopscope as flops
import flopscope.numpy as fnp
from whestbench import BaseEstimator


class Estimator(BaseEstimator):
    def predict(self, mlp, budget):
        mean = fnp.zeros(mlp.width, dtype=fnp.float32)
        cov = flops.as_symmetric(fnp.eye(mlp.width, dtype=fnp.float32), symmetry=(0, 1))
        rows = []
        for W in mlp.weights:
            assert float(fnp.max(fnp.diag(cov))) < 1e30
            mu = W.T @ mean
            C = fnp.einsum("ij,ia,jb->ab", cov, W, W)
            v = fnp.maximum(fnp.diag(C), 1e-12)
            sigma = fnp.sqrt(v)
            ratio = mu / sigma
            density = flops.stats.norm.pdf(ratio).astype(fnp.float32)
            share = flops.stats.norm.cdf(ratio).astype(fnp.float32)
            mean = mu * share + sigma * density
            square = (mu * mu + v) * share + mu * sigma * density
            gain = fnp.where(sigma > 1e-12, share, 0.0)
            cov = fnp.outer(gain, gain) * C
            fnp.fill_diagonal(cov, fnp.maximum(square - mean * mean, 0.0))
            cov = flops.as_symmetric(cov, symmetry=(0, 1))
            rows.append(mean * float(fnp.exp(0.0)))
        return fnp.stack(rows)
