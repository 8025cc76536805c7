/** Requests to the Hugging Face Hub, made as its Python client makes them: the same variables, retries and waits. */
import { setTimeout as sleep } from 'node:timers/promises'
import { HUB_URL } from '@huggingface/hub'
import pRetry from 'p-retry'
import { parseList } from 'structured-headers'
import { EnvHttpProxyAgent, fetch as proxiedFetch, Headers, type HeadersInit } from 'undici'
import { formatSeconds } from '#shared/format'
import type { Watcher } from '../../runtime/jobs'

interface Patience {
  /** For one answer. */
  ms: number
  /** How often a connection that fails is tried again. */
  reconnections: number
}

const retries = 6
const firstPauseMs = 250
/** The Hub counts requests over five minutes. */
const longestWaitSeconds = 600

class Busy extends Error {}

/** How long the Hub asks us to keep quiet. `RateLimit: "resolvers";r=0;t=55` is no request left for 55 s. */
function secondsToWait(headers: Headers): number {
  try {
    const spent = parseList(headers.get('ratelimit') ?? '').filter(([, limit]) => limit.get('r') === 0)
    if (spent.length > 0) return Math.max(...spent.map(([, limit]) => Number(limit.get('t')) || 0))
  } catch {
    // A mirror may send an earlier draft of the header.
  }
  const after = headers.get('retry-after') ?? ''
  return Number(after) || (Date.parse(after) - Date.now()) / 1000 || 0
}

/** undici reads the other proxy variables itself. */
function proxyAgent({ env }: NodeJS.Process = process): EnvHttpProxyAgent {
  const variable = (name: string): string | undefined => env[name] || env[name.toUpperCase()] || undefined
  const proxyFor = (scheme: string): string | undefined =>
    (variable(`${scheme}_proxy`) ?? variable('all_proxy'))?.replace(/^(?!\w+:\/\/)/, 'http://')
  return new EnvHttpProxyAgent({ httpProxy: proxyFor('http'), httpsProxy: proxyFor('https') })
}

/** The token goes to the Hub alone. The JavaScript client would send it on to the host that stores a file, so it is never told of it. */
export function connection(
  { signal, progress }: Pick<Watcher, 'signal' | 'progress'>,
  patience: Patience,
): { hubUrl: string; fetch: typeof fetch } {
  const hubUrl = process.env.HF_ENDPOINT?.trim().replace(/\/+$/, '') || HUB_URL
  const token = process.env.HF_TOKEN?.replace(/\s/g, '')
  let dispatcher: EnvHttpProxyAgent | undefined
  /** Shared by the requests under way, so that all of them wait. */
  let quietUntil = 0

  async function attempt(url: string, method: string | undefined, headers: Headers): Promise<Response> {
    for (let ms; (ms = quietUntil - Date.now()) > 0;) {
      const wait = formatSeconds(Math.ceil(ms / 1000))
      progress({ fraction: null, label: `Hugging Face limits requests: going on in ${wait}` })
      await sleep(Math.min(ms, 1000), undefined, { signal })
    }
    const response = await proxiedFetch(url, {
      ...{ method, headers, dispatcher: (dispatcher ??= proxyAgent()) },
      signal: AbortSignal.any([signal, AbortSignal.timeout(patience.ms)]),
    })
    // Read here, so that a connection which drops halfway is tried again too.
    const body = await response.arrayBuffer()
    const { status } = response
    const seconds = secondsToWait(response.headers)
    if (seconds <= longestWaitSeconds) quietUntil = Math.max(quietUntil, Date.now() + 1000 * seconds)
    else if (!response.ok)
      throw new RangeError(`it asks for a wait of ${formatSeconds(seconds)} (status ${status})`)
    if (status === 408 || status === 429 || status >= 500)
      throw new Busy(`it answered with status ${status}, ${retries + 1} times`)
    const answer = new Response(body.byteLength > 0 ? body : null, { status, headers: [...response.headers] })
    // The client asks for further ranges where the redirect led, and so spares the Hub's limit.
    return Object.defineProperty(answer, 'url', { value: response.url })
  }

  return {
    hubUrl,
    fetch: (url, init) => {
      const headers = new Headers(init?.headers as HeadersInit)
      if (token && new URL(String(url)).origin === new URL(hubUrl).origin)
        headers.set('authorization', `Bearer ${token}`)
      return pRetry(() => attempt(String(url), init?.method, headers), {
        ...{ retries, signal, minTimeout: firstPauseMs },
        shouldRetry: ({ error, attemptNumber }) =>
          error instanceof Busy ||
          (!(error instanceof RangeError) && attemptNumber <= patience.reconnections),
      })
    },
  }
}
