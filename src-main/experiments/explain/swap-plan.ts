/**
 * Cuts swapped programs so that each runs only what comes after its swap. The rest is the pipeline's own work, which
 * is done once, a stretch at a time, so that no more than a layer's state is held.
 */
import { ancestry } from '#shared/array/passes'
import { bytesOf, isSupplied, type NodeId, type Program } from '#shared/array/program'
import { sum } from '#shared/contest/statistics'
import type { Question } from '../../runtime/evaluation/plan'
import { cachedInput, cutPiece } from '../../runtime/evaluation/piece'

type Design = Question['design']

/** A part of a program. Values pass between stretches under their digests. */
export interface Stretch {
  program: Program
  /** The digest that each of its inputs takes, beside those that the whole program has. */
  reads: Record<string, string>
  gives: Record<string, NodeId>
  /** Roughly, on one core. */
  seconds: number
}

/** The pipeline's own work as far as some swaps, and then the rest of the work with each of them. */
export interface Stage {
  head: Stretch
  tails: Stretch[]
  /** The digests that later stages read. */
  kept: string[]
  /** Of the values that are held while it runs. */
  bytes: number
}

/** Fixed values are made again, and a pair of factors is passed as its parts. */
function canPass({ nodes }: Program, id: NodeId): boolean {
  return !isSupplied(nodes[id]) && !nodes[id].setup && !nodes[id].parts
}

function stretchOf(
  { program, hashes: { digests } }: Design,
  wanted: readonly NodeId[],
  isAtHand: (digest: string) => boolean,
): Stretch & { made: Record<string, NodeId> } {
  const isKnown = (id: NodeId): boolean => canPass(program, id) && isAtHand(digests[id])
  const needed = ancestry(program.nodes, wanted, isKnown)
  const { placeOf, seconds, ...piece } = cutPiece(program, needed, isKnown)
  const [reads, made]: [Stretch['reads'], Stretch['gives']] = [{}, {}]
  for (const [id, place] of placeOf) {
    if (isKnown(id)) reads[cachedInput(place)] = digests[id]
    else if (canPass(program, id)) made[digests[id]] = place
  }
  const gives = Object.fromEntries(wanted.map((id) => [digests[id], placeOf.get(id)!]))
  return { program: piece.program, reads, gives, made, seconds }
}

/** What a swapped design must run, given any value of the plain one. It gives the output. */
export function tailOf(swapped: Design, plain: ReadonlySet<string>): Stretch {
  const { made, ...tail } = stretchOf(swapped, [swapped.program.output], (digest) => plain.has(digest))
  return tail
}

/** `tails` are in groups, each of which starts no earlier than the one before. */
export function stagesOf(plain: Design, tails: readonly Stretch[][]): Stage[] {
  const idOf = new Map(plain.hashes.digests.map((digest, id) => [digest, id]))
  const [done, lastReader] = [new Set<string>(), new Map<string, number>()]
  const heads = tails.map((group, stage) => {
    const read = group.flatMap(({ reads }) => Object.values(reads))
    const wanted = read.filter((digest) => !done.has(digest)).map((digest) => idOf.get(digest)!)
    const head = stretchOf(plain, wanted, (digest) => done.has(digest))
    for (const digest of Object.keys(head.made)) done.add(digest)
    for (const digest of [...read, ...Object.values(head.reads)]) lastReader.set(digest, stage)
    return head
  })
  let kept: string[] = []
  return heads.map(({ made, ...head }, stage) => {
    const gives = Object.fromEntries(Object.entries(made).filter(([digest]) => lastReader.has(digest)))
    const held = [...kept, ...Object.keys(gives)]
    kept = held.filter((digest) => lastReader.get(digest)! > stage)
    const bytes = sum(held.map((digest) => bytesOf(plain.program.nodes[idOf.get(digest)!])))
    return { head: { ...head, gives }, tails: tails[stage], kept, bytes }
  })
}
