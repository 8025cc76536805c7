/** A .safetensors file: the length of a header, the header as JSON, and then each tensor's values in C order. */
import { open } from 'node:fs/promises'
import { float16ToFloat32 } from 'npyjs'
import { z } from 'zod'
import { countOf, reading, roomFor, type StoredArray, type Values } from './arrays'

const size = z.int().nonnegative()
const tensorsSchema = z.record(
  z.string(),
  z.object({ dtype: z.string(), shape: z.array(size), data_offsets: z.tuple([size, size]) }),
)
const largestHeader = 2 ** 24

const formats: Record<string, { dtype: string; bytes: number; decode(buffer: ArrayBuffer): Values }> = {
  F64: { dtype: 'float64', bytes: 8, decode: (buffer) => new Float64Array(buffer) },
  F32: { dtype: 'float32', bytes: 4, decode: (buffer) => new Float32Array(buffer) },
  F16: {
    ...{ dtype: 'float16', bytes: 2 },
    decode: (buffer) => new Float32Array(new Uint16Array(buffer)).map(float16ToFloat32),
  },
  BF16: {
    ...{ dtype: 'bfloat16', bytes: 2 },
    // The upper half of a float32.
    decode: (buffer) =>
      new Float32Array(new Uint32Array(new Uint16Array(buffer)).map((bits) => bits << 16).buffer),
  },
}

function tensorsIn(header: ArrayBuffer): z.output<typeof tensorsSchema> {
  try {
    const { __metadata__, ...tensors } = JSON.parse(new TextDecoder().decode(header))
    return tensorsSchema.parse(tensors)
  } catch {
    throw new Error('its header is not that of a .safetensors file')
  }
}

/** Opens the file for as long as `work` takes. Only floating-point tensors can be read. */
export function withSafetensors<Result>(
  path: string,
  work: (arrays: StoredArray[]) => Result | Promise<Result>,
): Promise<Result> {
  return reading(path, async () => {
    const file = await open(path)
    async function bytesAt(name: string, position: number, length: number): Promise<ArrayBuffer> {
      const room = roomFor(name, length)
      const { bytesRead } = await file.read(room, 0, length, position)
      if (bytesRead < length) throw new Error('it is cut short. Copy or save it again')
      return room.buffer
    }
    try {
      const headerLength = Number(new DataView(await bytesAt('', 0, 8)).getBigUint64(0, true))
      if (headerLength > largestHeader) throw new Error('it is not a .safetensors file')
      const tensors = Object.entries(tensorsIn(await bytesAt('', 8, headerLength)))
      const arrays = tensors.map(([name, { dtype, shape, data_offsets }]): StoredArray => {
        const [start, end] = data_offsets
        const format = formats[dtype]
        const readPart = async (index: number, parts: number): Promise<Values> => {
          if (!format) throw new Error(`"${name}" is ${dtype}, not one of ${Object.keys(formats).join(', ')}`)
          if (end - start !== countOf(shape) * format.bytes) throw new Error(`"${name}" is damaged`)
          const length = (end - start) / parts
          return format.decode(await bytesAt(name, 8 + headerLength + start + index * length, length))
        }
        const read = (): Promise<Values> => readPart(0, 1)
        return { name, shape, dtype: format?.dtype ?? dtype, read, readRow: (row) => readPart(row, shape[0]) }
      })
      return await work(arrays)
    } finally {
      await file.close()
    }
  })
}
