/** A block is declared once. Its palette entry, form, validation, docs and export all follow from that. */
import { z } from 'zod'
import { arrayRulesOf, arraySpecOf, type ArrayRules } from './array-parameter'
import {
  START,
  type BlockDeclaration,
  type BlockHelp,
  type Family,
  type NetworkShape,
  type ParameterDeclaration,
  type ParameterHints,
  type PortDeclaration,
  type PortType,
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

export interface BodyShape extends NetworkShape {
  /** If later blocks read only this many leading layers of its estimate, it may leave the others at 0. */
  layersRead?: number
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
    shape: BodyShape,
  ) => ValuesOf<Outputs>
  /** How many leading layers of an estimate it reads, if not all. That spares the tracing of the rest. */
  readsLayers?: (parameters: z.output<z.ZodObject<Parameters>>) => number
}

export type PortRecord = Record<string, object | undefined>

export interface Block {
  declaration: BlockDeclaration
  schema: z.ZodObject
  /** Of the parameters that are arrays, by name. */
  arrays: Record<string, ArrayRules>
  body: (inputs: PortRecord, parameters: Record<string, unknown>, shape: BodyShape) => PortRecord
  readsLayers?: (parameters: Record<string, unknown>) => number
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
  const array = arraySpecOf(schema)
  if (array)
    return {
      name,
      kind: 'array',
      default: START,
      title: array.title ?? name,
      description: array.description ?? '',
    }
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
>({
  parameters,
  inputs,
  outputs,
  body,
  readsLayers,
  ...about
}: BlockSpec<Parameters, Inputs, Outputs>): Block {
  return {
    declaration: {
      ...about,
      parameters: Object.entries(parameters).map(declareParameter),
      inputs: declarePorts(inputs),
      outputs: declarePorts(outputs),
    },
    schema: z.strictObject(parameters),
    arrays: Object.fromEntries(
      Object.entries(parameters).flatMap(([name, schema]) => {
        const spec = arraySpecOf(schema)
        return spec ? [[name, arrayRulesOf(name, spec)]] : []
      }),
    ),
    body: body as unknown as Block['body'],
    readsLayers: readsLayers as Block['readsLayers'],
  }
}
