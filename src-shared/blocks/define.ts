/** A block is declared once. Its palette entry, form, validation, docs and export all follow from that. */
import { z } from 'zod'
import type {
  BlockDeclaration,
  BlockHelp,
  Family,
  ParameterDeclaration,
  ParameterHints,
  PortDeclaration,
  PortType,
} from './declaration'
import type { PortValues } from './ports'

/** A trailing `?` marks an input that may be left unwired. */
type PortSpec = PortType | `${PortType}?`
type Ports = Record<string, PortSpec>

type ValuesOf<Specs extends Ports> = {
  [Name in keyof Specs]: Specs[Name] extends `${infer Type extends PortType}?`
    ? PortValues[Type] | undefined
    : PortValues[Specs[Name] & PortType]
}

export interface NetworkShape {
  width: number
  depth: number
}

interface BlockSpec<Parameters extends z.ZodRawShape, Inputs extends Ports, Outputs extends Ports> {
  type: string
  title: string
  family: Family
  help: BlockHelp
  /** Each has a default, and `ParameterHints` as its metadata. */
  parameters: Parameters
  inputs: Inputs
  outputs: Outputs
  body: (
    inputs: ValuesOf<Inputs>,
    parameters: z.output<z.ZodObject<Parameters>>,
    shape: NetworkShape,
  ) => ValuesOf<Outputs>
}

export type PortRecord = Record<string, object | undefined>

export interface Block {
  declaration: BlockDeclaration
  schema: z.ZodObject
  body: (inputs: PortRecord, parameters: Record<string, unknown>, shape: NetworkShape) => PortRecord
}

/** The blocks that a pipeline may use, by type. */
export type Catalogue = ReadonlyMap<string, Block>

function declarePorts(ports: Ports): PortDeclaration[] {
  return Object.entries(ports).map(([name, spec]) => ({
    name,
    type: spec.replace('?', '') as PortType,
    optional: spec.endsWith('?'),
  }))
}

function declareParameter([name, schema]: [string, z.core.$ZodType]): ParameterDeclaration {
  const json = z.toJSONSchema(schema) as z.core.JSONSchema.BaseSchema & Partial<ParameterHints>
  if (json.default === undefined) throw new Error(`The parameter "${name}" needs a default`)
  const { title = name, description = '', scale, range, sizesBill, minimum, maximum, multipleOf } = json
  return {
    name,
    kind: json.enum
      ? 'choice'
      : json.type === 'string'
        ? 'text'
        : (json.type as ParameterDeclaration['kind']),
    default: json.default as ParameterDeclaration['default'],
    choices: json.enum?.map(String),
    ...{ title, description, scale, range, sizesBill, minimum, maximum, multipleOf },
  }
}

export function defineBlock<
  Parameters extends z.ZodRawShape,
  const Inputs extends Ports,
  const Outputs extends Record<string, PortType>,
>({ parameters, inputs, outputs, body, ...about }: BlockSpec<Parameters, Inputs, Outputs>): Block {
  return {
    declaration: {
      ...about,
      parameters: Object.entries(parameters).map(declareParameter),
      inputs: declarePorts(inputs),
      outputs: declarePorts(outputs),
    },
    schema: z.strictObject(parameters),
    body: body as unknown as Block['body'],
  }
}
