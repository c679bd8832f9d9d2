// The entry of the reader process. Any call into the driver may hang or crash, so only this
// process makes them.
import { linkToParent } from '../parent-link';
import { dieWithParent } from './die-with-parent';
import { openNvml } from './nvml-session';
import type { NvmlRequest } from './nvml-supervisor';
import type { GpuReport } from './report';

dieWithParent();

let readGpus: (() => GpuReport) | undefined;
const reply = linkToParent<NvmlRequest, GpuReport>(() => {
  readGpus ??= openNvml();
  reply(readGpus());
});
