import { Readable } from 'node:stream';
import { importLog } from '../../src/core/import/importers';
import { reportOn } from '../../src/core/report';
import { ALL_TIME } from '../../src/shared/frame';
import type { ImportHints } from '../../src/shared/library';

/** Made-up logs, laid out as nvidia-smi writes them. */
export interface Glimpse {
  /** The wall clock, as if in UTC. */
  time: number;
  gpu: number;
  busy: number;
  usedMiB: number;
  watts: number;
  celsius: number;
  megahertz: number;
}

export const LOG_START = Date.UTC(2026, 2, 19, 14, 36, 10, 152);
export const TOTAL_MIB = 24_576;

export function glimpses(
  rounds: number,
  { gpus = 1, intervalMs = 1000, start = LOG_START } = {},
  vary: (round: number, gpu: number) => Partial<Glimpse> = () => ({}),
): Glimpse[] {
  return Array.from({ length: rounds * gpus }, (_, row) => {
    const [round, gpu] = [Math.floor(row / gpus), row % gpus];
    return {
      time: start + round * intervalMs + gpu * 2,
      gpu,
      busy: 90 + ((round * 7 + gpu) % 10),
      usedMiB: 11_135 + 512 * gpu,
      watts: 300.25 + (round % 7),
      celsius: 61 + 5 * gpu,
      megahertz: 1905,
      ...vary(round, gpu),
    };
  });
}

export const stampOf = (time: number): string =>
  new Date(time).toISOString().replaceAll('-', '/').replace('T', ' ').slice(0, -1);

const QUERY = {
  timestamp: ({ time }) => stampOf(time),
  index: ({ gpu }) => `${gpu}`,
  name: () => 'NVIDIA RTX A5000',
  'utilization.gpu [%]': ({ busy }) => `${busy} %`,
  'utilization.memory [%]': ({ busy }) => `${busy >> 2} %`,
  'memory.used [MiB]': ({ usedMiB }) => `${usedMiB} MiB`,
  'memory.free [MiB]': ({ usedMiB }) => `${TOTAL_MIB - usedMiB} MiB`,
  'memory.total [MiB]': () => `${TOTAL_MIB} MiB`,
  'power.draw [W]': ({ watts }) => `${watts.toFixed(2)} W`,
  'temperature.gpu': ({ celsius }) => `${celsius}`,
  'clocks.current.sm [MHz]': ({ megahertz }) => `${megahertz} MHz`,
} satisfies Record<string, (glimpse: Glimpse) => string>;

export type QueryField = keyof typeof QUERY;
export const QUERY_FIELDS = Object.keys(QUERY) as QueryField[];

export function queryCsv(
  rows: Glimpse[],
  { fields = QUERY_FIELDS, units = true, header = true } = {},
): string {
  const cell = (field: QueryField, row: Glimpse): string =>
    units ? QUERY[field](row) : QUERY[field](row).replace(/ (%|MiB|W|MHz)$/, '');
  const lines = rows.map((row) => fields.map((field) => cell(field, row)));
  return [...(header ? [fields] : []), ...lines].map((line) => `${line.join(', ')}\n`).join('');
}

export function dmon(rows: Glimpse[], timed = true): string {
  const heading =
    `${timed ? '#Date       Time      ' : '#'} gpu    pwr  gtemp  mtemp     sm    mem   mclk   pclk \n` +
    `${timed ? '#YYYYMMDD   HH:MM:SS  ' : '#'} Idx      W      C      C      %      %    MHz    MHz \n`;
  return rows
    .map(({ time, gpu, watts, celsius, busy, megahertz }, row) => {
      const stamp = stampOf(time).replaceAll('/', '').slice(0, 17).replace(' ', '   ');
      const cells = [gpu, Math.round(watts), celsius, '-', busy, busy >> 2, 7600, megahertz];
      const line = cells.map((cell) => `${cell}`.padStart(7)).join('');
      return `${row % 44 === 0 ? heading : ''}${timed ? ` ${stamp}` : ''}${line} \n`;
    })
    .join('');
}

export function tables(rows: Glimpse[]): string {
  const rule = `+${'-'.repeat(89)}+\n`;
  return rows
    .map(({ time, gpu, celsius, watts, usedMiB, busy }, row) => {
      const [weekday = '', day = '', month, year, clock] = new Date(time).toUTCString().split(' ');
      const top = `${weekday.slice(0, 3)} ${month} ${day.replace(/^0/, ' ')} ${clock} ${year}       \n${rule}| NVIDIA-SMI 570.86.10              Driver Version: 570.86.10      CUDA Version: 12.8     |\n`;
      const bottom = `\n${rule}| Processes:${' '.repeat(78)}|\n|    0   N/A  N/A            4120      C   python                                11126MiB |\n${rule}`;
      return (
        (gpu === 0 ? top : '') +
        `|   ${gpu}  NVIDIA RTX A5000               Off |   00000000:0${gpu}:00.0 Off |                  Off |\n` +
        `| 55%   ${celsius}C    P2            ${Math.round(watts)}W /  350W |   ${usedMiB}MiB /  ${TOTAL_MIB}MiB |     ${busy}%      Default |\n${rule}` +
        (rows[row + 1]?.gpu ? '' : bottom)
      );
    })
    .join('');
}

export function importText(text: string, hints?: ImportHints, pieceLength = 2 ** 16) {
  const pieces = Array.from({ length: Math.ceil(text.length / pieceLength) }, (_, at) =>
    text.slice(at * pieceLength, (at + 1) * pieceLength),
  );
  return importLog(Readable.from(pieces), hints);
}

export async function reportOnText(text: string, hints?: ImportHints) {
  return reportOn(await importText(text, hints), ALL_TIME);
}
