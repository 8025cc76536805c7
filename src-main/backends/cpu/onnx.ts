/** Writes an ONNX model in memory. */
import { create, toBinary, type MessageInitShape } from '@bufbuild/protobuf'
import {
  AttributeProto_AttributeType as AttributeType,
  ModelProtoSchema,
  TensorProto_DataType as DataType,
  type AttributeProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf'
import type { Shape } from '#shared/array/program'

export const ELEMENT_TYPES = {
  float32: DataType.FLOAT,
  float64: DataType.DOUBLE,
  uint8: DataType.UINT8,
  int8: DataType.INT8,
  int32: DataType.INT32,
  int64: DataType.INT64,
  bool: DataType.BOOL,
}
export type ElementType = keyof typeof ELEMENT_TYPES
export type ConstantData = Float32Array | Float64Array | Uint8Array | Int8Array | Int32Array | BigInt64Array

/** A plain number is an integer. */
export type Attribute = number | readonly number[] | string

type ValueInfo = MessageInitShape<typeof ValueInfoProtoSchema>

const OPERATOR_SETS = [
  { domain: '', version: 19n },
  { domain: 'com.microsoft', version: 1n },
]

function attributeOf([name, value]: [string, Attribute]): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === 'number') return { name, type: AttributeType.INT, i: BigInt(value) }
  if (typeof value === 'string') return { name, type: AttributeType.STRING, s: Buffer.from(value) }
  return { name, type: AttributeType.INTS, ints: value.map(BigInt) }
}

function valueInfo(name: string, type: ElementType, shape?: Shape): ValueInfo {
  const dim = shape?.map((length) => ({ value: { case: 'dimValue' as const, value: BigInt(length) } }))
  const tensor = { elemType: ELEMENT_TYPES[type], shape: dim && { dim } }
  return { name, type: { value: { case: 'tensorType', value: tensor } } }
}

function elementTypeOf(data: ConstantData): ElementType {
  if (data instanceof BigInt64Array) return 'int64'
  return data[Symbol.toStringTag].replace('Array', '').toLowerCase() as ElementType
}

/** Each method returns the name of the value that it made. */
export class OnnxGraph {
  private readonly graph = {
    name: 'whetstone',
    input: [] as ValueInfo[],
    output: [] as ValueInfo[],
    initializer: [] as MessageInitShape<typeof TensorProtoSchema>[],
    node: [] as MessageInitShape<typeof NodeProtoSchema>[],
  }
  private values = 0

  /** With no shape, it takes any. */
  input(name: string, type: ElementType, shape?: Shape): string {
    this.graph.input.push(valueInfo(name, type, shape))
    return name
  }

  constant(data: ConstantData, shape: Shape = [data.length]): string {
    const name = `v${this.values++}`
    this.graph.initializer.push({
      name,
      dataType: ELEMENT_TYPES[elementTypeOf(data)],
      dims: shape.map(BigInt),
      rawData: new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength),
    })
    return name
  }

  /** An operator of onnxruntime's own is named with its domain, as `com.microsoft:QLinearConv`. */
  add(operator: string, inputs: readonly string[], attributes: Record<string, Attribute> = {}): string {
    const name = `v${this.values++}`
    const [opType, domain] = operator.split(':').reverse()
    const attribute = Object.entries(attributes).map(attributeOf)
    this.graph.node.push({ opType, domain, attribute, input: [...inputs], output: [name] })
    return name
  }

  output(name: string, type: ElementType): string {
    this.graph.output.push(valueInfo(name, type))
    return name
  }

  encode(): Uint8Array {
    const model = { irVersion: 9n, opsetImport: OPERATOR_SETS, graph: this.graph }
    return toBinary(ModelProtoSchema, create(ModelProtoSchema, model))
  }
}
