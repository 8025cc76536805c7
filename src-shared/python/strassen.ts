/** The one routine that every marked product calls. `meter/strassen.ts` prices it call by call. */
export const STRASSEN_SOURCE = `def slots(buffer, level, levels, first):
    """Views of one level's seven slots. Deeper levels hold only their quadrants, from slot \`first\`."""
    deeper = (slice(first, first + 4),) * (levels - level - 1)
    return fnp.split(buffer[(slice(None),) * (level + 1) + deeper] if deeper else buffer, 7, axis=level)


def to_slots(x, levels, first, by_column):
    """A buffer with an axis of seven slots for each level, and the quadrants of x in four of them."""
    side = 2**levels
    padding = tuple((0, -length % side) for length in x.shape)
    if padding != ((0, 0), (0, 0)):
        x = fnp.pad(x, padding)
    rows, columns = (length // side for length in x.shape)
    x = fnp.reshape(x, (2,) * levels + (rows,) + (2,) * levels + (columns,))
    halves = [(level, levels + 1 + level) for level in range(levels)]
    order = [axis for pair in halves for axis in (pair[::-1] if by_column else pair)]
    x = fnp.transpose(x, (*order, levels, 2 * levels + 1))
    x = fnp.reshape(x, (4,) * levels + (rows, columns))
    buffer = fnp.empty((7,) * levels + (rows, columns), dtype=x.dtype)
    fnp.positive(x, out=buffer[(slice(first, first + 4),) * levels])
    return buffer


def strassen(A, B, levels):
    """A @ B by Winograd's form of Strassen's method, with all the smallest products in one call.

    With A = [c d; a b] and B = [e f; g h], the sums are laid out so that no quadrant is copied.
    """
    left, right = to_slots(A, levels, 0, False), to_slots(B, levels, 2, True)
    for level in range(levels):
        c, d, a, b, s2, s4, s3 = slots(left, level, levels, 0)
        fnp.subtract(a, c, out=s3)
        fnp.add(c, d, out=c)  # s1
        fnp.subtract(c, a, out=s2)
        fnp.subtract(b, s2, out=s4)
        t1, t4, e, g, f, h, t3 = slots(right, level, levels, 2)
        fnp.subtract(h, f, out=t3)
        fnp.subtract(f, e, out=t1)
        fnp.subtract(h, t1, out=f)  # t2
        fnp.subtract(f, g, out=t4)
    products = left @ right
    del left, a, b, c, d, s2, s3, s4, right, e, f, g, h, t1, t3, t4
    for level in reversed(range(levels)):
        m5, m4, m1, m2, m6, m3, m7 = slots(products, level, levels, 1)
        fnp.add(m1, m6, out=m6)
        fnp.add(m6, m7, out=m7)
        fnp.add(m1, m2, out=m2)  # lower left
        fnp.add(m7, m5, out=m1)  # upper right
        fnp.subtract(m7, m4, out=m4)  # upper left
        fnp.add(m6, m5, out=m6)
        fnp.add(m6, m3, out=m6)  # lower right
    rows, columns = products.shape[-2:]
    x = fnp.reshape(products[(slice(1, 5),) * levels], (2, 2) * levels + (rows, columns))
    x = fnp.transpose(x, (*range(0, 2 * levels + 2, 2), *range(1, 2 * levels + 2, 2)))
    padded = (rows * 2**levels, columns * 2**levels)
    x = fnp.reshape(x, padded)
    return x if padded == (A.shape[0], B.shape[1]) else x[: A.shape[0], : B.shape[1]]`
