import { CommanderError } from 'commander'
import { explained, isUserError, messageOf } from '#shared/errors'
import { homeFolder } from '../store/store'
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
    const isBug = error instanceof Error && !isUserError(error)
    console.error(`error: ${isBug ? error.stack : messageOf(explained(error, homeFolder()))}`)
    process.exitCode = 1
  }
}
