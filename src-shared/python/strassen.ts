/** The routines that marked products call. `meter/strassen.ts` prices them call by call. */
import type { Product } from '../meter/strassen'
import { buffersFor } from '../meter/workspaces'
import { wrap } from './text'

const VIEWS = `def ranges(x, axis, *spans):
    """Views of these (start, stop) along an axis, in one call."""
    cuts, places = [0], []
    for start, stop in spans:
        cuts.extend([stop] if start == cuts[-1] else [start, stop])
        places.append(len(cuts) - 2)
    pieces = fnp.split(x, cuts[1:], axis=axis)
    return [pieces[place] for place in places]


def corner(x, rows, columns):
    return x if x.shape[-2:] == (rows, columns) else x[..., :rows, :columns]


def leaves_in(start, levels, rows, columns, turned):
    """The start of a buffer as small matrices. Those that are turned have contiguous columns."""
    leaves = fnp.reshape(start, (7,) * levels + ((columns, rows) if turned else (rows, columns)))
    return fnp.swapaxes(leaves, -1, -2) if turned else leaves


def layout(starts, role, dtype, rows, columns, levels, leaves):
    """Every view of one matrix in its buffer, which has an axis of seven slots for each level."""
    turned = leaves == "halves" and rows > columns
    held = leaves_in(starts[role, dtype, 7**levels * rows * columns], levels, rows, columns, turned)
    views = SimpleNamespace(leaves=held, slots=[], padded=(rows * 2**levels, columns * 2**levels))
    each = [(slot, slot + 1) for slot in range(7)]
    # A level's last span holds its four quadrants, which is all that the level above it sees.
    spans = {
        "left": [*each, (0, 4)],
        "right": [*each, (2, 6)],
        "result": [*each[:3], (3, 5), (5, 7), each[4], each[6], (3, 7)],
    }
    for level in reversed(range(levels)):
        *slots, held = ranges(held, level, *spans[role])
        views.slots.insert(0, slots)

    held = fnp.reshape(held, (2, 2) * levels + (rows, columns))
    bits = range(0, 2 * levels, 2), range(1, 2 * levels, 2)
    down, across = bits if role == "left" else bits[::-1]
    if role == "result":
        held = held[(slice(None), slice(None, None, -1)) * levels]
    if leaves in ("whole", "halves"):
        views.matrix = fnp.transpose(held, (*down, 2 * levels, *across, 2 * levels + 1))
    else:  # With even and odd rows for halves, the leaves' triangles make up the matrix's.
        views.matrix = fnp.transpose(held, (2 * levels, *down, 2 * levels + 1, *across))
        add_strips(views, role, leaves)
    if leaves == "halves":
        top, bottom, short = halves(views.leaves, -2)
        views.halves = [halves(top, -1), halves(bottom, -1)]
        views.halves.append(halves(short, -1) if rows % 2 else views.halves[0])
    if leaves == "halves" and role == "result":
        m, n = views.halves[0][0].shape[-2:]
        spare = leaves_in(starts["spare", dtype, 7**levels * m * 2 * n], levels, m, 2 * n, turned)
        p, other, p_left = ranges(spare, -1, (0, n), (n, 2 * n), (0, columns // 2))
        p_top = corner(p, rows // 2, n)
        views.spare = other, p, p_left, p_top, corner(p_left, rows // 2, columns // 2)
    return views


def halves(x, axis):
    """The first half, which is the longer, the second, and the first cut to the second's length."""
    short = x.shape[axis] // 2
    long = x.shape[axis] - short
    return ranges(x, axis, (0, long), (long, long + short), (0, short))


def add_strips(views, role, count):
    size = views.leaves.shape[-1 if role == "right" else -2]
    spans = [(size * strip // count, size * (strip + 1) // count) for strip in range(count)]
    if role == "right":
        views.strips = ranges(views.leaves, -1, *((0, stop) for _, stop in spans))
    else:
        views.strips = ranges(views.leaves, -2, *spans)
    if role == "result":
        views.strips = [corner(x, stop - start, stop) for x, (start, stop) in zip(views.strips, spans)]
        views.lower = fnp.tri(views.padded[0], dtype=fnp.bool_)


def make_workspaces():
    """Buffers and views for every product. Nothing in them carries from one MLP to the next."""
    starts, made, tables.plans = {}, {}, {}
    for name, dtype, *sizes in BUFFERS:
        views = ranges(fnp.zeros(max(sizes), dtype=dtype), 0, *((0, size) for size in sizes))
        starts.update({(name, dtype, size): view for size, view in zip(sizes, views)})
    for *sides, dtype, levels, leaves in PRODUCTS:
        m, k, n = (-(-length // 2**levels) for length in sides)
        keys = [
            (role, dtype, rows, columns, levels, leaves)
            for role, rows, columns in (("left", m, k), ("right", k, n), ("result", m, n))
        ]
        made.update({key: layout(starts, *key) for key in keys if key not in made})
        is_symmetric = leaves not in ("whole", "halves")
        tables.plans.setdefault((*sides, dtype, is_symmetric), (leaves, *(made[key] for key in keys)))`

