import { serveParent } from './pool/serve'

serveParent()
