/** The header of a Parquet page, in Thrift's compact protocol. Fields are numbered as in parquet.thrift. */
import type { Encoding } from 'hyparquet'
import thrift from 'thrift'

export interface PageHeader {
  kind: 'data' | 'dataV2' | 'dictionary'
  /** Of the header itself. */
  length: number
  storedBytes: number
  uncompressedBytes: number
  checksum?: number
  /** How many values, nulls included. */
  count: number
  encoding: Encoding | undefined
  /** The bytes of repetition and of definition levels, which a second-version page keeps uncompressed. */
  levelBytes: number[]
  isCompressed: boolean
}

interface Fields {
  [id: number]: number | Fields | undefined
}

const encodings: Record<number, Encoding> = {
  0: 'PLAIN',
  2: 'PLAIN_DICTIONARY',
  3: 'RLE',
  5: 'DELTA_BINARY_PACKED',
  6: 'DELTA_LENGTH_BYTE_ARRAY',
  7: 'DELTA_BYTE_ARRAY',
  8: 'RLE_DICTIONARY',
  9: 'BYTE_STREAM_SPLIT',
}

/** By page type: the field that holds its own header, and that header's field for the encoding. */
const kinds = {
  0: { kind: 'data', field: 5, encodingField: 2 },
  2: { kind: 'dictionary', field: 7, encodingField: 2 },
  3: { kind: 'dataV2', field: 8, encodingField: 4 },
} as const

function readFields(protocol: thrift.TCompactProtocol): Fields {
  const { STOP, I32, BOOL, STRUCT } = thrift.Thrift.Type
  const fields: Fields = {}
  protocol.readStructBegin()
  for (let field; (field = protocol.readFieldBegin()).ftype !== STOP;) {
    if (field.ftype === I32) fields[field.fid] = protocol.readI32()
    else if (field.ftype === BOOL) fields[field.fid] = Number(protocol.readBool())
    else if (field.ftype === STRUCT) fields[field.fid] = readFields(protocol)
    else protocol.skip(field.ftype)
  }
  protocol.readStructEnd()
  return fields
}

/** The header that `bytes` open with. Undefined if they hold no whole and sound one. */
export function readPageHeader(bytes: ArrayBuffer): PageHeader | undefined {
  try {
    const transport = new thrift.TFramedTransport(Buffer.from(bytes))
    const page = readFields(new thrift.TCompactProtocol(transport)) as Record<number, number>
    const { kind, field, encodingField } = kinds[page[1] as keyof typeof kinds]
    const own = page[field] as unknown as Record<number, number>
    const isSecond = kind === 'dataV2'
    const header: PageHeader = {
      kind,
      length: (transport as unknown as { readPos: number }).readPos,
      uncompressedBytes: page[2],
      storedBytes: page[3],
      checksum: page[4],
      count: own[1],
      encoding: encodings[own[encodingField]],
      levelBytes: isSecond ? [own[6], own[5]] : [],
      isCompressed: !isSecond || own[7] !== 0,
    }
    const sizes = [page[2], page[3], own[1], ...(isSecond ? [own[2], own[3], own[5], own[6]] : [])]
    return sizes.every((size) => size >= 0) ? header : undefined
  } catch {
    return undefined
  }
}
