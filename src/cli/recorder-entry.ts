import { setFlagsFromString } from 'node:v8';
import { JOB_SIGNALS } from '../node/relay/job-signals';
import { Recorder, salvage } from './recorder';
import type { RecorderReply, RecorderRequest } from './recorder-protocol';

// A scheduler signals every process that it started. The recorder has to outlast the job.
for (const signal of JOB_SIGNALS) process.on(signal, () => {});
// A user's step pattern must not be able to backtrack without end.
setFlagsFromString('--enable-experimental-regexp-engine-on-excessive-backtracks');

let recorder: Recorder | undefined;

function reply(message: RecorderReply): void {
  if (process.connected) process.send?.(message, undefined, undefined, () => {});
}

process.on('message', (request: RecorderRequest) => {
  if (request.type === 'record') recorder = new Recorder(request.settings, request.job, reply);
  else if (request.type === 'output') recorder?.read(request.output);
  else if (request.type === 'exited') void recorder?.stopSampling(request.exit);
  else if (request.type === 'end') void recorder?.finish(request.exit).then(reply);
  else reply(salvage(request.path, request.job, request.exit));
});

// The relay has its report, or has been killed. Either way the file is closed properly.
process.on('disconnect', async () => {
  await recorder?.close();
  process.exit();
});
