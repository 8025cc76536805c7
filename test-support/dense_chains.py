"""Covariance propagation and both cumulant chains, written plainly: dense, in float64, with exact solves and SVDs.

It shares no code with the product, and has no savings, so it is what the product's chains are checked against.
Reads {weights, cases} as JSON on standard input, and prints each case's [layer][neuron] means, not clipped at 0.
Vectors are rows. A vector times a matrix scales its columns, and col(v) scales its rows.
"""

import json
import math
import sys
from types import SimpleNamespace as Record

import numpy as np
from numpy import diag, outer

col = lambda v: v[:, None]
cs = lambda M: M.sum(0)
rs = lambda M: M.sum(1)
wd = lambda M, v: M - diag(diag(M)) + diag(v)
off = lambda M: M - diag(diag(M))
star_slice = lambda w, M: outer(diag(M), w) + 2 * col(w) * M
star_trace = lambda w, M: np.trace(M) * w + 2 * M @ w
fit_star = lambda M, y: np.linalg.solve(2 * M + np.trace(M) * np.eye(len(y)), y)
inverse = lambda x: np.divide(1, x, out=np.zeros_like(x), where=x > 0)


def low_rank(M, rank):
    left, sizes, right = np.linalg.svd(M)
    return left[:, :rank] * sizes[:rank], right[:rank]


def derivatives(mu, v):
    """D[p][k] is the k-th derivative in mu of E relu(z)^p, for z ~ N(mu, v)."""
    alpha = mu / v**0.5
    Phi = np.array([math.erfc(-a / 2**0.5) / 2 for a in alpha])
    phi = np.exp(-(alpha**2) / 2) / (2 * math.pi) ** 0.5
    G = [mu * Phi + v**0.5 * phi, Phi, phi / v**0.5]
    for k in range(2, 8):
        G.append(-(mu * G[k] + (k - 2) * G[k - 1]) / v)
    D = {0: [Phi], 1: G}
    for p in (2, 3, 4):
        D[p] = [mu * D[p - 1][0] + (p - 1) * v * D[p - 2][0]] + [p * below for below in D[p - 1]]
    return D


def neurons(mu, v, z3, z4):
    """The Edgeworth series of each neuron. F[p][k] is the k-th derivative of E (relu(z) - m)^p."""
    D = derivatives(mu, v)
    dressed = lambda F, k: F[k] + z3 / 6 * F[k + 3] + z4 / 24 * F[k + 4]
    m, m2, m3, m4 = (dressed(D[p], 0) for p in (1, 2, 3, 4))
    D[0] = [1] + [0] * 8
    centred = lambda p, k: sum(math.comb(p, j) * (-m) ** (p - j) * D[j][k] for j in range(p + 1))
    return Record(
        G=D[1],
        F={p: [centred(p, k) for k in range(6)] for p in (1, 2, 3)},
        dressed=dressed,
        m=m,
        var=m2 - m**2,
        k3h=m3 - 3 * m * m2 + 2 * m**3,
        k4h=m4 - 4 * m * m3 - 3 * m2**2 + 12 * m**2 * m2 - 6 * m**4,
    )


def covariance(weights, terms):
    m, S = np.zeros(len(weights[0])), np.eye(len(weights[0]))
    for W in weights:
        C = W.T @ S @ W
        h = neurons(m @ W, diag(C), 0, 0)
        m, S = h.m, wd(sum(C**k * outer(h.G[k], h.G[k]) / math.factorial(k) for k in range(1, terms + 1)), h.var)
        yield m


