import type { Unit } from './metrics';

export const UNKNOWN_FIGURE = '–';

export interface Figure {
  number: string;
  unit: string;
}

const BINARY_BYTES = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
const DECIMAL_RATES = ['B/s', 'kB/s', 'MB/s', 'GB/s', 'TB/s'];
const FREQUENCIES = ['Hz', 'kHz', 'MHz', 'GHz'];

/** About three digits, without trailing zeros. */
function short(value: number): string {
  // Intl would do this too, but loads 7 MB of locale data into every process.
  if (value >= 100) return value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ',');
  return String(Number(value.toFixed(value >= 10 ? 1 : 2)));
}

function scaled(value: number, base: number, units: string[]): Figure {
  let step = 0;
  while (value / base ** step >= 999.5 && step < units.length - 1) step++;
  const number = step === 0 ? value.toFixed(0) : short(value / base ** step);
  return { number, unit: units[step] ?? '' };
}

const FORMATS: Record<Unit, (value: number) => Figure> = {
  percent: (value) => ({ number: value.toFixed(0), unit: '%' }),
  bytes: (value) => scaled(value, 1024, BINARY_BYTES),
  bytesPerSecond: (value) => scaled(value, 1000, DECIMAL_RATES),
  hertz: (value) => scaled(value, 1000, FREQUENCIES),
  perSecond: (value) => ({ number: short(value), unit: '/s' }),
  cores: (value) => ({ number: short(value), unit: short(value) === '1' ? 'core' : 'cores' }),
  count: (value) => ({ number: short(value), unit: '' }),
  milliseconds: (value) => ({ number: short(value), unit: 'ms' }),
  watts: (value) => ({ number: value.toFixed(0), unit: 'W' }),
  celsius: (value) => ({ number: value.toFixed(0), unit: '°C' }),
};

/** The number and its unit apart, so that each can have its own type. */
export function toFigure(value: number | null, unit: Unit): Figure {
  return value === null ? { number: UNKNOWN_FIGURE, unit: '' } : FORMATS[unit](value);
}

export function format(value: number | null, unit: Unit): string {
  const figure = toFigure(value, unit);
  return figure.number + (/^[A-Za-z°]/.test(figure.unit) ? ' ' : '') + figure.unit;
}

export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${ms.toFixed(0)} ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.round(minutes / 60);
  const [large, small] =
    minutes < 60
      ? [`${minutes} min`, seconds % 60 && `${seconds % 60} s`]
      : hours <= 48
        ? [`${Math.floor(minutes / 60)} h`, minutes % 60 && `${minutes % 60} min`]
        : [`${Math.floor(hours / 24)} days`, hours % 24 && `${hours % 24} h`];
  return small ? `${large} ${small}` : large;
}
