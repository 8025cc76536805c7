import { CircleAlert, CircleCheck, Info, TriangleAlert } from '@lucide/vue'

/** Each tone has an icon, so that none is told by colour alone. */
export const toneIcons = { accent: Info, good: CircleCheck, warning: TriangleAlert, danger: CircleAlert }
export type Tone = keyof typeof toneIcons