def k3(weights):
    n = len(weights[0])
    m, S, q, sources = np.zeros(n), np.eye(n), 0, []
    for W in weights:
        C, M = W.T @ S @ W, W.T @ W
        sources = [(P @ W, U @ W, R @ W, e) for P, U, R, e in sources]
        slices = ((2 * e * P * U).T @ U + (e * U**2 + 2 * P * R).T @ P + (P**2).T @ R for P, U, R, e in sources)
        b = sum(slices, np.zeros((n, n)))
        h = neurons(m @ W, diag(C), diag(b), q * diag(M) ** 2)
        x, K22 = off(C), q / 3 * (outer(diag(M), diag(M)) + 2 * M**2)

        def pair(A, B):
            skewed = b / 2 * outer(A[2], B[1]) + b.T / 2 * outer(A[1], B[2])
            return x * outer(A[1], B[1]) + skewed + (x**2 / 2 + K22 / 4) * outer(A[2], B[2])

        m, S, d, e = h.m, wd(pair(h.F[1], h.F[1]), h.var), h.G[1], h.G[2]
        q = 3 * wd(pair(h.F[2], h.F[2]) - 2 * S**2, h.k4h).sum() / (n * (n + 2))
        U = x * d
        R = wd(pair(h.F[2], h.F[1]) - b * outer(d**2, d) - (U**2).T * e, (h.k3h - d**3 * diag(b)) / 3)
        sources = [(P * d, U * d, R * d, e) for P, U, R, e in sources] + [(np.eye(n), U, R, col(e))]
        yield m


KINDS = "PUXR"


def read_source(source):
    """K is what multiplies each leg in the slice, and J a copy for the optional terms to edit."""
    (P, U, X, R), e, beta = (source.legs[k] for k in KINDS), col(source.e), col(source.beta)
    source.K = {"P": U * (e * U + X) + 2 * P * R + beta * P**2, "U": P * (2 * e * U + X), "X": P * U, "R": P**2}
    source.J = {k: K.copy() for k, K in source.K.items()}


def read_feedback(fed, sources, W, C, theta, gv, N):
    """Its part of the core's diagonal, of the newest source's J.P, and of the slice."""
    u0, u1, om = fed.p0 @ W, fed.p1 @ W, 3 * theta * gv / N
    contracted = sum(s.y[k] @ s.K[k] for s in sources[:-1] for k in KINDS)
    for s in sources[:-1]:
        (P, U, X, R), (yP, yU, yX, yR), e = (s.legs[k] for k in KINDS), (col(s.y[k]) for k in KINDS), col(s.e)
        s.J["U"] += om * (e * (yP * U + yU * P) + (yX * P + yP * X) / 2)
        s.J["X"] += om * (yU * P + yP * U) / 2
        s.J["P"] += om * (e * yU * U + (yX * U + yU * X) / 2 + yP * R + (col(s.beta) * yP + yR) * P)
        s.J["R"] += om * yP * P
    Fd = om * (col(fed.net) * sources[-1].legs["P"] + outer(fed.p1, u0) + outer(fed.p0, u1))
    return (contracted - 2 * u0 * u1 - fed.sb - fed.net @ W**2) / N, Fd, col(fed.sb * om) * C


def read_trees(s, theta, N):
    n, (P, U, X, _) = N - 4, (s.legs[k] for k in KINDS)
    lv = s.kinked * (s.e > 0)
    hf = lv * inverse(2 * s.e)
    V2 = off(col(lv) * s.born["U"] + col(hf) * s.born["X"]) ** 2
    cn = rs(V2)
    c22, c31 = 12 * lv * (s.d * (1 - s.d) - s.h.m * s.e), 12 * lv * (1 - s.d) * (s.h.var - s.h.m**2)
    c13, tau = 4 * lv * s.f, c22 @ V2 + c22 * cn
    tb = tau.sum() / (2 * (n - 1))
    c40 = s.hub * (tau - tb) / (n - 2)
    i11, i20, i02 = -3 * c13 * cn / N, (s.hub * tb - c22 * cn - 6 * c40) / N, -c22 / N
    lv, hf, sf, c22, c31, c13, c40, i11, i20, i02 = map(col, (lv, hf, s.sf, c22, c31, c13, c40, i11, i20, i02))

    V, nn = lv * U + hf * (X - sf * P), s.hub @ P**2
    im = cs(i11 * P * V + i20 * P**2 + i02 * V**2)
    traces = 2 * outer(s.hub, im) * P + nn * (i11 * V + 2 * i20 * P)
    gP = theta / 4 * (c13 * V**3 + 2 * c22 * P * V**2 + 4 * c40 * P**3 + traces)
    gV = theta / 4 * (3 * c13 * P * V**2 + 2 * c22 * P**2 * V + nn * (i11 * P + 2 * i02 * V))
    s.J["U"] += lv * gV
    s.J["X"] += hf * gV
    s.J["P"] += gP - hf * sf * gV
    return cs(c31 * P**3 * V + c13 * P * V**3 + c22 * P**2 * V**2 + c40 * P**4) + nn * (im - 3 * cs(c31 * P * V) / N)


