import { parseCpuInfo } from '../../../core/linux/cpu';
import { toCount } from '../../../core/linux/fields';
import { ratio, sumKnown } from '../../../core/rates';
import { Background } from '../../background';
import { CollectorFault, type Collector } from '../../source';
import type { Host } from '../host';

const MAX_CORES_ASKED = 16;

/** In the background, because some drivers interrupt a core, or ask the firmware, for each answer. */
export function frequencyCollector({ files }: Host): Collector {
  const policies = files
    .list('/sys/devices/system/cpu/cpufreq')
    .filter((name) => name.startsWith('policy'));
  const stride = Math.ceil(policies.length / MAX_CORES_ASKED);
  const asked = policies.filter((_, index) => index % stride === 0);

  async function coreHertz(): Promise<number[]> {
    // Virtual machines have no cpufreq.
    if (asked.length === 0)
      return parseCpuInfo((await files.readInBackground('/proc/cpuinfo')) ?? '').coreHertz;
    const hertz = [];
    for (const policy of asked) {
      const kilohertz = toCount(
        await files.readInBackground(`/sys/devices/system/cpu/cpufreq/${policy}/scaling_cur_freq`),
      );
      if (kilohertz) hertz.push(kilohertz * 1000);
    }
    return hertz;
  }

  const everyMs = asked.length > 0 ? 5000 : 30_000;
  const clocks = new Background(coreHertz, {
    doing: 'Reading the CPU’s clocks',
    everyMs,
    deadlineMs: 5000,
  });
  return {
    id: 'frequency',
    collect({ nowMs, values }) {
      const hertz = clocks.poll(nowMs);
      if (hertz.length === 0)
        throw new CollectorFault('unsupported', 'This CPU does not report its clock.');
      values['cpu.frequency'] = ratio(sumKnown(hertz), hertz.length);
    },
  };
}
