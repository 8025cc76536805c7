/** Functions that every gpu.js kernel may call. They are source text, which no bundler rewrites. */
import { TAIL_POLYNOMIAL, TAIL_SCALE } from '#shared/maths/normal-distribution'

/** arcsin(x) = x · Σ cₖ x²ᵏ, enough terms for float32 where |x| ≤ ½, as nested products. */
function arcsinSeries(k = 0, coefficient = 1): string {
  if (k === 10) return String(coefficient)
  const next = (coefficient * (2 * k + 1) ** 2) / ((2 * k + 2) * (2 * k + 3))
  return `${coefficient} + squared * (${arcsinSeries(k + 1, next)})`
}

export const FUNCTIONS = [
  // A GPU's division may be some units off in the last place, so the whole part is corrected twice.
  `function quotient(a, b) {
    const rough = Math.floor(a / b);
    const close = rough + Math.floor((a - rough * b) / b);
    const rest = a - close * b;
    return rest < 0 ? close - 1 : (rest >= b ? close + 1 : close);
  }`,
  // WGSL's own max and min may drop a NaN.
  'function larger(a, b) { return a > b ? a : (a <= b ? b : a + b); }',
  'function smaller(a, b) { return a < b ? a : (a >= b ? b : a + b); }',
  // WGSL's own asin may be off by 2e-4.
  `function arcsin(x) {
    const size = Math.abs(x);
    const y = size > 0.5 ? Math.sqrt(0.5 - 0.5 * size) : size;
    const squared = y * y;
    const angle = y * (${arcsinSeries()});
    const result = size > 0.5 ? ${Math.PI / 2} - 2 * angle : angle;
    return x < 0 ? -result : result;
  }`,
  // WGSL's own tanh and asinh may overflow, and lose their digits near 0.
  `function hyperbolicTangent(x) {
    const squared = x * x;
    const fading = Math.exp(-2 * Math.abs(x));
    const far = (1 - fading) / (1 + fading);
    const near = x * (1 + squared * (${-1 / 3} + squared * (${2 / 15} + squared * ${-17 / 315})));
    return squared < 0.04 ? near : (x < 0 ? -far : far);
  }`,
  `function arcsinh(x) {
    const size = Math.abs(x);
    const squared = -x * x;
    const far = size > 10000 ? Math.log(size) + ${Math.LN2} : Math.log(size + Math.sqrt(1 - squared));
    return size < 0.5 ? x * (${arcsinSeries()}) : (x < 0 ? -far : far);
  }`,
  // Beyond 15 it is 0 in float32, and WGSL's own exp need not take an infinity.
  'function bell(x) { return Math.abs(x) > 15 ? 0 : Math.exp(-0.5 * x * x); }',
  `function normCdf(x) {
    const t = ${TAIL_SCALE} / (${TAIL_SCALE} + Math.abs(x));
    const u = 2 * t - 1;
    const tail = bell(x) * t * (${TAIL_POLYNOMIAL.map((term) => term.toFixed(20)).reduce((total, term) => `(${total}) * u + ${term}`)});
    return x > 0 ? 1 - tail : tail;
  }`,
]
