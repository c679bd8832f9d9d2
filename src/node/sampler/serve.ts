import { setFlagsFromString } from 'node:v8';
import type { LaunchChild } from '../child';
import { openSource } from '../open-source';
import type { SamplerOutput, SamplerRequest } from './protocol';
import { Sampler } from './sampler';

/** A sampler in this process, driven by the same requests as one in a process of its own. */
export const launchSamplerInProcess: LaunchChild<SamplerRequest, SamplerOutput> = ({
  onMessage,
  onExit,
}) => {
  // The work is a few milliseconds a second, and optimising it costs more CPU than it ever saves.
  setFlagsFromString('--no-opt');
  let started: Promise<Sampler> | undefined;
  return {
    send(request) {
      if (request.type === 'configure') {
        const { root, settings } = request;
        started ??= openSource(root).then(
          (source) => new Sampler(source, root === '/' ? process.pid : null, settings, onMessage),
        );
      }
      void started?.then((sampler) => {
        if (request.type === 'configure') sampler.configure(request.settings);
        else if (request.type === 'gpu') sampler.acceptGpuReport(request.report);
        else sampler.flush();
      });
    },
    kill: () => void started?.then((sampler) => sampler.close()).then(onExit),
  };
};
