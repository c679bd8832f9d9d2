import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { linkToParent } from '../parent-link';
import { keepHeapSmall } from '../small-heap';
import type { WriteReply } from '../store/protocol';
import { launchSamplerInProcess } from './serve';
import type { SharedReply, SharedRequest } from './shared-process';

keepHeapSmall();
const sampler = launchSamplerInProcess({
  onMessage: (output) => reply({ sampler: output }),
  onExit: () => process.exit(),
});
let writer: Worker | undefined;

function startWriter(): Worker {
  const resourceLimits = { maxYoungGenerationSizeMb: 1 };
  return (
    new Worker(join(__dirname, 'store-writer.cjs'), { resourceLimits })
      .on('message', (answer: WriteReply) => reply({ writer: answer }))
      // `exit` follows.
      .on('error', () => {})
      .on('exit', () => {
        writer = undefined;
        reply({ writer: null });
      })
  );
}

const reply = linkToParent<SharedRequest, SharedReply>((request) => {
  if ('sampler' in request) sampler.send(request.sampler);
  else (writer ??= startWriter()).postMessage(request.writer);
});
