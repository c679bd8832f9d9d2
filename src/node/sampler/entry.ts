import { linkToParent } from '../parent-link';
import type { SamplerOutput, SamplerRequest } from './protocol';
import { launchSamplerInProcess } from './serve';

const sampler = launchSamplerInProcess({
  onMessage: (output) => reply(output),
  onExit: () => process.exit(),
});
const reply = linkToParent<SamplerRequest, SamplerOutput>((request) => sampler.send(request));
