import { blake2b } from '@noble/hashes/blake2.js'
import { bytesToHex, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js'

function keyedDigest(rootSeed: string, salt: Uint8Array, purpose: string): bigint {
  const message = hexToBytes(BigInt(rootSeed).toString(16).padStart(16, '0'))
  const personalization = utf8ToBytes(purpose.padEnd(16, '\0'))
  return BigInt(`0x${bytesToHex(blake2b(message, { dkLen: 8, key: salt, personalization }))}`)
}

/** `mlp.seed` under seed protocol 4.0, which keys it with the dataset's salt. */
export function keyedEstimatorSeed(rootSeed: string, salt: Uint8Array): string {
  return String(BigInt.asUintN(32, keyedDigest(rootSeed, salt, 'whest-4.0-est')))
}
