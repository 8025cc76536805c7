import { serveParent } from '../runtime/pool/serve'
import { tasks } from './tasks'

serveParent(tasks)
