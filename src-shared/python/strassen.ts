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


def slots(buffer, level, levels, first, groups=()):
    """Views of one level's seven slots, then of groups of them. Deeper levels hold only their quadrants."""
    before, deeper = (slice(None),) * level, (slice(first, first + 4),) * (levels - level - 1)
    held = buffer[before + (slice(None),) + deeper] if deeper else buffer
    return [*fnp.split(held, 7, axis=level), *(held[before + (group,)] for group in groups)]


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
    pairs = (slice(3, 5), slice(5, 7), slice(4, 1, -2))
    lefts = [slots(left, level, levels, 0) for level in range(levels)]
    rights = [slots(right, level, levels, 2) for level in range(levels)]
    results = [slots(products, level, levels, 1, pairs) for level in range(levels)]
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
        m5, m4, m1, _, m6, _, m7, m2_m6, m3_m7, right_half = results[level]
        fnp.add(m2_m6, m1, out=m2_m6)  # m2 becomes the lower left
        fnp.add(m3_m7, m6, out=m3_m7)
        fnp.add(m3_m7, m5, out=right_half)
        fnp.subtract(m7, m4, out=m4)  # upper left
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
