/**
 * The matrix product, in WGSL. A gpu.js thread has at most four outputs; here each keeps an 8 × 8 block in
 * registers, and so loads a quarter of a number for each multiplication.
 */
import type { ProductLayout } from '../layout'
import { each } from './device'
import type { Buffer, Machine } from './machine'

const BLOCK = 8
const THREADS = 8
const TILE = BLOCK * THREADS

const eachQuad = (line: (row: number, quad: number) => string): string =>
  each(BLOCK, (row) => each(BLOCK / 4, (quad) => line(row, quad)))

// A thread's columns lie THREADS apart, so that neighbouring threads read neighbouring numbers.
const SHADER = `
struct Job {
  rows: u32, inner: u32, columns: u32, products: u32,
  leftRow: u32, leftInner: u32,
  pairs: array<vec2u>,
}
@group(0) @binding(0) var<storage, read> job: Job;
@group(0) @binding(1) var<storage, read> left: array<f32>;
@group(0) @binding(2) var<storage, read> right: array<f32>;
@group(0) @binding(3) var<storage, read_write> result: array<f32>;

fn store(product: u32, row: u32, column: u32, sums: vec4f) {
  for (var j = 0u; j < 4u; j++) {
    let to = column + j * ${THREADS}u;
    if (row < job.rows && to < job.columns) { result[(product * job.rows + row) * job.columns + to] = sums[j]; }
  }
}

@compute @workgroup_size(${THREADS}, ${THREADS})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let across = (job.columns + ${TILE - 1}u) / ${TILE}u;
  let down = (job.rows + ${TILE - 1}u) / ${TILE}u;
  let tile = group.x + group.y * groups.x;
  let product = tile / (across * down);
  let row = (tile / across % down) * ${TILE}u + thread.y * ${BLOCK}u;
  let column = (tile % across) * ${TILE}u + thread.x;
  if (product >= job.products || row >= job.rows || column >= job.columns) { return; }

  let start = job.pairs[product] * job.inner * vec2u(job.rows, job.columns);
  ${each(BLOCK, (i) => `let l${i} = start.x + min(row + ${i}u, job.rows - 1u) * job.leftRow;`)}
  ${each(BLOCK, (j) => `let r${j} = start.y + min(column + ${j * THREADS}u, job.columns - 1u);`)}
  ${eachQuad((i, q) => `var sum${i}_${q} = vec4f();`)}
  let inner = job.inner;
  let steps = vec2u(job.leftInner, job.columns);
  for (var k = 0u; k < inner; k++) {
    let at = k * steps;
    ${each(BLOCK, (i) => `let x${i} = left[l${i} + at.x];`)}
    ${each(BLOCK / 4, (q) => `let y${q} = vec4f(${each(4, (j) => `right[r${4 * q + j} + at.y]`, ', ')});`)}
    ${eachQuad((i, q) => `sum${i}_${q} += x${i} * y${q};`)}
  }
  ${eachQuad((i, q) => `store(product, row + ${i}u, column + ${4 * q * THREADS}u, sum${i}_${q});`)}
}`

/** With `transposeLeft`, the left operand is stored as inner × rows. */
export function product(
  machine: Machine,
  left: Buffer,
  right: Buffer,
  { rows, inner, columns, pairs }: ProductLayout,
  transposeLeft = false,
): Buffer {
  const leftStrides = transposeLeft ? [1, rows] : [inner, 1]
  const job = machine.upload(
    Uint32Array.from([rows, inner, columns, pairs.length, ...leftStrides, ...pairs.flat()]),
  )
  const result = machine.allocate(pairs.length * rows * columns)
  const tiles = pairs.length * Math.ceil(rows / TILE) * Math.ceil(columns / TILE)
  machine.shade(
    SHADER,
    [job, left, right, result].map(({ buffer }) => buffer),
    tiles,
  )
  job.delete()
  return result
}