def completion(Q, Y, Z):
    nu = np.maximum(cs(Y**2) ** 0.5, 1e-10)
    y = Y / nu
    o = 1 / (1 - cs(y**4) - 4 * y**2 + 6 * y**4)
    r, j = o * Q / nu**2, y * Z
    c0, c1, c2, p0, p1 = cs(o * y**2), cs(o * y**4) - 0.5, cs(o * y**6) - 0.5, cs(y * r), cs(y**3 * r)
    k = r - o * (y * (c2 * p0 - c1 * p1) + y**3 * (c0 * p1 - c1 * p0)) / (c0 * c2 - c1**2)
    by_k = k * ((1 - 2 * y**2) * cs(j) - 2 * j + 6 * y**2 * j - cs(y**2 * j))
    return nu * (by_k + y * ((cs(j) - j) * cs(k * y) + (1 - y**2) * cs(k * Z) - 2 * cs(k * y**2 * Z)))


def read_bend(s, inherited, counted, theta, N):
    """`inherited` is kappa3(h_a, z_j, z_j) from the older sources, for each neuron a of this source's layer."""
    P, U, d, e = s.legs["P"], s.legs["U"], col(s.d), col(s.e)
    a = 2 * (s.h.G[0] - s.h.m * s.d)
    cv, on, Y = e * d - col(a) / 2, d > 0.04, d * P
    Bl = np.matmul(*low_rank(off(s.b0), 4))
    Q = inherited * inverse(d) - Bl.T @ Y**2 - 2 * Y * (Bl @ Y) - col(diag(s.b0) - 3 * diag(Bl)) * Y**2
    Ef = e * U - cv * P
    Z = on * (P * Ef - outer(a, counted @ P**2) / (2 * N))
    s.J["P"] += 3 * theta * (on * (Q * (Ef - cv * P) + 2 * d * completion(Q, Y, Z)) - outer(counted, a @ Q) * P / N)
    s.J["U"] += 3 * theta * e * P * Q
    return 12 * cs(Z * Q)


