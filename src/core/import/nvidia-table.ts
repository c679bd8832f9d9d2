import { ImportError, type Importer } from './imported';
import { finishGpuLog } from './nvidia/gpu-log';
import { GpuSeries, type Reading } from './nvidia/gpu-series';
import { linesOf } from './text/lines';
import { PassedOver } from './text/passed-over';
import { StampReader } from './time/stamps';
import { clockOf } from './time/timeline';

const MEBIBYTE = 2 ** 20;
/** No line of a table is longer, whatever else the file holds. */
const LONGEST_LINE = 300;
const BANNER = /\| NVIDIA-SMI \S+ +(?:Driver|KMD) Version: (\S+)/;
const IDENTITY = /^\| +(\d+) +(\S.*?) +(?:On|Off|WDDM|TCC|MCDM|N\/A|ERR!)\*? *\|/;
/** Fan, temperature, state and power; memory; utilisation. */
const FIGURES = /^\| *\S+ +(\S+) +\S+ +(\S+) *\/ *(\S+) *\|([^|]*)\| *(\S+)[^|]*\|/;

const wholeIn = (cell = '', unit: string): number | undefined =>
  cell.endsWith(unit) && /^\d/.test(cell) ? parseInt(cell) : undefined;

function valuesOf([, degrees, power, cap, memory = '', busy]: string[]): Reading['values'] {
  const [used, total] = memory.split('/').map((cell) => wholeIn(cell.trim(), 'MiB'));
  const values = {
    busy: wholeIn(busy, '%'),
    memUsed: used && used * MEBIBYTE,
    memTotal: total && total * MEBIBYTE,
    power: wholeIn(power, 'W'),
    powerLimit: wholeIn(cap, 'W'),
    temperature: wholeIn(degrees, 'C'),
  };
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}

/** The table that plain `nvidia-smi` prints, appended again and again. Anything may lie between tables. */
export const nvidiaTable: Importer = {
  recognises: (head) => BANNER.test(head),
  async read({ pieces }, { columns, intervalMs }) {
    if (columns !== undefined)
      throw new ImportError(
        'holds tables of nvidia-smi, which name their own columns. Leave --columns out.',
      );
    const [gpus, stamps, passedOver] = [new GpuSeries(), new StampReader(), new PassedOver()];
    let [number, lastText] = [0, ''];
    let [time, driver] = [NaN, ''];
    let pending: { line: number; text: string; gpu: number; name: string } | null = null;
    let inGpus = false;

    for await (const { text } of linesOf(pieces)) {
      for (const raw of text.replaceAll('\u00a0', ' ').split('\n')) {
        number++;
        if (raw.length > LONGEST_LINE) continue;
        // A spreadsheet may have quoted and padded the line.
        const line = raw.startsWith('|') ? raw : raw.replace(/^[\s"']+/, '');
        if (pending) {
          const figures = FIGURES.exec(line);
          const { gpu, name } = pending;
          if (figures && !(Number.isNaN(time) && gpus.times[0]))
            gpus.add({ gpu, time, name, driver, values: valuesOf(figures) });
          else passedOver.add(pending.line, pending.text);
          pending = null;
          if (figures) continue;
        }
        if (!line.startsWith('|')) {
          if (/^[^+\s,;]/.test(line)) lastText = line;
        } else if (line.startsWith('| NVIDIA-SMI')) {
          const stamp = lastText.replace(/[\s",;]+$/, '');
          time = stamp.includes(':') ? stamps.read(stamp) : NaN;
          [driver = ''] = BANNER.exec(line)?.slice(1) ?? [];
          [inGpus, lastText] = [true, ''];
        } else if (/^\| (?:MIG dev|Proc|Compute proc)/.test(line)) inGpus = false;
        else if (inGpus) {
          const [, index, name = ''] = IDENTITY.exec(line) ?? [];
          if (index) pending = { line: number, text: line, gpu: Number(index), name };
        }
      }
    }
    if (pending) passedOver.add(pending.line, pending.text);
    if (gpus.rows === 0)
      throw new ImportError('has no whole row of a GPU in its tables. Check that the logger ran.');
    const clock = gpus.times.some(Number.isNaN) ? null : clockOf(stamps.resolve(gpus.times), '');
    return finishGpuLog({
      format: 'nvidia-smi tables',
      gpus,
      clock,
      intervalMs,
      passedOver,
      notes: [],
    });
  },
};
