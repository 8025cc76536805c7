/** The programs that this process has prepared. Preparing a chain takes longer than running it at a small width. */
import { hash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { ancestry, withInputs } from '#shared/array/passes'
import { bytesOf, sizeOf, type NodeId, type Program } from '#shared/array/program'
import type { Backend, Inputs, Prepared } from '../../backends/backend'
import { hashNodes } from '../evaluation/hashes'

export interface Ready {
  prepared: Prepared
  /** To be given with each run's own inputs. */
  numbers: Inputs
  readsWeights: boolean
}

const roomBytes = 256e6
const bytesPerNode = 1500
/** Fixed arrays of more elements are made once, so the numbers that they come from stay as they are. */
const mostRemade = 2 ** 14

const families = new LRUCache<string, Prepared>({ maxSize: roomBytes, dispose: (one) => void one.dispose() })
const members = new LRUCache<string, Omit<Ready, 'prepared'> & { family: string }>({ max: 500 })

/** The same program with its numbers as inputs, so that one plan serves every point of a sweep or a fit. */
function withoutNumbers(program: Program): { program: Program; numbers: Inputs } {
  const { nodes } = program
  const isFixed = ancestry(
    nodes,
    [...nodes.keys()].filter(
      (id) => nodes[id].setup && nodes[id].op !== 'full' && sizeOf(nodes[id].shape) > mostRemade,
    ),
  )
  const [places, numbers]: [Record<string, NodeId>, Record<string, Float64Array>] = [{}, {}]
  nodes.forEach(({ op, attributes }, id) => {
    // A ReLU is quicker where its zero is known.
    const values =
      op === 'constant' ? attributes.values : op === 'scalar' && attributes.value !== 0 && [attributes.value]
    // An array parameter is too large to keep a copy of for each point.
    if (!values || isFixed[id] || values instanceof Float32Array) return
    places[`number ${id}`] = id
    numbers[`number ${id}`] = Float64Array.from(values)
  })
  return { program: withInputs(program, places), numbers }
}

/** A run needs two, however large: the whole program for an MLP's first draw, and the random part for the others. */
function roomFor({ nodes }: Program): number {
  const held = new Set(
    nodes.flatMap(({ setup, inputs }) => (setup ? [] : inputs.filter((id) => nodes[id].setup))),
  )
  return Math.min(
    roomBytes / 2,
    [...held].reduce((bytes, id) => bytes + bytesOf(nodes[id]), bytesPerNode * nodes.length),
  )
}

/** `key` stands for the program and `wanted`, and `place` for the back end. The program is unpacked only if it is new. */
export async function readyOn(
  backend: Backend,
  place: string,
  key: string,
  unpack: () => Program,
  wanted: NodeId[],
): Promise<Ready> {
  const member = members.get(`${place} ${key}`)
  const known = member && families.get(member.family)
  if (known) return { ...member, prepared: known }

  // On a GPU, a number is a kernel's argument and an input is a buffer.
  const { program, numbers } =
    backend.name === 'cpu' ? withoutNumbers(unpack()) : { program: unpack(), numbers: {} }
  const { digests } = hashNodes(program)
  const family = hash('sha1', `${place} ${wanted.map((id) => `${digests[id]}@${id}`)}`)
  const readsWeights = program.nodes.some(({ op }) => op === 'weights')
  members.set(`${place} ${key}`, { family, numbers, readsWeights })
  const prepared = families.get(family) ?? (await backend.prepare(program, { wanted }))
  families.set(family, prepared, { size: roomFor(program) })
  return { prepared, numbers, readsWeights }
}
