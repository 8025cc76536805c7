/** A local `whest run` counts the time that the system takes to receive a large array back. This spares it that work. */
import { CHUNK_BYTES } from '../meter/memory'
import { pythonInteger } from './text'

export const HEAP_SOURCE = `def reserve_heap(chunks):
    """Leaves a gap in the heap for large arrays, so that freeing one takes no call to the system.

    Once glibc has freed a chunk, it takes the next from its heap. The last keeps the gap open.
    """
    size = ${pythonInteger(CHUNK_BYTES / 4)}
    fnp.empty(size, dtype=fnp.float32)
    tables.heap_end = [fnp.empty(size - 1024, dtype=fnp.float32) for _ in range(chunks + 1)][-1]`
