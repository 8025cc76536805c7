/** The shaders of a forward pass in half precision. Matrices are row-major, in quads of four numbers. */
import { each } from './device'

export const THREADS = 64
/** A thread of the product keeps a block of this many rows and columns in registers. */
export const BLOCK = 8
/** Rows that one thread sums. */
export const CHUNK = 256
/** In units of a layer's largest surveyed activation. It keeps the next product far from overflow. */
const CEILING = 16

/** Each thread makes the part `at` of the last buffer. `parts` is how many there are. */
function shader(buffers: Record<string, string>, parts: string, body: string): string {
  const bindings = Object.entries(buffers).map(
    ([name, type], binding, { length }) =>
      `@group(0) @binding(${binding}) var<storage, ${binding === length - 1 ? 'read_write' : 'read'}> ${name}: ${type};`,
  )
  return `enable f16;
    ${bindings.join('\n')}
    @compute @workgroup_size(${THREADS})
    fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
      let at = thread.x + thread.y * groups.x * ${THREADS}u;
      if (at >= ${parts}) { return; }
      ${body}
    }`
}

function conversion(from: string, to: string, quad: string): string {
  const buffers = { source: `array<${from}>`, result: `array<${to}>` }
  return shader(buffers, 'min(arrayLength(&source), arrayLength(&result))', `result[at] = ${to}(${quad});`)
}

export const NARROW = conversion('vec4f', 'vec4h', 'source[at]')
export const WIDEN = conversion('vec4h', 'vec4f', 'source[at]')
/** Four bytes, each 0 for −1 or 2 for 1. */
export const UNPACK = conversion(
  'u32',
  'vec4h',
  'vec4f((vec4u(source[at]) >> vec4u(0, 8, 16, 24)) & vec4u(3)) - 1',
)

/** relu(left · right), with a thread for each block. */
export function layerShader(inner: number, columns: number): string {
  const [innerQuads, columnQuads, across] = [inner / 4, columns / 4, columns / BLOCK]
  const eachQuad = (line: (row: number, quad: number) => string): string =>
    each(BLOCK, (row) => each(BLOCK / 4, (quad) => line(row, quad)))
  // A thread's quads lie apart, so that neighbouring threads read neighbouring numbers.
  const quadAt = (row: string, quad: number): string =>
    `(${row}) * ${columnQuads}u + column + ${quad * across}u`
  return shader(
    { left: 'array<vec4h>', right: 'array<vec4h>', result: 'array<vec4h>' },
    `arrayLength(&result) / ${BLOCK ** 2 / 4}u`,
    `let row = at / ${across}u * ${BLOCK}u;
    let column = at % ${across}u;
    ${eachQuad((i, q) => `var sum${i}_${q} = vec4h();`)}
    for (var k = 0u; k < ${innerQuads}u; k++) {
      ${each(BLOCK, (i) => `let x${i} = left[(row + ${i}u) * ${innerQuads}u + k];`)}
      ${each(BLOCK / 4, (q) => `let y${q} = mat4x4h(${each(4, (j) => `right[${quadAt(`4u * k + ${j}u`, q)}]`, ', ')});`)}
      ${eachQuad((i, q) => `sum${i}_${q} += y${q} * x${i};`)}
    }
    ${eachQuad((i, q) => `result[${quadAt(`row + ${i}u`, q)}] = clamp(sum${i}_${q}, vec4h(), vec4h(${CEILING}));`)}`,
  )
}

/** Sums each chunk of rows, or their squares, in float32. `sums` is `[slot][chunk][column]`. */
export function chunkShader(columns: number, term: 'x' | 'x * x'): string {
  const quads = columns / 4
  const parts = `arrayLength(&layer) / ${CHUNK}u`
  return shader(
    { slot: 'u32', layer: 'array<vec4h>', sums: 'array<vec4f>' },
    parts,
    `let first = at / ${quads}u * ${CHUNK * quads}u + at % ${quads}u;
    var sum = vec4f();
    for (var row = 0u; row < ${CHUNK}u; row++) {
      let x = vec4f(layer[first + row * ${quads}u]);
      sum += ${term};
    }
    sums[slot * (${parts}) + at] = sum;`,
  )
}

/** Adds up the chunks of each slot. */
export function totalShader(columns: number): string {
  const quads = columns / 4
  return shader(
    { sums: 'array<vec4f>', totals: 'array<vec4f>' },
    'arrayLength(&totals)',
    `let chunks = arrayLength(&sums) / arrayLength(&totals);
    var sum = vec4f();
    for (var chunk = 0u; chunk < chunks; chunk++) {
      sum += sums[(at / ${quads}u * chunks + chunk) * ${quads}u + at % ${quads}u];
    }
    totals[at] = sum;`,
  )
}
