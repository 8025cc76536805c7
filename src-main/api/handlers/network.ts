import type { networkMethods } from '#shared/api/network'
import { surveyNetwork, surveyNeuron } from '../../experiments/network/survey'
import type { Handlers } from './handler'

export const networkHandlers: Handlers<typeof networkMethods> = {
  startSurvey: (request, host) =>
    host.jobs.start('survey', `Look inside MLP ${request.mlp + 1}`, (watcher) =>
      surveyNetwork(host, request, watcher),
    ),
  neuronSurvey: ({ key, layer, neuron }) => surveyNeuron(key, layer, neuron),
}
