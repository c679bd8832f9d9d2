import { linkToParent } from '../parent-link';
import type { SamplerOutput, SamplerRequest } from './protocol';
import { serveSampler } from './serve';

const sampler = serveSampler((output) => reply(output));
const reply = linkToParent<SamplerRequest, SamplerOutput>((request) => sampler.send(request));
