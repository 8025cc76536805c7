/** What `setup()` makes for an export's Strassen products: buffers that all of them share, and views of those. */
import { bytesOf, type DType } from '../array/program'
import type { Script } from './call'
import { layoutCalls, layoutKey, layoutsOf, roomFor, type Layout, type Product } from './strassen'

export interface Buffer {
  name: string
  dtype: DType
  /** How many values each matrix takes, from its start. */
  sizes: number[]
}

export const bufferBytes = ({ dtype, sizes }: Buffer): number =>
  bytesOf({ dtype, shape: [Math.max(...sizes)], symmetric: false })

export function largestBufferBytes(product: Product): number {
  const sizes = layoutsOf(product).flatMap((layout) => roomFor(layout).map(([, size]) => size))
  return bufferBytes({ name: '', dtype: product.dtype, sizes })
}

export const productKey = (
  { sides, dtype }: Pick<Product, 'sides' | 'dtype'>,
  isSymmetric: boolean,
): string => `${sides} ${dtype} ${isSymmetric}`

/** One of each shape. */
export function productsOf({ nodes }: Script): Product[] {
  const products = new Map<string, Product>()
  for (const { fused } of nodes) {
    if (fused?.kind !== 'strassen') continue
    products.set(productKey(fused.product, typeof fused.product.leaves === 'number'), fused.product)
  }
  return [...products.values()]
}

const distinctLayouts = (products: readonly Product[]): Layout[] => [
  ...new Map(products.flatMap(layoutsOf).map((layout) => [layoutKey(layout), layout])).values(),
]

export function buffersFor(products: readonly Product[]): Buffer[] {
  const buffers = new Map<string, Buffer>()
  for (const layout of products.flatMap(layoutsOf))
    for (const [name, size] of roomFor(layout)) {
      const key = `${name} ${layout.dtype}`
      const { sizes } =
        buffers.get(key) ?? buffers.set(key, { name, dtype: layout.dtype, sizes: [] }).get(key)!
      if (!sizes.includes(size)) sizes.push(size)
    }
  return [...buffers.values()]
}

export const workspaceCalls = (products: readonly Product[]): number =>
  distinctLayouts(products).reduce(
    (total, layout) => total + layoutCalls(layout),
    2 * buffersFor(products).length,
  )
