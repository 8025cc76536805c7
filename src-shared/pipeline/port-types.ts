import type { PortType } from '../blocks/declaration'

export const isStep = (type?: PortType): boolean =>
  type === 'step' || type === 'propagationStep' || type === 'samplingStep'

/** Whether a wire may join two ports. A plain step uses no block's own hooks, so it goes wherever steps do. */
export const fits = (one?: PortType, other?: PortType): boolean =>
  one === other || (isStep(one) && isStep(other) && (one === 'step' || other === 'step'))
