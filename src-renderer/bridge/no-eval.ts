// zod tries `new Function` when its first schema is defined, which the page's policy forbids and reports.
import { z } from 'zod'

z.config({ jitless: true })
