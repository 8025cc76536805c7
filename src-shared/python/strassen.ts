/** The one routine that every marked product calls. `meter/strassen.ts` prices it call by call. */
import type { Workspace } from '../meter/workspaces'
import { tuple } from './text'

export const STRASSEN_SOURCE = `def workspace(levels, dtype, sides):
    """Three buffers for the products whose smallest blocks fit \`sides\`. Buffer i lacks side i.

    Products share them, since freeing new ones after each would take half of the unmetered time.
    """
    shapes = [(7,) * levels + sides[:i] + sides[i + 1 :] for i in range(3)]
    return levels, dtype, sides, [fnp.empty(shape, dtype=dtype) for shape in shapes]


def buffers(levels, dtype, sides):
    """Room for two operands and their products, with an axis of seven slots for each level."""
    ranked = sorted(range(3), key=lambda side: sides[side])
    held = next(
        held
        for its_levels, its_dtype, most, held in tables.workspaces
        if (its_levels, its_dtype) == (levels, dtype) and all(sides[i] <= m for i, m in zip(ranked, most))
    )
    for row, column in ((0, 1), (1, 2), (0, 2)):
        buffer = held[ranked.index(3 - row - column)]
        if sides[row] > sides[column]:
            buffer = fnp.swapaxes(buffer, -1, -2)
        yield buffer[..., : sides[row], : sides[column]]


def slots(buffer, level, levels, first):
    """Views of one level's seven slots. Deeper levels hold only their quadrants, from slot \`first\`."""
    deeper = (slice(first, first + 4),) * (levels - level - 1)
    return fnp.split(buffer[(slice(None),) * (level + 1) + deeper] if deeper else buffer, 7, axis=level)


def to_slots(x, buffer, levels, first, by_column):
    """Copies the quadrants of x into four slots of each level."""
    rows, columns = buffer.shape[-2:]
    padding = ((0, rows * 2**levels - x.shape[0]), (0, columns * 2**levels - x.shape[1]))
    if padding != ((0, 0), (0, 0)):
        x = fnp.pad(x, padding)
    x = fnp.reshape(x, (2,) * levels + (rows,) + (2,) * levels + (columns,))
    halves = [(level, levels + 1 + level) for level in range(levels)]
    order = [axis for pair in halves for axis in (pair[::-1] if by_column else pair)]
    x = fnp.transpose(x, (*order, levels, 2 * levels + 1))
    fnp.positive(x, out=fnp.reshape(buffer[(slice(first, first + 4),) * levels], x.shape))


def strassen(A, B, levels):
    """A @ B by Winograd's form of Strassen's method, with all the smallest products in one call.

    With A = [c d; a b] and B = [e f; g h], the sums are laid out so that no quadrant is copied.
    """
    sides = [-(-length // 2**levels) for length in (*A.shape, B.shape[1])]
    left, right, products = buffers(levels, str(A.dtype), sides)
    # Views are quickest made together, before the sums push the interpreter out of the cache.
    lefts, rights, results = (
        [slots(buffer, level, levels, first) for level in range(levels)]
        for buffer, first in ((left, 0), (right, 2), (products, 1))
    )
    to_slots(A, left, levels, 0, False)
    to_slots(B, right, levels, 2, True)
    for level in range(levels):
        c, d, a, b, s2, s4, s3 = lefts[level]
        fnp.subtract(a, c, out=s3)
        fnp.add(c, d, out=c)  # s1
        fnp.subtract(c, a, out=s2)
        fnp.subtract(b, s2, out=s4)
        t1, t4, e, g, f, h, t3 = rights[level]
        fnp.subtract(h, f, out=t3)
        fnp.subtract(f, e, out=t1)
        fnp.subtract(h, t1, out=f)  # t2
        fnp.subtract(f, g, out=t4)
    fnp.matmul(left, right, out=products)
    for level in reversed(range(levels)):
        m5, m4, m1, m2, m6, m3, m7 = results[level]
        fnp.add(m1, m6, out=m6)
        fnp.add(m6, m7, out=m7)
        fnp.add(m1, m2, out=m2)  # lower left
        fnp.add(m7, m5, out=m1)  # upper right
        fnp.subtract(m7, m4, out=m4)  # upper left
        fnp.add(m6, m5, out=m6)
        fnp.add(m6, m3, out=m6)  # lower right
    rows, _, columns = sides
    x = fnp.reshape(products[(slice(1, 5),) * levels], (2, 2) * levels + (rows, columns))
    x = fnp.transpose(x, (*range(0, 2 * levels + 2, 2), *range(1, 2 * levels + 2, 2)))
    padded = (rows * 2**levels, columns * 2**levels)
    x = fnp.reshape(x, padded)  # a copy, so the buffer is free again
    return x if padded == (A.shape[0], B.shape[1]) else x[: A.shape[0], : B.shape[1]]`

/** The statements of `setup()` that allocate the buffers. They carry nothing from one MLP to the next. */
export function allocation(workspaces: readonly Workspace[]): string[] {
  const made = workspaces.map(
    ({ levels, dtype, sides }) => `    workspace(${levels}, "${dtype}", ${tuple(sides.map(String))}),`,
  )
  return made.length > 0 ? ['tables.workspaces = [', ...made, ']'] : []
}