def chain(weights, sphere, treeTerms, bendTerms, coreFeedback):
    n = len(weights[0])
    N, none = n + 4, np.zeros(n)
    radius = (2 / n) ** 0.5 * math.exp(math.lgamma((n + 1) / 2) - math.lgamma(n / 2)) if sphere else 1
    m, S, g, w, sources, fed = none, np.eye(n), np.ones(n), none, [], None
    for t, raw in enumerate(weights):
        # 1. The linear map, in the gauge of unit variances.
        W = raw / col(g)
        g = diag(W.T @ S @ W) ** -0.5
        W = W * g
        C, mu, gv, pv = W.T @ S @ W, m @ W, cs(W**2), w @ W
        is_last = t == len(weights) - 1
        theta = 0 * mu if is_last else -mu / 3

        # 2 and 3. The sources, and the slice.
        for s in sources:
            s.legs = {k: leg @ W for k, leg in s.legs.items()}
            read_source(s)
        z3 = sum((cs(s.K[k] * s.legs[k]) for s in sources for k in KINDS), none)
        rt = sum((rs(s.K[k]) @ s.legs[k] for s in sources for k in KINDS), none)
        dq, dga, Fd, radial = 0, 0, 0, 0
        if fed:
            dga, Fd, radial = read_feedback(fed, sources, W, C, theta, gv, N)
        if treeTerms and sources:
            r = h.k4h - 6 * (diag(T) + s0)
            p = (N * r - 3 * r.sum() / (n - 1)) / (n - 2)
            dq = p @ W**4 - 6 * gv * (p @ W**2) / N + 3 * gv**2 * p.sum() / ((n + 2) * N)
            dq = dq + sum(read_trees(s, theta, N) for s in sources)
        for r in range(max(3, t - 3), t) if bendTerms else ():
            inherited = sum(s.gated[r][k].T @ s.J[k] for s in sources[:r] for k in KINDS)
            inherited, counted = (inherited - Fd, np.ones(n)) if r == t - 1 else (inherited, sources[r].hub)
            dq = dq + read_bend(sources[r], inherited, counted, theta, N)
        b = sum((s.J[k].T @ s.legs[k] for s in sources for k in KINDS), np.zeros((n, n)))
        b0 = wd(b - Fd.T @ W - radial, z3) if fed else wd(b, z3)
        b, z3, vb = b0 + star_slice(pv, C), z3 + 3 * pv, fit_star(C, rt)
        vv = vb + pv

        # 4 and 5. The core, and single neurons.
        gm, gr = (W.T @ T @ W + diag(s0 * gv + dga), diag(gv)) if t else (-sphere * C / (n + 2), C)
        ga = diag(gm)
        h = neurons(mu, np.ones(n), z3, 6 * ga * gv + dq)
        m, F, (G0, G1, G2, G3) = h.m, h.F, h.G[:4]
        if is_last:
            yield radius * (m + z3**2 * h.G[6] / 72) / g
            return
        yield radius * m / g
        d, e, f = np.clip(h.dressed(h.G, 1), 0, 1), np.maximum(h.dressed(h.G, 2), 0), h.dressed(h.G, 3)

        # 6. Pairs.
        x, hb, Nm = off(C), off(b) / 2, off(col(gv) * gm + col(ga) * gr) / 2
        x2, Q = x**2 / 2, off((outer(ga, gv) + outer(gv, ga)) / 4 + gm * gr)

        def pair(A, B):
            at = lambda i, j: outer(A[i], B[j])
            return (
                outer(h.dressed(A, 0), B[0])
                + outer(A[0], h.dressed(B, 0) - B[0])
                + x * outer(h.dressed(A, 1), h.dressed(B, 1))
                + x2 * outer(A[2] + z3 * A[5] / 6, B[2] + z3 * B[5] / 6)
                + (x**3 / 6 + Q * x) * at(3, 3)
                + Q * at(2, 2)
                + hb * (at(2, 1) + x * at(3, 2) + x2 * at(4, 3))
                + hb.T * (at(1, 2) + x * at(2, 3) + x2 * at(3, 4))
                + Nm * (at(3, 1) + x * at(4, 2))
                + Nm.T * (at(1, 3) + x * at(2, 4))
            )

        S = wd(pair(F[1], F[1]), h.var)
        k21, k31 = pair(F[2], F[1]), pair(F[3], F[1]) - 3 * col(h.var) * S
        row = rs(off(pair(F[2], F[2]) - outer(h.var, h.var) - 2 * S**2)) + h.k4h

        # 7. The next core.
        a1, a2, g1, g2 = F[2][1], F[2][2], 2 * G0 * (1 - G1), 2 * (G1 - G0 * G2)
        ca, sr, p = C @ g1, g1 @ vv, x @ g1
        rho, fp, m7 = G1 * g2 + G2 * g1, G3 * p - 2 * a1 * G1, -3 * (a2 * G1 + a1 * G2)
        cm = a2 @ gv * G1 / 4 + G2 * (gr @ a1) + (t > 0) * a2 * gv * G1
        cx = G3 * ((x2 + Q) @ g2 + hb @ g1) + G2 * (hb.T @ g2 + x @ a1) + G1 * (2 * G1**2 - a2 + sr / 2)
        H = (
            k31
            + outer(vv * G1, ca * G1)
            + outer(G2 * ga / 2, G1 * (gr @ a1))
            + outer(G2 * gv / 2, G1 * (gm @ a1))
            + x * (outer(cx, G1) + outer(vv * G2, ca * G2))
            + x2 * outer(fp + sr * G2, G2)
            + Q * outer(fp, G2)
            - x * (x2 + Q) * outer(G3, rho)
            + hb * (outer(fp, G1) - 3 * x * outer(rho, G2))
            + hb.T * (outer(G2 * p, G2) - 2 * x * outer(G1 * g1, G3))
            + Nm * outer(m7, G1)
            + gm * outer(cm, G1)
            + gr * outer(a2 @ ga * G1 / 4 + G2 * (gm @ a1), G1)
        )
        if t < 4:
            u2, u3, c = g2 - 2 * G1**2, G2 - G0 * G3 - G1 * G2, 2 - (t == 0 and sphere) * 4 / (n + 2)
            Eg = (x2 + Q) * outer(2 * G2, u3) + hb * outer(G2, u2) + hb.T * outer(2 * G1, u3)
            H += ((Eg + C * outer(G1 / 2, c * (G1 - m * G2) - 2 * G1**2)) @ C - Eg) * G1
        T = wd(H + H.T, row) / N
        s0 = -np.trace(T) / (2 * (n + 2))

        if coreFeedback and sources:
            lam = (2 * cm + gv * m7) @ G1 / (G1 @ G1 * N)
            for s in sources:
                s.y = {k: s.legs[k] @ g1 + lam * s.y[k] for k in KINDS}
            if fed:
                sources[-1].y["R"] -= lam * sources[-1].hub * fed.dv
            dv, sb = d**2 * sum(s.y[k] @ s.K[k] for s in sources for k in KINDS), g1 @ vb
            fed = Record(dv=dv, sb=sb, p0=d * vb, p1=d * ca, net=dv - 2 * d**2 * vb * ca - sb * h.var)

        # 8. The newborn source, and the next star.
        hub, kinked, sf = 1.0 * (d > 0.01), (d > 0.01) * (d < 0.997), h.dressed(F[2], 1)
        U, gates = C * d, outer(d, d)
        X = wd(b * outer(f, d) + b.T * outer(e, e) + (C**2 + 2 * Q) * outer(f, e), sf - 2 * e * d)
        w = fit_star(S, star_trace(e * gv / 2, gm * gates) + star_trace(d * pv, C * gates))
        ds = star_slice(w, S) - star_slice(d * pv, C * gates)
        R0 = col(hub) * off(k21 - b * outer(d**2, d) - col(sf) * U - col(d) * X - (U * (col(e) * U + X)).T - ds)
        R2 = np.matmul(*low_rank(R0, 2))
        y = (cs(R0 - R2) + diag(R2)) / (hub.sum() - hub)
        beta = hub * (h.k3h - d**3 * z3 - 3 * e * d**2 - 3 * d * diag(X) - diag(ds) - 3 * (diag(R2) + y))
        for s in sources:
            s.legs = s.gated[t] = {k: leg * d for k, leg in s.legs.items()}
        legs = {"P": np.eye(n), "U": col(kinked) * U, "X": col(kinked) * X, "R": R2 + outer(hub, y)}
        source = Record(legs=legs, born=legs, gated={}, y=dict.fromkeys(KINDS, 0), beta=beta)
        sources.append(Record(**vars(source), h=h, d=d, e=e, f=f, sf=sf, hub=hub, kinked=kinked, b0=b0))


if __name__ == "__main__":
    request = json.load(sys.stdin)
    width = math.isqrt(len(request["weights"][0]))
    weights = np.array(request["weights"]).reshape(-1, width, width)
    methods = {"covariance": covariance, "k3": k3, "chain": chain}
    means = [methods[method](weights, **settings) for method, settings in request["cases"]]
    print(json.dumps([[layer.tolist() for layer in layers] for layers in means]))