const ARITHMETIC = `def enter(x, views):
    if x.shape != views.padded:
        x = fnp.pad(x, [(0, padded - length) for padded, length in zip(views.padded, x.shape)])
    fnp.positive(fnp.reshape(x, views.matrix.shape), out=views.matrix)


def by_halves(left, right, result):
    """One more level, in place: [a b; c d] @ [e f; g h] = [w x; y z].

    A side may be odd. Each sum and product then covers only the entries that are read again.
    """
    (a, b, a_left), (c, d, c_left), (a_top, _, a_both) = left.halves
    (e, f, e_left), (g, h, _), (e_top, f_top, e_both) = right.halves
    (w, x, _), (y, z, y_left), (_, x_top, _) = result.halves
    other, p, p_left, p_top, p_both = result.spare
    fnp.matmul(a, e, out=p)  # m1
    fnp.matmul(b, g, out=w)  # m2
    fnp.add(w, p, out=w)
    fnp.subtract(a_top, c, out=a_top)  # s3
    fnp.add(c_left, d, out=c_left)  # s1
    fnp.subtract(e_left, f, out=e_left)  # -t1
    fnp.subtract(f_top, h, out=f_top)  # -t3
    fnp.matmul(c, e_left, out=z)  # -m5
    fnp.matmul(a_top, f, out=y_left)  # -m7
    fnp.subtract(a_both, d, out=a_both)  # -s2
    fnp.add(e_both, h, out=e_both)  # t2
    fnp.matmul(a, e, out=other)  # -m6
    fnp.subtract(p, other, out=p)
    fnp.add(b, a_left, out=b)  # s4
    fnp.matmul(b, h, out=x)  # m3
    fnp.add(x, p_left, out=x)
    fnp.subtract(x_top, z, out=x_top)
    fnp.subtract(p_both, y_left, out=p_both)
    fnp.subtract(p_both, z, out=z)
    fnp.subtract(g, e_top, out=g)  # -t4
    fnp.matmul(d, g, out=y)  # -m4
    fnp.add(y, p_top, out=y)


def strassen(A, B, symmetric=False):
    """A @ B by Winograd's form of Strassen's method, with each sum of a level in one call.

    With A = [c d; a b] and B = [e f; g h], the sums are laid out so that no quadrant is copied.
    Of a symmetric result, only the lower triangle is worked out.
    """
    shape = A.shape[0], B.shape[1]
    leaves, left, right, result = tables.plans[(*A.shape, B.shape[1], str(A.dtype), symmetric)]
    enter(A, left)
    enter(B, right)
    for c, d, a, b, s2, s4, s3 in left.slots:
        fnp.subtract(a, c, out=s3)
        fnp.add(c, d, out=c)  # s1
        fnp.subtract(c, a, out=s2)
        fnp.subtract(b, s2, out=s4)
    for t1, t4, e, g, f, h, t3 in right.slots:
        fnp.subtract(h, f, out=t3)
        fnp.subtract(f, e, out=t1)
        fnp.subtract(h, t1, out=f)  # t2
        fnp.subtract(f, g, out=t4)
    if symmetric:
        for rows, columns, strip in zip(left.strips, right.strips, result.strips):
            fnp.matmul(rows, columns, out=strip)
    elif leaves == "halves":
        by_halves(left, right, result)
    else:
        fnp.matmul(left.leaves, right.leaves, out=result.leaves)
    for m5, m4, m1, m2_m6, m3_m7, m6, m7 in reversed(result.slots):
        fnp.add(m2_m6, m1, out=m2_m6)  # m2 becomes the lower left
        fnp.add(m3_m7, m6, out=m3_m7)
        fnp.subtract(m7, m4, out=m6)  # upper left
        fnp.add(m3_m7, m5, out=m3_m7)  # the right half
    x = fnp.reshape(result.matrix, result.padded)  # a copy, so the buffer is free again
    return corner(fnp.where(result.lower, x, x.T) if symmetric else x, *shape)`

const table = (comment: string, name: string, rows: readonly string[][]): string =>
  [`# ${comment}`, `${name} = [`, ...rows.flatMap((row) => wrap(`    (${row.join(', ')}),`)), ']'].join('\n')

const literal = (x: string | number): string => (typeof x === 'number' ? String(x) : `"${x}"`)

/** They need `make_workspaces()` in `setup()`. */
export function strassenDefinitions(products: readonly Product[]): string[] {
  if (products.length === 0) return []
  return [
    table(
      'Rows, inner length, columns, dtype, levels, and how the leaves are taken: a number is of strips.',
      'PRODUCTS',
      products.map(({ sides, dtype, levels, leaves }) => [...sides, dtype, levels, leaves].map(literal)),
    ),
    table(
      'The products take turns in these buffers. Each matrix takes one of the sizes that follow.',
      'BUFFERS',
      buffersFor(products).map(({ name, dtype, sizes }) => [name, dtype, ...sizes].map(literal)),
    ),
    VIEWS,
    ARITHMETIC,
  ]
}
