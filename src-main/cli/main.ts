import { CommanderError } from 'commander'
import { messageOf, UserError } from '#shared/errors'
import { buildProgram } from './program'
import { interrupted } from './session'

// Piping into `head` closes standard output early, which is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

try {
  await (await buildProgram(process.argv[2])).parseAsync()
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode
  } else if (interrupted.aborted) {
    console.error('Stopped.')
    process.exitCode = 130
  } else {
    const isExpected = error instanceof UserError || !(error instanceof Error)
    console.error(`error: ${isExpected ? messageOf(error) : error.stack}`)
    process.exitCode = 1
  }
}
