/** Writes an ONNX model in memory: the few messages of onnx.proto that a graph needs. */
import type { Shape } from '#shared/array/program'

export const ELEMENT_TYPES = { float32: 1, uint8: 2, int8: 3, int32: 6, int64: 7, bool: 9, float64: 11 }
export type ElementType = keyof typeof ELEMENT_TYPES
export type ConstantData = Float32Array | Float64Array | Uint8Array | Int8Array | Int32Array | BigInt64Array

/** A plain number is an integer. */
export type Attribute = number | readonly number[] | string | { float: number }

const OPERATOR_SETS = { '': 19, 'com.microsoft': 1 }
const IR_VERSION = 9

/** A protocol buffer, as bytes and blocks of bytes that are joined only once. */
class Message {
  private readonly pieces: (number | Uint8Array | Message)[] = []
  length = 0

  integer(field: number, value: number): this {
    return this.varint(field * 8).varint(value)
  }

  float(field: number, value: number): this {
    return this.varint(field * 8 + 5).append(new Uint8Array(Float32Array.of(value).buffer))
  }

  nested(field: number, content: string | Uint8Array | Message): this {
    const piece = typeof content === 'string' ? Buffer.from(content) : content
    return this.varint(field * 8 + 2)
      .varint(piece.length)
      .append(piece)
  }

  bytes(): Uint8Array {
    const bytes = new Uint8Array(this.length)
    this.write(bytes, 0)
    return bytes
  }

  private varint(value: number): this {
    // A negative number takes ten bytes, whose high bits are all set.
    const digits = value < 0 ? 10 : Math.max(1, Math.ceil(Math.log2(value + 1) / 7))
    for (let digit = 1; digit < digits; digit++, value = Math.floor(value / 128)) {
      this.pieces.push((value & 127) | 128)
    }
    this.pieces.push(value < 0 ? 1 : value)
    this.length += digits
    return this
  }

  private append(piece: Uint8Array | Message): this {
    this.pieces.push(piece)
    this.length += piece.length
    return this
  }

  private write(bytes: Uint8Array, at: number): void {
    for (const piece of this.pieces) {
      if (typeof piece === 'number') bytes[at++] = piece
      else {
        if (piece instanceof Message) piece.write(bytes, at)
        else bytes.set(piece, at)
        at += piece.length
      }
    }
  }
}

function encodeAttribute(name: string, value: Attribute): Message {
  const message = new Message().nested(1, name)
  if (typeof value === 'number') return message.integer(3, value).integer(20, 2)
  if (typeof value === 'string') return message.nested(4, value).integer(20, 3)
  if ('float' in value) return message.float(2, value.float).integer(20, 1)
  for (const item of value) message.integer(8, item)
  return message.integer(20, 7)
}

function encodeValueInfo(name: string, type: ElementType, shape?: Shape): Message {
  const tensor = new Message().integer(1, ELEMENT_TYPES[type])
  if (shape) {
    const dimensions = new Message()
    for (const length of shape) dimensions.nested(1, new Message().integer(1, length))
    tensor.nested(2, dimensions)
  }
  return new Message().nested(1, name).nested(2, new Message().nested(1, tensor))
}

function elementTypeOf(data: ConstantData): ElementType {
  if (data instanceof BigInt64Array) return 'int64'
  return data[Symbol.toStringTag].replace('Array', '').toLowerCase() as ElementType
}

/** Each method returns the name of the value that it made. */
export class OnnxGraph {
  private readonly graph = new Message().nested(2, 'whetstone')
  private values = 0

  /** With no shape, it takes any. */
  input(name: string, type: ElementType, shape?: Shape): string {
    this.graph.nested(11, encodeValueInfo(name, type, shape))
    return name
  }

  constant(data: ConstantData, shape: Shape = [data.length]): string {
    const name = `v${this.values++}`
    const tensor = new Message().integer(2, ELEMENT_TYPES[elementTypeOf(data)]).nested(8, name)
    for (const length of shape) tensor.integer(1, length)
    this.graph.nested(5, tensor.nested(9, new Uint8Array(data.buffer, data.byteOffset, data.byteLength)))
    return name
  }

  /** An operator of onnxruntime's own is named with its domain, as `com.microsoft:FusedGemm`. */
  add(operator: string, inputs: readonly string[], attributes: Record<string, Attribute> = {}): string {
    const name = `v${this.values++}`
    const [type, domain] = operator.split(':').reverse()
    const node = new Message()
    for (const input of inputs) node.nested(1, input)
    node.nested(2, name).nested(4, type)
    for (const [key, value] of Object.entries(attributes)) node.nested(5, encodeAttribute(key, value))
    this.graph.nested(1, domain ? node.nested(7, domain) : node)
    return name
  }

  output(name: string, type: ElementType): string {
    this.graph.nested(12, encodeValueInfo(name, type))
    return name
  }

  encode(): Uint8Array {
    const model = new Message().integer(1, IR_VERSION).nested(7, this.graph)
    for (const [domain, version] of Object.entries(OPERATOR_SETS)) {
      model.nested(8, new Message().nested(1, domain).integer(2, version))
    }
    return model.bytes()
  }
}
