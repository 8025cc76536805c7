#!/usr/bin/env node
import { existsSync } from 'node:fs'

const isCheckout = existsSync(new URL('../src-main', import.meta.url))
if (isCheckout) await import('../scripts/build-if-stale.js')

if (process.argv.length === 2) process.argv.push('open')
await import(`../${process.env.WHETSTONE_OUT ?? 'out'}/main/cli.js`)
