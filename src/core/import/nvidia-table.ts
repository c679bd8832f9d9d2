import { ImportError, type Importer } from './imported';
import { LIMITS } from './limits';
import { finishGpuLog } from './nvidia/gpu-log';
import { GpuSeries, type Reading } from './nvidia/gpu-series';
import { linesOf } from './text/lines';
import { PassedOver } from './text/passed-over';
import { splitPrefix } from './text/prefixes';
import { StampReader } from './time/stamps';
import { clockOf } from './time/timeline';

const MEBIBYTE = 2 ** 20;
/** No line of a table is longer, whatever else the file holds. */
const LONGEST_LINE = 300;
const BANNER = /\| NVIDIA-SMI \S+ +(?:Driver|KMD) Version: (\S+)/;
const LABELLED_BANNER = /^ *[\w.-]+: \| NVIDIA-SMI/m;
/** The line above a table, which a progress bar or a logger may share. */
const DATE = /[A-Z][a-z]{2} [A-Z][a-z]{2} +\d\d? \d\d:\d\d:\d\d \d{4}/;
/** A logger's prefix, or a spreadsheet's quotes and padding. */
const BEFORE_TABLE = /^[^|]* (?=\|.*\|)|^[\s"']+/;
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

/** Follows the lines that one machine wrote. */
class TableReader {
  private lastText = '';
  private date = '';
  private time = NaN;
  private driver = '';
  private inGpus = false;
  private pending: { line: number; gpu: number; name: string } | null = null;

  constructor(
    private readonly host: string | undefined,
    private readonly gpus: GpuSeries,
    private readonly stamps: StampReader,
    private readonly passedOver: PassedOver,
  ) {}

  accept(line: string, number: number): void {
    const { pending, host, time, driver, gpus } = this;
    const figures = pending && FIGURES.exec(line);
    if (figures && !(Number.isNaN(time) && gpus.times[0])) {
      gpus.add({
        gpu: pending.gpu,
        name: pending.name,
        host,
        time,
        driver,
        values: valuesOf(figures),
      });
      this.pending = null;
    }
    this.finish();
    if (figures) return;
    if (!line.startsWith('|')) {
      if (/^[^+\s,;]/.test(line)) this.lastText = line;
      this.date = DATE.exec(line)?.[0] ?? this.date;
    } else if (line.startsWith('| NVIDIA-SMI')) {
      // A spreadsheet writes the date in its own way.
      const stamp = this.date || this.lastText.replace(/[\s",;]+$/, '');
      this.time = stamp.includes(':') ? this.stamps.read(stamp) : NaN;
      this.driver = BANNER.exec(line)?.[1] ?? '';
      [this.inGpus, this.lastText, this.date] = [true, '', ''];
    } else if (/^\| (?:MIG dev|Proc|Compute proc)/.test(line)) this.inGpus = false;
    else if (this.inGpus) {
      const [, index, name = ''] = IDENTITY.exec(line) ?? [];
      if (index) this.pending = { line: number, gpu: Number(index), name };
    }
  }

  /** Gives up on a GPU whose figures have not come. */
  finish(): void {
    if (this.pending) this.passedOver.add(this.pending.line);
    this.pending = null;
  }
}

/** The table that plain `nvidia-smi` prints, appended again and again. Anything may lie between tables. */
export const nvidiaTable: Importer = {
  recognises: (head) => BANNER.test(head),
  async read({ head, pieces }, { columns, intervalMs }) {
    if (columns !== undefined)
      throw new ImportError(
        'holds tables of nvidia-smi, which name their own columns. Leave --columns out.',
      );
    const [gpus, stamps, passedOver] = [new GpuSeries(), new StampReader(), new PassedOver()];
    const isLabelled = LABELLED_BANNER.test(head);
    const writers = new Map<string | undefined, TableReader>();
    let number = 0;
    for await (const { text } of linesOf(pieces)) {
      for (const raw of text.replaceAll('\u00a0', ' ').split('\n')) {
        number++;
        if (raw.length > LONGEST_LINE) continue;
        // Under `srun --label`, the lines of several machines come mixed.
        const label = isLabelled && !raw.startsWith('|') ? splitPrefix(raw).label : undefined;
        let writer = writers.get(label);
        if (!writer && writers.size > LIMITS.gpus) continue;
        if (!writer)
          writers.set(label, (writer = new TableReader(label, gpus, stamps, passedOver)));
        writer.accept(raw.startsWith('|') ? raw : raw.replace(BEFORE_TABLE, ''), number);
      }
    }
    for (const writer of writers.values()) writer.finish();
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
